package org.roses.acquisition.polling;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roses.acquisition.fetch.FetchRequest;
import org.roses.acquisition.fetch.FetchResult;
import org.roses.acquisition.fetch.Fetcher;
import org.roses.acquisition.identity.ItemChangeDetector;
import org.roses.acquisition.reading.DocumentReader;
import org.roses.acquisition.reading.FeedDocument;
import org.roses.acquisition.reading.FeedParseException;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.algebra.Location;
import org.roses.core.log.Failures;
import org.roses.core.search.SearchRequest;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.slf4j.Logger;

/** Runs polls and submits their results. Any failure during a poll becomes the source's error. */
final class PollExecutor implements AutoCloseable {
    /** After this many failures, a source gets an initial poll instead, because its parent may have been dropped. */
    private static final int MAX_INHERITANCE_ATTEMPTS = 2;

    private final Clock clock;
    private final Logger logger;
    private final PollResultSink resultSink;
    private final Fetcher fetcher;
    private final int maxDocumentSize;
    private final MeterRegistry meterRegistry;
    private final Timer fetchTimer;
    private final Timer parseTimer;
    private final PendingItemLimiter pendingItemLimiter = new PendingItemLimiter();
    private final ExecutorService workerPool = Executors.newFixedThreadPool(
            Runtime.getRuntime().availableProcessors(), Threads.createThreadFactory("read"));
    private final Map<Location, List<SearchRequest>> searchRequests = new ConcurrentHashMap<>();
    private final Map<Location, CompletableFuture<Void>> lastSubmissions = new ConcurrentHashMap<>();
    private final HostRateLimiter rateLimiter;
    private final LookupRetrier lookupRetrier;
    private final AtomicReference<@Nullable Throwable> lastLoggedError = new AtomicReference<>();
    private volatile boolean closing;

    PollExecutor(
            Settings settings,
            Map<String, String> environment,
            Clock clock,
            PollResultSink resultSink,
            MeterRegistry meterRegistry,
            Logger logger) {
        this.clock = clock;
        this.logger = logger;
        this.resultSink = resultSink;
        this.rateLimiter = new HostRateLimiter(clock, () -> closing);
        this.lookupRetrier = new LookupRetrier(rateLimiter, clock);
        this.maxDocumentSize = settings.get(Setting.MAX_DOCUMENT_SIZE);
        this.meterRegistry = meterRegistry;
        this.fetchTimer = Timer.builder("roses.fetch")
                .description("Time to fetch a document")
                .register(meterRegistry);
        this.parseTimer = Timer.builder("roses.read")
                .description("Time to parse a document and find its new items")
                .register(meterRegistry);
        this.fetcher = new Fetcher(settings, environment, clock);
    }

    void setSearchRequests(Location location, List<SearchRequest> plannedRequests) {
        searchRequests.compute(location, (key, previousRequests) -> plannedRequests.isEmpty() ? null : plannedRequests);
    }

    boolean hasSearchRequests(Location location) {
        return searchRequests.containsKey(location);
    }

    /**
     * Completes when the result is accepted. For a search source, {@code catchingUp} skips the requests that were sent
     * recently.
     */
    CompletableFuture<PollResult> pollSource(Source source, SourceState state, boolean catchingUp) {
        if (source.binding().parentId().isEmpty()
                || state.snapshot().isPresent()
                || state.failureCount() >= MAX_INHERITANCE_ATTEMPTS) {
            return fetchSource(source, state, catchingUp);
        }
        return CompletableFuture.supplyAsync(
                        () -> resultSink.loadKnownItems(
                                source.binding().parentId().orElseThrow()),
                        workerPool)
                .thenCompose(knownItems -> knownItems.hasRemaining()
                        ? submitResult(PollResult.ofInheritance(source, state, knownItems, getCurrentMillis()), state)
                                .thenApply(PollResult::state)
                        : CompletableFuture.completedFuture(state))
                .thenCompose(currentState -> fetchSource(source, currentState, catchingUp));
    }

    private CompletableFuture<PollResult> fetchSource(Source source, SourceState state, boolean catchingUp) {
        if (source.isSearch()) {
            return new SearchPollTask(
                            this,
                            source,
                            () -> state,
                            catchingUp ? SearchPollTask.Kind.CATCH_UP : SearchPollTask.Kind.POLL,
                            searchRequests.getOrDefault(source.location(), List.of()),
                            Optional.empty())
                    .start()
                    .whenComplete((result, failure) -> meterRegistry
                            .counter("roses.polls", "outcome", failure == null ? result.getOutcome() : "failed")
                            .increment());
        }
        return CompletableFuture.completedFuture(new PollTask(this, source, state))
                .thenCompose(PollTask::start)
                .exceptionally(failure -> {
                    if (RosesException.unwrapCause(failure) instanceof StalePollException staleException) {
                        throw staleException;
                    }
                    return createFailedResult(source, state, failure);
                })
                .thenCompose(result -> {
                    meterRegistry
                            .counter("roses.polls", "outcome", result.getOutcome())
                            .increment();
                    return submitResult(result, state);
                });
    }

    /**
     * Processes a document from a hub, which may contain only the new items. Fails if the document is not a feed or has
     * no items.
     */
    CompletableFuture<PollResult> processPush(Source source, SourceState state, byte[] bytes, String contentType) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            ItemChangeDetector detector = createChangeDetector(source);
                            FeedDocument document = fetcher.processPushedDocument(
                                    bytes,
                                    decompressedBytes -> DocumentReader.read(
                                            decompressedBytes,
                                            contentType,
                                            source.options().encoding(),
                                            detector.getKnownHashes(),
                                            source.currentLocation(),
                                            state.resolvedLocation().getEffectiveLocation(source)));
                            if (document.size() == 0) {
                                throw new FeedParseException("the document has no items");
                            }
                            PollResult.ItemChanges changes = detector.detectChanges(document, false, true);
                            return new PollResult(
                                    source,
                                    state.afterPush(
                                            getCurrentMillis(),
                                            changes.newItems().size()),
                                    Optional.of(changes));
                        },
                        workerPool)
                .thenCompose(result -> submitResult(result, state));
    }

    /** Submits stored items as edits, without {@link PollResultSink#prepareResult}. */
    CompletableFuture<PollResult> resubmitItems(
            Source source, SourceState state, Supplier<List<PollResult.Edit>> edits) {
        return CompletableFuture.supplyAsync(() -> resultSink.loadKnownItems(source.location()), workerPool)
                .thenCompose(knownItems -> {
                    PollResult result = new PollResult(
                            source,
                            state,
                            Optional.of(new PollResult.ItemChanges(Set.of(), List.of(), edits.get(), 0, knownItems)));
                    return resultSink.accept(result, state).thenApply(_ -> result);
                });
    }

    /** Sends one request and passes its result to {@code handler} on a worker thread. */
    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is flattened by thenCompose.
    <T> CompletableFuture<T> fetchDocument(FetchRequest request, Function<FetchResult, CompletableFuture<T>> handler) {
        Timer.Sample sample = Timer.start(meterRegistry);
        Executor throttledExecutor = task -> {
            sample.stop(fetchTimer);
            workerPool.execute(() -> {
                pendingItemLimiter.awaitCapacity();
                parseTimer.record(task);
            });
        };

        return fetcher.fetchDocument(request, throttledExecutor, handler).thenCompose(continuation -> continuation);
    }

    /**
     * Creates and submits a result after the previous result of the same source is accepted, so that change detection
     * sees the previous items.
     */
    CompletableFuture<PollResult> submitInOrder(
            Location location, Supplier<SourceState> stateSupplier, Function<SourceState, PollResult> resultFactory) {
        CompletableFuture<Void> submission = new CompletableFuture<>();
        CompletableFuture<Void> previousSubmission =
                requireNonNullElse(lastSubmissions.put(location, submission), CompletableFuture.completedFuture(null));
        return previousSubmission
                .thenComposeAsync(
                        _ -> {
                            SourceState state = stateSupplier.get();
                            return submitResult(resultFactory.apply(state), state);
                        },
                        workerPool)
                .whenComplete((result, failure) -> {
                    lastSubmissions.remove(location, submission);
                    submission.complete(null);
                });
    }

    /**
     * Completes when the rate limit allows the next request to {@code host}. Completes immediately during a backoff,
     * because no request is sent then.
     */
    CompletableFuture<Long> acquireHostPermit(String host, Duration minInterval) {
        return minInterval.isZero() || fetcher.getHostBackoffs().getDeadline(host) > 0
                ? CompletableFuture.completedFuture(getCurrentMillis())
                : rateLimiter.acquirePermit(host, minInterval);
    }

    CompletableFuture<Long> awaitDelay(Duration delay) {
        return rateLimiter.awaitDelay(delay);
    }

    LookupRetrier getLookupRetrier() {
        return lookupRetrier;
    }

    PollResult createFailedResult(Source source, SourceState state, Throwable failure) {
        return new PollResult(
                source, state.afterFailure(reportFailure(source, failure), getCurrentMillis(), 0), Optional.empty());
    }

    /**
     * Returns the message for the state of {@code source}, and logs the stack trace of an internal error. A failed
     * commit fails all polls of its batch with the same exception, which is logged once.
     */
    @SuppressWarnings("ReferenceEquality")
    String reportFailure(Source source, Throwable failure) {
        Throwable cause = RosesException.unwrapCause(failure);
        if (!closing && RosesException.isInternalError(cause) && lastLoggedError.getAndSet(cause) != cause) {
            Failures.logFailure(logger, "Poll of " + source + " failed", cause);
        }
        return RosesException.formatMessage(cause);
    }

    Executor getWorkerPool() {
        return workerPool;
    }

    Fetcher getFetcher() {
        return fetcher;
    }

    ItemChangeDetector createChangeDetector(Source source) {
        return new ItemChangeDetector(source, resultSink.loadKnownItems(source.location()), getCurrentMillis());
    }

    long getCurrentMillis() {
        return clock.millis();
    }

    int getMaxDocumentSize() {
        return maxDocumentSize;
    }

    /** Results are discarded during shutdown, because cancelled fetches are not failures of their sources. */
    private CompletableFuture<PollResult> submitResult(PollResult result, SourceState previousState) {
        return closing
                ? new CompletableFuture<>()
                : resultSink
                        .prepareResult(result)
                        .thenCompose(prepared -> pendingItemLimiter.trackPendingItems(
                                prepared, _ -> resultSink.accept(prepared, previousState)))
                        .thenApply(ignored -> result);
    }

    @Override
    public void close() {
        closing = true;
        fetcher.close();
        workerPool.shutdownNow();
        Threads.shutdownAndAwait(workerPool);
    }
}
