package org.roses.acquisition.schedule;

import org.roses.core.source.PublishRateEstimate;

/**
 * The input of one source to the poll budget allocation. Intervals are in milliseconds.
 *
 * @param weight the source's interval per unit of the common scale
 * @param safeInterval the maximum interval at which the source is unlikely to lose items
 */
record PollDemand(double weight, double safeInterval, double minInterval, double maxInterval) {
    /** Bursts are unpredictable, so a source is polled when this fraction of its document is expected to be new. */
    static final double SAFE_NEW_ITEM_FRACTION = 0.4;

    static PollDemand of(
            PublishRateEstimate publishRate, double referenceCount, double minInterval, double maxInterval) {
        return new PollDemand(
                1 / Math.sqrt(publishRate.getCurrentItemsPerDay() * referenceCount),
                SAFE_NEW_ITEM_FRACTION * publishRate.getSaturationMillis(),
                minInterval,
                maxInterval);
    }

    /** {@code safeIntervalFactor} exceeds 1 if the budget is too small to poll every source at its safe interval. */
    double computeInterval(double scale, double safeIntervalFactor) {
        return Math.max(
                minInterval, Math.min(maxInterval, Math.min(scale * weight, safeIntervalFactor * safeInterval)));
    }
}
