package org.roses.core.search;

import java.time.Duration;
import java.util.Optional;
import org.roses.core.algebra.Location;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;

/**
 * The URL template, paging and rate limit of a search source.
 *
 * @param template the URL, with {@code {query}} and optionally {@code {page}} or {@code {start}}
 * @param pageSize the item count of a full page, or 0 if unknown
 * @param firstIndex the index of the first page or item
 * @param maxCatchUpPages the page limit of a newest-first request that has been polled before
 * @param minRequestInterval the minimum time between two requests
 * @param errorIdPrefix the id prefix of entries that are error messages, or empty
 * @param notFoundIsEmpty whether the status 404 means that a request has no results
 * @param defaultPollInterval the poll interval that the source requests, for a registration without {@code every}
 */
public record SearchEndpoint(
        String template,
        int pageSize,
        int firstIndex,
        int maxPages,
        int maxCatchUpPages,
        boolean newestFirst,
        Duration minRequestInterval,
        String errorIdPrefix,
        boolean notFoundIsEmpty,
        Optional<Duration> defaultPollInterval) {
    /** Returns whether the entry with {@code entryId} is an error message. The schemes http and https are equal. */
    public boolean isErrorId(String entryId) {
        return !errorIdPrefix.isEmpty() && normalizeScheme(entryId).startsWith(normalizeScheme(errorIdPrefix));
    }

    private static String normalizeScheme(String id) {
        return id.startsWith("https:") ? "http" + id.substring("https".length()) : id;
    }

    public boolean isPaged() {
        return template.contains("{page}") || template.contains("{start}");
    }

    /** Returns the URL of the page that follows {@code pageOffset} pages and {@code itemOffset} items. */
    public Location.Remote buildPageUrl(SearchRequest request, int pageOffset, int itemOffset) {
        return Location.Remote.parse(template.replace("{page}", Integer.toString(firstIndex + pageOffset))
                        .replace("{start}", Integer.toString(firstIndex + itemOffset))
                        .replace("{query}", request.query().replace("#", "%23")))
                .orElseThrow();
    }

    /** Returns the maximum number of items that one request can return across its pages. */
    public double getMaxItemCount() {
        return pageSize == 0 ? Double.POSITIVE_INFINITY : (double) pageSize * (isPaged() ? maxPages : 1);
    }

    Location.Search getLocation() {
        return new Location.Search(
                buildPageUrl(new SearchRequest(SearchCondition.TRUE, FieldSet.ALL, ""), 0, 0), template);
    }

    /** Omits the URL, which may contain secrets. */
    @Override
    public String toString() {
        return getLocation().toString();
    }
}
