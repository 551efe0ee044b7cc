package org.roses.evaluation.factorization;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.evaluation.clause.IntSets;

class FactorizerTest {
    private static final CostModel SCAN_MODEL = new ScanCostModel();

    /** Statistically independent clauses. */
    private static final class IndependentClauses implements Selectivity, ClauseStatistics {
        private final double[] probabilities;

        IndependentClauses(double... probabilities) {
            this.probabilities = probabilities;
        }

        @Override
        public double estimateFraction(int[] clauses) {
            return Arrays.stream(clauses)
                    .mapToDouble(clause -> probabilities[clause])
                    .reduce(1, (left, other) -> left * other);
        }

        @Override
        public Selectivity conditionOn(int[] clauses) {
            return this;
        }

        @Override
        public int getGuardSize(int clause) {
            return 1 + clause % 3;
        }

        @Override
        public double getGuardFrequency(int clause) {
            return probabilities[clause];
        }

        @Override
        public boolean isExpensive(int clause) {
            return clause % 7 == 6;
        }

        @Override
        public void addGuardBlocks(int clause, IntSet blocks) {
            blocks.add(clause / 8);
        }

        @Override
        public double getTermsPerItem() {
            return 20;
        }
    }

    static Stream<Factorizer> createFactorizers() {
        return Stream.of(new Sta(3), new Vca(), new Vcb());
    }

    private static IndependentClauses createRandomStatistics(Random random, int count) {
        return new IndependentClauses(random.doubles(count, 0.01, 0.6).sorted().toArray());
    }

    private static List<int[]> createRandomTargets(Random random, int count, int clauseCount, int maxLength) {
        Set<List<Integer>> distinctTargets = new LinkedHashSet<>();
        while (distinctTargets.size() < count) {
            distinctTargets.add(random.ints(1 + random.nextInt(maxLength), 0, clauseCount)
                    .distinct()
                    .sorted()
                    .boxed()
                    .toList());
        }
        return distinctTargets.stream()
                .map(set -> set.stream().mapToInt(clause -> clause).toArray())
                .toList();
    }

    private static FilterNode buildTree(
            Factorizer factorizer, List<int[]> targets, CostModel model, Selectivity probabilities) {
        FilterNode root = FilterNode.createFlatTree(IntStream.range(0, targets.size())
                .mapToObj(index -> new FilterNode(targets.get(index), IntList.of(index)))
                .toList());
        factorizer.factorizeTree(root, model, probabilities);
        Map<Integer, int[]> pathsByTarget = new TreeMap<>();
        collectTargetPaths(root, new int[0], pathsByTarget);
        assertThat(pathsByTarget.values()).containsExactlyElementsOf(targets);
        return root;
    }

    private static void collectTargetPaths(FilterNode node, int[] ancestorClauses, Map<Integer, int[]> pathsByTarget) {
        int[] path = IntSets.computeUnion(ancestorClauses, node.getClauses());
        node.getTargets()
                .forEach(target -> assertThat(pathsByTarget.put(target, path)).isNull());
        node.getChildren().forEach(child -> collectTargetPaths(child, path, pathsByTarget));
    }

    private static double computeScanCost(FilterNode node, Selectivity probabilities) {
        return probabilities.estimateFraction(node.getClauses())
                * (node.getChildren().size()
                        + node.getChildren().stream()
                                .mapToDouble(child -> computeScanCost(child, probabilities))
                                .sum());
    }

    /** Formats clauses as letters, with children in brackets. */
    private static String formatTree(FilterNode node) {
        String clauses = Arrays.stream(node.getClauses())
                .mapToObj(clause -> Character.toString('a' + clause))
                .collect(joining());
        return clauses
                + (node.getChildren().isEmpty()
                        ? ""
                        : node.getChildren().stream()
                                .map(FactorizerTest::formatTree)
                                .sorted()
                                .toList());
    }

    /** Tries every combination of clause subsets as inner nodes. Each node's parent is its most selective ancestor. */
    private static double computeOptimalCost(List<int[]> targets, int clauseCount, Selectivity probabilities) {
        List<Integer> targetMasks = targets.stream()
                .map(set -> Arrays.stream(set).map(clause -> 1 << clause).sum())
                .toList();
        double[] selectivity = IntStream.range(0, 1 << clauseCount)
                .mapToDouble(set -> probabilities.estimateFraction(
                        BitSet.valueOf(new long[] {set}).stream().toArray()))
                .toArray();
        int[] optionalMasks = IntStream.range(1, 1 << clauseCount)
                .filter(set -> !targetMasks.contains(set)
                        && targetMasks.stream()
                                        .filter(target -> (target & set) == set)
                                        .count()
                                > 1)
                .toArray();
        double minCost = Double.POSITIVE_INFINITY;
        for (int choice = 0; choice < 1 << optionalMasks.length; choice++) {
            List<Integer> nodes = new ArrayList<>(targetMasks);
            BitSet.valueOf(new long[] {choice}).stream().forEach(index -> nodes.add(optionalMasks[index]));
            double cost = 0;
            for (int node : nodes) {
                double parentSelectivity = 1;
                for (int other : nodes) {
                    parentSelectivity = other != node && (node & other) == other
                            ? Math.min(parentSelectivity, selectivity[other])
                            : parentSelectivity;
                }
                cost += parentSelectivity;
            }
            minCost = Math.min(minCost, cost);
        }
        return minCost;
    }

    @ParameterizedTest
    @MethodSource("createFactorizers")
    void findsOptimalTreeForThesisExample(Factorizer factorizer) {
        List<int[]> targets = List.of(new int[] {0, 1}, new int[] {0, 1, 2}, new int[] {1, 2, 3}, new int[] {3, 4});
        IndependentClauses probabilities = new IndependentClauses(0.1, 0.1, 0.1, 0.2, 0.1);
        FilterNode root = buildTree(factorizer, targets, SCAN_MODEL, probabilities);
        assertThat(formatTree(root)).isEqualTo("[b[a[c], cd], de]");
        assertThat(computeScanCost(root, probabilities))
                .isCloseTo(2.21, within(1e-9))
                .isCloseTo(computeOptimalCost(targets, 5, probabilities), within(1e-9));
    }

    @ParameterizedTest
    @MethodSource("createFactorizers")
    void approximatesOptimumOnSmallRandomGraphs(Factorizer factorizer) {
        Random random = new Random(2);
        List<Double> ratios = new ArrayList<>();
        for (int iteration = 0; iteration < 150; iteration++) {
            List<int[]> targets = createRandomTargets(random, 3 + random.nextInt(4), 5, 4);
            IndependentClauses probabilities = createRandomStatistics(random, 5);
            ratios.add(computeScanCost(buildTree(factorizer, targets, SCAN_MODEL, probabilities), probabilities)
                    / computeOptimalCost(targets, 5, probabilities));
        }
        assertThat(ratios).allSatisfy(ratio -> assertThat(ratio).isBetween(1 - 1e-9, 1.5));
        assertThat(ratios.stream().mapToDouble(ratio -> ratio).average().orElseThrow())
                .isLessThan(1.04);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void vcbAndVcaProduceSameTree(boolean indexed) {
        Random random = new Random(4);
        for (int iteration = 0; iteration < 60; iteration++) {
            int clauseCount = 10 + random.nextInt(16);
            List<int[]> targets = createRandomTargets(random, 20 + random.nextInt(300), clauseCount, 9);
            // Equal probabilities produce many ties.
            IndependentClauses probabilities = iteration % 3 == 0
                    ? new IndependentClauses(
                            DoubleStream.generate(() -> 0.25).limit(clauseCount).toArray())
                    : createRandomStatistics(random, clauseCount);
            CostModel model = indexed ? new IndexedCostModel(probabilities) : SCAN_MODEL;
            assertThat(formatTree(buildTree(new Vcb(), targets, model, probabilities)))
                    .isEqualTo(formatTree(buildTree(new Vca(), targets, model, probabilities)));
        }
    }

    @Test
    void scanModelHoistsMostFrequentClauseAndIndexedModelHoistsRarest() {
        IndependentClauses probabilities = new IndependentClauses(
                DoubleStream.concat(DoubleStream.generate(() -> 0.01).limit(25), DoubleStream.of(0.1))
                        .toArray());
        List<int[]> targets = IntStream.range(1, 25)
                .mapToObj(other -> other < 20 ? new int[] {0, other, 25} : new int[] {other, 25})
                .toList();
        assertThat(formatTree(buildTree(new Vcb(), targets, SCAN_MODEL, probabilities)))
                .startsWith("[z[a[");
        assertThat(formatTree(buildTree(new Vcb(), targets, new IndexedCostModel(probabilities), probabilities)))
                .startsWith("[az[b, ");
    }

    @Test
    void staRespectsDepthLimit() {
        List<int[]> chain = List.of(new int[] {0}, new int[] {0, 1}, new int[] {0, 1, 2});
        IndependentClauses probabilities = new IndependentClauses(0.1, 0.1, 0.1);
        assertThat(IntStream.of(1, 2, 3)
                        .mapToObj(depth -> formatTree(buildTree(new Sta(depth), chain, SCAN_MODEL, probabilities))))
                .containsExactly("[a, ab, abc]", "[a[b, bc]]", "[a[b[c]]]");
    }

    @Test
    void staRejectsLargeGraph() {
        Random random = new Random(1);
        assertThatThrownBy(() -> buildTree(
                        new Sta(2),
                        createRandomTargets(random, 3_000, 40, 10),
                        SCAN_MODEL,
                        createRandomStatistics(random, 40)))
                .isInstanceOf(GraphTooLargeException.class);
    }

    @Test
    void graphContainsTargetsAndTheirIntersections() {
        SubsumptionGraph graph = new SubsumptionGraph(
                List.of(new int[] {0, 1}, new int[] {0, 1, 2}, new int[] {1, 2, 3}, new int[] {3, 4}), 100);
        IntFunction<String> formatVertex = vertex -> formatTree(new FilterNode(graph.getClauses(vertex), IntList.of()));
        assertThat(IntStream.range(1, graph.size())
                        .mapToObj(vertex -> formatVertex.apply(vertex)
                                + Arrays.stream(graph.getDescendants(vertex))
                                        .mapToObj(formatVertex)
                                        .sorted()
                                        .toList()))
                .containsExactlyInAnyOrder(
                        "ab[abc]", "abc[]", "bcd[]", "de[]", "b[ab, abc, bc, bcd]", "bc[abc, bcd]", "d[bcd, de]");
    }
}
