package org.roses.acquisition.polling;

import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;
import org.roses.core.search.LookupOutcome;
import org.roses.core.search.SearchRequest;

/**
 * Repeats failed lookups with exponential backoff. The fetcher sends nothing while a {@code Retry-After} is in effect.
 * Thread-safe.
 */
final class LookupRetrier {
    private static final Duration INITIAL_DELAY = Duration.ofSeconds(1);
    private static final long MAX_DOUBLED_DELAY_MILLIS = Duration.ofMinutes(15).toMillis();
    /** Longer delays still grow by 1% per retry, because an outage accumulates lookups. */
    private static final int SLOW_GROWTH_DIVISOR = 100;

    private static final int MAX_PROBE_COUNT = 8;

    private final Map<Location, Integer> retryCountsBySearch = new ConcurrentHashMap<>();
    private final Map<Location, SearchRequest> lastAcceptedRequests = new ConcurrentHashMap<>();
    private final HostRateLimiter rateLimiter;
    private final Clock clock;

    /**
     * The outcome of sending some requests once.
     *
     * @param retryableRequests the requests that failed or were skipped, unless the source rejected them
     */
    record Attempt(LookupOutcome outcome, List<SearchRequest> retryableRequests) {
        Optional<SearchRequest> findAccepted(List<SearchRequest> requests) {
            return requests.stream()
                    .filter(request -> !outcome.rejectedRequests().contains(request))
                    .filter(request -> !retryableRequests.contains(request))
                    .findFirst();
        }
    }

    LookupRetrier(HostRateLimiter rateLimiter, Clock clock) {
        this.rateLimiter = rateLimiter;
        this.clock = clock;
    }

    /** Returns whether a lookup at {@code search} has failed and is still being retried. */
    boolean isRetrying(Location search) {
        return retryCountsBySearch.containsKey(search);
    }

    /**
     * Sends {@code requests} through {@code sender}, and returns those that were truncated or rejected.
     *
     * @param shouldRetry decides on each retry, given the time since the first failure
     */
    CompletableFuture<LookupOutcome> sendRequests(
            Location search,
            List<SearchRequest> requests,
            Function<List<SearchRequest>, CompletableFuture<Attempt>> sender,
            Predicate<Duration> shouldRetry) {
        return sendWithRetries(
                search,
                requests,
                remaining -> sender.apply(remaining).thenApply(attempt -> {
                    recordAccepted(search, remaining, attempt);
                    return attempt;
                }),
                shouldRetry);
    }

    /**
     * Completes when {@code search} accepts its last accepted request or one of the first {@code rejectedRequests}.
     * Until then it rejects every request, and counts as failing.
     */
    CompletableFuture<?> awaitAcceptance(
            Location search,
            List<SearchRequest> rejectedRequests,
            Function<List<SearchRequest>, CompletableFuture<Attempt>> sender,
            Predicate<Duration> shouldRetry) {
        Function<List<SearchRequest>, CompletableFuture<Attempt>> prober = _ -> {
            List<SearchRequest> probes = Stream.concat(
                            rejectedRequests.stream().limit(MAX_PROBE_COUNT),
                            Stream.ofNullable(lastAcceptedRequests.get(search)))
                    .distinct()
                    .toList();
            return sender.apply(probes)
                    .thenApply(attempt -> new Attempt(
                            LookupOutcome.COMPLETE, recordAccepted(search, probes, attempt) ? List.of() : probes));
        };
        return sendWithRetries(search, rejectedRequests, prober, shouldRetry);
    }

    /** Returns whether {@code search} accepted any of {@code requests} in {@code attempt}. */
    private boolean recordAccepted(Location search, List<SearchRequest> requests, Attempt attempt) {
        Optional<SearchRequest> accepted = attempt.findAccepted(requests);
        accepted.ifPresent(request -> lastAcceptedRequests.put(search, request));
        return accepted.isPresent();
    }

    private CompletableFuture<LookupOutcome> sendWithRetries(
            Location search,
            List<SearchRequest> requests,
            Function<List<SearchRequest>, CompletableFuture<Attempt>> sender,
            Predicate<Duration> shouldRetry) {
        return sender.apply(requests).thenCompose(attempt -> {
            if (attempt.retryableRequests().isEmpty()) {
                return CompletableFuture.completedFuture(attempt.outcome());
            }
            long startMillis = clock.millis();
            retryCountsBySearch.merge(search, 1, Integer::sum);
            return retryRequests(
                            attempt,
                            INITIAL_DELAY,
                            sender,
                            () -> shouldRetry.test(Duration.ofMillis(clock.millis() - startMillis)))
                    .whenComplete((_, _) ->
                            retryCountsBySearch.computeIfPresent(search, (_, count) -> count > 1 ? count - 1 : null));
        });
    }

    private CompletableFuture<LookupOutcome> retryRequests(
            Attempt previous,
            Duration delay,
            Function<List<SearchRequest>, CompletableFuture<Attempt>> sender,
            BooleanSupplier shouldRetry) {
        CompletableFuture<LookupOutcome> result = CompletableFuture.completedFuture(previous.outcome());
        if (previous.retryableRequests().isEmpty() || !shouldRetry.getAsBoolean()) {
            return result;
        }
        Duration nextDelay = delay.toMillis() < MAX_DOUBLED_DELAY_MILLIS
                ? Duration.ofMillis(Math.min(2 * delay.toMillis(), MAX_DOUBLED_DELAY_MILLIS))
                : delay.plus(delay.dividedBy(SLOW_GROWTH_DIVISOR));
        return rateLimiter
                .awaitDelay(delay)
                .thenCompose(_ -> shouldRetry.getAsBoolean()
                        ? sender.apply(previous.retryableRequests())
                                .thenCompose(attempt -> retryRequests(attempt, nextDelay, sender, shouldRetry))
                        : result)
                .thenApply(previous.outcome()::mergeWith);
    }
}
