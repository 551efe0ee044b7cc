package org.roses.acquisition.schedule;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Settings;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceStatus;

/**
 * Determines which sources are due. Due times derive from the stored source states, so they are the same after a
 * restart. Not thread-safe.
 */
public final class PollSchedule {
    private static final long REBALANCE_INTERVAL_MILLIS = Duration.ofMinutes(1).toMillis();

    private final PollIntervalPolicy intervalPolicy;
    private final Consumer<ScheduleEntry> scheduleListener;
    private final Set<ScheduleEntry> entries = new HashSet<>();
    private final NavigableSet<ScheduleEntry> entriesByDueTime =
            new TreeSet<>(Comparator.<ScheduleEntry>comparingLong(entry -> entry.dueMillis)
                    .thenComparingLong(entry -> entry.sequenceNumber));
    private ToDoubleFunction<Location> referenceCounts = _ -> 1;
    private Optional<PollBudgetAllocation> allocation = Optional.empty();
    private long lastRebalanceMillis;
    private long nextSequenceNumber;

    /** {@code scheduleListener} is called with each entry that is assigned a due time. */
    public PollSchedule(Settings settings, Consumer<ScheduleEntry> scheduleListener) {
        this.intervalPolicy = new PollIntervalPolicy(settings);
        this.scheduleListener = scheduleListener;
    }

    /** The new entry is not due until it is scheduled. */
    public ScheduleEntry add(Source source, SourceState state) {
        ScheduleEntry entry = new ScheduleEntry(nextSequenceNumber++, source, state);
        entries.add(entry);
        return entry;
    }

    public void remove(ScheduleEntry entry) {
        entries.remove(entry);
        entriesByDueTime.remove(entry);
    }

    /** Sets the number of feeds that read each location. Before the first call, every count is 1. */
    public void setReferenceCounts(Map<Location, Double> countsByLocation, long now) {
        ToDoubleFunction<Location> previousCounts = referenceCounts;
        referenceCounts = location -> countsByLocation.getOrDefault(location, 0.0);
        rebalanceBudget(
                now,
                entry -> entry.source.getInputLocations().stream()
                        .anyMatch(
                                input -> previousCounts.applyAsDouble(input) != referenceCounts.applyAsDouble(input)));
    }

    public void scheduleEntry(ScheduleEntry entry, long now) {
        entriesByDueTime.remove(entry);
        entry.dueMillis =
                Math.max(computeDueTime(entry, now), Math.max(entry.notBeforeMillis, entry.state.retryAfter()));
        entriesByDueTime.add(entry);
        scheduleListener.accept(entry);
    }

    /** Dequeues an entry that is about to be polled. It is not due again until it is scheduled. */
    public void dequeueEntry(ScheduleEntry entry) {
        entriesByDueTime.remove(entry);
        entry.dueImmediately = false;
        entry.notBeforeMillis = 0;
    }

    /** Dequeues the entries that are due, the most overdue first. */
    public List<ScheduleEntry> dequeueDueEntries(long now) {
        if (Math.abs(now - lastRebalanceMillis) >= REBALANCE_INTERVAL_MILLIS) {
            boolean clockMovedBack = now < lastRebalanceMillis;
            rebalanceBudget(now, entry -> clockMovedBack);
        }
        List<ScheduleEntry> dueEntries = new ArrayList<>();
        while (!entriesByDueTime.isEmpty() && entriesByDueTime.first().dueMillis <= now) {
            dueEntries.add(entriesByDueTime.first());
            dequeueEntry(entriesByDueTime.first());
        }
        return dueEntries;
    }

    /**
     * Returns whether much of the source's document is probably new by {@code now}, which gives it priority over other
     * due sources.
     */
    public static boolean isAboutToSaturate(ScheduleEntry entry, long now) {
        return now - entry.state.lastPollTime()
                >= PollDemand.SAFE_NEW_ITEM_FRACTION * entry.state.publishRate().getSaturationMillis();
    }

    private void rebalanceBudget(long now, Predicate<ScheduleEntry> needsReschedule) {
        lastRebalanceMillis = now;
        List<PollDemand> demands = entries.stream()
                .filter(entry -> !entry.state.resolvedLocation().gone() && getReferenceCount(entry, now) > 0)
                .flatMap(entry -> intervalPolicy.computeDemand(entry, getReferenceCount(entry, now), now).stream())
                .toList();
        Optional<PollBudgetAllocation> newAllocation =
                demands.isEmpty() ? Optional.empty() : Optional.of(intervalPolicy.allocateBudget(demands));
        boolean allocationUnchanged = newAllocation.isEmpty()
                || allocation.filter(newAllocation.get()::isCloseTo).isPresent();
        allocation = allocationUnchanged ? allocation : newAllocation;
        entriesByDueTime.stream()
                .filter(entry -> !allocationUnchanged || needsReschedule.test(entry))
                .toList()
                .forEach(entry -> scheduleEntry(entry, now));
    }

    private double getReferenceCount(ScheduleEntry entry, long now) {
        double referenceCount = entry.previewExpiryMillis > now ? 1 : 0;
        for (Location input : entry.source.getInputLocations()) {
            referenceCount += referenceCounts.applyAsDouble(input);
        }
        return referenceCount;
    }

    private long computeDueTime(ScheduleEntry entry, long now) {
        SourceState state = entry.state;
        boolean parseOptionsChanged = state.failureCount() == 0
                && state.snapshot()
                        .filter(validators -> validators.parseOptionsDigest() != entry.source.getParseDigest())
                        .isPresent();
        if (entry.dueImmediately || state.lastPollTime() == 0 || parseOptionsChanged) {
            return now;
        }
        double referenceCount = getReferenceCount(entry, now);
        if (state.resolvedLocation().gone()
                || (referenceCount == 0 && state.snapshot().isPresent())) {
            return SourceStatus.NEVER;
        }
        // If the clock moved back, the last poll time is in the future.
        long dueMillis = Math.min(state.lastPollTime(), now)
                + intervalPolicy.computeInterval(entry, referenceCount, allocation, now);
        return entry.pushExpiryMillis > now
                ? Math.min(
                        dueMillis,
                        Math.max(
                                entry.pushExpiryMillis,
                                state.lastPollTime()
                                        + intervalPolicy.computeInterval(
                                                entry, referenceCount, allocation, entry.pushExpiryMillis)))
                : dueMillis;
    }
}
