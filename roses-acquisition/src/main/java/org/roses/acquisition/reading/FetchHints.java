package org.roses.acquisition.reading;

import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdom2.Element;
import org.jdom2.Namespace;
import org.roses.core.text.Urls;

/**
 * The fetch hints that a feed declares. They are never republished.
 *
 * @param ttl how long the feed may be cached, or zero
 * @param links the first link of each relation, as written in the document
 * @param totalResults the OpenSearch {@code totalResults}: the item count of all pages of a search, or 0 if unknown
 */
public record FetchHints(Duration ttl, Map<String, String> links, int totalResults) {
    public FetchHints(Duration ttl, Map<String, String> links) {
        this(ttl, links, 0);
    }

    /** Reads the children of {@code feedElement}, which is an RSS channel or an Atom feed element. */
    static FetchHints of(Element feedElement) {
        Duration ttl = Duration.ZERO;
        int totalResults = 0;
        Map<String, String> links = new HashMap<>();
        for (Element child : JdomNodeFactory.getChildren(feedElement)) {
            if (child.getName().equalsIgnoreCase("ttl") && child.getTextTrim().matches("\\d{1,9}")) {
                ttl = Duration.ofMinutes(Long.parseLong(child.getTextTrim()));
            } else if (child.getName().equalsIgnoreCase("totalResults")
                    && child.getTextTrim().matches("\\d{1,9}")) {
                totalResults = Integer.parseInt(child.getTextTrim());
            } else if (child.getName().equalsIgnoreCase("link") && child.getAttribute("href") != null) {
                String baseUrl = Stream.of(child, feedElement)
                        .map(element -> element.getAttributeValue("base", Namespace.XML_NAMESPACE, ""))
                        .reduce("", (innerBase, outerBase) -> innerBase.isEmpty() ? outerBase : innerBase);
                links.putIfAbsent(
                        child.getAttributeValue("rel", "").strip().toLowerCase(Locale.ROOT),
                        Urls.resolve(baseUrl, child.getAttributeValue("href").strip()));
            }
        }
        return new FetchHints(ttl, links, totalResults);
    }

    public Optional<String> findLink(String relation) {
        return Optional.ofNullable(links.get(relation)).filter(url -> !url.isEmpty());
    }

    /** Returns the URL of the page with the next older entries (RFC 5005, sections 3 and 4). */
    public Optional<String> findOlderPageUrl() {
        return findLink("next").or(() -> findLink("prev-archive"));
    }
}
