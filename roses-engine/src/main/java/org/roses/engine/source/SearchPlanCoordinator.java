package org.roses.engine.source;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.acquisition.polling.Poller;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.search.SearchRequirement;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.PublishRateEstimate;
import org.roses.core.source.SearchRequestState;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceStatus;
import org.roses.evaluation.explain.Explanation;
import org.roses.evaluation.pull.OneOffRequests;
import org.roses.evaluation.pull.SearchPlan;
import org.roses.evaluation.pull.SearchPlanner;

/**
 * Updates the requests to search sources when the feeds or the observed search results change. Plans on the catalog
 * thread.
 */
final class SearchPlanCoordinator {
    private final SearchPlanner planner;
    private final Poller poller;
    private final LookupService lookupService;
    private final InitialPollTracker initialPollTracker;
    private final Duration defaultInterval;
    private final Map<Location, SourcePlan> plans = new ConcurrentHashMap<>();

    private record SourcePlan(Source source, SearchPlan searchPlan) {}

    SearchPlanCoordinator(
            Settings settings, Poller poller, LookupService lookupService, InitialPollTracker initialPollTracker) {
        this.planner = new SearchPlanner(settings);
        this.poller = poller;
        this.lookupService = lookupService;
        this.initialPollTracker = initialPollTracker;
        this.defaultInterval = settings.get(Setting.POLL_INTERVAL);
    }

    /**
     * Plans the requests for {@code diff}, before its sources are added to the poller. Feeds with joins wait for the
     * new requests and lookups as they do for an initial poll. Returns the task that starts them, which must run after
     * the poller has the sources.
     */
    Runnable applyDiff(
            CatalogDiff diff,
            Function<Source, SourceState> storedStateLookup,
            Function<Location, Source> sourceLookup,
            Predicate<Identifier> isNew,
            long timestamp) {
        for (Location unusedSource : diff.unusedSources()) {
            if (plans.remove(unusedSource) != null) {
                poller.setSearchRequests(unusedSource, List.of());
                lookupService.removePlan(unusedSource);
            }
        }
        List<Runnable> requestTasks = new ArrayList<>();
        for (Location location : planner.applyChange(diff)) {
            Source source = sourceLookup.apply(location);
            SourceState state = poller.findStatus(location)
                    .map(SourceStatus::state)
                    .orElseGet(() -> storedStateLookup.apply(source));
            SearchPlan searchPlan = installPlan(source, createPlan(source, state));
            Set<SearchRequirement> newFeedRequirements = diff.requirements().entrySet().stream()
                    .filter(feed -> isNew.test(feed.getKey()))
                    .flatMap(feed -> feed.getValue().getAll().stream())
                    .collect(Collectors.toSet());
            if (newFeedRequirements.stream()
                    .anyMatch(requirement -> requirement.lookupJoin().isPresent())) {
                lookupService.markLookupsAdded();
            }
            SearchPlan storedItemsPlan = searchPlan.withLookups(searchPlan.lookups().stream()
                    .filter(lookupPlan -> newFeedRequirements.contains(lookupPlan.requirement()))
                    .toList());
            boolean needsCatchUp =
                    (state.lastPollTime() != 0 || poller.findStatus(location).isPresent())
                            && !areRequestsCurrent(searchPlan, state);
            OneOffRequests historyRequests = searchPlan.planBackfill(
                    newFeedRequirements.stream()
                            .filter(requirement ->
                                    requirement.capabilities().getLocation().equals(location))
                            .toList(),
                    SearchRequestState.getTruncatedRequests(state.searchRequests()));
            if (needsCatchUp
                    || !storedItemsPlan.lookups().isEmpty()
                    || !historyRequests.getRequests().isEmpty()) {
                initialPollTracker.beginPoll(source, timestamp);
                requestTasks.add(() -> {
                    var _ = CompletableFuture.allOf(
                                    needsCatchUp
                                            ? poller.pollChangedRequests(location)
                                            : CompletableFuture.completedFuture(null),
                                    lookupService.lookUpStoredItems(location, storedItemsPlan),
                                    lookupService.sendRequests(
                                            location, () -> historyRequests, Optional.empty(), false))
                            .whenComplete((_, failure) -> initialPollTracker.endPoll(location));
                });
            }
        }
        return () -> requestTasks.forEach(Runnable::run);
    }

    /** Plans the next poll. Lookups that are replaced by polled requests continue until those requests have run. */
    void replanSearch(Location search, SourceState state) {
        SourcePlan previous = plans.get(search);
        if (previous != null) {
            SearchPlan searchPlan = createPlan(previous.source, state);
            Map<SearchRequirement, SearchPlan.LookupPlan> mergedLookups = new LinkedHashMap<>();
            Stream.concat(previous.searchPlan.lookups().stream(), searchPlan.lookups().stream())
                    .forEach(lookupPlan -> mergedLookups.put(lookupPlan.requirement(), lookupPlan));
            installPlan(
                    previous.source,
                    areRequestsCurrent(searchPlan, state)
                            ? searchPlan
                            : searchPlan.withLookups(List.copyOf(mergedLookups.values())));
        }
    }

    boolean hasPlans() {
        return !plans.isEmpty();
    }

    /** May be called on any thread. */
    List<Explanation.Search> explainSearches(int limit) {
        return plans.values().stream()
                .map(sourcePlan -> sourcePlan.searchPlan.createExplanation(sourcePlan.source.getDisplayName(), limit))
                .sorted(Comparator.comparing(Explanation.Search::source))
                .toList();
    }

    private SearchPlan createPlan(Source source, SourceState state) {
        double intervalDays =
                source.options().pollInterval().orElse(defaultInterval).toMillis()
                        / (double) Duration.ofDays(1).toMillis();
        return planner.createPlan(
                source, feed -> true, state.searchRequests(), inputs -> intervalDays * estimateItemsPerDay(inputs));
    }

    private SearchPlan installPlan(Source source, SearchPlan searchPlan) {
        plans.put(source.location(), new SourcePlan(source, searchPlan));
        poller.setSearchRequests(source.location(), searchPlan.requests());
        lookupService.setPlan(source.location(), searchPlan, planner.getLookupJoins(source.location()));
        return searchPlan;
    }

    private double estimateItemsPerDay(Set<Location> inputs) {
        double knownRate = poller.getStatuses().stream()
                .filter(status -> !status.source().isList() && status.source().isIncludedIn(inputs))
                .mapToDouble(status -> status.state().publishRate().getItemsPerDay())
                .sum();
        return knownRate
                + PublishRateEstimate.UNKNOWN.getItemsPerDay()
                        * inputs.stream()
                                .filter(input -> poller.findStatus(input).isEmpty())
                                .count();
    }

    private static boolean areRequestsCurrent(SearchPlan searchPlan, SourceState state) {
        return state.searchRequests().stream()
                .filter(SearchRequestState::active)
                .map(SearchRequestState::request)
                .collect(Collectors.toSet())
                .containsAll(searchPlan.requests());
    }

    Set<SearchRequirement> getRequirements(Location search, Set<Identifier> feeds) {
        return planner.getRequirements(search, feeds);
    }
}
