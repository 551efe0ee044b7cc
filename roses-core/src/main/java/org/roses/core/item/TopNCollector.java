package org.roses.core.item;

import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Collects the newest distinct positions within a range, up to the range's limit. */
public final class TopNCollector {
    private final PositionRange range;
    private final NavigableSet<StreamPosition> collected = new TreeSet<>();
    private long minAcceptedTimestamp;

    public TopNCollector(PositionRange range) {
        this.range = range;
        this.minAcceptedTimestamp = range.from().timestamp();
    }

    public PositionRange getRange() {
        return range;
    }

    /** Fastest when positions are offered newest first. */
    public void offer(StreamPosition position) {
        boolean full = collected.size() == range.limit();
        if (range.contains(position)
                && (!full || (!collected.isEmpty() && position.compareTo(collected.first()) > 0))
                && collected.add(position)) {
            if (full) {
                collected.pollFirst();
            }
            if (collected.size() == range.limit()) {
                minAcceptedTimestamp = collected.first().timestamp();
            }
        }
    }

    /** Fastest when {@code positions} is sorted oldest first. */
    public void offerAll(List<StreamPosition> positions) {
        for (int index = positions.size() - 1; index >= 0; index--) {
            offer(positions.get(index));
        }
    }

    /**
     * Returns whether a position with a timestamp between {@code minTimestamp} and {@code maxTimestamp} could still be
     * collected.
     */
    public boolean mayAcceptTimestamps(long minTimestamp, long maxTimestamp) {
        return maxTimestamp >= minAcceptedTimestamp
                && minTimestamp <= range.before().timestamp();
    }

    /** Returns the collected positions, newest first. */
    public List<StreamPosition> getPositions() {
        return List.copyOf(collected.descendingSet());
    }
}
