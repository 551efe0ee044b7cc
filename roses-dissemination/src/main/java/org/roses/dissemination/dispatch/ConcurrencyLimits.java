package org.roses.dissemination.dispatch;

import java.time.Duration;
import org.roses.core.MemoryLimits;

/**
 * The limits on the deliveries in flight of one group of recipients. Groups share no limit, so they cannot delay each
 * other.
 *
 * @param limitPerKey the limit of the recipients with the same {@link Recipient#getConcurrencyKey concurrency key}
 * @param stallTimeout the minimum time without any response after which that limit grows
 * @param totalLimit the limit of the group. A large delivery counts as several.
 * @param threadsPerKey the number of deliveries of one key that are prepared concurrently
 */
public record ConcurrencyLimits(
        String group, int limitPerKey, Duration stallTimeout, int totalLimit, int threadsPerKey) {
    private static final int DEFAULT_TOTAL_LIMIT = 4_096;
    private static final Duration MIN_RETRY_STALL_TIMEOUT = Duration.ofSeconds(1);

    /** Returns the limits that suit HTTP requests. */
    public static ConcurrencyLimits ofGroup(String group) {
        return new ConcurrencyLimits(group, 32, Duration.ofMillis(100), DEFAULT_TOTAL_LIMIT, 32);
    }

    /** Returns how many deliveries one of {@code byteCount} counts as. */
    static int computeWeight(long byteCount) {
        return (int) Math.clamp(
                Math.ceilDiv(byteCount * DEFAULT_TOTAL_LIMIT, MemoryLimits.IN_FLIGHT_DELIVERY_BYTES),
                1,
                DEFAULT_TOTAL_LIMIT);
    }

    /** Returns the limits of a separate group, whose deliveries may take long to prepare. */
    public ConcurrencyLimits toSlowRenderingLimits() {
        return new ConcurrencyLimits(group + " with slow rendering", limitPerKey, stallTimeout, totalLimit / 2, 2);
    }

    /** Returns the limits of the recipients of this group whose last delivery failed. */
    ConcurrencyLimits toRetryLimits() {
        return new ConcurrencyLimits(
                group + " retries",
                Math.max(1, limitPerKey / 2),
                stallTimeout.compareTo(MIN_RETRY_STALL_TIMEOUT) > 0 ? stallTimeout : MIN_RETRY_STALL_TIMEOUT,
                totalLimit / 4,
                threadsPerKey);
    }
}
