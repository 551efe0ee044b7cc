package org.roses.bench.refresh;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.longs.LongArrayFIFOQueue;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roses.acquisition.schedule.PollSchedule;
import org.roses.acquisition.schedule.ScheduleEntry;
import org.roses.bench.workload.Article;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Settings;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.PublishRateEstimate;
import org.roses.core.source.ResolvedLocation;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.source.SourceState;

/** Polls simulated sources under one policy, and collects statistics from {@code measuredFrom} on. */
final class PollingSimulation {
    private static final long TICK_MILLIS = 10_000;
    private static final long WEEK_MILLIS = 7 * SimulatedSource.DAY_MILLIS;
    private static final long MINIFLUX_MIN_INTERVAL_MILLIS = SimulatedSource.HOUR_MILLIS / 12;

    private final List<SimulatedSource> sources;
    private final long start;
    private final long measuredFrom;
    private final long end;
    private final int[] seenCounts;
    private long requestCount;
    private long foundCount;
    private long missedCount;
    private double totalDelayMillis;

    /** {@code delayMinutes} is the mean over the items that were found. */
    record Result(double requestsPerHour, double delayMinutes, long foundCount, long missedCount) {}

    /**
     * The index range of the items that one poll finds. {@code hasGap} is true if the document shares no item with the
     * previous poll.
     */
    private record PolledRange(int from, int to, boolean hasGap) {}

    PollingSimulation(List<SimulatedSource> sources, long start, long measuredFrom, long end) {
        this.sources = sources;
        this.start = start;
        this.measuredFrom = measuredFrom;
        this.end = end;
        this.seenCounts = new int[sources.size()];
    }

    Result runUniform(double requestsPerHour) {
        double interval = SimulatedSource.HOUR_MILLIS * sources.size() / requestsPerHour;
        for (int sourceId = 0; sourceId < sources.size(); sourceId++) {
            for (double now = start + interval * sourceId / sources.size(); now < end; now += interval) {
                pollSource(sourceId, Math.round(now));
            }
        }
        return getResult();
    }

    /**
     * Simulates Miniflux's "entry_frequency" scheduler: the interval is one week divided by the past week's item count,
     * clamped to between 5 minutes and 24 hours.
     */
    Result runMiniflux() {
        for (int sourceId = 0; sourceId < sources.size(); sourceId++) {
            LongArrayFIFOQueue recentTimestamps = new LongArrayFIFOQueue();
            for (long now = start; now < end; ) {
                PolledRange range = pollSource(sourceId, now);
                sources.get(sourceId)
                        .timestamps()
                        .subList(range.from(), range.to())
                        .forEach(recentTimestamps::enqueue);
                while (!recentTimestamps.isEmpty() && recentTimestamps.firstLong() < now - WEEK_MILLIS) {
                    recentTimestamps.dequeueLong();
                }
                now += Math.max(
                        MINIFLUX_MIN_INTERVAL_MILLIS,
                        Math.min(SimulatedSource.DAY_MILLIS, WEEK_MILLIS / Math.max(1, recentTimestamps.size())));
            }
        }
        return getResult();
    }

    Result runRoses(Settings settings) {
        PollSchedule schedule = new PollSchedule(settings, entry -> {});
        Map<ScheduleEntry, Integer> sourceIds = new HashMap<>();
        for (int sourceId = 0; sourceId < sources.size(); sourceId++) {
            Location location =
                    Location.Remote.parse("https://s" + sourceId + ".example/").orElseThrow();
            ScheduleEntry addedEntry =
                    schedule.add(new Source(location, List.of(), SourceOptions.NONE), SourceState.INITIAL);
            schedule.scheduleEntry(addedEntry, start);
            sourceIds.put(addedEntry, sourceId);
        }
        DocumentSnapshot validators = new DocumentSnapshot(
                DocumentSnapshot.CacheValidators.NONE,
                0,
                SourceOptions.NONE.getParseOptionsDigest(),
                "",
                "",
                Duration.ZERO,
                Optional.empty());
        for (long now = start; now < end; now += TICK_MILLIS) {
            for (ScheduleEntry dueEntry : schedule.dequeueDueEntries(now)) {
                int sourceId = requireNonNull(sourceIds.get(dueEntry));
                dueEntry.updateSource(
                        dueEntry.getSource(),
                        dueEntry.getState()
                                .afterSuccess(
                                        validators,
                                        ResolvedLocation.DIRECT,
                                        pollAndEstimateRate(dueEntry.getState(), sourceId, now),
                                        false));
                schedule.scheduleEntry(dueEntry, now);
            }
        }
        return getResult();
    }

    private PublishRateEstimate pollAndEstimateRate(SourceState state, int sourceId, long now) {
        SimulatedSource simulatedSource = sources.get(sourceId);
        PolledRange range = pollSource(sourceId, now);
        return state.snapshot().isEmpty()
                ? PublishRateEstimate.fromInitialPoll(
                        now,
                        simulatedSource
                                .timestamps()
                                .subList(range.from(), range.to())
                                .longStream()
                                .mapToObj(timestamp -> new Article("", "", "")
                                        .toStreamItem(0, 0, timestamp, "")
                                        .item())
                                .toList())
                : state.publishRate()
                        .afterPoll(
                                now,
                                range.to() - range.from(),
                                Math.min(range.to(), simulatedSource.capacity()),
                                range.hasGap());
    }

    private PolledRange pollSource(int sourceId, long now) {
        SimulatedSource simulatedSource = sources.get(sourceId);
        int to = simulatedSource.countItemsBefore(now);
        int from = Math.max(seenCounts[sourceId], to - simulatedSource.capacity());
        boolean hasGap = seenCounts[sourceId] > 0 && to - seenCounts[sourceId] >= simulatedSource.capacity();
        if (now >= measuredFrom) {
            requestCount++;
            foundCount += to - from;
            missedCount += from - seenCounts[sourceId];
            totalDelayMillis += simulatedSource
                    .timestamps()
                    .subList(from, to)
                    .longStream()
                    .map(timestamp -> now - timestamp)
                    .sum();
        }
        seenCounts[sourceId] = to;
        return new PolledRange(from, to, hasGap);
    }

    private Result getResult() {
        return new Result(
                requestCount * (double) SimulatedSource.HOUR_MILLIS / (end - measuredFrom),
                totalDelayMillis / foundCount / 60_000,
                foundCount,
                missedCount);
    }
}
