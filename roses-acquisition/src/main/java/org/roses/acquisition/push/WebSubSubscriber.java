package org.roses.acquisition.push;

import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.roses.acquisition.fetch.Fetcher;
import org.roses.core.Threads;
import org.roses.core.algebra.Location;
import org.roses.core.feed.Secrets;
import org.roses.core.log.Failures;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.Lease;
import org.roses.core.source.Source;
import org.roses.core.source.SourceStatus;
import org.roses.core.text.Checksum;
import org.roses.core.web.HttpException;
import org.slf4j.Logger;

/**
 * Subscribes at WebSub hubs to the sources that are in use, and renews each lease before it expires. Runs on a
 * dedicated thread.
 */
public final class WebSubSubscriber implements AutoCloseable {
    static final String NO_LEASE = "There is no such subscription.";

    private static final Duration REQUESTED_LEASE_DURATION = Duration.ofDays(10);
    private static final Duration MAX_LEASE_DURATION = Duration.ofDays(30);
    private static final long RETRY_DELAY_MILLIS = Duration.ofHours(1).toMillis();
    private static final double RENEWAL_FRACTION = 0.75;
    private static final long MIN_RENEWAL_DELAY_MILLIS = 30_000;
    private static final int MAX_PENDING_REQUESTS = 64;

    private final ScheduledExecutorService scheduler =
            Executors.newSingleThreadScheduledExecutor(Threads.createThreadFactory("websub"));
    private final WebSubBackend backend;
    private final Supplier<Collection<SourceStatus>> statuses;
    private final Fetcher fetcher;
    private final String baseUrl;
    private final String tokenPrefix;
    private final Clock clock;
    private final Logger logger;

    // The fields below are confined to the scheduler's thread.
    private final Set<Location> sourcesBeingSaved = new HashSet<>();
    private int pendingRequestCount;
    private boolean lastSaveFailed;

    /** Hubs reach {@link WebSubCallbackHandler#PATH_PREFIX} under {@code baseUrl}. An empty one disables WebSub. */
    public WebSubSubscriber(
            WebSubBackend backend,
            Supplier<Collection<SourceStatus>> statuses,
            Fetcher fetcher,
            String baseUrl,
            Clock clock,
            Logger logger) {
        this.backend = backend;
        this.statuses = statuses;
        this.fetcher = fetcher;
        this.baseUrl = baseUrl;
        this.tokenPrefix = HexFormat.of().toHexDigits((int) Checksum.of(baseUrl));
        this.clock = clock;
        this.logger = logger;
    }

    /** Must be called after the sources are loaded. */
    public void start() {
        if (!baseUrl.isEmpty()) {
            backend.restoreLeases();
            Threads.scheduleRepeating(scheduler, Duration.ofSeconds(1), this::reconcileLeases);
        }
    }

    /** A token that was issued under another base URL belongs to an unreachable callback. */
    boolean matchesBaseUrl(String token) {
        return !baseUrl.isEmpty() && token.startsWith(tokenPrefix);
    }

    /** Completes when the lease is stored. {@code duration} is zero if the hub denied the subscription. */
    CompletableFuture<?> grantLease(String token, Duration duration) {
        return CompletableFuture.completedFuture(backend.getLeases())
                .thenComposeAsync(
                        leases -> {
                            LeaseTable.SourceLease current =
                                    leases.findByToken(token).orElseThrow(() -> new HttpException(404, NO_LEASE));
                            // The clock of the process that sent the request may be ahead.
                            long now = Math.max(clock.millis(), current.lease().requestTime());
                            Duration grantedDuration = Collections.min(List.of(duration, MAX_LEASE_DURATION));
                            return backend.saveLease(
                                    current.source(),
                                    Optional.of(current.lease().withGrant(now, grantedDuration)));
                        },
                        scheduler);
    }

    private void reconcileLeases() {
        Set<Location> obsoleteSources = backend.getLeases().copySources();
        for (SourceStatus status : statuses.get()) {
            Location source = status.source().location();
            findEligibleHub(status).ifPresent(hub -> {
                Lease lease = backend.getLeases().findLease(source).orElse(null);
                boolean canRequest = pendingRequestCount < MAX_PENDING_REQUESTS && canModifyLease(source);
                if (lease == null) {
                    // Only the schedule that follows a poll shows whether the source is in use.
                    if (canRequest && status.nextPollTime() > status.state().lastPollTime()) {
                        requestSubscription(status.source(), createLease(hub));
                    }
                } else if (lease.hub().equals(hub) && matchesBaseUrl(lease.token())) {
                    obsoleteSources.remove(source);
                    if (canRequest && isRenewalDue(lease)) {
                        requestSubscription(status.source(), lease);
                    }
                }
            });
        }
        // The hub's subsequent deliveries receive status 410, which ends the subscription (WebSub, section 7).
        obsoleteSources.stream().filter(this::canModifyLease).forEach(source -> {
            var _ = saveLease(source, Optional.empty());
        });
    }

    private boolean canModifyLease(Location source) {
        return backend.ownsLease(source) && !sourcesBeingSaved.contains(source);
    }

    private Lease createLease(DocumentSnapshot.Hub hub) {
        return new Lease(hub, tokenPrefix + Secrets.generateSecret(), Secrets.generateSecret(), 0, 0, 0);
    }

    /** A source that requires credentials or a header is private and is never disclosed to a hub. */
    private static Optional<DocumentSnapshot.Hub> findEligibleHub(SourceStatus status) {
        Source source = status.source();
        boolean eligible = status.nextPollTime() != SourceStatus.NEVER
                && source.options().headers().isEmpty()
                // Leases are stored under source ids that are URLs.
                && source.location() instanceof Location.Remote
                && source.currentLocation() instanceof Location.Remote remote
                && remote.getCredentials().isEmpty();
        return eligible ? status.state().snapshot().flatMap(DocumentSnapshot::hub) : Optional.empty();
    }

    private boolean isRenewalDue(Lease lease) {
        boolean granted =
                lease.verificationTime() >= lease.requestTime() && lease.expirationTime() > lease.verificationTime();
        return clock.millis()
                >= (granted
                        ? lease.verificationTime()
                                + Math.max(
                                        MIN_RENEWAL_DELAY_MILLIS,
                                        RENEWAL_FRACTION * (lease.expirationTime() - lease.verificationTime()))
                        : lease.requestTime() + RETRY_DELAY_MILLIS);
    }

    /** Stores the lease first, because a hub may send the verification before it responds. */
    private void requestSubscription(Source source, Lease lease) {
        Map<String, String> form = Map.of(
                "hub.mode",
                "subscribe",
                // PubSubHubbub 0.3 hubs, such as WordPress's, require this parameter. WebSub hubs ignore it.
                "hub.verify",
                "async",
                "hub.topic",
                lease.hub().topic(),
                "hub.callback",
                baseUrl + WebSubCallbackHandler.PATH_PREFIX + lease.token(),
                "hub.secret",
                lease.secret(),
                "hub.lease_seconds",
                Long.toString(REQUESTED_LEASE_DURATION.toSeconds()));
        Location.Remote hubUrl = Location.Remote.parse(lease.hub().url()).orElseThrow();
        long requestTime = Math.max(clock.millis(), lease.verificationTime() + 1);
        boolean isRetry = lease.verificationTime() < lease.requestTime();
        pendingRequestCount++;
        var _ = saveLease(source.location(), Optional.of(lease.withRequestTime(requestTime)))
                .thenCompose(_ -> fetcher.postForm(source, hubUrl, form))
                .thenAccept(error -> error.filter(_ -> !isRetry)
                        .ifPresent(message -> logger.warn(
                                "{}: the WebSub subscription request failed, so the source is polled: {}",
                                source,
                                message)))
                .whenCompleteAsync((_, _) -> pendingRequestCount--, scheduler);
    }

    /** The next reconciliation repeats a change that failed. Only the first of consecutive failures is logged. */
    private CompletableFuture<?> saveLease(Location source, Optional<Lease> lease) {
        sourcesBeingSaved.add(source);
        return CompletableFuture.completedFuture(lease)
                .thenCompose(_ -> backend.saveLease(source, lease))
                .whenCompleteAsync(
                        (_, failure) -> {
                            sourcesBeingSaved.remove(source);
                            if (failure != null && !lastSaveFailed) {
                                Failures.logFailure(logger, source + ": the WebSub lease cannot be stored", failure);
                            }
                            lastSaveFailed = failure != null;
                        },
                        scheduler);
    }

    @Override
    public void close() {
        Threads.shutdownAndAwait(scheduler);
    }
}
