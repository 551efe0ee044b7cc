package org.roses.dissemination.serve;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.cache.CaffeineCacheMetrics;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.StreamPosition;
import org.roses.dissemination.render.OutputFormat;

/**
 * Caches rendered pages. Each page is rendered once per feed revision, regardless of the number of concurrent requests.
 */
final class FeedResponseCache {
    private static final int OVERHEAD_BYTES = 1_500;

    /** The positions and sizes of 1,000 items. */
    private static final int STREAMED_PAGE_BYTES = 100_000;

    private final FeedPageFactory pageFactory;
    private final PageRenderer renderer;
    private final Clock clock;
    private final Executor blockingExecutor;
    private final Timer renderTimer;
    private final AsyncCache<CacheKey, CachedResponse> cache;

    record CacheKey(Identifier feed, OutputFormat format, int limit, StreamPosition before, boolean gzip) {}

    FeedResponseCache(
            FeedPageFactory pageFactory,
            int cacheBytes,
            Clock clock,
            Executor blockingExecutor,
            MeterRegistry meterRegistry) {
        this.pageFactory = pageFactory;
        this.renderer = new PageRenderer(pageFactory, blockingExecutor);
        this.clock = clock;
        this.blockingExecutor = blockingExecutor;
        this.renderTimer = Timer.builder("roses.render")
                .description("Time to read and write out one page of a feed")
                .register(meterRegistry);
        this.cache = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(Math.min(cacheBytes, Runtime.getRuntime().maxMemory() / 4))
                .<CacheKey, CachedResponse>weigher(
                        (key, page) -> page.fullResponse().streamWriter().isPresent()
                                ? STREAMED_PAGE_BYTES
                                : OVERHEAD_BYTES + page.fullResponse().body().remaining())
                .recordStats()
                .buildAsync();
        CaffeineCacheMetrics.monitor(meterRegistry, cache, "feeds");
    }

    CompletableFuture<CachedResponse> get(ServedFeed feed, CacheKey cacheKey) {
        int revision = pageFactory.feedReader().getRevision(feed);
        CompletableFuture<CachedResponse> cached =
                cache.get(cacheKey, (ignoredKey, _) -> renderAsync(feed, cacheKey, Optional.empty()));
        return cached.thenCompose(response ->
                isCurrent(response, feed, revision) ? cached : refreshEntry(feed, cacheKey, cached, response));
    }

    /**
     * Compares by identity, because a {@code ServedFeed} is replaced whenever its key, title or result set id changes.
     */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isCurrent(CachedResponse response, ServedFeed feed, int revision) {
        return response.feed() == feed && response.revision() - revision >= 0;
    }

    /**
     * A client receives the feed as it was at request time, so the response never contains a key that the client did
     * not present.
     */
    @SuppressWarnings("ReferenceEquality")
    private CompletableFuture<CachedResponse> refreshEntry(
            ServedFeed feed, CacheKey cacheKey, CompletableFuture<CachedResponse> cached, CachedResponse stale) {
        int revision = pageFactory.feedReader().getRevision(feed);
        CompletableFuture<CachedResponse> refreshed = requireNonNull(cache.asMap()
                .compute(
                        cacheKey,
                        (ignoredKey, current) -> current == null || current == cached
                                ? renderAsync(feed, cacheKey, Optional.of(stale))
                                : current));
        return refreshed.thenCompose(response ->
                isCurrent(response, feed, revision) ? refreshed : renderAsync(feed, cacheKey, Optional.of(response)));
    }

    private CompletableFuture<CachedResponse> renderAsync(
            ServedFeed feed, CacheKey cacheKey, Optional<CachedResponse> previous) {
        return CompletableFuture.completedFuture(feed)
                .thenComposeAsync(_ -> renderResponse(feed, cacheKey, previous), blockingExecutor);
    }

    private CompletableFuture<CachedResponse> renderResponse(
            ServedFeed feed, CacheKey cacheKey, Optional<CachedResponse> previous) {
        Timer.Sample sample = Timer.start();
        int revision = pageFactory.feedReader().getRevision(feed);
        return renderer.renderPage(feed, cacheKey).thenApply(page -> {
            sample.stop(renderTimer);
            return CachedResponse.of(feed, revision, page, clock.instant(), previous);
        });
    }
}
