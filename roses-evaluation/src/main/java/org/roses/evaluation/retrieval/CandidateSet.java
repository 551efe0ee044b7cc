package org.roses.evaluation.retrieval;

import org.roaringbitmap.RoaringBitmap;

/**
 * The result of an index query on one segment: the entries that certainly match, and the superset that possibly match.
 */
public record CandidateSet(RoaringBitmap certain, RoaringBitmap possible) {
    public static final CandidateSet EMPTY = ofExact(new RoaringBitmap());

    static CandidateSet ofExact(RoaringBitmap entries) {
        return new CandidateSet(entries, entries);
    }

    static CandidateSet ofPossible(RoaringBitmap entries) {
        return new CandidateSet(new RoaringBitmap(), entries);
    }

    CandidateSet and(CandidateSet other) {
        return new CandidateSet(RoaringBitmap.and(certain, other.certain), RoaringBitmap.and(possible, other.possible));
    }

    public CandidateSet or(CandidateSet other) {
        return new CandidateSet(RoaringBitmap.or(certain, other.certain), RoaringBitmap.or(possible, other.possible));
    }

    /** Returns the set difference of this set and {@code other}. */
    CandidateSet andNot(CandidateSet other) {
        return new CandidateSet(
                RoaringBitmap.andNot(certain, other.possible), RoaringBitmap.andNot(possible, other.certain));
    }

    /** Returns the entries that the index cannot decide, whose items must be read. */
    public RoaringBitmap getUndecided() {
        return RoaringBitmap.andNot(possible, certain);
    }
}
