package org.roses.core.source;

import java.time.Instant;
import java.util.List;
import org.roses.core.item.Item;

/**
 * The publish rate of a source, estimated from its polls. Rates are in items per day.
 *
 * @param lastPollTime the time of the last successful poll in epoch milliseconds, or 0
 * @param longTerm an average that decays over about a week
 * @param shortTerm an average that decays over a few hours, which tracks bursts and the time of day
 * @param peakRate the decaying maximum rate at which new items replaced at least half of the document
 * @param documentSize the item count of the document
 * @param gapCount the number of polls that shared no item with the previous poll
 */
public record PublishRateEstimate(
        long lastPollTime,
        DecayingAverage longTerm,
        DecayingAverage shortTerm,
        double peakRate,
        int documentSize,
        long gapCount) {
    public static final PublishRateEstimate UNKNOWN =
            new PublishRateEstimate(0, DecayingAverage.NONE, DecayingAverage.NONE, 0, 0, 0);

    private static final double MILLIS_PER_DAY = 86_400_000;
    private static final double LONG_TERM_DAYS = 7;
    private static final double SHORT_TERM_DAYS = 1 / 12.0;
    private static final double PRIOR_ITEMS_PER_DAY = 10;

    /** An item count over an observation period in days. Both values decay at the same rate. */
    public record DecayingAverage(double items, double days) {
        static final DecayingAverage NONE = new DecayingAverage(0, 0);

        /** Assumes that the new items are distributed uniformly over {@code elapsedDays}. */
        DecayingAverage addSample(double newItemCount, double elapsedDays, double decayDays) {
            double decayFactor = Math.exp(-elapsedDays / decayDays);
            double weightedDays = -Math.expm1(-elapsedDays / decayDays) * decayDays;
            return new DecayingAverage(
                    items * decayFactor + newItemCount * weightedDays / elapsedDays, days * decayFactor + weightedDays);
        }

        /** {@code priorRate} is weighted as {@code priorWeight} items observed at that rate. */
        double getRate(double priorRate, double priorWeight) {
            return (items + priorWeight) / (days + priorWeight / priorRate);
        }
    }

    /** Estimates the rate from the publication dates in the first document. */
    public static PublishRateEstimate fromInitialPoll(long now, List<Item> items) {
        long[] dates = items.stream()
                .flatMap(item -> item.published().stream())
                .mapToLong(Instant::toEpochMilli)
                .filter(date -> date < now)
                .sorted()
                .toArray();
        DecayingAverage longTerm = DecayingAverage.NONE;
        for (int index = 0; index < dates.length; index++) {
            long endTime = index + 1 < dates.length ? dates[index + 1] : now;
            longTerm = longTerm.addSample(
                    index + 1 < dates.length ? 1 : 0, toDays(endTime - dates[index]), LONG_TERM_DAYS);
        }
        return new PublishRateEstimate(now, longTerm, DecayingAverage.NONE, 0, items.size(), 0);
    }

    /**
     * Updates the estimate after a poll that found {@code newItemCount} new items among {@code itemCount}. If
     * {@code hasGap}, another {@code itemCount} items are assumed to have been missed.
     */
    public PublishRateEstimate afterPoll(long now, int newItemCount, int itemCount, boolean hasGap) {
        double elapsedDays = toDays(now - lastPollTime);
        double publishedCount = hasGap && itemCount > 1 ? Math.max(newItemCount, 2 * itemCount) : newItemCount;
        double burstRate = newItemCount > 1 && 2 * newItemCount >= itemCount ? publishedCount / elapsedDays : 0;
        return new PublishRateEstimate(
                now,
                longTerm.addSample(publishedCount, elapsedDays, LONG_TERM_DAYS),
                shortTerm.addSample(publishedCount, elapsedDays, SHORT_TERM_DAYS),
                Math.max(burstRate, peakRate * Math.exp(-elapsedDays / LONG_TERM_DAYS)),
                itemCount,
                gapCount + (hasGap ? 1 : 0));
    }

    public double getItemsPerDay() {
        return longTerm.getRate(PRIOR_ITEMS_PER_DAY, 0.5);
    }

    /** Returns the expected rate until the next poll. */
    public double getCurrentItemsPerDay() {
        return shortTerm.getRate(getItemsPerDay(), 1);
    }

    /** Returns the shortest expected time in which the source replaces all items of its document, in milliseconds. */
    public double getSaturationMillis() {
        return documentSize == 0
                ? Double.POSITIVE_INFINITY
                : MILLIS_PER_DAY * documentSize / Math.max(peakRate, getCurrentItemsPerDay());
    }

    /** The minimum is one second, because the clock may stall or move backward. */
    private static double toDays(long millis) {
        return Math.max(1_000, millis) / MILLIS_PER_DAY;
    }
}
