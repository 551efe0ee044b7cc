package org.roses.evaluation.explain;

import it.unimi.dsi.fastutil.ints.Int2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.evaluation.factorization.IndexedCostModel;
import org.roses.evaluation.filter.TreeStatistics;
import org.roses.evaluation.normalization.Branch;
import org.roses.evaluation.normalization.StandingQuery;

/** Builds the explanation of a plan snapshot: the totals, the normal forms, and the trees to show. */
final class Explainer {
    private final PlanSnapshot snapshot;
    private final int limit;
    private final Function<Location, String> sourceLabels;
    private final Int2ObjectMap<StandingQuery> activeQueries = new Int2ObjectLinkedOpenHashMap<>();
    private final List<StandingQuery> feeds;
    private final RateEstimator rateEstimator;

    Explainer(PlanSnapshot snapshot, int limit, Function<Location, String> sourceLabels) {
        this.snapshot = snapshot;
        this.limit = limit;
        this.sourceLabels = sourceLabels;
        snapshot.parts().stream()
                .flatMap(part -> part.plan().queries().stream())
                .filter(query -> !snapshot.removedOutputIds().get(query.outputId()))
                .forEach(query -> activeQueries.put(query.outputId(), query));
        this.feeds = activeQueries.values().stream()
                .filter(query -> !StandingQuery.isWindow(query.outputId()))
                .toList();
        this.rateEstimator = new RateEstimator(snapshot, activeQueries);
    }

    Explanation createExplanation(Optional<Identifier> feed) {
        Optional<StandingQuery> selectedFeed = feed.flatMap(this::findFeed);
        List<TreeView> views = new ArrayList<>();
        Optional<IntSet> outputIds = feed.map(_ -> IntOpenHashSet.toSet(selectedFeed.stream()
                .flatMap(query -> Stream.concat(
                        Stream.of(query), query.getWindows().stream().map(StandingQuery::ofWindow)))
                .mapToInt(StandingQuery::outputId)));
        IntStream.range(0, snapshot.parts().size())
                .forEach(part -> views.addAll(TreeView.of(
                        snapshot.parts().get(part), tree -> rateEstimator.getTreeRate(part, tree), outputIds)));
        List<TreeView> relevantViews = views.stream()
                .filter(TreeView::isRelevant)
                .sorted(Comparator.comparingDouble(
                        view -> -view.itemsPerDay() * view.tree().cost()))
                .toList();
        List<Explanation.Tree> trees = relevantViews.stream()
                .limit(limit)
                .map(view -> view.describeTree(limit, activeQueries, this::getLabel))
                .toList();
        List<StandingQuery> requestedFeeds =
                feed.isPresent() ? selectedFeed.stream().toList() : feeds;
        Explanation.Summary summary = createSummary(views);
        return new Explanation(
                summary,
                describeNormalForms(requestedFeeds.subList(0, Math.min(limit, requestedFeeds.size()))),
                Math.max(0, requestedFeeds.size() - limit),
                trees,
                relevantViews.size() - trees.size(),
                new OperatorView(requestedFeeds, rateEstimator, snapshot.operators(), summary.itemsPerDay())
                        .describeOperators(limit),
                List.of(),
                snapshot.costs().findCostliestFeeds(requestedFeeds, _ -> false, limit));
    }

    /** Returns empty for a feed that is not in the shared plan, because it is lagging or being backfilled. */
    private Optional<StandingQuery> findFeed(Identifier name) {
        return feeds.stream().filter(query -> query.name().equals(name)).findAny();
    }

    private Explanation.Summary createSummary(List<TreeView> views) {
        Set<Location> sources = new HashSet<>();
        views.forEach(view -> sources.addAll(view.tree().getSources()));
        double itemsPerDay =
                sources.stream().mapToDouble(rateEstimator::getSourceRate).sum();
        ToDoubleFunction<ToDoubleFunction<TreeView>> weightedAverage = cost -> itemsPerDay == 0
                ? 0
                : views.stream()
                                .mapToDouble(view -> view.itemsPerDay() * cost.applyAsDouble(view))
                                .sum()
                        / itemsPerDay;
        List<PlanSnapshot.Part> usedParts =
                snapshot.parts().stream().filter(part -> part.itemCount() > 0).toList();
        double observedCost = usedParts.stream()
                .mapToDouble(part -> part.treeStatistics().stream()
                                .mapToDouble(TreeStatistics::cost)
                                .sum()
                        / part.itemCount())
                .sum();
        return new Explanation.Summary(
                snapshot.options().algorithm(),
                snapshot.options().getCostModelName(),
                feeds.size(),
                sources.size(),
                itemsPerDay,
                weightedAverage.applyAsDouble(view -> view.countUnsharedTests()
                        + (snapshot.options().indexed() ? IndexedCostModel.getLookupCost(0, 0) : 0)),
                weightedAverage.applyAsDouble(view -> view.tree().flatCost()),
                weightedAverage.applyAsDouble(view -> view.tree().cost()),
                usedParts.isEmpty() ? null : observedCost,
                usedParts.stream().mapToLong(PlanSnapshot.Part::itemCount).max().orElse(0),
                snapshot.rebuildCount());
    }

    private List<Explanation.NormalForm> describeNormalForms(List<StandingQuery> queries) {
        Set<PlanNode.SharedStream> visited = new HashSet<>();
        List<PlanNode.SharedStream> pendingStreams = new ArrayList<>();
        Consumer<PlanNode.SharedStream> onSharedStream = shared -> {
            if (visited.size() < limit && visited.add(shared)) {
                pendingStreams.add(shared);
            }
        };
        List<Explanation.NormalForm> forms = new ArrayList<>();
        Stream.concat(
                        queries.stream(),
                        queries.stream()
                                .flatMap(query -> query.getWindows().stream())
                                .distinct()
                                .map(StandingQuery::ofWindow))
                .forEach(query -> forms.add(describeNormalForm(
                        query.name().toString(),
                        query.getStatelessPart(),
                        Lists.map(query.getStatefulOperators(), OperatorView::formatClause),
                        rateEstimator.getOutputRate(query),
                        onSharedStream)));
        // Describing a shared stream may append to {@code pendingStreams}.
        for (int index = 0; index < pendingStreams.size(); index++) {
            PlanNode.SharedStream shared = pendingStreams.get(index);
            forms.add(describeNormalForm(getLabel(shared), shared.getBody(), List.of(), null, onSharedStream));
        }
        return forms;
    }

    private Explanation.NormalForm describeNormalForm(
            String name,
            PlanNode union,
            List<String> operators,
            @Nullable Double itemsPerDay,
            Consumer<PlanNode.SharedStream> onSharedStream) {
        List<Branch> allBranches = Branch.of(union);
        List<Explanation.Filtered> branches = new ArrayList<>();
        for (Branch branch : allBranches.subList(0, Math.min(limit, allBranches.size()))) {
            branches.add(new Explanation.Filtered(
                    getLabel(branch.input()),
                    branch.predicate().map(Predicate::toString).orElse("")));
            if (branch.input() instanceof PlanNode.SharedStream shared) {
                onSharedStream.accept(shared);
            }
        }
        return new Explanation.NormalForm(name, branches, allBranches.size() - branches.size(), operators, itemsPerDay);
    }

    private String getLabel(PlanNode input) {
        return input instanceof PlanNode.Scan scan ? sourceLabels.apply(scan.location()) : input.toString();
    }
}
