package org.roses.evaluation.pull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequest;
import org.roses.core.search.SearchRequirement;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.settings.Settings;
import org.roses.core.source.SearchRequestState;
import org.roses.core.source.Source;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.ScriptException;
import org.roses.evaluation.capability.CardinalityEstimator;
import org.roses.evaluation.capability.GenCompact;
import org.roses.evaluation.capability.SearchCostModel;
import org.roses.evaluation.capability.SourcePlan;

/** Tracks the search requirements of all feeds, and plans the requests that satisfy them. Not thread-safe. */
public final class SearchPlanner {
    private final SharedRequestOptimizer.Options options;
    private final Map<Location, Map<Identifier, List<SearchRequirement>>> requirementsBySource = new HashMap<>();
    private final Map<Location, PlanBaseline> baselines = new HashMap<>();

    public SearchPlanner(Settings settings) {
        this.options = SharedRequestOptimizer.Options.of(settings);
    }

    /**
     * Validates the search requirements in {@code diff}.
     *
     * @throws ScriptException with a diagnostic for each feed that has no feasible plan
     */
    public static void validateChange(CatalogDiff diff) {
        validateChange(diff, _ -> false);
    }

    /**
     * Like {@link #validateChange(CatalogDiff)}, but a feed that has a plan only without its wildcards is valid if
     * {@code acceptsWholeWords} returns true for it. Earlier releases accepted such feeds.
     */
    public static void validateChange(CatalogDiff diff, java.util.function.Predicate<Definition> acceptsWholeWords) {
        DiagnosticCollector diagnostics = new DiagnosticCollector();
        Map<SearchRequirement, Boolean> supportCache = new HashMap<>();
        for (Definition definition : diff.requirements().isEmpty() ? List.<Definition>of() : diff.definitions()) {
            Optional.ofNullable(diff.requirements().get(definition.getName())).stream()
                    .flatMap(requirements -> requirements.getAll().stream())
                    .filter(requirement -> !supportCache.computeIfAbsent(requirement, SearchPlanner::isSupported))
                    .filter(requirement ->
                            !(isSupported(requirement.withoutWildcards()) && acceptsWholeWords.test(definition)))
                    .forEach(requirement -> diagnostics.add(
                            definition.declaration().getStartPosition(), UnsupportedFeedMessage.format(requirement)));
        }
        diagnostics.throwIfAny();
    }

    /** Validates the search requirements of a feed that is only previewed. */
    public static void validatePreview(Catalog.PreviewFeed preview) {
        DiagnosticCollector diagnostics = new DiagnosticCollector();
        preview.requirements().getAll().stream()
                .filter(requirement -> !isSupported(requirement))
                .forEach(requirement ->
                        diagnostics.add(preview.feed().getStartPosition(), UnsupportedFeedMessage.format(requirement)));
        diagnostics.throwIfAny();
    }

    /** Applies a catalog change, and returns the sources whose requirements may have changed. */
    public Set<Location> applyChange(CatalogDiff diff) {
        Set<Location> affectedSources = new LinkedHashSet<>();
        List<Identifier> changedFeeds = requirementsBySource.isEmpty()
                ? List.of()
                : Stream.concat(
                                diff.getRemovedDeclarations().stream().map(Declaration::name),
                                diff.requirements().keySet().stream())
                        .toList();
        requirementsBySource.forEach((source, feeds) -> changedFeeds.forEach(feed -> {
            if (feeds.remove(feed) != null) {
                affectedSources.add(source);
            }
        }));
        diff.requirements()
                .forEach((feed, requirements) -> requirements.getAll().forEach(requirement -> {
                    affectedSources.add(requirement.capabilities().getLocation());
                    requirementsBySource
                            .computeIfAbsent(requirement.capabilities().getLocation(), ignoredKey -> new TreeMap<>())
                            .computeIfAbsent(feed, ignoredKey -> new ArrayList<>())
                            .add(requirement);
                }));
        diff.sources().stream().filter(Source::isSearch).forEach(source -> affectedSources.add(source.location()));
        diff.unusedSources().forEach(requirementsBySource::remove);
        diff.unusedSources().forEach(baselines::remove);
        diff.unusedSources().forEach(affectedSources::remove);
        return affectedSources;
    }

    /**
     * Plans the requests to {@code source} for the feeds that {@code feedFilter} accepts.
     *
     * @param history the observed results of earlier requests
     * @param itemsPerPoll the number of new items that a set of sources produces between two polls of {@code source}
     */
    public SearchPlan createPlan(
            Source source,
            java.util.function.Predicate<Identifier> feedFilter,
            List<SearchRequestState> history,
            ToDoubleFunction<Set<Location>> itemsPerPoll) {
        SourceCapabilities capabilities = source.options().capabilities().orElseThrow();
        SearchCostModel costModel = new SearchCostModel(capabilities, new CardinalityEstimator(capabilities, history));

        List<SearchRequirement> requirements =
                requirementsBySource.getOrDefault(source.location(), Map.of()).entrySet().stream()
                        .filter(feed -> feedFilter.test(feed.getKey()))
                        .flatMap(feed -> feed.getValue().stream())
                        .toList();
        Optional<PlanBaseline> validBaseline = Optional.ofNullable(baselines.get(source.location()))
                .filter(baseline -> baseline.isValidFor(capabilities, requirements, history));
        PlanBaseline baseline = validBaseline.orElseGet(() -> new PlanBaseline(costModel, requirements, history));
        baselines.put(source.location(), baseline);
        SharedRequestOptimizer optimizer = new SharedRequestOptimizer(costModel, baseline.planCache);
        requirements.stream()
                .filter(requirement -> requirement.lookupJoin().isEmpty())
                .forEach(requirement -> {
                    if (!optimizer.addRequirement(requirement.toSearchCondition(), requirement.fields())) {
                        optimizer.addRequirement(
                                requirement.withoutWildcards().toSearchCondition(), requirement.fields());
                    }
                });
        List<SearchPlan.LookupPlan> lookups = new ArrayList<>();
        requirements.stream()
                .filter(requirement -> requirement.lookupJoin().isPresent())
                .distinct()
                .collect(Collectors.groupingBy(
                        requirement -> List.of(requirement.toSearchCondition(), requirement.fields()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .forEach(windowRequirements ->
                        lookups.addAll(planWindow(windowRequirements, optimizer, costModel, itemsPerPoll)));
        List<SearchRequest> activeRequests = history.stream()
                .filter(SearchRequestState::active)
                .map(SearchRequestState::request)
                .toList();
        List<SearchRequest> requests = validBaseline.isPresent()
                ? optimizer.extendRequests(baseline.requests, options)
                : optimizer.optimizeRequests(activeRequests, options);
        baseline.requests = requests;
        Set<SearchRequest> truncatedRequests = SearchRequestState.getTruncatedRequests(history);
        lookups.removeIf(lookup -> requests.stream()
                .filter(request -> !truncatedRequests.contains(request))
                .anyMatch(request -> new Conjunction(
                                lookup.requirement().toSearchCondition(),
                                lookup.requirement().fields(),
                                new SearchRequest(SearchCondition.FALSE, FieldSet.ALL, ""))
                        .isCoveredBy(request)));
        return new SearchPlan(costModel, requests, lookups, requirements.size(), optimizer.getUnsharedCost(), options);
    }

    /** Returns the lookups for one window, or adds the window to the polled requests and returns an empty list. */
    private static List<SearchPlan.LookupPlan> planWindow(
            List<SearchRequirement> requirements,
            SharedRequestOptimizer optimizer,
            SearchCostModel costModel,
            ToDoubleFunction<Set<Location>> itemsPerPoll) {
        SearchRequirement windowRequirement = requirements.get(0);
        Optional<SemijoinCostModel.Transfer> fullTransfer = optimizer
                .findUnsharedPlan(windowRequirement.toSearchCondition(), windowRequirement.fields())
                .map(plan -> estimateTransfer(plan, costModel));
        SemijoinCostModel.Transfer emptyTransfer = new SemijoinCostModel.Transfer(0, 0);
        List<SearchPlan.LookupPlan> lookups = new ArrayList<>();
        for (SearchRequirement requirement : requirements) {
            double itemCount = itemsPerPoll.applyAsDouble(
                    requirement.lookupJoin().orElseThrow().sources());
            SearchCondition sampleCondition = JoinConditionBinder.bindSampleItem(requirement);
            optimizer
                    .findUnsharedPlan(sampleCondition, requirement.fields())
                    .filter(plan -> !sampleCondition
                            .toPushedDownCondition()
                            .equals(windowRequirement.toSearchCondition().toPushedDownCondition()))
                    .ifPresent(plan -> {
                        // The matches are returned by the request that sent the values, so they need no further
                        // request.
                        SemijoinCostModel.Transfer transferPerItem = estimateTransfer(plan, costModel);
                        SemijoinCostModel semijoin = new SemijoinCostModel(
                                costModel.capabilities().getRequestCosts(),
                                emptyTransfer,
                                fullTransfer.orElse(emptyTransfer),
                                new SemijoinCostModel.Transfer(itemCount * transferPerItem.requestCount(), itemCount),
                                new SemijoinCostModel.Transfer(0, itemCount * transferPerItem.itemCount()));
                        lookups.add(new SearchPlan.LookupPlan(
                                requirement,
                                semijoin.getCostWithSemijoin(),
                                fullTransfer.isPresent()
                                        ? OptionalDouble.of(semijoin.getCostWithoutSemijoin())
                                        : OptionalDouble.empty()));
                    });
        }
        if (fullTransfer.isEmpty()
                || (lookups.size() == requirements.size()
                        && lookups.stream()
                                        .mapToDouble(SearchPlan.LookupPlan::cost)
                                        .sum()
                                < lookups.get(0).fullFetchCost().orElseThrow())) {
            return List.copyOf(lookups);
        }
        requirements.forEach(
                requirement -> optimizer.addRequirement(requirement.toSearchCondition(), requirement.fields()));
        return List.of();
    }

    private static SemijoinCostModel.Transfer estimateTransfer(SourcePlan plan, SearchCostModel costModel) {
        return new SemijoinCostModel.Transfer(
                (double) plan.streamQueries().count(),
                plan.streamQueries()
                        .mapToDouble(query -> costModel
                                .estimator()
                                .getExpectedCardinality(query.request().condition()))
                        .sum());
    }

    private static boolean isSupported(SearchRequirement requirement) {
        GenCompact planner = new GenCompact(new SearchCostModel(
                requirement.capabilities(), new CardinalityEstimator(requirement.capabilities(), List.of())));
        return planner.findPlan(requirement.toSearchCondition(), requirement.fields())
                        .isPresent()
                || (requirement.lookupJoin().isPresent()
                        && planner.findPlan(JoinConditionBinder.bindSampleItem(requirement), requirement.fields())
                                .isPresent());
    }

    /** Returns the joins that can cause lookups at {@code search}, under any plan. */
    public List<SearchRequirement.LookupJoin> getLookupJoins(Location search) {
        return requirementsBySource.getOrDefault(search, Map.of()).values().stream()
                .flatMap(List::stream)
                .flatMap(requirement -> requirement.lookupJoin().stream())
                .toList();
    }

    public Set<SearchRequirement> getRequirements(Location search, Set<Identifier> feeds) {
        Map<Identifier, List<SearchRequirement>> requirementsByFeed =
                requirementsBySource.getOrDefault(search, Map.of());
        return feeds.stream()
                .flatMap(feed -> requirementsByFeed.getOrDefault(feed, List.of()).stream())
                .collect(Collectors.toSet());
    }
}
