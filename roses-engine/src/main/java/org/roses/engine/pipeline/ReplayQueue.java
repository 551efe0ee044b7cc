package org.roses.engine.pipeline;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.retrieval.ItemReader;

/**
 * Reads items for an evaluator in batches that are bounded in bytes. A join needs all items with its main item's
 * timestamp in its window. If those exceed one batch, a first pass over them only fills the windows. Not thread-safe.
 */
public final class ReplayQueue {
    private final Evaluator evaluator;
    private final ItemReader itemReader;
    private final Function<StreamPosition, StreamItem> itemLoader;
    private final Deque<Run> runs = new ArrayDeque<>();

    /** Consecutive items. Unless {@code mode} says otherwise, no other run has items with one of their timestamps. */
    private record Run(List<StreamPosition> positions, int startIndex, Mode mode) {}

    private enum Mode {
        EVALUATE,
        FILL_WINDOWS,
        EVALUATE_AFTER_FILLING
    }

    public ReplayQueue(Evaluator evaluator, ItemReader itemReader, Function<StreamPosition, StreamItem> itemLoader) {
        this.evaluator = evaluator;
        this.itemReader = itemReader;
        this.itemLoader = itemLoader;
    }

    /** Adds {@code positions}, which are in stream order. */
    public void addItems(List<StreamPosition> positions) {
        Evaluator.splitIntoBatches(positions, StreamPosition::timestamp)
                .forEach(batch -> runs.add(new Run(batch, 0, Mode.EVALUATE)));
    }

    void clear() {
        runs.clear();
    }

    public boolean hasNextBatch() {
        return !runs.isEmpty();
    }

    /** Returns the next items to evaluate, which are none if this step only prepares the windows. */
    public List<StreamItem> readNextBatch() {
        Run run = runs.remove();
        List<StreamPosition> positions = run.positions.subList(run.startIndex, run.positions.size());
        List<StreamItem> items = ItemBatches.readBatch(positions, itemLoader, ItemBatches.MAX_BYTES);
        if (run.mode == Mode.EVALUATE && items.size() < positions.size() && evaluator.hasJoinWindows()) {
            long nextTimestamp = positions.get(items.size()).timestamp();
            items = items.stream()
                    .takeWhile(item -> item.position().timestamp() < nextTimestamp)
                    .toList();
            if (items.isEmpty()) {
                return splitTimestamp(run, positions);
            }
        }
        skipItems(run, items.size());
        if (run.mode == Mode.FILL_WINDOWS) {
            evaluator.fillWindows(items, itemReader);
            return List.of();
        }
        return items;
    }

    /** Handles the leading {@code positions} that have the same timestamp and exceed one batch. */
    private List<StreamItem> splitTimestamp(Run run, List<StreamPosition> positions) {
        List<StreamPosition> group = positions.stream()
                .takeWhile(
                        position -> position.timestamp() == positions.getFirst().timestamp())
                .toList();
        skipItems(run, group.size());
        if (!evaluator.canFillWindows()) {
            return ItemBatches.readBatch(group, itemLoader, Long.MAX_VALUE);
        }
        runs.addFirst(new Run(group, 0, Mode.EVALUATE_AFTER_FILLING));
        runs.addFirst(new Run(group, 0, Mode.FILL_WINDOWS));
        return List.of();
    }

    private void skipItems(Run run, int itemCount) {
        if (run.startIndex + itemCount < run.positions.size()) {
            runs.addFirst(new Run(run.positions, run.startIndex + itemCount, run.mode));
        }
    }
}
