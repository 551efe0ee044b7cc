package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Arrays;
import java.util.List;

/**
 * The cost model in which a child is indexed by the guard terms of its first clause, and tested only for items that
 * contain one of them. Moving a child under any other clause would send it more items, so an inserted parent must
 * contain that clause.
 */
public final class IndexedCostModel implements CostModel {
    /** The cost of checking which terms of a 64-term block an item contains. */
    public static final double BLOCK_SCAN_COST = 0.3;
    /**
     * The cost of searching a node's blocks for one of the item's terms, which is done instead when the node has many
     * blocks.
     */
    public static final double BLOCK_SEARCH_COST = 4;
    /** The cost of the memory access to reach a node. */
    private static final double NODE_ACCESS_COST = 4;

    private static final int MAX_SHARABLE_CLAUSES = 4;

    private final ClauseStatistics statistics;

    public IndexedCostModel(ClauseStatistics statistics) {
        this.statistics = statistics;
    }

    @Override
    public double getVisitCost(Selectivity localSelectivity, FilterNode node) {
        if (node.getChildren().isEmpty()) {
            return 0;
        }
        Int2IntOpenHashMap childCountsByFirstClause =
                new Int2IntOpenHashMap(Math.min(node.getChildren().size(), 1024));
        node.getChildren().forEach(child -> childCountsByFirstClause.addTo(child.getClauses()[0], 1));
        IntSet blocks = new IntOpenHashSet();
        double testCost = 0;
        for (var entry : childCountsByFirstClause.int2IntEntrySet()) {
            statistics.addGuardBlocks(entry.getIntKey(), blocks);
            testCost += entry.getIntValue() * getLocalTestFrequency(localSelectivity, entry.getIntKey());
        }
        return getLookupCost(blocks.size(), statistics.getTermsPerItem()) + testCost;
    }

    /** Returns the cost of reaching a node with {@code blockCount} blocks and determining which children to test. */
    public static double getLookupCost(int blockCount, double termsPerItem) {
        return NODE_ACCESS_COST + Math.min(BLOCK_SCAN_COST * blockCount, BLOCK_SEARCH_COST * termsPerItem);
    }

    @Override
    public double computeGain(Selectivity localSelectivity, int[] insertedClauses, List<FilterNode> coveredChildren) {
        double subtreeCost = NODE_ACCESS_COST;
        for (FilterNode child : coveredChildren) {
            int[] childClauses = child.getClauses();
            int index = 0;
            while (index < insertedClauses.length && childClauses[index] == insertedClauses[index]) {
                index++;
            }
            subtreeCost += index == childClauses.length
                    ? 0
                    : Math.min(1, BLOCK_SCAN_COST + getTestFrequency(childClauses[index]));
        }
        // Both costs are counted only for the items that match the guard.
        double passRate = insertedClauses.length == 1
                ? 1
                : localSelectivity.estimateFraction(insertedClauses)
                        / localSelectivity.estimateFraction(new int[] {insertedClauses[0]});
        return computeGainBound(insertedClauses[0], coveredChildren.size())
                - getTestFrequency(insertedClauses[0]) * Math.min(1, passRate) * subtreeCost;
    }

    @Override
    public double computeGainBound(int firstClause, int childCount) {
        // A child is copied for each term of its guard. Copies cost no time, but enough of them justify a node.
        double copyFactor =
                statistics.getGuardSize(firstClause) > 1 ? 1 + 0.01 * statistics.getGuardSize(firstClause) : 1;
        return (childCount - 1) * getTestFrequency(firstClause) * copyFactor;
    }

    @Override
    public double getEdgeCost(Selectivity localSelectivity, int[] clauses, boolean hasChildren) {
        return getLocalTestFrequency(localSelectivity, clauses[0])
                + (hasChildren ? NODE_ACCESS_COST * localSelectivity.estimateFraction(clauses) : 0);
    }

    /**
     * Expensive clauses stay in the leaves, which few items reach. Their results are cached, so no work is repeated.
     */
    @Override
    public int[] getSharableClauses(int[] clauses) {
        int[] sharable = new int[Math.min(MAX_SHARABLE_CLAUSES, clauses.length)];
        int count = 0;
        for (int index = 0; index < clauses.length && count < sharable.length; index++) {
            if (index == 0 || !statistics.isExpensive(clauses[index])) {
                sharable[count++] = clauses[index];
            }
        }
        return count == clauses.length ? clauses : Arrays.copyOf(sharable, count);
    }

    @Override
    public boolean isIndexed() {
        return true;
    }

    /** Returns how often a child whose first clause is {@code clause} is tested, among all items. */
    private double getTestFrequency(int clause) {
        return statistics.getGuardSize(clause) == 0 ? 1 : statistics.getGuardFrequency(clause);
    }

    /** Returns the test frequency among the items that reach the parent, if known, or else among all items. */
    private double getLocalTestFrequency(Selectivity localSelectivity, int clause) {
        return statistics.getGuardSize(clause) == 1 && !statistics.isExpensive(clause)
                ? localSelectivity.estimateFraction(new int[] {clause})
                : getTestFrequency(clause);
    }
}
