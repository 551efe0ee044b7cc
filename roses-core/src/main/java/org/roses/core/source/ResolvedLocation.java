package org.roses.core.source;

import java.util.Optional;
import org.roses.core.algebra.Location;

/**
 * The effective URL of a source. An empty URL means none, and URLs may contain secrets.
 *
 * @param url the URL that the source has moved to, or the feed URL discovered on its web page
 * @param discovered whether the registered location is a web page or, while {@code url} is empty, may be one
 * @param redirectUrl the target of the last {@code redirectCount} consecutive permanent redirects
 * @param gone whether the server has reported that the source is permanently gone
 */
public record ResolvedLocation(String url, boolean discovered, String redirectUrl, int redirectCount, boolean gone) {
    public static final ResolvedLocation DIRECT = new ResolvedLocation("", false, "", 0, false);

    /** The state of a newly registered source. */
    static final ResolvedLocation UNKNOWN = new ResolvedLocation("", true, "", 0, false);

    /** A single permanent redirect may be a server misconfiguration. */
    private static final int REDIRECT_THRESHOLD = 3;

    private static final int RESET_FAILURE_THRESHOLD = 3;

    public static ResolvedLocation ofDiscoveredFeed(Location.Remote feedUrl) {
        return new ResolvedLocation(feedUrl.getUrl(), true, "", 0, false);
    }

    /**
     * Returns the state after a valid feed was fetched. {@code redirectTarget} is present if all redirects were
     * permanent.
     */
    public ResolvedLocation afterSuccess(Optional<Location.Remote> redirectTarget) {
        String targetUrl = redirectTarget.map(Location.Remote::getUrl).orElse("");
        int newRedirectCount = targetUrl.isEmpty() ? 0 : targetUrl.equals(redirectUrl) ? redirectCount + 1 : 1;
        boolean viaDiscovery = discovered && !url.isEmpty();
        return newRedirectCount >= REDIRECT_THRESHOLD
                ? new ResolvedLocation(targetUrl, viaDiscovery, "", 0, false)
                : new ResolvedLocation(url, viaDiscovery, targetUrl, newRedirectCount, false);
    }

    /** Discards a URL that fails repeatedly, so that the registered location is resolved again. */
    ResolvedLocation afterFailure(int failureCount, boolean isGone) {
        return new ResolvedLocation(
                failureCount >= RESET_FAILURE_THRESHOLD && !isGone ? "" : url, discovered, "", 0, isGone);
    }

    /** Returns whether a web page at the registered location is searched for a feed link. */
    public boolean isDiscoveryAllowed() {
        return discovered && url.isEmpty();
    }

    public Location getEffectiveLocation(Source source) {
        return Location.Remote.parse(url)
                .map(Location.class::cast)
                .orElse(source.currentLocation().document());
    }
}
