package org.roses.evaluation.statistics;

/** A source's publication rate: an item count that decays exponentially with a time constant of one week. */
final class DecayingRate {
    private static final double DAY_MILLIS = 86_400_000;
    private static final double DECAY_MILLIS = 7 * DAY_MILLIS;

    private double weight;
    private long oldestTimestamp = Long.MAX_VALUE;
    private long newestTimestamp;

    /** Timestamps may arrive in any order. */
    void recordItem(long timestamp) {
        if (weight == 0 || timestamp > newestTimestamp) {
            weight = weight == 0 ? 0 : weight * computeDecayFactor(timestamp - newestTimestamp);
            newestTimestamp = timestamp;
        }
        weight += timestamp == newestTimestamp ? 1 : computeDecayFactor(newestTimestamp - timestamp);
        oldestTimestamp = Math.min(oldestTimestamp, timestamp);
    }

    /**
     * Divides the weight by the weight that one item per day would have produced since the oldest item, over at least
     * one day.
     */
    double getItemsPerDay(long now) {
        double observedMillis = Math.max(DAY_MILLIS, (double) now - oldestTimestamp);
        return weight
                * computeDecayFactor(Math.max(0, now - newestTimestamp))
                / (DECAY_MILLIS / DAY_MILLIS * (1 - Math.exp(-observedMillis / DECAY_MILLIS)));
    }

    private static double computeDecayFactor(long elapsedMillis) {
        return Math.exp(-elapsedMillis / DECAY_MILLIS);
    }
}
