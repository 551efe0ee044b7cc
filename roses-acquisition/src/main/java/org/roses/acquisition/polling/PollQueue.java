package org.roses.acquisition.polling;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.roses.acquisition.schedule.PollSchedule;
import org.roses.acquisition.schedule.ScheduleEntry;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.slf4j.Logger;

/** Moves each source from its schedule through the concurrency limits to a poll, and back. Confined to one thread. */
final class PollQueue {
    private static final int MAX_STALE_POLL_RETRIES = 3;

    private final Map<Location, PolledSource> polledSources = new HashMap<>();
    private final PollExecutor pollExecutor;
    private final SourceStatusTable statuses;
    private final Executor scheduler;
    private final Clock clock;
    private final Logger logger;
    private final PollSchedule schedule;
    private final ConcurrencyLimiter<PolledSource> concurrencyLimiter;
    private final Timer latenessTimer;

    /** {@code scheduler} runs tasks on the thread that owns this queue. */
    PollQueue(
            PollExecutor pollExecutor,
            SourceStatusTable statuses,
            Executor scheduler,
            Settings settings,
            Clock clock,
            MeterRegistry meterRegistry,
            Logger logger) {
        this.pollExecutor = pollExecutor;
        this.statuses = statuses;
        this.scheduler = scheduler;
        this.clock = clock;
        this.logger = logger;
        this.schedule = new PollSchedule(settings, statuses::updateStatus);
        this.concurrencyLimiter =
                new ConcurrencyLimiter<>(settings.get(Setting.CONCURRENCY), settings.get(Setting.HOST_CONCURRENCY));
        this.latenessTimer = Timer.builder("roses.poll.lateness")
                .description("Time from when a poll was due to its start")
                .register(meterRegistry);
    }

    Optional<PolledSource> findSource(Location location) {
        return Optional.ofNullable(polledSources.get(location));
    }

    Collection<PolledSource> getSources() {
        return polledSources.values();
    }

    void addSource(Source source, SourceState storedState, boolean resumed) {
        boolean added = !polledSources.containsKey(source.location());
        PolledSource polledSource = polledSources.computeIfAbsent(
                source.location(),
                location ->
                        new PolledSource(schedule.add(source, resumed ? storedState : storedState.resetLocation())));
        // A restart or new options may fix a failure, and reading a file is cheap.
        boolean retry = storedState.failureCount() > 0
                && !storedState.resolvedLocation().gone();
        if (added
                ? !resumed || retry || source.currentLocation().document() instanceof Location.File
                : !polledSource.getSource().options().equals(source.options())) {
            polledSource.scheduleEntry.markDue();
        }
        polledSource.scheduleEntry.updateSource(source, polledSource.getState());
        polledSource.removed = false;
        if (polledSource.getState().lastPollTime() != 0) {
            polledSource.initialPollFuture.complete(null);
        }
        pollExecutor
                .getFetcher()
                .getHostBackoffs()
                .addBackoff(polledSource.getHost(), polledSource.getState().getHostRetryAfter());
        rescheduleSource(polledSource);
        statuses.addStatus(polledSource.scheduleEntry);
    }

    void removeSource(PolledSource polledSource) {
        polledSource.removed = true;
        statuses.removeStatus(polledSource.getSource().location());
        if (polledSource.phase == PolledSource.Phase.IDLE) {
            unregisterSource(polledSource);
        }
    }

    void setReferenceCounts(Map<Location, Double> referenceCounts) {
        schedule.setReferenceCounts(referenceCounts, clock.millis());
    }

    /** Moves a source that has a waiter or a pending push ahead of the scheduled polls. */
    void prioritizeSource(PolledSource polledSource) {
        if (polledSource.phase == PolledSource.Phase.IDLE) {
            enqueuePoll(polledSource, true);
        } else if (polledSource.phase == PolledSource.Phase.QUEUED) {
            concurrencyLimiter.moveToFront(polledSource.getHost(), polledSource);
        }
        startQueuedPolls();
    }

    void enqueueDueSources() {
        long now = clock.millis();

        for (ScheduleEntry dueEntry : schedule.dequeueDueEntries(now)) {
            enqueuePoll(
                    requireNonNull(polledSources.get(dueEntry.getSource().location())),
                    PollSchedule.isAboutToSaturate(dueEntry, now));
        }
        startQueuedPolls();
    }

    private void enqueuePoll(PolledSource polledSource, boolean urgent) {
        schedule.dequeueEntry(polledSource.scheduleEntry);
        concurrencyLimiter.enqueue(polledSource.getHost(), polledSource, urgent);
        polledSource.phase = PolledSource.Phase.QUEUED;
    }

    private void startQueuedPolls() {
        for (Optional<PolledSource> next = concurrencyLimiter.acquireNext();
                next.isPresent();
                next = concurrencyLimiter.acquireNext()) {
            PolledSource polledSource = next.get();
            polledSource.phase = PolledSource.Phase.POLLING;
            if (!polledSource.pendingPushes.isEmpty()) {
                processPush(polledSource, polledSource.pendingPushes.remove());
                continue;
            }
            List<CompletableFuture<Optional<PollResult>>> waiters = List.copyOf(polledSource.waiters);
            polledSource.waiters.clear();
            long backoffDeadline = Math.max(
                    pollExecutor.getFetcher().getHostBackoffs().getDeadline(polledSource.getHost()),
                    polledSource.getState().retryAfter());
            if (polledSource.removed || backoffDeadline > clock.millis()) {
                polledSource.scheduleEntry.postponeUntil(backoffDeadline);
                if (polledSource.catchingUp) {
                    polledSource.scheduleEntry.markDue();
                }
                finishPoll(polledSource);
                waiters.forEach(waiter -> waiter.complete(Optional.empty()));
            } else {
                startPoll(polledSource, waiters);
            }
        }
    }

    private void startPoll(PolledSource polledSource, List<CompletableFuture<Optional<PollResult>>> waiters) {
        long now = clock.millis();
        if (polledSource.getState().lastPollTime() != 0 && waiters.isEmpty()) {
            latenessTimer.record(now - polledSource.scheduleEntry.getStatus(now).nextPollTime(), TimeUnit.MILLISECONDS);
        }
        boolean catchingUp = polledSource.catchingUp;
        polledSource.catchingUp = false;
        var _ = pollExecutor
                .pollSource(polledSource.getSource(), polledSource.getState(), catchingUp)
                .whenCompleteAsync(
                        (acceptedResult, failure) -> {
                            if (failure != null && RosesException.unwrapCause(failure) instanceof StalePollException) {
                                polledSource.scheduleEntry.updateSource(
                                        polledSource.getSource(), getCurrentState(polledSource, failure));
                                // After MAX_STALE_POLL_RETRIES the poll counts as failed, so that a bug in ROSES cannot
                                // flood a publisher.
                                if (++polledSource.stalePollCount <= MAX_STALE_POLL_RETRIES) {
                                    polledSource.catchingUp |= catchingUp;
                                    retryPoll(polledSource, waiters);
                                    return;
                                }
                            }
                            polledSource.stalePollCount = 0;
                            PollResult result = failure == null
                                    ? acceptedResult
                                    : pollExecutor.createFailedResult(
                                            polledSource.getSource(), polledSource.getState(), failure);
                            logPoll(result, now);
                            polledSource.scheduleEntry.updateSource(polledSource.getSource(), result.state());
                            finishPoll(polledSource);
                            waiters.forEach(waiter -> waiter.complete(Optional.of(result)));
                            startQueuedPolls();
                        },
                        scheduler);
    }

    private void logPoll(PollResult result, long startMillis) {
        if (logger.isDebugEnabled()) {
            PollResult.Summary summary = result.toSummary();
            logger.debug(
                    "Polled {} in {} ms: {}, {} new items, {} edited items",
                    result.source(),
                    clock.millis() - startMillis,
                    summary.outcome(),
                    summary.newItemCount(),
                    summary.editedItemCount());
        }
    }

    private void retryPoll(PolledSource polledSource, List<CompletableFuture<Optional<PollResult>>> waiters) {
        polledSource.waiters.addAll(waiters);
        releasePermit(polledSource);
        enqueuePoll(polledSource, true);
        statuses.updateStatus(polledSource.scheduleEntry);
        startQueuedPolls();
    }

    private void processPush(PolledSource polledSource, PolledSource.PendingPush push) {
        var _ = push.task()
                .apply(polledSource.getSource(), polledSource.getState())
                .whenCompleteAsync(
                        (result, failure) -> {
                            polledSource.scheduleEntry.updateSource(
                                    polledSource.getSource(),
                                    failure == null ? result.state() : getCurrentState(polledSource, failure));
                            finishPoll(polledSource);
                            if (failure == null) {
                                push.resultFuture().complete(Optional.of(result));
                            } else {
                                push.resultFuture().completeExceptionally(failure);
                            }
                            startQueuedPolls();
                        },
                        scheduler);
    }

    private static SourceState getCurrentState(PolledSource polledSource, Throwable failure) {
        return RosesException.unwrapCause(failure) instanceof StalePollException staleException
                ? staleException.getCurrentState().orElse(polledSource.getState())
                : polledSource.getState();
    }

    private void releasePermit(PolledSource polledSource) {
        concurrencyLimiter.releasePermit(polledSource.getHost());
    }

    private void finishPoll(PolledSource polledSource) {
        releasePermit(polledSource);
        polledSource.phase = PolledSource.Phase.IDLE;
        rescheduleSource(polledSource);
        polledSource.initialPollFuture.complete(null);
        if (!polledSource.waiters.isEmpty() || !polledSource.pendingPushes.isEmpty()) {
            enqueuePoll(polledSource, true);
        } else if (polledSource.removed) {
            unregisterSource(polledSource);
        }
    }

    void rescheduleSource(PolledSource polledSource) {
        if (polledSource.phase == PolledSource.Phase.IDLE) {
            schedule.scheduleEntry(polledSource.scheduleEntry, clock.millis());
        } else {
            statuses.updateStatus(polledSource.scheduleEntry);
        }
    }

    private void unregisterSource(PolledSource polledSource) {
        schedule.remove(polledSource.scheduleEntry);
        polledSources.remove(polledSource.getSource().location());
        polledSource.initialPollFuture.complete(null);
    }
}
