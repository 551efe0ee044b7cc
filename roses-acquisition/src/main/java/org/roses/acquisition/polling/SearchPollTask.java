package org.roses.acquisition.polling;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roses.acquisition.fetch.FetchResult;
import org.roses.acquisition.identity.SearchResultSet;
import org.roses.core.item.Item;
import org.roses.core.search.LookupOutcome;
import org.roses.core.search.SearchRequest;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.PollResult;
import org.roses.core.source.PublishRateEstimate;
import org.roses.core.source.ResolvedLocation;
import org.roses.core.source.SearchRequestState;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;

/**
 * Sends a sequence of requests to one search source. The results are submitted together, or in batches if they exceed
 * {@code MAX_BUFFERED_BYTES}.
 */
final class SearchPollTask {
    private static final int MAX_BUFFERED_BYTES = 16 << 20;
    private static final int MAX_RETIRED_REQUESTS = 1_000;
    private static final int MIN_ABSENT_COUNT = 2_000;
    private static final long RECENT_REQUEST_MILLIS = Duration.ofMinutes(1).toMillis();

    private static final String LOOKUP_FAILED_PREFIX = "a lookup failed";
    /** After this many consecutive requests without a response, the remaining requests are skipped. */
    private static final int MAX_NO_RESPONSE_COUNT = 2;

    private final PollExecutor pollExecutor;
    private final Source source;
    private final Supplier<SourceState> stateSupplier;
    private final Kind kind;
    private final Optional<Instant> itemTime;
    private final Set<SearchRequest> plannedRequests;
    private final Map<SearchRequest, SearchRequestState> activeRequests = new HashMap<>();
    private final Map<SearchRequest, SearchRequestState> completedRequests = new LinkedHashMap<>();
    private final Set<SearchRequest> rejectedRequests = new HashSet<>();
    private final List<FetchResult.Failed> failures = new ArrayList<>();
    private SearchResultSet resultSet;
    private long bufferedBytes;
    private int attemptCount;
    private int noResponseCount;

    private boolean hasGap;
    private boolean changed;

    enum Kind {
        /** Sends every planned request. */
        POLL,
        /** Sends the planned requests after a plan change, except those that were sent recently. */
        CATCH_UP,
        /** Sends one-off requests that are not part of the plan. */
        LOOKUP
    }

    /**
     * @param stateSupplier provides the source's current state whenever results are submitted
     * @param itemTime the timestamp for initial items without a date, if not the current time
     */
    SearchPollTask(
            PollExecutor pollExecutor,
            Source source,
            Supplier<SourceState> stateSupplier,
            Kind kind,
            List<SearchRequest> requests,
            Optional<Instant> itemTime) {
        this.pollExecutor = pollExecutor;
        this.source = source;
        this.stateSupplier = stateSupplier;
        this.kind = kind;
        this.itemTime = itemTime;
        this.plannedRequests = new LinkedHashSet<>(requests);
        this.resultSet = new SearchResultSet(source);
        stateSupplier.get().searchRequests().stream()
                .filter(requestState -> requestState.active() && kind != Kind.LOOKUP)
                .forEach(requestState -> activeRequests.put(requestState.request(), requestState));
    }

    /**
     * A request that is replaced by a new one is sent a final time, so that new items are not mistaken for the new
     * request's initial items.
     */
    CompletableFuture<PollResult> start() {
        long recentThreshold = pollExecutor.getCurrentMillis() - RECENT_REQUEST_MILLIS;
        Predicate<SearchRequest> wasSentRecently = request -> activeRequests.containsKey(request)
                && activeRequests.get(request).lastPollTime() > recentThreshold;
        Stream<SearchRequest> retiringRequests = activeRequests.keySet().containsAll(plannedRequests)
                ? Stream.empty()
                : activeRequests.keySet().stream()
                        .filter(request -> !plannedRequests.contains(request) && !wasSentRecently.test(request));
        return executeNextRequest(Stream.concat(
                        retiringRequests,
                        plannedRequests.stream().filter(request -> kind == Kind.POLL || !wasSentRecently.test(request)))
                .iterator());
    }

    /** Must be called after the task has completed. */
    LookupRetrier.Attempt toAttempt() {
        return new LookupRetrier.Attempt(
                new LookupOutcome(
                        SearchRequestState.getTruncatedRequests(completedRequests.values()),
                        Set.copyOf(rejectedRequests)),
                plannedRequests.stream()
                        .filter(request ->
                                !completedRequests.containsKey(request) && !rejectedRequests.contains(request))
                        .toList());
    }

    private CompletableFuture<PollResult> executeNextRequest(Iterator<SearchRequest> requests) {
        if (!requests.hasNext()
                || noResponseCount == MAX_NO_RESPONSE_COUNT
                || (kind != Kind.LOOKUP && !pollExecutor.hasSearchRequests(source.location()))) {
            return submitResults(true);
        }
        SearchRequest request = requests.next();
        Optional<SearchRequestState> previousState = Optional.ofNullable(activeRequests.get(request));
        return new PagedSearchRequest(pollExecutor, source, request, previousState, resultSet::getIdentityKey)
                .start()
                .thenComposeAsync(
                        result -> {
                            resultSet.addResponse(request, result.entries(), previousState.isEmpty());
                            bufferedBytes += result.byteCount();
                            changed |= result.byteCount() > 0;
                            hasGap |= result.hasGap();
                            noResponseCount = result.failure()
                                            .filter(FetchResult.Failed::noResponse)
                                            .isPresent()
                                    ? noResponseCount + 1
                                    : 0;
                            result.requestState()
                                    .ifPresent(requestState -> completedRequests.put(request, requestState));
                            if (result.failure()
                                    .filter(FetchResult.Failed::isRejection)
                                    .isPresent()) {
                                rejectedRequests.add(request);
                            }
                            if (plannedRequests.contains(request)) {
                                attemptCount++;
                                result.failure().ifPresent(failures::add);
                            }
                            return bufferedBytes > MAX_BUFFERED_BYTES && requests.hasNext()
                                    ? submitResults(false).thenCompose(partialResult -> executeNextRequest(requests))
                                    : executeNextRequest(requests);
                        },
                        pollExecutor.getWorkerPool());
    }

    private CompletableFuture<PollResult> submitResults(boolean finalBatch) {
        SearchResultSet batch = resultSet;
        resultSet = new SearchResultSet(source);
        bufferedBytes = 0;
        return pollExecutor.submitInOrder(source.location(), stateSupplier, previousState -> {
            List<SearchRequestState> requestStates = mergeRequestStates(previousState, finalBatch);
            long maxAbsentCount = Math.max(
                    MIN_ABSENT_COUNT,
                    2
                            * requestStates.stream()
                                    .filter(SearchRequestState::active)
                                    .mapToLong(requestState -> Math.min(requestState.itemCount(), 100_000))
                                    .sum());
            Optional<PollResult.ItemChanges> changes = changed
                    ? Optional.of(batch.detectChanges(pollExecutor.createChangeDetector(source), (int)
                                    Math.min(maxAbsentCount, 1_000_000))
                            .withDocumentDate(itemTime))
                    : Optional.empty();
            return new PollResult(source, computeNextState(previousState, requestStates, changes), changes);
        });
    }

    /** Returns the states of the planned requests, followed by those of the most recent retired requests. */
    private List<SearchRequestState> mergeRequestStates(SourceState previousState, boolean finalBatch) {
        Map<SearchRequest, SearchRequestState> statesByRequest = new LinkedHashMap<>();
        previousState
                .searchRequests()
                .forEach(requestState -> statesByRequest.put(requestState.request(), requestState));
        completedRequests.forEach((request, requestState) -> {
            if (kind != Kind.LOOKUP
                    || !statesByRequest.containsKey(request)
                    || !statesByRequest.get(request).active()) {
                statesByRequest.put(request, kind == Kind.LOOKUP ? requestState.toInactive() : requestState);
            }
        });
        if (finalBatch && kind != Kind.LOOKUP) {
            statesByRequest.replaceAll((request, requestState) ->
                    plannedRequests.contains(request) ? requestState : requestState.toInactive());
        }
        return Stream.concat(
                        statesByRequest.values().stream().filter(SearchRequestState::active),
                        statesByRequest.values().stream()
                                .filter(requestState -> !requestState.active())
                                .sorted(Comparator.comparingLong(SearchRequestState::lastPollTime)
                                        .reversed())
                                .limit(MAX_RETIRED_REQUESTS))
                .toList();
    }

    private SourceState computeNextState(
            SourceState previousState,
            List<SearchRequestState> requestStates,
            Optional<PollResult.ItemChanges> changes) {
        long now = pollExecutor.getCurrentMillis();
        String cause = failures.isEmpty() ? "" : failures.get(0).cause();
        if (kind == Kind.LOOKUP) {
            return previousState.afterSearchPoll(
                    requestStates,
                    !failures.isEmpty()
                            ? LOOKUP_FAILED_PREFIX + ": " + cause
                            : previousState.error().startsWith(LOOKUP_FAILED_PREFIX) ? "" : previousState.error());
        }
        if (attemptCount > 0 && failures.size() == attemptCount) {
            Duration retryAfter = failures.get(0).retryAfter();
            return previousState
                    .afterFailure(cause, now, retryAfter.isZero() ? 0 : now + retryAfter.toMillis())
                    .afterSearchPoll(requestStates, cause);
        }
        List<Item> newItems = changes.map(PollResult.ItemChanges::newItems).orElse(List.of());
        int notifiableCount = newItems.size()
                - changes.map(itemChanges -> itemChanges.initialItemIds().size())
                        .orElse(0);
        PublishRateEstimate publishRate = previousState.snapshot().isEmpty()
                ? PublishRateEstimate.fromInitialPoll(now, newItems)
                : previousState.publishRate().afterPoll(now, notifiableCount, 0, hasGap);
        DocumentSnapshot validators = new DocumentSnapshot(
                DocumentSnapshot.CacheValidators.NONE,
                0,
                source.options().getParseOptionsDigest(),
                "",
                formatWarning(requestStates),
                Duration.ZERO,
                Optional.empty());
        return previousState
                .afterSuccess(validators, ResolvedLocation.DIRECT, publishRate, !newItems.isEmpty())
                .afterSearchPoll(
                        requestStates,
                        failures.isEmpty()
                                ? getLookupError(previousState)
                                : (failures.size() + plannedRequests.size() - attemptCount) + " of its "
                                        + plannedRequests.size() + " requests failed: " + cause);
    }

    /** A successful poll does not clear the error of a lookup that is still being retried. */
    private String getLookupError(SourceState previousState) {
        return pollExecutor.getLookupRetrier().isRetrying(source.location())
                        && previousState.error().startsWith(LOOKUP_FAILED_PREFIX)
                ? previousState.error()
                : "";
    }

    /** If results are sorted newest first, truncation drops only old items and needs no warning. */
    private String formatWarning(List<SearchRequestState> requestStates) {
        if (hasGap) {
            return "items may be missing, because the new items of a request exceeded the page limit";
        }
        return !source.options().capabilities().orElseThrow().getEndpoint().newestFirst()
                        && requestStates.stream()
                                .anyMatch(requestState -> requestState.active() && !requestState.complete())
                ? "items may be missing, because the results of a request exceed the page limit"
                : "";
    }
}
