package org.roses.core.index;

import org.roaringbitmap.RoaringBitmap;

/**
 * A snapshot of a contiguous range of item revisions. Each insert or update of an item gets the next revision, and its
 * entry number is its offset from {@code firstRevision}. Callers must not modify the bitmaps.
 *
 * @param minTimestamp a lower bound on the entries' timestamps
 * @param maxTimestamp an upper bound on the entries' timestamps
 * @param liveEntries the entries that no update has superseded
 * @param indexedCount the number of the first entry that is not yet indexed
 */
public record IndexSegment(
        long firstRevision,
        long minTimestamp,
        long maxTimestamp,
        RoaringBitmap liveEntries,
        int indexedCount,
        Contents contents) {
    /** The lazily loaded data of a segment. Methods may block. */
    public interface Contents {
        PositionColumns getPositions();

        /** Returns the entries that match {@code query}, including superseded entries. */
        RoaringBitmap findEntries(IndexQuery query);
    }

    /** Returns the live entries at or after {@code revision}. */
    public RoaringBitmap getLiveEntriesSince(long revision) {
        return RoaringBitmap.remove(liveEntries, 0, Math.max(0, Math.min(getEndRevision(), revision) - firstRevision));
    }

    /** Returns the revision after the last live entry. */
    public long getEndRevision() {
        return firstRevision + (liveEntries.isEmpty() ? 0 : liveEntries.last() + 1);
    }
}
