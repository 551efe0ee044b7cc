package org.roses.acquisition.polling;

import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Enforces a minimum interval between the requests to each host. Thread-safe. */
final class HostRateLimiter {
    private static final long MIN_CLOCK_CHECK_MILLIS = 20;
    private static final long MAX_CLOCK_CHECK_MILLIS = 500;

    private final Clock clock;
    private final BooleanSupplier closing;
    private final Map<String, CompletableFuture<Long>> lastPermitsByHost = new HashMap<>();

    HostRateLimiter(Clock clock, BooleanSupplier closing) {
        this.clock = clock;
        this.closing = closing;
    }

    /** Returns a future that completes when the next request to {@code host} may start. */
    synchronized CompletableFuture<Long> acquirePermit(String host, Duration minInterval) {
        CompletableFuture<Long> previousPermit = lastPermitsByHost.get(host);
        CompletableFuture<Long> permit = new CompletableFuture<>();
        lastPermitsByHost.put(host, permit);
        if (previousPermit == null) {
            permit.complete(clock.millis());
        } else {
            var _ = previousPermit.thenAccept(
                    startMillis -> completeAfterInterval(startMillis, minInterval.toMillis(), permit));
        }
        return permit;
    }

    /** Returns a future that completes when the clock has advanced by {@code delay}. It can be cancelled. */
    CompletableFuture<Long> awaitDelay(Duration delay) {
        CompletableFuture<Long> permit = new CompletableFuture<>();
        completeAfterInterval(clock.millis(), delay.toMillis(), permit);
        return permit;
    }

    /** Checks the clock repeatedly, because it may be adjusted. */
    private void completeAfterInterval(long startMillis, long intervalMillis, CompletableFuture<Long> permit) {
        long now = clock.millis();
        if (Math.abs(now - startMillis) >= intervalMillis) {
            permit.complete(now);
        } else if (!closing.getAsBoolean() && !permit.isDone()) {
            long checkDelayMillis = Math.clamp(intervalMillis / 200, MIN_CLOCK_CHECK_MILLIS, MAX_CLOCK_CHECK_MILLIS);
            CompletableFuture.delayedExecutor(checkDelayMillis, TimeUnit.MILLISECONDS)
                    .execute(() -> completeAfterInterval(startMillis, intervalMillis, permit));
        }
    }
}
