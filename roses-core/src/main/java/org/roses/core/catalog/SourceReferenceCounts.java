package org.roses.core.catalog;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;

/**
 * Counts the feeds that read each source. A feed counts once per dependency path, and views can double the number of
 * paths at each level.
 */
final class SourceReferenceCounts {
    private static final double MAX_COUNT = 1e9;

    private final Map<Location, BigInteger> pathCounts = new HashMap<>();

    /**
     * Adds or subtracts the paths that start at the feeds among {@code declarations}, and visits only their
     * dependencies.
     *
     * @param sign 1 or -1
     */
    void addPaths(Collection<Declaration> declarations, int sign, Catalog catalog) {
        Map<PlanNode, BigInteger> deltas = new HashMap<>();
        for (Declaration declaration : declarations) {
            if (declaration instanceof Declaration.OfFeed) {
                declaration
                        .expression()
                        .forEachLeaf(leaf -> deltas.merge(leaf, BigInteger.valueOf(sign), BigInteger::add));
            }
        }
        Map<PlanNode, Integer> pendingDependentCounts = new HashMap<>();
        for (Deque<PlanNode> unvisited = new ArrayDeque<>(deltas.keySet()); !unvisited.isEmpty(); ) {
            for (PlanNode child : getReferencedLeaves(unvisited.remove(), catalog)) {
                pendingDependentCounts.merge(child, 1, Integer::sum);
                if (deltas.putIfAbsent(child, BigInteger.ZERO) == null) {
                    unvisited.add(child);
                }
            }
        }
        Deque<PlanNode> readyQueue = deltas.keySet().stream()
                .filter(leaf -> !pendingDependentCounts.containsKey(leaf))
                .collect(Collectors.toCollection(ArrayDeque::new));
        while (!readyQueue.isEmpty()) {
            PlanNode leaf = readyQueue.remove();
            BigInteger delta = requireNonNull(deltas.remove(leaf));
            if (leaf instanceof PlanNode.Scan scan
                    && pathCounts.merge(scan.location(), delta, BigInteger::add).signum() <= 0) {
                pathCounts.remove(scan.location());
            }
            for (PlanNode child : getReferencedLeaves(leaf, catalog)) {
                deltas.merge(child, delta, BigInteger::add);
                if (pendingDependentCounts.merge(child, -1, Integer::sum) == 0) {
                    readyQueue.add(child);
                }
            }
        }
    }

    double getFeedCount(Location source) {
        return Math.min(
                MAX_COUNT, pathCounts.getOrDefault(source, BigInteger.ZERO).doubleValue());
    }

    private static List<PlanNode> getReferencedLeaves(PlanNode leaf, Catalog catalog) {
        List<PlanNode> leaves = new ArrayList<>();
        if (leaf instanceof PlanNode.Reference reference) {
            catalog.findExpression(reference.name()).ifPresent(expression -> expression.forEachLeaf(leaves::add));
        }
        return leaves;
    }
}
