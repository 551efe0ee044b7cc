package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roses.evaluation.clause.IntSets;

/**
 * The directed Steiner tree approximation of Charikar et al. (1999). To reach the targets from a vertex within a depth
 * limit, it repeatedly selects the bundle with the lowest cost per covered target. A bundle is an edge to a vertex plus
 * a prefix of that vertex's solution for one level less.
 *
 * @param depth the maximum number of edges from the root to a target
 */
public record Sta(int depth) implements Factorizer {
    private static final int MAX_VERTICES = 5_000;
    private static final long MAX_STEPS = 2_000_000_000;

    /** A set of edges, stored as vertex pairs, that reaches {@code targets} at {@code cost}. */
    private record Bundle(double cost, IntList targets, IntList edges) {}

    @Override
    public void factorizeTree(FilterNode root, CostModel model, Selectivity selectivity) {
        if (root.getChildren().size() > 1) {
            SubsumptionGraph graph = new SubsumptionGraph(
                    root.getChildren().stream().map(FilterNode::getClauses).toList(), MAX_VERTICES);
            SteinerSearch search = new SteinerSearch(graph, model, selectivity);
            search.rebuildTree(root, search.coverTargets(0, depth));
        }
    }

    private static final class SteinerSearch {
        private final SubsumptionGraph graph;
        // For each vertex, the cost of the edge to each descendant: as a leaf, and as an inner node.
        private final double[][] leafEdgeCosts;
        private final double[][] innerEdgeCosts;
        // For each vertex, the indexes of the targets among its descendants, cheapest first.
        private final int[][] targetsByCost;
        private final boolean[] covered;
        private long stepCount;

        SteinerSearch(SubsumptionGraph graph, CostModel model, Selectivity selectivity) {
            this.graph = graph;
            this.leafEdgeCosts = new double[graph.size()][];
            this.innerEdgeCosts = new double[graph.size()][];
            this.targetsByCost = new int[graph.size()][];
            this.covered = new boolean[graph.size()];
            for (int vertex = 0; vertex < graph.size(); vertex++) {
                int[] vertexClauses = graph.getClauses(vertex);
                int[] descendants = graph.getDescendants(vertex);
                double reachProbability = selectivity.estimateFraction(vertexClauses);
                Selectivity localSelectivity = selectivity.conditionOn(vertexClauses);
                List<int[]> residuals = Arrays.stream(descendants)
                        .mapToObj(other -> IntSets.removeSubset(graph.getClauses(other), vertexClauses))
                        .toList();
                double[] leafCosts = residuals.stream()
                        .mapToDouble(
                                residual -> reachProbability * model.getEdgeCost(localSelectivity, residual, false))
                        .toArray();
                leafEdgeCosts[vertex] = leafCosts;
                innerEdgeCosts[vertex] = residuals.stream()
                        .mapToDouble(residual -> reachProbability * model.getEdgeCost(localSelectivity, residual, true))
                        .toArray();
                targetsByCost[vertex] = IntStream.range(0, descendants.length)
                        .filter(index -> graph.isTarget(descendants[index]))
                        .toArray();
                IntArrays.stableSort(
                        targetsByCost[vertex], (left, other) -> Double.compare(leafCosts[left], leafCosts[other]));
            }
        }

        /**
         * Returns bundles that cover each uncovered target below {@code from}, in selection order. Leaves
         * {@code covered} unchanged.
         */
        List<Bundle> coverTargets(int from, int maxDepth) {
            List<Bundle> bundles = new ArrayList<>();
            if (maxDepth == 1) {
                for (int index : targetsByCost[from]) {
                    if (!covered[graph.getDescendants(from)[index]]) {
                        bundles.add(createDirectBundle(from, index));
                    }
                }
                return bundles;
            }
            for (Bundle next = findCheapestBundle(from, maxDepth);
                    next != null;
                    next = findCheapestBundle(from, maxDepth)) {
                next.targets().forEach(target -> covered[target] = true);
                bundles.add(next);
            }
            bundles.forEach(bundle -> bundle.targets().forEach(target -> covered[target] = false));
            return bundles;
        }

        private Bundle createDirectBundle(int from, int index) {
            int target = graph.getDescendants(from)[index];
            return new Bundle(leafEdgeCosts[from][index], IntList.of(target), IntList.of(from, target));
        }

        private @Nullable Bundle findCheapestBundle(int from, int maxDepth) {
            Bundle best = null;
            double bestDensity = Double.POSITIVE_INFINITY;
            int[] descendants = graph.getDescendants(from);
            for (int index = 0; index < descendants.length; index++) {
                int intermediate = descendants[index];
                stepCount += 1 + graph.getDescendants(intermediate).length;
                int selfTargetCount = graph.isTarget(intermediate) && !covered[intermediate] ? 1 : 0;
                if (selfTargetCount == 1 && leafEdgeCosts[from][index] < bestDensity) {
                    best = createDirectBundle(from, index);
                    bestDensity = best.cost();
                }
                // Skip the vertex if it cannot improve on bestDensity even when all targets below it are free.
                if (targetsByCost[intermediate].length == 0
                        || innerEdgeCosts[from][index] / (selfTargetCount + targetsByCost[intermediate].length)
                                >= bestDensity) {
                    continue;
                }
                List<Bundle> subBundles = coverTargets(intermediate, maxDepth - 1);
                double cost = innerEdgeCosts[from][index];
                int targetCount = selfTargetCount;
                int bestPrefixLength = 0;
                for (int prefixLength = 1; prefixLength <= subBundles.size(); prefixLength++) {
                    cost += subBundles.get(prefixLength - 1).cost();
                    targetCount += subBundles.get(prefixLength - 1).targets().size();
                    if (cost / targetCount < bestDensity) {
                        bestDensity = cost / targetCount;
                        bestPrefixLength = prefixLength;
                    }
                }
                if (bestPrefixLength > 0) {
                    best = mergeBundles(
                            new Bundle(
                                    innerEdgeCosts[from][index],
                                    selfTargetCount == 1 ? IntList.of(intermediate) : IntList.of(),
                                    IntList.of(from, intermediate)),
                            subBundles.subList(0, bestPrefixLength));
                }
            }
            if (stepCount > MAX_STEPS) {
                throw new GraphTooLargeException("the search takes more than " + MAX_STEPS + " steps");
            }
            return best;
        }

        private static Bundle mergeBundles(Bundle head, List<Bundle> others) {
            IntList targets = new IntArrayList(head.targets());
            IntList edges = new IntArrayList(head.edges());
            others.forEach(bundle -> {
                targets.addAll(bundle.targets());
                edges.addAll(bundle.edges());
            });
            return new Bundle(
                    head.cost() + others.stream().mapToDouble(Bundle::cost).sum(), targets, edges);
        }

        /** Rearranges the tree from {@code bundles}. If several edges reach a vertex, the cheapest is kept. */
        void rebuildTree(FilterNode root, List<Bundle> bundles) {
            int[] parents = new int[graph.size()];
            Arrays.fill(parents, -1);
            IntList edges = mergeBundles(new Bundle(0, IntList.of(), IntList.of()), bundles)
                    .edges();
            for (int index = 0; index < edges.size(); index += 2) {
                int from = edges.getInt(index);
                int to = edges.getInt(index + 1);
                if (parents[to] < 0 || getLeafEdgeCost(from, to) < getLeafEdgeCost(parents[to], to)) {
                    parents[to] = from;
                }
            }
            graph.rearrangeTree(root, parents);
        }

        private double getLeafEdgeCost(int from, int to) {
            return leafEdgeCosts[from][Arrays.binarySearch(graph.getDescendants(from), to)];
        }
    }
}
