package org.roses.evaluation;

import java.util.function.DoubleSupplier;

/**
 * Decides when to replan: when the measured cost per item has drifted from the cost measured at planning time, or when
 * the plan was built from a much smaller sample than is now available. Not thread-safe.
 */
final class DriftDetector {
    /** Creates a detector that never triggers, for a plan that is built once and used once. */
    static DriftDetector createDisabled() {
        return new DriftDetector(Double.POSITIVE_INFINITY);
    }

    private static final int MIN_SAMPLE_SIZE = 64;
    private static final int SAMPLE_GROWTH_FACTOR = 8;
    private static final int MIN_WINDOW_SIZE = 1_024;
    private static final int MAX_WINDOW_SIZE = 16_384;
    // A larger plan takes longer to build, so its cost is measured over more items.
    private static final int FEEDS_PER_WINDOW_ITEM = 8;

    private final double threshold;
    private int baselineSampleSize;
    private double expectedCost = Double.NaN;
    private double costAtWindowStart;
    private long itemsInWindow;

    /**
     * @param threshold the relative difference between the observed and the expected cost, in either direction, above
     *     which replanning is due
     */
    DriftDetector(double threshold) {
        this.threshold = threshold;
    }

    /** Returns whether this detector can trigger replanning, and therefore needs statistics. */
    boolean isEnabled() {
        return threshold != Double.POSITIVE_INFINITY;
    }

    /**
     * Resets the baseline for a new plan that was built from {@code sampleSize} items and cost {@code heldOutCost} per
     * held-out item.
     */
    void resetBaseline(int sampleSize, double heldOutCost, double cumulativeCost) {
        baselineSampleSize = sampleSize;
        expectedCost = heldOutCost;
        costAtWindowStart = cumulativeCost;
        itemsInWindow = 0;
    }

    /**
     * Records {@code itemCount} matched items and returns whether to replan. {@code cumulativeCost} is called only at
     * the end of a measurement window.
     */
    boolean isReplanDue(int itemCount, int sampleSize, int feedCount, DoubleSupplier cumulativeCost) {
        if (!isEnabled()) {
            return false;
        }
        if (sampleSize >= Math.max(MIN_SAMPLE_SIZE, SAMPLE_GROWTH_FACTOR * baselineSampleSize)) {
            baselineSampleSize = sampleSize;
            return true;
        }
        itemsInWindow += itemCount;
        if (itemsInWindow < Math.max(MIN_WINDOW_SIZE, Math.min(MAX_WINDOW_SIZE, feedCount / FEEDS_PER_WINDOW_ITEM))) {
            return false;
        }
        double totalCost = cumulativeCost.getAsDouble();
        double observedCost = (totalCost - costAtWindowStart) / itemsInWindow;
        costAtWindowStart = totalCost;
        itemsInWindow = 0;
        // If too few items were held out to measure the cost, the first window sets the baseline.
        expectedCost = Double.isNaN(expectedCost) ? observedCost : expectedCost;
        return observedCost > expectedCost * (1 + threshold) || observedCost * (1 + threshold) < expectedCost;
    }
}
