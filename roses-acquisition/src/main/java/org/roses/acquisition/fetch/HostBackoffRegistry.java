package org.roses.acquisition.fetch;

import java.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Retry-After deadlines, keyed by host and port after a 429, or by source key after a 503. Thread-safe. */
public final class HostBackoffRegistry {
    private final Map<String, Long> deadlines = new ConcurrentHashMap<>();
    private final Clock clock;

    HostBackoffRegistry(Clock clock) {
        this.clock = clock;
    }

    public void addBackoff(String key, long deadlineMillis) {
        long now = clock.millis();
        if (deadlineMillis > now) {
            deadlines.values().removeIf(deadline -> deadline <= now);
            deadlines.merge(key, deadlineMillis, Math::max);
        }
    }

    /** Returns the backoff deadline of {@code key} in epoch milliseconds, or 0 if it has no active backoff. */
    public long getDeadline(String key) {
        long deadline = deadlines.getOrDefault(key, 0L);
        return deadline > clock.millis() ? deadline : 0;
    }
}
