package org.roses.bench.matching;

import java.util.function.Consumer;
import org.roses.bench.measure.Measurements;

/** An engine that has a workload's queries registered and matches the workload's items. */
interface BenchmarkMatcher {
    /** Returns the preferred number of items per call of {@link #matchItems}. */
    int getBatchSize();

    /**
     * Analyses and matches the items in the index range, and passes each item's matching query ids, in any order, to
     * {@code resultConsumer}.
     */
    void matchItems(int from, int to, Consumer<int[]> resultConsumer);

    /** Returns items per second, cycling through the corpus from {@code firstIndex} for at least {@code seconds}. */
    default double measureRate(double seconds, int itemCount, int firstIndex) {
        int[] nextIndex = {firstIndex % itemCount};
        return Measurements.measureRate(seconds, () -> {
            int from = nextIndex[0];
            int to = Math.min(itemCount, from + getBatchSize());
            matchItems(from, to, queryIds -> {});
            nextIndex[0] = to % itemCount;
            return to - from;
        });
    }
}
