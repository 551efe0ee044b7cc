package org.roses.dissemination.serve;

import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.web.Response;
import org.roses.core.web.Route;
import org.roses.core.web.Route.Access;
import org.roses.core.web.ServerRequest;

/** Handles {@code GET /feeds/NAME}, {@code NAME.atom}, {@code .rss} and {@code .json}. */
public final class FeedHandler {
    private static final Pattern ACCEPTS_GZIP =
            Pattern.compile("(?i)(?:^|,)\\s*gzip\\s*(?:,|$|;(?!\\s*q=0(?:\\.0*)?\\s*(?:,|$)))");

    private final FeedPageFactory pageFactory;
    private final FeedResponseCache responseCache;

    /** Uncached pages are read and rendered on {@code blockingExecutor}. */
    public FeedHandler(
            FeedPageFactory pageFactory,
            Settings settings,
            Clock clock,
            Executor blockingExecutor,
            MeterRegistry meterRegistry) {
        this.pageFactory = pageFactory;
        this.responseCache = new FeedResponseCache(
                pageFactory, settings.get(Setting.CACHE_SIZE), clock, blockingExecutor, meterRegistry);
    }

    public Route getRoute() {
        return new Route("GET", FeedPath.PREFIX + "{file...}", Access.FEED_KEY, this::handleRequest);
    }

    private CompletableFuture<Response> handleRequest(ServerRequest request) {
        Optional<FeedPath> feedPath = FeedPath.of(request.getPath());
        Optional<ServedFeed> feed = feedPath.flatMap(path -> FeedCredentials.of(request, pageFactory.serverInfo())
                .findAuthorizedFeed(pageFactory.feedReader(), path.feed()));
        if (feed.isEmpty()) {
            return Response.notFound().toCompletedFuture();
        }
        StreamPosition before = request.getParameter("before")
                .map(cursor -> CursorCodec.parseCursor(cursor, "'before' must be a cursor from a feed's next link."))
                .orElse(StreamPosition.END);
        boolean gzip = request.getHeader("Accept-Encoding")
                .filter(encodings -> ACCEPTS_GZIP.matcher(encodings).find())
                .isPresent();
        return responseCache
                .get(
                        feed.get(),
                        new FeedResponseCache.CacheKey(
                                feed.get().getName(),
                                feedPath.orElseThrow().format(),
                                request.getLimit(ServerRequest.DEFAULT_LIMIT),
                                before,
                                gzip))
                .thenApply(cachedResponse -> cachedResponse.selectResponse(request));
    }
}
