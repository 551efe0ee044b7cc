package org.roses.server.http;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.roses.core.Lists;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.Source;
import org.roses.core.source.SourceStatus;

/**
 * Per-source time series, labeled by source name or id. The number of sources is limited, and failing sources have
 * priority.
 */
final class SourceMetrics {
    private static final List<String> HEALTH_STATES = List.of("waiting", "ok", "resting", "failing", "gone");

    private final int maxSources;
    private final MultiGauge healthGauge;
    private final MultiGauge failureGauge;
    private final Map<MultiGauge, ToDoubleFunction<SourceStatus>> series = new LinkedHashMap<>();
    private final MeterRegistry meters;

    SourceMetrics(Settings settings, MeterRegistry meters) {
        this.maxSources = settings.get(Setting.METRICS_SOURCES);
        this.meters = meters;
        this.healthGauge = createGauge("roses.sources.by.state", "Sources in each state");
        this.failureGauge = createGauge("roses.source.failures", "Consecutive failed polls, with the last error");
        series.put(
                createGauge("roses.source.last.poll.seconds", "Time of the last poll"),
                status -> toSeconds(status.state().lastPollTime()));
        series.put(
                createGauge("roses.source.last.new.item.seconds", "Time of the last new item"),
                status -> toSeconds(status.state().lastNewItemTime()));
        series.put(
                createGauge("roses.source.next.poll.seconds", "Time of the next poll"),
                status -> toSeconds(status.nextPollTime()));
        series.put(
                createGauge("roses.source.items.per.day", "Estimated number of new items per day"),
                status -> status.state().publishRate().getItemsPerDay());
        series.put(
                createGauge("roses.source.gaps", "Polls that had no item in common with the previous poll"),
                status -> status.state().publishRate().gapCount());
    }

    synchronized void updateGauges(Collection<SourceStatus> sources) {
        Map<String, Long> counts =
                sources.stream().collect(Collectors.groupingBy(SourceStatus::getHealth, Collectors.counting()));
        healthGauge.register(
                Lists.map(
                        HEALTH_STATES,
                        health -> MultiGauge.Row.of(Tags.of("state", health), counts.getOrDefault(health, 0L))),
                true);
        List<SourceStatus> reportedSources = sources.stream()
                .sorted(Comparator.comparing(
                                (SourceStatus status) -> status.state().failureCount() == 0)
                        .thenComparing(status -> status.source().names().isEmpty())
                        .thenComparing(status -> status.source().location().key()))
                .limit(maxSources)
                .toList();
        series.forEach((gauge, value) -> gauge.register(
                Lists.map(
                        reportedSources, status -> MultiGauge.Row.of(createTags(status), value.applyAsDouble(status))),
                true));
        failureGauge.register(
                Lists.map(
                        reportedSources,
                        status -> MultiGauge.Row.of(
                                createTags(status).and("error", status.state().error()),
                                status.state().failureCount())),
                true);
    }

    private MultiGauge createGauge(String name, String description) {
        return MultiGauge.builder(name).description(description).register(meters);
    }

    private static Tags createTags(SourceStatus status) {
        Source source = status.source();
        return Tags.of(
                "source",
                source.names().isEmpty()
                        ? source.getId()
                        : source.names().get(0).toString());
    }

    private static double toSeconds(long millis) {
        return millis == 0 || millis == SourceStatus.NEVER ? Double.NaN : millis / 1_000.0;
    }
}
