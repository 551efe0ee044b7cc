package org.roses.acquisition.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.PublishRateEstimate;
import org.roses.core.source.ResolvedLocation;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.source.SourceState;

class PollScheduleTest {
    private static final long NOW = ItemBuilder.NOW;

    private final Map<Location, Double> referenceCounts = new HashMap<>();
    private final List<ScheduleEntry> entries = new ArrayList<>();
    private PollSchedule schedule =
            new PollSchedule(Settings.defaults().with(Setting.POLL_INTERVAL, "1 hour"), entry -> {});

    /** Adds a source with a steady publish rate of {@code itemsPerDay}. */
    private void addSource(double itemsPerDay, int capacity, double referenceCount) {
        PublishRateEstimate.DecayingAverage steadyRate =
                new PublishRateEstimate.DecayingAverage(itemsPerDay * 1e6, 1e6);
        DocumentSnapshot validators = new DocumentSnapshot(
                DocumentSnapshot.CacheValidators.NONE,
                0,
                SourceOptions.NONE.getParseOptionsDigest(),
                "",
                "",
                Duration.ZERO,
                Optional.empty());
        Source source = new Source(
                Location.Remote.parse("http://s.example/" + entries.size()).orElseThrow(),
                List.of(),
                SourceOptions.NONE);
        entries.add(schedule.add(
                source,
                SourceState.INITIAL.afterSuccess(
                        validators,
                        ResolvedLocation.DIRECT,
                        new PublishRateEstimate(NOW, steadyRate, steadyRate, 0, capacity, 0),
                        false)));
        schedule.scheduleEntry(entries.getLast(), NOW);
        referenceCounts.put(source.location(), referenceCount);
    }

    private List<Long> computeIntervalMinutes() {
        schedule.setReferenceCounts(referenceCounts, NOW);
        return Lists.map(entries, entry -> Math.round((entry.getStatus(NOW).nextPollTime() - NOW) / 60_000.0));
    }

    @Test
    void allocatesBudgetBySquareRootOfRateAndReferenceCount() {
        addSource(1, 50, 1);
        addSource(4, 50, 1);
        addSource(1, 50, 9);
        assertThat(computeIntervalMinutes()).containsExactly(120L, 60L, 40L);
    }

    @Test
    void clampsIntervalsToLimits() {
        IntStream.range(0, 30).forEach(iteration -> addSource(0.001, 50, 1));
        addSource(10_000, 1_000, 1_000);
        assertThat(computeIntervalMinutes()).endsWith(95L, 5L);
        IntStream.range(0, 10).forEach(iteration -> addSource(10_000, 1_000, 1_000));
        assertThat(computeIntervalMinutes()).startsWith(360L);
    }

    @Test
    void prioritizesSourceAboutToSaturate() {
        addSource(144, 100, 1);
        addSource(144, 10, 1);
        assertThat(computeIntervalMinutes()).containsExactly(120L, 40L);
        assertThat(entries)
                .extracting(entry -> PollSchedule.isAboutToSaturate(entry, NOW + 3_600_000))
                .containsExactly(false, true);
    }

    @Test
    void enforcesFixedBudgetDespiteSaturation() {
        schedule = new PollSchedule(Settings.defaults().with(Setting.POLL_BUDGET, "4"), entry -> {});
        addSource(1_000, 10, 1);
        addSource(500, 10, 1);
        addSource(1, 10, 1);
        assertThat(computeIntervalMinutes().stream()
                        .mapToDouble(interval -> 60.0 / interval)
                        .sum())
                .isCloseTo(4, within(0.1));
    }

    @ParameterizedTest
    @ValueSource(doubles = {2, 50, 2_000})
    void estimatesRateFromItemDatesAndThenFromPolls(double itemsPerDay) {
        long itemIntervalMillis = Math.round(86_400_000 / itemsPerDay);
        PublishRateEstimate publishRate = PublishRateEstimate.fromInitialPoll(
                NOW,
                IntStream.rangeClosed(1, 40)
                        .mapToObj(age -> ItemBuilder.item("x")
                                .published(Instant.ofEpochMilli(NOW - age * itemIntervalMillis)
                                        .toString())
                                .build())
                        .toList());
        assertThat(publishRate.getItemsPerDay())
                .isCloseTo(itemsPerDay, withinPercentage(itemsPerDay > 1_000 ? 75 : 15));
        for (long now = NOW; now < NOW + 40 * 86_400_000L; now += itemIntervalMillis) {
            publishRate = publishRate.afterPoll(now + itemIntervalMillis, 3, 40, false);
        }
        assertThat(publishRate.getItemsPerDay()).isCloseTo(3 * itemsPerDay, withinPercentage(5));
    }
}
