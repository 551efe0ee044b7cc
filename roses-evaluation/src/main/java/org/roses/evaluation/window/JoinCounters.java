package org.roses.evaluation.window;

import org.roaringbitmap.RoaringBitmap;
import org.roses.core.index.InvertedIndex;

/** The work done by a join or {@code distinct}, as operation counts instead of time. Not thread-safe. */
public final class JoinCounters {
    long probeCount;
    long rejectedCount;
    long matchedCount;
    long lookupCount;
    long postingCount;
    long testCount;

    /**
     * A snapshot of the counters.
     *
     * @param probeCount the number of main items that probed the window
     * @param rejectedCount the number of probes that the domain vector rejected
     * @param matchedCount the number of probes that found a match
     * @param lookupCount the number of keys looked up in an index
     * @param postingCount the number of postings of those keys that were read individually
     * @param testCount the number of item pairs on which the condition was tested
     */
    public record Snapshot(
            long probeCount,
            long rejectedCount,
            long matchedCount,
            long lookupCount,
            long postingCount,
            long testCount) {}

    Snapshot createSnapshot() {
        return new Snapshot(probeCount, rejectedCount, matchedCount, lookupCount, postingCount, testCount);
    }

    /** Returns the slots under {@code key}, and counts a lookup unless the domain vector excludes the key. */
    RoaringBitmap lookUpKey(InvertedIndex index, long key) {
        lookupCount += index.mightContain(key) ? 1 : 0;
        return index.get(key);
    }
}
