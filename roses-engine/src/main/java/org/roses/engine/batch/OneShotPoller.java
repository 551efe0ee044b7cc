package org.roses.engine.batch;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.acquisition.polling.Poller;
import org.roses.core.Lists;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.search.PendingLookup;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceRegistry;
import org.roses.core.source.SourceState;
import org.roses.engine.EngineContext;
import org.roses.evaluation.pull.OneOffRequests;
import org.roses.evaluation.pull.SearchPlan;

/** Polls each source once, including the members of OPML lists. */
final class OneShotPoller implements AutoCloseable {
    private static final Duration RETRY_DURATION = Duration.ofSeconds(45);

    private final EngineContext context;
    private final PollResultCollector collector;
    private final Set<Location> abandonedSearches = ConcurrentHashMap.newKeySet();
    private final Poller poller;
    private final ProgressListener progressListener;

    /** Plans the requests to a search source, given the results of the sources polled before it. */
    interface SearchPlanner {
        SearchPlan planSearch(Source search, List<PollResult> otherPolls);
    }

    OneShotPoller(EngineContext context, ItemSpool spool, ProgressListener progressListener) {
        this.context = context;
        this.collector = new PollResultCollector(spool);
        this.poller = new Poller(
                context.settings(),
                context.environment(),
                context.clock(),
                collector,
                new CompositeMeterRegistry(),
                context.logger());
        this.progressListener = progressListener;
    }

    /**
     * Returns the results of OPML lists first, then the others in declaration order. Sources with lookups are polled
     * last.
     */
    List<PollResult> pollSources(List<Source> declaredSources, SearchPlanner planner) {
        SourceRegistry registry = new SourceRegistry();
        Map<Location, Source> sources = new LinkedHashMap<>();
        Consumer<SourceRegistry.Update> applyUpdate =
                update -> update.addedOrChanged().forEach(source -> sources.put(source.location(), source));
        applyUpdate.accept(registry.declareSources(declaredSources, List.of(), list -> Map.of()));
        List<PollResult> listPolls = pollAll(declaredSources.stream().filter(Source::isList), this::pollSource);
        for (PollResult poll : listPolls) {
            Location list = poll.source().location();
            poll.changes()
                    .ifPresent(itemChanges -> applyUpdate.accept(
                            registry.updateMembers(list, OpmlMembers.decodeMembers(list, itemChanges.fingerprints()))));
        }
        List<PollResult> mainPolls = pollAll(
                sources.values().stream()
                        .filter(source -> !source.isList() && !source.options().lookupsEnabled()),
                source -> source.isSearch() ? pollSearchSource(source, planner, List.of()) : pollSource(source));
        List<PollResult> lookupPolls = pollAll(
                sources.values().stream().filter(source -> source.options().lookupsEnabled()),
                source -> pollSearchSource(source, planner, mainPolls));
        Map<Location, PollResult> polls = Stream.concat(
                        mainPolls.stream().map(this::markAbandonedLookups), lookupPolls.stream())
                .collect(Collectors.toMap(poll -> poll.source().location(), poll -> poll));
        return Stream.concat(
                        listPolls.stream(),
                        sources.keySet().stream().flatMap(source -> Stream.ofNullable(polls.get(source))))
                .toList();
    }

    private List<PollResult> pollAll(
            Stream<Source> selectedSources, Function<Source, CompletableFuture<PollResult>> pollFunction) {
        List<Source> sources = selectedSources.toList();
        progressListener.addExpectedSources(sources.size());
        return Lists.map(
                Lists.map(
                        sources,
                        source -> pollFunction
                                .apply(source)
                                .whenComplete((poll, failure) -> progressListener.markSourceDone())),
                CompletableFuture::join);
    }

    private CompletableFuture<PollResult> pollSearchSource(
            Source source, SearchPlanner planner, List<PollResult> otherPolls) {
        SearchPlan searchPlan = planner.planSearch(source, otherPolls);
        long now = context.clock().millis();
        OneOffRequests oneOffRequests = searchPlan.planLookups(otherPolls.stream()
                .filter(poll -> searchPlan.requiresLookups(poll.source()))
                .flatMap(poll -> poll.getChangedItems().stream()
                        .map(item -> new AnalysedItem(
                                new StreamItem(StreamPosition.startOf(now), now, now, item), poll.source())))
                .iterator());
        poller.setSearchRequests(source.location(), searchPlan.requests());
        return pollSource(source).thenCompose(poll -> {
            // A later request that succeeds clears the error in the source's state.
            AtomicReference<String> lookupError = new AtomicReference<>("");
            Location search = source.location();
            Predicate<Duration> shouldRetry = elapsed -> shouldRetryLookup(search, elapsed);
            return oneOffRequests
                    .run(
                            requests -> poller.executeLookups(search, requests, Optional.empty(), shouldRetry)
                                    .whenComplete((_, _) -> lookupError.updateAndGet(first -> first.isEmpty()
                                            ? collector
                                                    .getMergedResult(poll)
                                                    .state()
                                                    .error()
                                            : first)),
                            rejected -> poller.awaitLookupAcceptance(search, rejected, Optional.empty(), shouldRetry),
                            warning -> context.logger().warn("warning: " + source + ": " + warning))
                    .thenApply(isAnswered -> {
                        String error = poll.isFailed() || (isAnswered && !abandonedSearches.contains(search))
                                ? poll.state().error()
                                : requireNonNull(lookupError.get());
                        PollResult merged = collector.getMergedResult(poll);
                        return new PollResult(
                                source,
                                merged.state().afterSearchPoll(merged.state().searchRequests(), error),
                                merged.changes());
                    });
        });
    }

    private boolean shouldRetryLookup(Location search, Duration elapsed) {
        if (elapsed.compareTo(RETRY_DURATION) >= 0) {
            abandonedSearches.add(search);
        }
        return !abandonedSearches.contains(search);
    }

    /** Keeps left and anti joins from treating a failed lookup as one without matches. */
    private PollResult markAbandonedLookups(PollResult poll) {
        PollResult marked = poll;
        for (Location search : abandonedSearches) {
            marked = marked.mapChangedItems(PendingLookup.ofAbandoned(search)::addTo);
        }
        return marked;
    }

    private CompletableFuture<PollResult> pollSource(Source source) {
        SourceState skippedState = SourceState.INITIAL.afterFailure(
                "skipped because its host requested a backoff", context.clock().millis(), 0);
        return poller.addSource(source, SourceState.INITIAL, false)
                .thenCompose(_ -> poller.refreshSource(source.location()))
                .thenApply(poll -> poll.map(collector::getSpooledResult)
                        .orElse(new PollResult(source, skippedState, Optional.empty())));
    }

    @Override
    public void close() {
        poller.close();
    }
}
