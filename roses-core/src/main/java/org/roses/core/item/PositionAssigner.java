package org.roses.core.item;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Assigns stream positions to items that have the same acquisition time. */
public final class PositionAssigner {
    private final List<StreamItem> streamItems = new ArrayList<>();
    private final long now;
    private final int idStep;
    private long nextItemId;

    public PositionAssigner(long now, long firstItemId) {
        this(now, firstItemId, 1);
    }

    /** Assigns item ids from {@code firstItemId} in increments of {@code idStep}. */
    public PositionAssigner(long now, long firstItemId, int idStep) {
        this.now = now;
        this.idStep = idStep;
        this.nextItemId = firstItemId;
    }

    /** Adds the new items, in document order, of a source that has been polled before. */
    public void addItems(int sourceId, List<Item> items) {
        addItems(sourceId, items, date -> now, now);
    }

    /**
     * Adds the items of an initial poll. Each timestamp is the item's own date, as if the source had always been
     * polled.
     *
     * @param requestTime the timestamp for items with a missing or future date. It is equal for all sources of one
     *     statement batch, so that item order is independent of response order.
     */
    public void addInitialItems(int sourceId, List<Item> items, long requestTime) {
        addItems(sourceId, items, date -> date < now ? date : requestTime, requestTime);
    }

    /** Returns a copy of {@code original} that belongs to {@code sourceId} and has the same times. */
    public StreamItem copyItem(int sourceId, StreamItem original) {
        StreamPosition position = new StreamPosition(
                original.position().timestamp(), original.position().date(), sourceId, nextItemId);
        nextItemId += idStep;
        return new StreamItem(position, original.acquiredAt(), original.modifiedAt(), original.item());
    }

    private void addItems(int sourceId, List<Item> items, LongUnaryOperator dateToTimestamp, long defaultDate) {
        for (int index = items.size() - 1; index >= 0; index--) {
            Item item = items.get(index);
            long date = item.published().map(Instant::toEpochMilli).orElse(defaultDate);
            long timestamp = dateToTimestamp.applyAsLong(date);
            streamItems.add(
                    new StreamItem(new StreamPosition(timestamp, date, sourceId, nextItemId), now, timestamp, item));
            nextItemId += idStep;
        }
    }

    public long getAcquisitionTime() {
        return now;
    }

    public List<StreamItem> getItemsOldestFirst() {
        return streamItems.stream()
                .sorted(Comparator.comparing(StreamItem::position))
                .toList();
    }
}
