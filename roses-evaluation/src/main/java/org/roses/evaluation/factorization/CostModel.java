package org.roses.evaluation.factorization;

import java.util.List;

/**
 * The cost of evaluating a filter tree, in predicate tests. Costs are per item that reaches a node, and
 * {@code localSelectivity} is the selectivity among those items.
 */
public interface CostModel {
    /** Returns the cost of determining which children of {@code node} an item reaches. */
    double getVisitCost(Selectivity localSelectivity, FilterNode node);

    /**
     * Returns the cost saved by inserting a node with {@code insertedClauses} between a node and
     * {@code coveredChildren}. Removing a child, or replacing several children with one node, must not increase the
     * gain.
     */
    double computeGain(Selectivity localSelectivity, int[] insertedClauses, List<FilterNode> coveredChildren);

    /**
     * Returns an upper bound on the gain of any node that starts with {@code firstClause} and covers {@code childCount}
     * children.
     */
    double computeGainBound(int firstClause, int childCount);

    /**
     * Returns the cost that a child with {@code clauses} adds to its parent, for algorithms that require additive
     * costs.
     */
    double getEdgeCost(Selectivity localSelectivity, int[] clauses, boolean hasChildren);

    /**
     * Returns the clauses of a child that an inserted parent node may have. The result must be small, because every
     * subset is a candidate.
     */
    int[] getSharableClauses(int[] clauses);

    /**
     * Returns whether a child is indexed by its first clause. An inserted parent node must then contain that clause.
     */
    boolean isIndexed();
}
