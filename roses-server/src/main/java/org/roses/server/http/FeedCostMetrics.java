package org.roses.server.http;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import org.roses.core.Lists;
import org.roses.engine.api.EngineService;

/** The number of lagging feeds, and a time series for each of the costliest feeds. */
final class FeedCostMetrics {
    private static final int MAX_FEEDS = 10;
    private static final long SLOW_UPDATE_NANOS = 100_000_000;

    private final EngineService engine;
    private final MultiGauge workGauge;
    private final Clock clock;
    private long nextUpdateNanos;

    FeedCostMetrics(EngineService engine, MeterRegistry meters) {
        this.engine = engine;
        this.clock = meters.config().clock();
        this.nextUpdateNanos = clock.monotonicTime();
        this.workGauge = MultiGauge.builder("roses.feed.work.seconds")
                .description("Estimated CPU time of each of the costliest feeds")
                .register(meters);
        Gauge.builder("roses.feeds.lagging", engine, EngineService::countLaggingFeeds)
                .description("Feeds and subscriptions that are evaluated off the shared path")
                .register(meters);
    }

    /** Finding the costliest feeds reads all feeds. If that is slow, it is repeated so rarely that it takes 1% of a core. */
    synchronized void updateGauges() {
        long startNanos = clock.monotonicTime();
        if (startNanos - nextUpdateNanos < 0) {
            return;
        }
        workGauge.register(
                Lists.map(
                        engine.findCostliestFeeds(_ -> true, MAX_FEEDS),
                        cost -> MultiGauge.Row.of(
                                Tags.of("feed", cost.feed(), "state", cost.lagging() ? "lagging" : "live"),
                                cost.workSeconds())),
                true);
        long durationNanos = clock.monotonicTime() - startNanos;
        nextUpdateNanos = startNanos + (durationNanos > SLOW_UPDATE_NANOS ? 100 * durationNanos : 0);
    }
}
