package org.roses.evaluation.statistics;

import it.unimi.dsi.fastutil.longs.LongArrayFIFOQueue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roses.core.MemoryLimits;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Source;

/** Collects a sample of recent items and the rate of each source. Not thread-safe; its snapshots are immutable. */
public final class StatisticsCollector {
    /** The maximum number of items in the sample. */
    public static final int MAX_SAMPLE_SIZE = 4_096;

    /** A larger item is not sampled, because it would evict too many others. */
    private static final long MAX_ITEM_BYTES = MemoryLimits.SAMPLE_BYTES / 8;

    private static final int UNSKIPPED_ITEMS_PER_SECOND = 128;
    private static final int BURST_STRIDE = 31;

    private final Deque<Sample.Entry> recentItems = new ArrayDeque<>();
    private final LongArrayFIFOQueue itemSizes = new LongArrayFIFOQueue();
    private final Map<Location, DecayingRate> rates = new HashMap<>();
    private long byteCount;
    private boolean isFull;
    private boolean isSkippingAllowed;
    private long currentSecond;
    private long itemCountInSecond;
    private long consecutiveItemCount;
    private long latestTimestamp = Long.MIN_VALUE;

    public void recordItem(Source source, StreamItem streamItem) {
        for (Location input : source.getInputLocations()) {
            rates.computeIfAbsent(input, _ -> new DecayingRate())
                    .recordItem(streamItem.position().timestamp());
        }
        latestTimestamp = Math.max(latestTimestamp, streamItem.acquiredAt());
        long itemBytes = streamItem.estimateBytes();
        if (itemBytes > MAX_ITEM_BYTES) {
            return;
        }
        if (isSkipped(streamItem.acquiredAt())) {
            consecutiveItemCount = 0;
            return;
        }
        consecutiveItemCount++;
        recentItems.addLast(new Sample.Entry(source, streamItem));
        itemSizes.enqueue(itemBytes);
        byteCount += itemBytes;
        while (recentItems.size() > MAX_SAMPLE_SIZE || byteCount > MemoryLimits.SAMPLE_BYTES) {
            isFull = true;
            recentItems.removeFirst();
            byteCount -= itemSizes.dequeueLong();
        }
    }

    /**
     * Sets whether a full sample skips most items of a burst. Otherwise every item lives long enough to be promoted to the
     * old generation, which is costly to collect.
     */
    public void setSkippingAllowed(boolean allowed) {
        isSkippingAllowed = allowed;
    }

    /** Returns whether the sample consists of the most recent items, with none skipped. */
    public boolean isContiguous() {
        return consecutiveItemCount >= recentItems.size();
    }

    private boolean isSkipped(long acquisitionTime) {
        if (acquisitionTime / 1_000 != currentSecond) {
            currentSecond = acquisitionTime / 1_000;
            itemCountInSecond = 0;
        }
        return isSkippingAllowed
                && isFull
                && ++itemCountInSecond > UNSKIPPED_ITEMS_PER_SECOND
                && itemCountInSecond % BURST_STRIDE != 0;
    }

    /** Returns a collector with a copy of the sample, for planning on another thread. */
    public StatisticsCollector copySample() {
        StatisticsCollector copy = new StatisticsCollector();
        recentItems.forEach(entry -> copy.recordItem(entry.source(), entry.streamItem()));
        return copy;
    }

    public void removeSource(Location source) {
        rates.remove(source);
    }

    public int getSampleSize() {
        return recentItems.size();
    }

    public Sample getSample() {
        return new Sample(List.copyOf(recentItems));
    }

    /** Returns the items per day of each source that has produced an item. */
    public Map<Location, Double> getItemsPerDay() {
        Map<Location, Double> itemsPerDay = new HashMap<>();
        rates.forEach((location, rate) -> itemsPerDay.put(location, rate.getItemsPerDay(latestTimestamp)));
        return itemsPerDay;
    }
}
