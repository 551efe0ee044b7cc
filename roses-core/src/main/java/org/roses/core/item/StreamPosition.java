package org.roses.core.item;

/**
 * The sort key of an item in every stream that contains it. Times are epoch milliseconds.
 *
 * @param date the item's own date at acquisition, or else its timestamp
 * @param sourceId the id of the item's source
 * @param itemId the item's id; ids increase from the end of a document to its start
 */
public record StreamPosition(long timestamp, long date, int sourceId, long itemId)
        implements Comparable<StreamPosition> {
    /** Sorts before every item. */
    public static final StreamPosition START = startOf(Long.MIN_VALUE);

    /** Sorts after every item. */
    public static final StreamPosition END =
            new StreamPosition(Long.MAX_VALUE, Long.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);

    /** Returns a position before all items with {@code timestamp} and after all earlier items. */
    public static StreamPosition startOf(long timestamp) {
        return new StreamPosition(timestamp, Long.MIN_VALUE, 0, 0);
    }

    public static StreamPosition min(StreamPosition left, StreamPosition right) {
        return left.compareTo(right) <= 0 ? left : right;
    }

    public static StreamPosition max(StreamPosition left, StreamPosition right) {
        return left.compareTo(right) >= 0 ? left : right;
    }

    @Override
    public int compareTo(StreamPosition other) {
        if (timestamp != other.timestamp) {
            return Long.compare(timestamp, other.timestamp);
        }
        if (date != other.date) {
            return Long.compare(date, other.date);
        }
        return sourceId != other.sourceId
                ? Integer.compare(sourceId, other.sourceId)
                : Long.compare(itemId, other.itemId);
    }
}
