package org.roses.acquisition.schedule;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.SourceState;
import org.roses.core.text.Checksum;

/** Computes the interval between polls, in milliseconds, for each kind of source. */
final class PollIntervalPolicy {
    private static final long INITIAL_RETRY_MILLIS = Duration.ofMinutes(1).toMillis();
    private static final long MAX_RETRY_MILLIS = Duration.ofHours(6).toMillis();
    private static final double JITTER = 0.25;

    private final long averageInterval;
    private final long fileInterval;
    private final long minInterval;
    private final long maxInterval;
    private final double maxRequestRate;

    /** The minimum and maximum intervals are widened to include the average interval. */
    PollIntervalPolicy(Settings settings) {
        this.averageInterval = settings.get(Setting.POLL_INTERVAL).toMillis();
        this.fileInterval = settings.get(Setting.FILE_INTERVAL).toMillis();
        this.minInterval =
                Math.min(averageInterval, settings.get(Setting.MIN_INTERVAL).toMillis());
        this.maxInterval =
                Math.max(averageInterval, settings.get(Setting.MAX_INTERVAL).toMillis());
        this.maxRequestRate =
                settings.get(Setting.POLL_BUDGET) / (double) Duration.ofHours(1).toMillis();
    }

    /** Returns the source's demand on the budget, or empty if its interval is not adaptive. */
    Optional<PollDemand> computeDemand(ScheduleEntry entry, double referenceCount, long now) {
        boolean adaptive = entry.source.options().pollInterval().isEmpty()
                && entry.source.currentLocation() instanceof Location.Remote
                && entry.pushExpiryMillis <= now
                && entry.state.snapshot().isPresent();
        return adaptive
                ? Optional.of(PollDemand.of(
                        entry.state.publishRate(),
                        referenceCount,
                        (double) Math.max(minInterval, getPublisherMinInterval(entry)),
                        (double) maxInterval))
                : Optional.empty();
    }

    PollBudgetAllocation allocateBudget(List<PollDemand> demands) {
        return PollBudgetAllocation.fitToBudget(
                demands,
                maxRequestRate > 0 ? maxRequestRate : demands.size() / (double) averageInterval,
                maxRequestRate > 0);
    }

    /**
     * The interval of an HTTP source doubles after each failure. The backoff starts lower for a source that was never
     * polled successfully.
     */
    long computeInterval(
            ScheduleEntry entry, double referenceCount, Optional<PollBudgetAllocation> allocation, long now) {
        SourceState state = entry.state;
        if (entry.source.currentLocation().document() instanceof Location.File) {
            return entry.source.options().pollInterval().map(Duration::toMillis).orElse(fileInterval);
        }
        long requestedInterval = entry.source
                .options()
                .pollInterval()
                .map(Duration::toMillis)
                .or(() -> allocation.flatMap(fittedAllocation -> computeDemand(entry, referenceCount, now)
                        .map(demand -> Math.round(demand.computeInterval(
                                fittedAllocation.scale(), fittedAllocation.safeIntervalFactor())))))
                .orElse(entry.pushExpiryMillis > now ? maxInterval : averageInterval);
        long interval = entry.source.options().pollInterval().isPresent()
                ? requestedInterval
                : Math.max(requestedInterval, getPublisherMinInterval(entry));
        if (state.failureCount() == 0) {
            return interval;
        }
        long initialBackoff = state.snapshot().isPresent() ? interval : Math.min(interval, INITIAL_RETRY_MILLIS);
        long backoff = Math.min(
                initialBackoff << Math.min(state.failureCount() - 1, 15), Math.max(interval, MAX_RETRY_MILLIS));
        // Deterministic jitter: sources that failed together retry at different times, which stay the same after a
        // restart.
        return Math.round(backoff
                * (1
                        + JITTER
                                * new SplittableRandom(Checksum.combine(
                                                Checksum.of(
                                                        entry.source.location().key()),
                                                state.lastPollTime()))
                                        .nextDouble()));
    }

    private long getPublisherMinInterval(ScheduleEntry entry) {
        return Math.min(
                maxInterval,
                entry.state
                        .snapshot()
                        .map(validators -> validators.getCacheLifetime().toMillis())
                        .orElse(0L));
    }
}
