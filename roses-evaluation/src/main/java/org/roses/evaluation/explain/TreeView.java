package org.roses.evaluation.explain;

import static java.util.stream.Collectors.joining;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.filter.TreeStatistics;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.plan.PackedFilterTrees;
import org.roses.evaluation.plan.Plan;

/**
 * One tree of a plan, with the rate of its input.
 *
 * @param selectedTargets the only targets to show paths to, if a single feed is explained
 */
record TreeView(
        Plan plan, Plan.Tree tree, TreeStatistics statistics, double itemsPerDay, Optional<IntSet> selectedTargets) {
    /** The maximum number of nodes shown per tree, as a multiple of the limit. */
    private static final int NODE_BUDGET_FACTOR = 4;

    /** {@code selectedOutputIds} contains the output ids of the feed, if a single feed is explained. */
    static List<TreeView> of(PlanSnapshot.Part part, IntToDoubleFunction rates, Optional<IntSet> selectedOutputIds) {
        Plan plan = part.plan();
        Optional<IntSet> selectedTargets = selectedOutputIds.map(outputIds -> findUpstreamTargets(outputIds, plan));
        return IntStream.range(0, plan.trees().size())
                .mapToObj(index -> new TreeView(
                        plan,
                        plan.trees().get(index),
                        part.treeStatistics().get(index),
                        rates.applyAsDouble(index),
                        selectedTargets))
                .toList();
    }

    /** Returns {@code outputIds} and the shared streams that supply them with items. */
    private static IntSet findUpstreamTargets(IntSet outputIds, Plan plan) {
        IntSet selectedTargets = new IntOpenHashSet(outputIds);
        IntStream.range(0, plan.trees().size())
                .boxed()
                .sorted(Comparator.comparingInt(tree -> -RateEstimator.getTopologicalOrder(
                        plan.trees().get(tree).input())))
                .forEachOrdered(tree -> {
                    if (plan.packedTrees()
                            .getSubtreeTargets(plan.trees().get(tree).root())
                            .intStream()
                            .anyMatch(selectedTargets::contains)) {
                        selectedTargets.add(~tree);
                    }
                });
        return selectedTargets;
    }

    boolean isRelevant() {
        return reachesSelectedTarget(tree.root());
    }

    double countUnsharedTests() {
        return plan.packedTrees().getSubtreeTargets(tree.root()).size()
                - plan.packedTrees().getTargets(tree.root()).size();
    }

    Explanation.Tree describeTree(
            int limit, Int2ObjectMap<StandingQuery> activeQueries, Function<PlanNode, String> labels) {
        IntFunction<Optional<String>> targetNames = target -> target < 0
                ? Optional.of(labels.apply(plan.trees().get(~target).input()))
                : Optional.ofNullable(activeQueries.get(target))
                        .map(query -> query.name().toString());
        Double observedCost = statistics.itemCount() == 0 ? null : statistics.cost() / statistics.itemCount();
        return new Explanation.Tree(
                labels.apply(tree.input()),
                tree.input() instanceof PlanNode.Scan,
                itemsPerDay,
                tree.cost(),
                observedCost,
                tree.note(),
                describeNode(tree.root(), limit, NODE_BUDGET_FACTOR * limit, targetNames));
    }

    /** Shows the children with the most targets, and divides the rest of {@code nodeBudget} among them. */
    private Explanation.Node describeNode(
            int node, int limit, int nodeBudget, IntFunction<Optional<String>> targetNames) {
        PackedFilterTrees packedTrees = plan.packedTrees();
        List<String> targets = packedTrees
                .getTargets(node)
                .intStream()
                .filter(this::isSelected)
                .mapToObj(targetNames)
                .flatMap(Optional::stream)
                .toList();
        IntList allChildren = packedTrees.getChildren(node);
        int[] selectedChildren =
                allChildren.intStream().filter(this::reachesSelectedTarget).toArray();
        IntArrays.stableSort(
                selectedChildren,
                (left, right) -> packedTrees.getSubtreeTargets(right).size()
                        - packedTrees.getSubtreeTargets(left).size());
        int shownCount = Math.min(selectedChildren.length, Math.min(limit, nodeBudget));
        long innerNodeCount = Arrays.stream(selectedChildren, 0, shownCount)
                .filter(child -> packedTrees.getSubtreeEnd(child) > child + 1)
                .count();
        int childBudget = (int) ((nodeBudget - shownCount) / Math.max(1, innerNodeCount));
        List<Explanation.Node> children = Arrays.stream(selectedChildren, 0, shownCount)
                .mapToObj(child -> describeNode(child, limit, childBudget, targetNames))
                .toList();
        String test = packedTrees
                .getLiterals(node)
                .intStream()
                .mapToObj(literal -> CheckFormatter.formatLiteral(literal, plan.checks()))
                .collect(joining(" and "));
        int shownTargetCount = Math.min(limit, targets.size());
        return new Explanation.Node(
                test,
                packedTrees.getSelectivity(node),
                targets.subList(0, shownTargetCount),
                targets.size() - shownTargetCount,
                children,
                allChildren.size() - shownCount);
    }

    private boolean isSelected(int target) {
        return selectedTargets.map(targets -> targets.contains(target)).orElse(true);
    }

    private boolean reachesSelectedTarget(int node) {
        return selectedTargets.isEmpty()
                || plan.packedTrees().getSubtreeTargets(node).intStream().anyMatch(this::isSelected);
    }
}
