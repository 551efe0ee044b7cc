package org.roses.core.item;

/** Selects the newest {@code limit} positions between {@code from} (inclusive) and {@code before} (exclusive). */
public record PositionRange(StreamPosition from, StreamPosition before, int limit) {
    public static final PositionRange ALL =
            new PositionRange(StreamPosition.START, StreamPosition.END, Integer.MAX_VALUE);

    public static PositionRange ofNewest(int limit, StreamPosition before) {
        return new PositionRange(StreamPosition.START, before, limit);
    }

    /** Returns whether {@code position} is within the bounds, ignoring the limit. */
    public boolean contains(StreamPosition position) {
        return position.compareTo(from) >= 0 && position.compareTo(before) < 0;
    }

    public boolean isEmpty() {
        return limit <= 0 || from.compareTo(before) >= 0;
    }

    /** Returns the subrange before {@code end}, with the limit reduced by {@code consumedCount}. */
    public PositionRange getRemainder(StreamPosition end, int consumedCount) {
        return new PositionRange(from, StreamPosition.min(before, end), limit - consumedCount);
    }

    /** Returns the subrange at or after {@code start}. */
    public PositionRange withLowerBound(StreamPosition start) {
        return new PositionRange(StreamPosition.max(from, start), before, limit);
    }
}
