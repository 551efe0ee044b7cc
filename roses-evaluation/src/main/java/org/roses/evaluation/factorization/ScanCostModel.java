package org.roses.evaluation.factorization;

import java.util.Arrays;
import java.util.List;

/**
 * The cost model of the ROSES thesis: an item that reaches a node is tested against every child. An edge therefore
 * costs its parent's selectivity, and a new node x under y that covers k children gains (k − 1)·sel(y) − k·sel(x).
 */
public final class ScanCostModel implements CostModel {
    private static final int MAX_SHARABLE_CLAUSES = 7;

    @Override
    public double getVisitCost(Selectivity localSelectivity, FilterNode node) {
        return node.getChildren().size();
    }

    @Override
    public double computeGain(Selectivity localSelectivity, int[] insertedClauses, List<FilterNode> coveredChildren) {
        // A child that equals the inserted node is not tested again below it.
        long retestedCount = coveredChildren.stream()
                .filter(child -> child.getClauses().length > insertedClauses.length)
                .count();
        return coveredChildren.size() - 1 - retestedCount * localSelectivity.estimateFraction(insertedClauses);
    }

    @Override
    public double computeGainBound(int firstClause, int childCount) {
        return childCount - 1;
    }

    @Override
    public double getEdgeCost(Selectivity localSelectivity, int[] clauses, boolean hasChildren) {
        return 1;
    }

    @Override
    public int[] getSharableClauses(int[] clauses) {
        return clauses.length <= MAX_SHARABLE_CLAUSES ? clauses : Arrays.copyOf(clauses, MAX_SHARABLE_CLAUSES);
    }

    @Override
    public boolean isIndexed() {
        return false;
    }
}
