package org.roses.evaluation.operator;

import java.util.Map;
import org.roses.evaluation.window.Probe;

/**
 * A snapshot of the statistics of the running operators. Immutable.
 *
 * @param itemCountByWindow the number of items in memory, by window id
 * @param indexKeyCount the number of words and values in the indexes of all windows
 * @param distincts the statistics of each distinct operator, by feed id
 */
public record OperatorSnapshot(
        Map<Integer, Integer> itemCountByWindow,
        long indexKeyCount,
        Map<SharedJoin.Key, Probe.Statistics> joins,
        Map<Integer, Probe.Statistics> distincts) {}
