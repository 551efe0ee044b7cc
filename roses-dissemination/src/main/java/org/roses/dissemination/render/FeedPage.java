package org.roses.dissemination.render;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.roses.core.catalog.Declaration;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.core.text.Fingerprint;

/**
 * A feed, or one page of a feed, ready to be rendered.
 *
 * @param id an absolute URI that never changes
 * @param metadata the metadata of the feed's source, if it has exactly one source
 * @param items the items, newest first. The list may read them from the store on each access.
 */
public record FeedPage(
        String id,
        String name,
        String title,
        Links links,
        FeedMetadata metadata,
        List<StreamItem> items,
        PageSummary summary) {
    public FeedPage(String id, String name, String title, Links links, FeedMetadata metadata, List<StreamItem> items) {
        this(id, name, title, links, metadata, items, PageSummary.EMPTY.addItems(items));
    }

    /**
     * The URLs of a page. A missing URL is empty.
     *
     * @param site the HTML page of the feed
     * @param first the page with the newest items, or empty if this is that page
     * @param next the page with older items
     * @param feedUrls the URL of the feed in each feed format
     */
    public record Links(
            String site, String self, String first, String next, String hub, Map<OutputFormat, String> feedUrls) {
        public static final Links NONE = new Links("", "", "", "", "", Map.of());
    }

    /** Creates a page for a feed that has no URL. */
    public static FeedPage ofUnservedFeed(Declaration.OfFeed feed, FeedMetadata metadata, List<StreamItem> items) {
        return new FeedPage(
                new Fingerprint().add(feed.name().getKey()).toUrn(),
                feed.name().toString(),
                feed.title(),
                Links.NONE,
                metadata,
                items);
    }

    /** Returns a copy with only the newest {@code maxItems} items. */
    public FeedPage withItemLimit(int maxItems) {
        return items.size() <= maxItems ? this : withItems(items.subList(0, maxItems));
    }

    public FeedPage withItems(List<StreamItem> newItems) {
        return new FeedPage(id, name, title, links, metadata, newItems);
    }

    /** Like {@link #withItems(List)}, without reading {@code newItems}. */
    public FeedPage withItems(List<StreamItem> newItems, PageSummary newSummary) {
        return new FeedPage(id, name, title, links, metadata, newItems, newSummary);
    }

    /** Returns the site URL of the source, or else the URL of the feed's HTML page. */
    String getSiteUrl() {
        return metadata.link().isEmpty() ? links.site : metadata.link();
    }

    /** Returns the latest modification time of the items. */
    Instant getLastModified() {
        return Instant.ofEpochMilli(items.isEmpty() ? 0 : summary.modifiedAt());
    }
}
