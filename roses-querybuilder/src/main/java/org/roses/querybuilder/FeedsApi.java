package org.roses.querybuilder;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.ServedFeed;
import org.roses.core.web.HttpException;
import org.roses.core.web.ServerInfo;
import org.roses.engine.api.EngineService;
import org.roses.engine.read.SuspendedFeed;
import org.roses.querybuilder.ApiBodies.Definition;
import org.roses.querybuilder.ApiBodies.Feed;
import org.roses.querybuilder.ApiBodies.FeedUrls;
import org.roses.querybuilder.ApiBodies.Page;

/** Handles {@code /api/feeds}. */
record FeedsApi(EngineService engine, ServerInfo serverInfo) {
    Page<Feed> listFeeds(ApiRequest request) {
        Identifier after = new Identifier(request.getParameter("after").orElse(""));
        Map<Identifier, SuspendedFeed> suspendedFeeds =
                engine.getCatalogReader().getSuspendedFeeds();
        var searchFilter = request.createSearchFilter();
        return request.createPage(
                getFeeds(suspendedFeeds).tailMap(after, false).values().stream()
                        .filter(feed -> searchFilter.test(Stream.of(
                                feed.getName().getKey(), feed.declaration().title()))),
                feed -> feed.getName().getKey(),
                feed -> toBody(feed, suspendedFeeds));
    }

    Feed getFeed(ApiRequest request) {
        Map<Identifier, SuspendedFeed> suspendedFeeds =
                engine.getCatalogReader().getSuspendedFeeds();
        return Optional.ofNullable(getFeeds(suspendedFeeds).get(new Identifier(request.getName())))
                .map(feed -> toBody(feed, suspendedFeeds))
                .orElseThrow(() -> createNotFoundException(request.getName()));
    }

    Feed replaceKey(ApiRequest request) {
        return request.awaitResult(engine.replaceKey(new Identifier(request.getName())))
                .map(feed -> toBody(feed, Map.of()))
                .orElseThrow(() -> createNotFoundException(request.getName()));
    }

    static HttpException createNotFoundException(String name) {
        return new HttpException(404, "No feed is named '" + name + "'.");
    }

    private NavigableMap<Identifier, ServedFeed> getFeeds(Map<Identifier, SuspendedFeed> suspendedFeeds) {
        if (suspendedFeeds.isEmpty()) {
            return engine.getFeeds();
        }
        NavigableMap<Identifier, ServedFeed> feeds = new TreeMap<>(engine.getFeeds());
        suspendedFeeds.forEach((name, suspended) -> {
            if (!name.isSubscription()) {
                feeds.put(name, suspended.feed());
            }
        });
        return feeds;
    }

    private String getState(ServedFeed feed) {
        return !feed.backfilled() ? "filling" : engine.isLagging(feed) ? "lagging" : "live";
    }

    private Feed toBody(ServedFeed feed, Map<Identifier, SuspendedFeed> suspendedFeeds) {
        SuspendedFeed suspended = suspendedFeeds.get(feed.getName());
        String baseUrl = serverInfo.getBaseUrl();
        FeedUrls urls = new FeedUrls(
                feed.getUrl(baseUrl, "atom"),
                feed.getUrl(baseUrl, "rss"),
                feed.getUrl(baseUrl, "json"),
                feed.getUrl(baseUrl, ""));
        return new Feed(
                feed.getName().toString(),
                feed.declaration().title(),
                feed.declaration().isPublic(),
                suspended != null ? "suspended" : getState(feed),
                suspended != null ? suspended.reason() : null,
                engine.findFeedWarning(feed.getName()).orElse(null),
                urls.atom(),
                urls,
                Definition.of(feed.declaration()));
    }
}
