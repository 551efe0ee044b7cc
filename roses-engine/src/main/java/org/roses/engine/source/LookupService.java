package org.roses.engine.source;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.acquisition.polling.Poller;
import org.roses.core.Lists;
import org.roses.core.Threads;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.search.PendingLookup;
import org.roses.core.search.SearchRequirement;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceTable;
import org.roses.core.text.Fingerprint;
import org.roses.engine.EngineContext;
import org.roses.engine.source.PendingLookupService.MarkedPoll;
import org.roses.evaluation.pull.OneOffRequests;
import org.roses.evaluation.pull.SearchPlan;

/** Queries search sources for the join candidates of main items, before those items are evaluated. Thread-safe. */
final class LookupService implements CommitHook, AutoCloseable {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(10);
    /** If another node polls the search source, a failure cannot be told from a delay by the rate limit. */
    private static final long REMOTE_TIMEOUT_MILLIS = Duration.ofMinutes(2).toMillis();

    private final ExecutorService executor = Executors.newSingleThreadExecutor(Threads.createThreadFactory("lookups"));
    private final Map<Location, Lookups> lookupsBySearch = new ConcurrentHashMap<>();
    // Polls whose lookups have run but whose items are not stored yet. A new feed would otherwise miss their lookups.
    private final Map<Location, PollResult> uncommittedPolls = new ConcurrentHashMap<>();
    // For each uncommitted poll, the responses for which it has stopped waiting. Empty if nothing was sent.
    private final Map<Location, Map<MarkedPoll, Optional<CompletableFuture<Void>>>> overdueLookups =
            new ConcurrentHashMap<>();
    private final AtomicLong requirementVersion = new AtomicLong();
    private final Poller poller;
    private final SourceTable sources;
    private final LookupBackend backend;
    private final EngineContext context;
    private final PendingLookupService pendingLookups;

    /** The current plan of a search source, and the inputs whose items may need lookups under any plan. */
    private record Lookups(SearchPlan plan, Set<Location> inputs) {}

    LookupService(Poller poller, SourceTable sources, LookupBackend backend, EngineContext context) {
        this.poller = poller;
        this.sources = sources;
        this.backend = backend;
        this.context = context;
        this.pendingLookups = new PendingLookupService(poller, backend, executor, context.logger());
    }

    PendingLookupService getPendingLookups() {
        return pendingLookups;
    }

    void setPlan(Location search, SearchPlan plan, List<SearchRequirement.LookupJoin> joins) {
        Lookups lookups = new Lookups(plan, getInputs(joins.stream()));
        lookupsBySearch.compute(search, (_, _) -> joins.isEmpty() ? null : lookups);
    }

    private static Set<Location> getInputs(Stream<SearchRequirement.LookupJoin> joins) {
        return joins.flatMap(join -> join.sources().stream()).collect(Collectors.toSet());
    }

    /** Notes that a new feed has a join with lookups, and that its plan is set. */
    void markLookupsAdded() {
        requirementVersion.incrementAndGet();
    }

    void removePlan(Location search) {
        lookupsBySearch.remove(search);
    }

    /**
     * Completes when the lookup responses are stored. While a search source fails, it completes with a
     * {@link PendingLookup} on each item instead, so that the other feeds of the polled source continue.
     */
    @Override
    public CompletableFuture<PollResult> beforeCommit(PollResult poll) {
        Location source = poll.source().location();
        uncommittedPolls.put(source, poll);
        overdueLookups.remove(source);
        long version = requirementVersion.get();
        long now = context.clock().millis();
        CompletableFuture<PollResult> prepared = CompletableFuture.completedFuture(poll);
        for (Map.Entry<Location, Lookups> entry : lookupsBySearch.entrySet()) {
            List<StreamItem> items =
                    poll.source().isIncludedIn(entry.getValue().inputs()) ? getMainItems(poll) : List.of();
            if (!items.isEmpty()) {
                Location search = entry.getKey();
                MarkedPoll marked = new MarkedPoll(search, source, PendingLookup.of(search, now));
                Optional<CompletableFuture<Void>> response =
                        pendingLookups.isFull(search) ? Optional.empty() : Optional.of(routeLookup(search, items));
                CompletableFuture<Boolean> isOnTime = response.map(sent -> awaitResponse(search, sent, now))
                        .orElse(CompletableFuture.completedFuture(false));
                prepared = prepared.thenCombine(isOnTime, (result, responded) -> {
                    if (responded) {
                        return result;
                    }
                    response.ifPresent(sent -> pendingLookups.trackOverdue(search, sent, items));
                    overdueLookups
                            .computeIfAbsent(source, _ -> new ConcurrentHashMap<>())
                            .put(marked, response);
                    return result.mapChangedItems(marked.lookup()::addTo);
                });
            }
        }
        // A feed that was created in the meantime needs its lookups too.
        return prepared.thenCompose(result ->
                version == requirementVersion.get() ? CompletableFuture.completedFuture(result) : beforeCommit(poll));
    }

    /** Completes with true after {@code response}, or with false if {@code search} is failing. */
    private CompletableFuture<Boolean> awaitResponse(
            Location search, CompletableFuture<Void> response, long startTime) {
        CompletableFuture<?> delay = poller.awaitDelay(CHECK_INTERVAL);
        return CompletableFuture.anyOf(response, delay).thenCompose(_ -> {
            delay.cancel(false);
            if (response.isDone()) {
                return response.thenApply(_ -> true);
            }
            boolean isFailing = poller.findStatus(search).isPresent()
                    ? poller.isRetryingLookups(search)
                    : context.clock().millis() - startTime >= REMOTE_TIMEOUT_MILLIS;
            return isFailing ? CompletableFuture.completedFuture(false) : awaitResponse(search, response, startTime);
        });
    }

    @Override
    public CompletableFuture<Void> afterCommit(PollResult poll) {
        Location source = poll.source().location();
        uncommittedPolls.remove(source);
        Map<MarkedPoll, Optional<CompletableFuture<Void>>> responses = overdueLookups.remove(source);
        if (responses != null) {
            // An edited item is stored under its original id, or under its own if retention had deleted it.
            List<Long> idHashes = Stream.concat(
                            poll.getChangedItems().stream().map(item -> Fingerprint.of(item.id())),
                            poll.changes().stream()
                                    .flatMap(changes -> changes.edits().stream())
                                    .map(PollResult.Edit::idHash))
                    .distinct()
                    .toList();
            responses.forEach((marked, response) -> {
                if (response.isPresent()) {
                    var _ = pendingLookups.rejoinAfter(response.get(), marked, idHashes);
                } else {
                    pendingLookups.requestScan(marked.search(), source);
                }
            });
        }
        return CompletableFuture.completedFuture(null);
    }

    /** Sends the pending lookups that are not in memory. The search sources must have their plans. */
    void resumePendingLookups() {
        pendingLookups.scanSources(this::routeLookup);
    }

    private CompletableFuture<Void> routeLookup(Location search, List<StreamItem> mainItems) {
        return backend.routeLookup(search, mainItems, () -> lookUpItems(search, mainItems, _ -> true));
    }

    /** Sends the lookups of some requirements for {@code mainItems} to a search source that this process polls. */
    CompletableFuture<Void> lookUpItems(
            Location search, List<StreamItem> mainItems, Predicate<SearchRequirement> filter) {
        Lookups lookups = lookupsBySearch.get(search);
        if (lookups == null || lookups.plan().lookups().isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        SearchPlan plan = lookups.plan()
                .withLookups(lookups.plan().lookups().stream()
                        .filter(lookup -> filter.test(lookup.requirement()))
                        .toList());
        // With the time of a retry as its timestamp, a result without a date would be in no main item's window.
        Optional<Instant> itemTime = mainItems.stream()
                .map(item -> Instant.ofEpochMilli(item.acquiredAt()))
                .max(Comparator.naturalOrder());
        return sendRequests(search, () -> plan.planLookups(analyseItems(mainItems.stream())), itemTime, true);
    }

    /** Sends the lookups of {@code plan} for all stored items, before new feeds are backfilled with those items. */
    CompletableFuture<Void> lookUpStoredItems(Location search, SearchPlan plan) {
        if (plan.lookups().isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        Set<Location> inputs =
                getInputs(plan.lookups().stream().flatMap(lookup -> lookup.requirement().lookupJoin().stream()));
        return CompletableFuture.supplyAsync(
                        () -> {
                            List<StreamItem> items = new ArrayList<>();
                            uncommittedPolls.values().stream()
                                    .filter(poll -> poll.source().isIncludedIn(inputs))
                                    .forEach(poll -> items.addAll(getMainItems(poll)));
                            return analyseItems(Stream.concat(items.stream(), backend.streamStoredItems(inputs)));
                        },
                        executor)
                .thenCompose(items -> lookUpBatches(search, plan, items));
    }

    /** Looks up one batch of {@code items} at a time, until none remains or the last join with lookups is dropped. */
    private CompletableFuture<Void> lookUpBatches(Location search, SearchPlan plan, Iterator<AnalysedItem> items) {
        Supplier<OneOffRequests> planner = () -> plan.planLookups(IntStream.range(0, LookupBackend.MAX_BATCH_SIZE)
                .takeWhile(_ -> items.hasNext())
                .mapToObj(_ -> items.next())
                .iterator());
        return sendRequests(search, planner, Optional.empty(), true)
                .thenComposeAsync(
                        _ -> items.hasNext() && lookupsBySearch.containsKey(search)
                                ? lookUpBatches(search, plan, items)
                                : CompletableFuture.completedFuture(null),
                        executor);
    }

    /** Plans requests off the caller's thread, and completes when their responses are stored or they are rejected. */
    CompletableFuture<Void> sendRequests(
            Location search, Supplier<OneOffRequests> planner, Optional<Instant> itemTime, boolean retries) {
        // Retries end when the last join with lookups is dropped.
        Predicate<Duration> shouldRetry = _ -> retries && lookupsBySearch.containsKey(search);
        // The next requests are planned after each response, which must not occupy the poller's scheduler thread.
        return CompletableFuture.supplyAsync(planner, executor)
                .thenCompose(oneOffRequests -> oneOffRequests.run(
                        requests -> poller.executeLookups(search, requests, itemTime, shouldRetry)
                                .thenApplyAsync(outcome -> outcome, executor),
                        rejected -> poller.awaitLookupAcceptance(search, rejected, itemTime, shouldRetry),
                        warning -> context.logger().warn("{}: {}", search, warning)))
                .thenAccept(_ -> {});
    }

    private List<StreamItem> getMainItems(PollResult poll) {
        long now = context.clock().millis();
        StreamPosition position =
                new StreamPosition(now, now, sources.getSourceId(poll.source().location()), 0);
        return Lists.map(poll.getChangedItems(), item -> new StreamItem(position, now, now, item));
    }

    private Iterator<AnalysedItem> analyseItems(Stream<StreamItem> items) {
        return items.map(item ->
                        new AnalysedItem(item, sources.get(item.position().sourceId())))
                .iterator();
    }

    @Override
    public void close() {
        Threads.shutdownAndAwait(executor);
    }
}
