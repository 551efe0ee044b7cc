package org.roses.evaluation.factorization;

/** Finds a low-cost filter tree for a set of predicates. */
public interface Factorizer {
    /** Leaves each predicate directly under the root. */
    Factorizer NONE = (root, model, selectivity) -> {};

    /**
     * Rearranges a {@link FilterNode#createFlatTree flat} tree in place.
     *
     * @throws GraphTooLargeException if the algorithm's limits are exceeded, in which case the tree is unchanged
     */
    void factorizeTree(FilterNode root, CostModel model, Selectivity selectivity);
}
