package org.roses.core.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.Declaration;

/**
 * A feed that is available to readers.
 *
 * @param key the access key, required unless the feed is public
 * @param resultSetId the id of the result set, which changes when the stream is redefined
 * @param backfilled false while {@code resultSetId} refers to an empty result set or that of the previous definition
 */
public record ServedFeed(Declaration.OfFeed declaration, String key, int resultSetId, boolean backfilled) {
    public ServedFeed withKey(String newKey) {
        return new ServedFeed(declaration, newKey, resultSetId, backfilled);
    }

    public Identifier getName() {
        return declaration.name();
    }

    /** Returns whether {@code presentedKey} (empty if absent) grants read access. */
    public boolean isReadableWith(String presentedKey) {
        return declaration.isPublic() || Secrets.constantTimeEquals(presentedKey, key);
    }

    /**
     * Returns the feed URL under {@code baseUrl}, which has no trailing slash. An empty {@code extension} gives the URL
     * of the HTML page.
     */
    public String getUrl(String baseUrl, String extension) {
        return baseUrl + "/feeds/" + URLEncoder.encode(getName().toString(), UTF_8)
                + (extension.isEmpty() ? "" : "." + extension) + (declaration.isPublic() ? "" : "?key=" + key);
    }

    @Override
    public String toString() {
        return getName().toString();
    }
}
