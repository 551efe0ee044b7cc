package org.roses.acquisition.polling;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.roses.acquisition.fetch.Fetcher;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.algebra.Location;
import org.roses.core.search.LookupOutcome;
import org.roses.core.search.SearchRequest;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceStatus;
import org.slf4j.Logger;

/**
 * Polls a dynamic set of sources, each when it is due or on request. Polls of the same source never overlap.
 * Thread-safe.
 */
public final class Poller implements AutoCloseable {
    private static final Duration TICK_INTERVAL = Duration.ofMillis(100);
    private static final long PREVIEW_ACTIVE_MILLIS = Duration.ofHours(1).toMillis();

    private final Clock clock;
    private final PollExecutor pollExecutor;
    private final SourceStatusTable statuses;
    private final ScheduledExecutorService scheduler =
            Executors.newSingleThreadScheduledExecutor(Threads.createThreadFactory("schedule"));
    // Confined to the thread of scheduler.
    private final PollQueue queue;

    public Poller(
            Settings settings,
            Map<String, String> environment,
            Clock clock,
            PollResultSink resultSink,
            MeterRegistry meterRegistry,
            Logger logger) {
        this.clock = clock;
        this.pollExecutor = new PollExecutor(settings, environment, clock, resultSink, meterRegistry, logger);
        this.statuses = new SourceStatusTable(clock);
        this.queue = new PollQueue(pollExecutor, statuses, scheduler, settings, clock, meterRegistry, logger);
        Gauge.builder("roses.sources", statuses, table -> table.getStatuses().size())
                .description("Sources being polled")
                .register(meterRegistry);
    }

    /** Starts scheduled polling. Before this call, sources are polled only by {@link #refreshSource}. */
    public void start() {
        scheduler.execute(queue::enqueueDueSources);
        Threads.scheduleRepeating(scheduler, TICK_INTERVAL, queue::enqueueDueSources);
    }

    /**
     * Adds a source with its stored state, or updates the names and options of an existing source.
     *
     * @param resumed whether the source was being polled when the engine last stopped, in which case it keeps its
     *     schedule
     */
    public CompletableFuture<Void> addSource(Source source, SourceState storedState, boolean resumed) {
        return CompletableFuture.runAsync(() -> queue.addSource(source, storedState, resumed), scheduler);
    }

    /** Stops polling a source. A poll in progress runs to completion. */
    public CompletableFuture<Void> removeSource(Location location) {
        return runOnSource(location, queue::removeSource);
    }

    /** Sets the number of feeds that read each location. A source with no references becomes idle. */
    public CompletableFuture<Void> setReferenceCounts(Map<Location, Double> referenceCounts) {
        return CompletableFuture.runAsync(() -> queue.setReferenceCounts(referenceCounts), scheduler);
    }

    /**
     * Keeps the sources at {@code locations}, including the members of lists, from becoming idle for
     * {@code PREVIEW_ACTIVE_MILLIS}.
     */
    public void markPreviewed(Set<Location> locations) {
        scheduler.execute(() -> {
            boolean containsList = locations.stream().anyMatch(Location.FeedList.class::isInstance);
            (containsList
                            ? queue.getSources().stream()
                                    .filter(polledSource ->
                                            polledSource.getSource().isIncludedIn(locations))
                            : locations.stream().map(queue::findSource).flatMap(Optional::stream))
                    .forEach(polledSource -> {
                        polledSource.scheduleEntry.setPreviewExpiry(clock.millis() + PREVIEW_ACTIVE_MILLIS);
                        queue.rescheduleSource(polledSource);
                    });
        });
    }

    /** Records that a hub pushes the source's items until {@code expiryMillis}, so that polling is only a fallback. */
    public CompletableFuture<Void> setPushExpiry(Location location, long expiryMillis) {
        return runOnSource(location, polledSource -> {
            polledSource.scheduleEntry.setPushExpiry(expiryMillis);
            queue.rescheduleSource(polledSource);
        });
    }

    /**
     * Polls a source as soon as any poll in progress has finished.
     *
     * @return the result once it is accepted, or empty if a Retry-After is in effect or the source was removed
     */
    public CompletableFuture<Optional<PollResult>> refreshSource(Location location) {
        CompletableFuture<Optional<PollResult>> resultFuture = new CompletableFuture<>();
        return enqueueRequest(
                location,
                polledSource -> {
                    polledSource.catchingUp = false;
                    polledSource.waiters.add(resultFuture);
                },
                resultFuture);
    }

    /** Sets the requests that each subsequent poll of a search source sends. */
    public void setSearchRequests(Location location, List<SearchRequest> requests) {
        pollExecutor.setSearchRequests(location, requests);
    }

    /** Polls a search source whose requests have changed, skipping the requests that were sent recently. */
    public CompletableFuture<Optional<PollResult>> pollChangedRequests(Location location) {
        CompletableFuture<Optional<PollResult>> resultFuture = new CompletableFuture<>();
        return enqueueRequest(
                location,
                polledSource -> {
                    polledSource.catchingUp |=
                            polledSource.waiters.isEmpty() && polledSource.phase != PolledSource.Phase.QUEUED;
                    polledSource.waiters.add(resultFuture);
                },
                resultFuture);
    }

    /**
     * Sends one-off requests to a search source. They bypass the concurrency limiter, because a poll that holds a
     * permit waits for them.
     *
     * @param itemTime the timestamp for results without a date, if not the current time
     * @param shouldRetry decides on each retry of the failed requests, given the time since the first failure
     * @return the requests that were truncated by the page limit or rejected, once all items are accepted
     */
    public CompletableFuture<LookupOutcome> executeLookups(
            Location location,
            List<SearchRequest> requests,
            Optional<Instant> itemTime,
            Predicate<Duration> shouldRetry) {
        return pollExecutor
                .getLookupRetrier()
                .sendRequests(
                        location, requests, remaining -> attemptLookups(location, remaining, itemTime), shouldRetry);
    }

    /** Repeats some {@code rejectedRequests}, like failed lookups, until {@code location} accepts any request. */
    public CompletableFuture<?> awaitLookupAcceptance(
            Location location,
            List<SearchRequest> rejectedRequests,
            Optional<Instant> itemTime,
            Predicate<Duration> shouldRetry) {
        return pollExecutor
                .getLookupRetrier()
                .awaitAcceptance(
                        location, rejectedRequests, probes -> attemptLookups(location, probes, itemTime), shouldRetry);
    }

    /** Returns whether a lookup at {@code location} has failed and is still being retried. */
    public boolean isRetryingLookups(Location location) {
        return pollExecutor.getLookupRetrier().isRetrying(location);
    }

    private CompletableFuture<LookupRetrier.Attempt> attemptLookups(
            Location location, List<SearchRequest> requests, Optional<Instant> itemTime) {
        return CompletableFuture.supplyAsync(() -> findStatus(location), scheduler)
                .thenCompose(status -> {
                    if (status.isEmpty() || requests.isEmpty()) {
                        return CompletableFuture.completedFuture(
                                new LookupRetrier.Attempt(LookupOutcome.COMPLETE, List.of()));
                    }
                    SearchPollTask task = new SearchPollTask(
                            pollExecutor,
                            status.get().source(),
                            () -> findStatus(location).orElse(status.get()).state(),
                            SearchPollTask.Kind.LOOKUP,
                            requests,
                            itemTime);
                    return task.start()
                            .thenCompose(result -> runOnSource(location, polledSource -> {
                                if (polledSource.phase == PolledSource.Phase.IDLE
                                        && polledSource.getState().lastPollTime()
                                                == result.state().lastPollTime()) {
                                    polledSource.scheduleEntry.updateSource(polledSource.getSource(), result.state());
                                    queue.rescheduleSource(polledSource);
                                }
                            }))
                            .thenApply(_ -> task.toAttempt())
                            .exceptionally(failure -> {
                                if (RosesException.unwrapCause(failure) instanceof StalePollException staleException) {
                                    throw staleException;
                                }
                                // The responses were not stored, for example because the disk is full.
                                pollExecutor.reportFailure(status.get().source(), failure);
                                return new LookupRetrier.Attempt(LookupOutcome.COMPLETE, requests);
                            });
                });
    }

    /**
     * Processes a document that a hub has pushed, serialized with the source's polls. The future fails if
     * {@code document} is not a feed.
     */
    public CompletableFuture<Optional<PollResult>> submitPush(Location location, byte[] document, String contentType) {
        return enqueuePush(location, (source, state) -> pollExecutor.processPush(source, state, document, contentType));
    }

    /** Has stored items evaluated again, as if they were edited. {@code edits} is called between two polls. */
    public CompletableFuture<Optional<PollResult>> resubmitItems(
            Location location, Supplier<List<PollResult.Edit>> edits) {
        return enqueuePush(location, (source, state) -> pollExecutor.resubmitItems(source, state, edits));
    }

    private CompletableFuture<Optional<PollResult>> enqueuePush(
            Location location, BiFunction<Source, SourceState, CompletableFuture<PollResult>> task) {
        CompletableFuture<Optional<PollResult>> resultFuture = new CompletableFuture<>();
        return enqueueRequest(
                location,
                polledSource -> polledSource.pendingPushes.add(new PolledSource.PendingPush(task, resultFuture)),
                resultFuture);
    }

    /** Returns a future that completes when the clock has advanced by {@code delay}. It can be cancelled. */
    public CompletableFuture<?> awaitDelay(Duration delay) {
        return pollExecutor.awaitDelay(delay);
    }

    /**
     * Returns a future that completes when the source's initial poll has succeeded or failed, which may have been
     * before a restart.
     */
    public CompletableFuture<Void> awaitInitialPoll(Location location) {
        return CompletableFuture.supplyAsync(() -> queue.findSource(location), scheduler)
                .thenCompose(polledSource -> polledSource
                        .map(existing -> existing.initialPollFuture)
                        .orElse(CompletableFuture.completedFuture(null)));
    }

    public Collection<SourceStatus> getStatuses() {
        return statuses.getStatuses();
    }

    public Optional<SourceStatus> findStatus(Location location) {
        return statuses.findStatus(location);
    }

    public Fetcher getFetcher() {
        return pollExecutor.getFetcher();
    }

    private CompletableFuture<Void> runOnSource(Location location, Consumer<PolledSource> action) {
        return CompletableFuture.runAsync(() -> queue.findSource(location).ifPresent(action), scheduler);
    }

    private CompletableFuture<Optional<PollResult>> enqueueRequest(
            Location location,
            Consumer<PolledSource> registration,
            CompletableFuture<Optional<PollResult>> resultFuture) {
        scheduler.execute(() -> queue.findSource(location)
                .ifPresentOrElse(
                        registration.andThen(queue::prioritizeSource), () -> resultFuture.complete(Optional.empty())));
        return resultFuture;
    }

    @Override
    public void close() {
        Threads.shutdownAndAwait(scheduler);
        pollExecutor.close();
    }
}
