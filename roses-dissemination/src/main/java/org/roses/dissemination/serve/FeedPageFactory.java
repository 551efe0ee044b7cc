package org.roses.dissemination.serve;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.web.ServerInfo;
import org.roses.core.web.ServerRequest;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;

/** Creates the pages of served feeds, with their links. */
public record FeedPageFactory(FeedReader feedReader, ServerInfo serverInfo, boolean hasHub) {
    public static final String HUB_PATH = "/hub";

    /**
     * Creates the page for {@code limit} and {@code before}, without items.
     *
     * @param nextCursor the position of the page's last item, if older items exist
     */
    FeedPage createEmptyPage(
            ServedFeed feed,
            OutputFormat format,
            int limit,
            StreamPosition before,
            Optional<StreamPosition> nextCursor) {
        String url = getFeedUrl(feed, format);
        boolean isFirstPage = before.equals(StreamPosition.END);
        return createPage(
                feed,
                new FeedPage.Links(
                        getFeedUrl(feed, OutputFormat.HTML),
                        getPageUrl(url, limit, before),
                        isFirstPage ? "" : getPageUrl(url, limit, StreamPosition.END),
                        nextCursor.map(cursor -> getPageUrl(url, limit, cursor)).orElse(""),
                        isFirstPage && format.isFeedFormat() ? getHubUrl() : "",
                        getFeedUrls(feed)),
                List.of());
    }

    /** Creates the page that the hub posts to a subscriber of {@code topic}. */
    public FeedPage createHubPage(ServedFeed feed, String topic, List<StreamItem> items) {
        return createPage(
                feed,
                new FeedPage.Links(getFeedUrl(feed, OutputFormat.HTML), topic, "", "", getHubUrl(), getFeedUrls(feed)),
                items);
    }

    /** Returns the value of a {@code Link} header (WebSub, section 4). */
    public static String formatLinkHeader(FeedPage.Links links) {
        return "<" + links.hub() + ">; rel=\"hub\", <" + links.self() + ">; rel=\"self\"";
    }

    private FeedPage createPage(ServedFeed feed, FeedPage.Links links, List<StreamItem> items) {
        return new FeedPage(
                feedReader.getFeedUri(feed),
                feed.getName().toString(),
                feed.declaration().title(),
                links,
                feedReader.getMetadata(feed),
                items);
    }

    private String getHubUrl() {
        return hasHub ? serverInfo.getBaseUrl() + HUB_PATH : "";
    }

    private String getFeedUrl(ServedFeed feed, OutputFormat format) {
        return feed.getUrl(serverInfo.getBaseUrl(), format == OutputFormat.HTML ? "" : format.getExtension());
    }

    private Map<OutputFormat, String> getFeedUrls(ServedFeed feed) {
        Map<OutputFormat, String> urls = new EnumMap<>(OutputFormat.class);
        Arrays.stream(OutputFormat.values())
                .filter(OutputFormat::isFeedFormat)
                .forEach(format -> urls.put(format, getFeedUrl(feed, format)));
        return urls;
    }

    private static String getPageUrl(String url, int limit, StreamPosition before) {
        StringJoiner query = new StringJoiner("&", url.contains("?") ? "&" : "?", "").setEmptyValue("");
        if (limit != ServerRequest.DEFAULT_LIMIT) {
            query.add("limit=" + limit);
        }
        if (!before.equals(StreamPosition.END)) {
            query.add("before=" + CursorCodec.formatCursor(before));
        }
        return url + query;
    }
}
