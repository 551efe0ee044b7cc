package org.roses.bench.refresh;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * A simulated source, with the timestamps of all its items.
 *
 * @param capacity the maximum number of items in the source's document
 */
record SimulatedSource(LongList timestamps, int capacity) {
    static final long HOUR_MILLIS = 3_600_000;
    static final long DAY_MILLIS = 24 * HOUR_MILLIS;

    /** With this sigma of the log-normal rate distribution, 17% of the sources publish 97% of the items. */
    private static final double RATE_SIGMA = 2.835;

    private static final double MEDIAN_ITEMS_PER_DAY = 0.3;
    private static final double MAX_ITEMS_PER_DAY = 3_000;
    private static final List<Integer> CAPACITIES = List.of(10, 10, 15, 20, 20, 25, 30, 50, 100);

    /**
     * The publish rate varies with the time of day. About once in ten days, a three-hour burst multiplies it by eight.
     * A third of the items follow another item within minutes.
     */
    static SimulatedSource generateSource(Random random, long from, long to) {
        double itemsPerDay =
                Math.min(MAX_ITEMS_PER_DAY, MEDIAN_ITEMS_PER_DAY * Math.exp(RATE_SIGMA * random.nextGaussian()));
        double peakPhase = random.nextDouble();
        LongList timestamps = new LongArrayList();
        long burstEnd = from;
        for (long hour = from; hour < to; hour += HOUR_MILLIS) {
            burstEnd = random.nextInt(240) == 0 ? hour + 3 * HOUR_MILLIS : burstEnd;
            double itemsPerHour = itemsPerDay
                    / 24
                    * (2 / 3.0)
                    * (1 + 0.8 * Math.cos(2 * Math.PI * (hour / (double) DAY_MILLIS - peakPhase)))
                    * (hour < burstEnd ? 8 : 1);
            for (double hourFraction = random.nextExponential() / itemsPerHour;
                    hourFraction < 1;
                    hourFraction += random.nextExponential() / itemsPerHour) {
                long timestamp = hour + Math.round(hourFraction * HOUR_MILLIS);
                for (timestamps.add(timestamp); random.nextInt(3) == 0; timestamps.add(timestamp)) {
                    timestamp += Math.round(random.nextExponential() * HOUR_MILLIS / 12);
                }
            }
        }
        timestamps.unstableSort(null);
        return new SimulatedSource(timestamps, CAPACITIES.get(random.nextInt(CAPACITIES.size())));
    }

    /** Returns the number of items published before {@code timestamp}. */
    int countItemsBefore(long timestamp) {
        int index = Collections.binarySearch(timestamps, timestamp);
        return index < 0 ? -index - 1 : index;
    }
}
