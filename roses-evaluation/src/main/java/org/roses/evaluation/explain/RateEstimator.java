package org.roses.evaluation.explain;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.ints.Int2DoubleOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.WindowSize;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.operator.SharedJoin;
import org.roses.evaluation.plan.Plan;
import org.roses.evaluation.window.Probe;

/**
 * The rate-based model: estimates the items per day at each point of a plan. A filter scales its input's rate, a union
 * sums its branches' rates, a window's size is its rate times its duration, and a join or {@code distinct} scales by
 * its match probability.
 */
final class RateEstimator {
    /** The assumed rate of a source that has not produced an item yet. */
    private static final double DEFAULT_ITEMS_PER_DAY = 10;

    /** The weight of the prior match probability, as a number of observed items. */
    private static final double PRIOR_WEIGHT = 8;

    private final PlanSnapshot snapshot;
    private final double[][] ratesByTree;
    private final Int2DoubleOpenHashMap ratesByOutputId = new Int2DoubleOpenHashMap();

    // An output id may occur in two parts, in which case the later part takes precedence.
    private final Int2IntOpenHashMap partsByOutputId = new Int2IntOpenHashMap();

    /** One join or {@code distinct} of one feed, with its input rate and window size. */
    record Stage(
            PlanNode.StatefulOperator operator,
            Probe.Statistics statistics,
            double itemsPerDay,
            double windowSize,
            double matchProbability) {
        double getOutputRate() {
            return itemsPerDay
                    * ((operator.emitsItem(true) ? matchProbability : 0)
                            + (operator.emitsItem(false) ? 1 - matchProbability : 0));
        }

        /** A probe stops once it has enough matches, which is assumed to take two tests per match. */
        double estimateCost() {
            double candidateCount = windowSize * statistics.selectivity();
            return statistics.lookupCost()
                    + (statistics.selectivity() < 1
                            ? Math.min(candidateCount, 2 * statistics.maxMatches())
                            : candidateCount);
        }
    }

    private record TreeReference(int part, int index, int topologicalOrder) {}

    RateEstimator(PlanSnapshot snapshot, Int2ObjectMap<StandingQuery> activeQueries) {
        this.snapshot = snapshot;
        this.ratesByTree = new double[snapshot.parts().size()][];
        List<TreeReference> trees = new ArrayList<>();
        for (int part = 0; part < ratesByTree.length; part++) {
            Plan plan = snapshot.parts().get(part).plan();
            ratesByTree[part] = new double[plan.trees().size()];
            for (StandingQuery query : plan.queries()) {
                partsByOutputId.put(query.outputId(), part);
            }
            for (int index = 0; index < ratesByTree[part].length; index++) {
                trees.add(new TreeReference(
                        part, index, getTopologicalOrder(plan.trees().get(index).input())));
            }
        }
        trees.sort(Comparator.comparingInt(TreeReference::topologicalOrder));
        trees.forEach(tree -> propagateRate(tree, activeQueries));
    }

    /**
     * A stream's id is greater than the ids of its inputs, so this order puts each tree after the trees that supply it.
     */
    static int getTopologicalOrder(PlanNode input) {
        return input instanceof PlanNode.MaterializedStream computed ? computed.getId() : 0;
    }

    double getSourceRate(Location source) {
        return snapshot.itemsPerDay().getOrDefault(source, DEFAULT_ITEMS_PER_DAY);
    }

    double getTreeRate(int part, int tree) {
        return ratesByTree[part][tree];
    }

    /** Returns the output rate of a feed, or the input rate of a window. */
    double getOutputRate(StandingQuery query) {
        List<Stage> stages = getStages(query);
        return stages.isEmpty()
                ? ratesByOutputId.get(query.outputId())
                : stages.getLast().getOutputRate();
    }

    double estimateWindowSize(PlanNode.Window window) {
        return estimateItemCount(window.size(), getOutputRate(StandingQuery.ofWindow(window)));
    }

    List<Stage> getStages(StandingQuery feed) {
        List<Stage> stages = new ArrayList<>();
        double itemsPerDay = ratesByOutputId.get(feed.outputId());
        for (PlanNode.StatefulOperator operator : feed.getStatefulOperators()) {
            Probe.Statistics statistics = requireNonNull(
                    switch (operator) {
                        case PlanNode.Join join -> snapshot.operators().joins().get(SharedJoin.Key.of(join));
                        case PlanNode.Distinct _ ->
                            snapshot.operators().distincts().get(feed.getTargetId());
                    });
            double windowSize = switch (operator) {
                case PlanNode.Join join -> estimateWindowSize(join.window());
                case PlanNode.Distinct distinct -> estimateItemCount(distinct.size(), itemsPerDay);
            };
            double priorProbability = 1 - Math.exp(-windowSize * statistics.selectivity());
            double matchProbability = (statistics.counts().matchedCount() + PRIOR_WEIGHT * priorProbability)
                    / (statistics.counts().probeCount() + PRIOR_WEIGHT);
            stages.add(new Stage(operator, statistics, itemsPerDay, windowSize, matchProbability));
            itemsPerDay = stages.getLast().getOutputRate();
        }
        return stages;
    }

    private static double estimateItemCount(WindowSize windowSize, double itemsPerDay) {
        return switch (windowSize) {
            case WindowSize.Time time -> itemsPerDay * time.duration().toSeconds() / 86_400;
            case WindowSize.Count count -> count.itemCount();
        };
    }

    private void propagateRate(TreeReference reference, Int2ObjectMap<StandingQuery> activeQueries) {
        Plan plan = snapshot.parts().get(reference.part()).plan();
        Plan.Tree tree = plan.trees().get(reference.index());
        double[] treeRates = ratesByTree[reference.part()];
        treeRates[reference.index()] +=
                tree.getSources().stream().mapToDouble(this::getSourceRate).sum();
        if (tree.input() instanceof PlanNode.FeedOutput output
                && activeQueries.containsKey(StandingQuery.toFeedOutputId(output.getFeedId()))) {
            treeRates[reference.index()] +=
                    getOutputRate(activeQueries.get(StandingQuery.toFeedOutputId(output.getFeedId())));
        }
        for (int node = tree.root(); node < plan.packedTrees().getSubtreeEnd(tree.root()); node++) {
            double passingRate =
                    treeRates[reference.index()] * plan.packedTrees().getSelectivity(node);
            plan.packedTrees().getTargets(node).forEach(target -> {
                if (target < 0) {
                    treeRates[~target] += passingRate;
                } else if (partsByOutputId.get(target) == reference.part()) {
                    ratesByOutputId.addTo(target, passingRate);
                }
            });
        }
    }
}
