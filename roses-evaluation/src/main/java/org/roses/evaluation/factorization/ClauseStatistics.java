package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.ints.IntSet;

/**
 * The clause statistics that the indexed cost model requires. Clause ids are ordered so that the rarest guards come
 * first.
 */
public interface ClauseStatistics {
    /** Returns the number of terms in the guard of {@code clause}, or 0 if it has no guard. */
    int getGuardSize(int clause);

    /** Returns the average number of the guard's terms that an item contains. */
    double getGuardFrequency(int clause);

    /** Adds to {@code blocks} the ids of the blocks that contain the guard's terms. */
    void addGuardBlocks(int clause, IntSet blocks);

    boolean isExpensive(int clause);

    /** Returns the average number of terms in an item. */
    double getTermsPerItem();
}
