package org.roses.evaluation.pull;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.PlanNode;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequest;
import org.roses.core.search.SearchRequirement;
import org.roses.core.source.Source;
import org.roses.evaluation.capability.SearchCostModel;
import org.roses.evaluation.explain.Explanation;

/**
 * The requests for one search source. Immutable.
 *
 * @param requests the requests of each poll
 * @param lookups the windows that are populated by requesting the matches of each main item
 */
public record SearchPlan(
        SearchCostModel costModel,
        List<SearchRequest> requests,
        List<LookupPlan> lookups,
        int requirementCount,
        double unsharedCost,
        SharedRequestOptimizer.Options options) {
    /**
     * A window's requirement, with the cost per poll of looking up its items and, if the source supports it, of
     * fetching them all.
     */
    public record LookupPlan(SearchRequirement requirement, double cost, OptionalDouble fullFetchCost) {}

    /** Returns whether items from {@code source} may have to wait for lookups. */
    public boolean requiresLookups(Source source) {
        return lookups.stream()
                .anyMatch(lookup -> source.isIncludedIn(
                        lookup.requirement.lookupJoin().orElseThrow().sources()));
    }

    /** Returns a copy with {@code newLookups}. */
    public SearchPlan withLookups(List<LookupPlan> newLookups) {
        return new SearchPlan(costModel, requests, newLookups, requirementCount, unsharedCost, options);
    }

    /**
     * Plans the requests to send before {@code items} are joined. An item's values are sent only if the item can reach
     * the join.
     */
    public OneOffRequests planLookups(Iterator<AnalysedItem> items) {
        SharedRequestOptimizer optimizer = new SharedRequestOptimizer(costModel);
        List<OneOffRequests.Lookup> itemLookups = new ArrayList<>();
        while (items.hasNext()) {
            AnalysedItem item = items.next();
            IdentityHashMap<PlanNode, Boolean> memo = new IdentityHashMap<>();
            for (LookupPlan lookup : lookups) {
                SearchRequirement requirement = lookup.requirement;
                if (containsItem(requirement.lookupJoin().orElseThrow().mainStream(), item, memo)) {
                    List<SearchCondition> conditions = JoinConditionBinder.bindItem(requirement, item);
                    optimizer.addRequirement(conditions.getFirst(), requirement.fields());
                    itemLookups.add(new OneOffRequests.Lookup(conditions, requirement.fields()));
                }
            }
        }
        return new OneOffRequests(optimizer, optimizer.optimizeRequests(List.of(), options), itemLookups);
    }

    /**
     * Plans the requests for the past items that new feeds lack because their shared requests are among
     * {@code truncatedRequests}.
     */
    public OneOffRequests planBackfill(
            Collection<SearchRequirement> addedRequirements, Set<SearchRequest> truncatedRequests) {
        SharedRequestOptimizer optimizer = new SharedRequestOptimizer(costModel);
        if (!Collections.disjoint(requests, truncatedRequests)) {
            addedRequirements.stream()
                    .filter(requirement -> lookups.stream().noneMatch(lookup -> lookup.requirement.equals(requirement)))
                    .forEach(requirement ->
                            optimizer.addRequirement(requirement.toSearchCondition(), requirement.fields()));
        }
        return new OneOffRequests(optimizer, optimizer.findNarrowerRequests(requests, truncatedRequests), List.of());
    }

    public Explanation.Search createExplanation(String label, int limit) {
        List<Explanation.Pull> requestDescriptions = requests.stream()
                .map(request -> new Explanation.Pull(
                        request.condition().toString(),
                        request.query(),
                        request.exports().toString(),
                        costModel.estimator().getExpectedCardinality(request.condition()),
                        costModel.getExpectedCost(request)))
                .sorted(Comparator.comparingDouble(Explanation.Pull::cost).reversed())
                .toList();
        return new Explanation.Search(
                label,
                requirementCount,
                unsharedCost,
                requestDescriptions.stream().mapToDouble(Explanation.Pull::cost).sum(),
                requestDescriptions.subList(0, Math.min(limit, requestDescriptions.size())),
                Math.max(0, requestDescriptions.size() - limit),
                lookups.stream()
                        .limit(limit)
                        .map(lookup -> new Explanation.Lookup(
                                lookup.requirement
                                        .lookupJoin()
                                        .orElseThrow()
                                        .condition()
                                        .toString(),
                                lookup.cost,
                                lookup.fullFetchCost.isPresent()
                                        ? Double.valueOf(lookup.fullFetchCost.getAsDouble())
                                        : null))
                        .toList());
    }

    private static boolean containsItem(PlanNode stream, AnalysedItem item, IdentityHashMap<PlanNode, Boolean> memo) {
        if (!memo.containsKey(stream)) {
            boolean contained = switch (stream) {
                case PlanNode.Scan scan -> item.getSource().getInputLocations().contains(scan.location());
                case PlanNode.Filter filter ->
                    containsItem(filter.input(), item, memo)
                            && filter.predicate().test(item);
                case PlanNode.Union union ->
                    union.operands().stream().anyMatch(operand -> containsItem(operand, item, memo));
                case PlanNode.Reference _,
                        PlanNode.MaterializedStream _,
                        PlanNode.Window _,
                        PlanNode.StatefulOperator _ ->
                    throw new IllegalArgumentException("Not a scan, filter or union: " + stream);
            };
            memo.put(stream, contained);
        }
        return requireNonNull(memo.get(stream));
    }
}
