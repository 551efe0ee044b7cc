package org.roses.acquisition.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.roses.core.algebra.Location;

/** Finds the feed that a web page links to. */
public final class FeedDiscovery {
    /** The head element is at the start of a page, and parsing all of a large page would use much memory. */
    private static final int MAX_PARSED_BYTES = 1 << 20;

    private static final Set<String> FEED_MEDIA_TYPES =
            Set.of("application/atom+xml", "application/rss+xml", "application/rdf+xml", "application/feed+json");

    private FeedDiscovery() {}

    /** Returns the first {@code rel="alternate"} feed link of {@code page}, which is the main feed by convention. */
    public static Optional<Location.Remote> findFeedUrl(byte[] page, Location.Remote pageUrl) {
        Document html = Jsoup.parse(new String(page, 0, Math.min(page.length, MAX_PARSED_BYTES), UTF_8));
        Location.Remote baseUrl =
                pageUrl.resolve(html.select("base[href]").attr("href")).orElse(pageUrl);
        return html.select("link[href][rel~=(?i)(^|\\s)alternate(\\s|$)]").stream()
                .filter(link -> FEED_MEDIA_TYPES.contains(
                        link.attr("type").split(";", 2)[0].strip().toLowerCase(Locale.ROOT)))
                .flatMap(link -> baseUrl.resolve(link.attr("href")).stream())
                .findFirst();
    }
}
