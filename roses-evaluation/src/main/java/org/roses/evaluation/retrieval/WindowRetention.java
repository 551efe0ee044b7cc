package org.roses.evaluation.retrieval;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.WindowSize;
import org.roses.core.item.PositionRange;
import org.roses.core.item.RetentionBounds;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.normalization.PlanInputs;

/** Computes which stored items the windows currently require. */
public final class WindowRetention {
    private WindowRetention() {}

    /** A time window is assumed to require all items of its sources and input feeds within its duration. */
    public static RetentionBounds computeBounds(List<PlanNode.Window> windows, ItemReader itemReader) {
        return computeBounds(windows, itemReader, Map.of(), Long.MAX_VALUE);
    }

    /**
     * Like {@link #computeBounds(List, ItemReader)}, with bounded work.
     *
     * @param positionsByWindow the items of the count windows that need no scan
     * @param maxScanWork a count window whose scan takes more work is assumed to require all items of its inputs
     */
    public static RetentionBounds computeBounds(
            List<PlanNode.Window> windows,
            ItemReader itemReader,
            Map<PlanNode.Window, List<StreamPosition>> positionsByWindow,
            long maxScanWork) {
        RetentionBounds bounds = new RetentionBounds();
        for (PlanNode.Window window : windows) {
            PlanInputs inputs = PlanInputs.of(List.of(window.stream()));
            LongConsumer retainFeedsFrom = minTimestamp -> inputs.outputs()
                    .forEach(output -> bounds.minTimestampByFeed().merge(output.getFeedId(), minTimestamp, Math::min));
            LongConsumer retainInputsFrom = retainFeedsFrom.andThen(minTimestamp -> inputs.sources().stream()
                    .flatMapToInt(itemReader::getSourceIds)
                    .forEach(sourceId -> bounds.minTimestampBySource().merge(sourceId, minTimestamp, Math::min)));
            switch (window.size()) {
                case WindowSize.Time(Duration duration) ->
                    retainInputsFrom.accept(itemReader.getCurrentTimeMillis() - duration.toMillis());
                case WindowSize.Count(int itemCount) -> {
                    List<StreamPosition> positions = new ArrayList<>(positionsByWindow.getOrDefault(window, List.of()));
                    Runnable scan = () -> new WindowLoader(itemReader, window.stream(), LongSet.of())
                            .readItems(PositionRange.ofNewest(itemCount, StreamPosition.END))
                            .limit(itemCount)
                            .forEach(item -> positions.add(item.getStreamItem().position()));
                    if (!positionsByWindow.containsKey(window) && !WorkMeter.tryWithinLimit(maxScanWork, scan)) {
                        retainInputsFrom.accept(StreamPosition.START.timestamp());
                    }
                    positions.forEach(position -> bounds.itemIds().add(position.itemId()));
                    positions.stream()
                            .mapToLong(StreamPosition::timestamp)
                            .min()
                            .ifPresent(retainFeedsFrom);
                }
            }
        }
        return bounds;
    }
}
