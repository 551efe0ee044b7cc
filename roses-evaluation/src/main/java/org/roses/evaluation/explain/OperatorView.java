package org.roses.evaluation.explain;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.operator.OperatorSnapshot;
import org.roses.evaluation.operator.SharedJoin;
import org.roses.evaluation.window.JoinCounters;

/** The windows, joins and {@code distinct} operators of a set of feeds. A shared operator appears once. */
final class OperatorView {
    private final RateEstimator rateEstimator;
    private final OperatorSnapshot snapshot;
    private final double itemsPerDay;

    // Keyed by join key, or by feed id for a distinct.
    private final Map<Object, List<OperatorUsage>> usagesByProbe = new LinkedHashMap<>();
    private final Map<Integer, List<OperatorUsage>> usagesByWindow = new TreeMap<>();

    private record OperatorUsage(Identifier feed, RateEstimator.Stage stage) {}

    /** {@code itemsPerDay} is the total rate of all sources. */
    OperatorView(
            Collection<StandingQuery> feeds,
            RateEstimator rateEstimator,
            OperatorSnapshot snapshot,
            double itemsPerDay) {
        this.rateEstimator = rateEstimator;
        this.snapshot = snapshot;
        this.itemsPerDay = itemsPerDay;
        for (StandingQuery feed : feeds) {
            for (RateEstimator.Stage stage : rateEstimator.getStages(feed)) {
                OperatorUsage usage = new OperatorUsage(feed.name(), stage);
                Object key = switch (stage.operator()) {
                    case PlanNode.Join join -> {
                        usagesByWindow
                                .computeIfAbsent(join.window().id(), _ -> new ArrayList<>())
                                .add(usage);
                        yield SharedJoin.Key.of(join);
                    }
                    case PlanNode.Distinct _ -> feed.getTargetId();
                };
                usagesByProbe
                        .computeIfAbsent(key, ignoredKey -> new ArrayList<>())
                        .add(usage);
            }
        }
    }

    /**
     * Formats a join or {@code distinct} in the syntax of the query language, except that the window is given by name.
     */
    static String formatClause(PlanNode.StatefulOperator operator) {
        return switch (operator) {
            case PlanNode.Join join -> join.kind() + " " + formatProbe(join) + " as " + join.name();
            case PlanNode.Distinct distinct -> distinct.formatClause();
        };
    }

    private static String formatProbe(PlanNode.Join join) {
        return StandingQuery.ofWindow(join.window()).name() + " with [" + join.condition() + "]";
    }

    Explanation.Operators describeOperators(int limit) {
        List<Explanation.Window> allWindows = usagesByWindow.values().stream()
                .map(this::describeWindow)
                .sorted(Comparator.comparingDouble(window -> -window.itemsPerDay() * window.estimatedCost()))
                .toList();
        List<Explanation.Probe> allProbes = usagesByProbe.values().stream()
                .map(usages -> describeProbe(usages, limit))
                .sorted(Comparator.comparingDouble(probe -> -probe.itemsPerDay() * probe.estimatedCost()))
                .toList();
        double sharedCost = allWindows.stream()
                        .mapToDouble(window -> window.itemsPerDay() * window.estimatedCost())
                        .sum()
                + allProbes.stream()
                        .mapToDouble(probe -> probe.itemsPerDay() * probe.estimatedCost())
                        .sum();
        double unsharedCost = usagesByProbe.values().stream()
                .flatMap(List::stream)
                .map(OperatorUsage::stage)
                .mapToDouble(stage -> stage.itemsPerDay() * stage.windowSize())
                .sum();
        return new Explanation.Operators(
                itemsPerDay == 0 ? 0 : unsharedCost / itemsPerDay,
                itemsPerDay == 0 ? 0 : sharedCost / itemsPerDay,
                allWindows.subList(0, Math.min(limit, allWindows.size())),
                Math.max(0, allWindows.size() - limit),
                allProbes.subList(0, Math.min(limit, allProbes.size())),
                Math.max(0, allProbes.size() - limit));
    }

    private Explanation.Window describeWindow(List<OperatorUsage> usages) {
        PlanNode.Window window = ((PlanNode.Join) usages.get(0).stage().operator()).window();
        StandingQuery stream = StandingQuery.ofWindow(window);
        // Joins with the same method share their indexes.
        Map<String, Double> indexingCosts = new HashMap<>();
        usages.forEach(usage -> indexingCosts.put(
                usage.stage().statistics().method(), usage.stage().statistics().indexingCost()));
        return new Explanation.Window(
                stream.name().toString(),
                window.size().toString(),
                (int) usages.stream().map(OperatorUsage::feed).distinct().count(),
                rateEstimator.getOutputRate(stream),
                rateEstimator.estimateWindowSize(window),
                requireNonNull(snapshot.itemCountByWindow().get(window.id())),
                1 + indexingCosts.values().stream().mapToDouble(cost -> cost).sum());
    }

    /** Assumes that the feeds' main streams are independent. An item that occurs in several of them is probed once. */
    private Explanation.Probe describeProbe(List<OperatorUsage> usages, int limit) {
        RateEstimator.Stage stage = usages.get(0).stage();
        double probabilityInNoFeed = usages.stream()
                .mapToDouble(usage -> Math.max(0, 1 - usage.stage().itemsPerDay() / itemsPerDay))
                .reduce(1, (left, right) -> left * right);
        List<String> feeds =
                usages.stream().map(usage -> usage.feed().toString()).distinct().toList();
        JoinCounters.Snapshot counts = stage.statistics().counts();
        double maintenanceCost = switch (stage.operator()) {
            case PlanNode.Join _ -> 0;
            case PlanNode.Distinct _ ->
                (1 - stage.matchProbability()) * (1 + stage.statistics().indexingCost());
        };
        return new Explanation.Probe(
                switch (stage.operator()) {
                    case PlanNode.Join join -> formatProbe(join);
                    case PlanNode.Distinct distinct -> distinct.formatClause();
                },
                switch (stage.operator()) {
                    case PlanNode.Join join ->
                        StandingQuery.ofWindow(join.window()).name().toString();
                    case PlanNode.Distinct _ -> null;
                },
                stage.statistics().method(),
                feeds.subList(0, Math.min(limit, feeds.size())),
                Math.max(0, feeds.size() - limit),
                itemsPerDay == 0 ? 0 : itemsPerDay * (1 - probabilityInNoFeed),
                stage.matchProbability(),
                stage.estimateCost() + maintenanceCost,
                counts.probeCount() == 0
                        ? null
                        : maintenanceCost + (counts.lookupCount() + counts.testCount()) / (double) counts.probeCount(),
                counts.probeCount(),
                counts.rejectedCount());
    }
}
