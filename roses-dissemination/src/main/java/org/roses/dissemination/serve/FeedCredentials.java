package org.roses.dissemination.serve;

import java.util.Optional;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.ServedFeed;
import org.roses.core.web.ServerInfo;
import org.roses.core.web.ServerRequest;

/** The credentials of a request: a feed key, which is empty if absent, and whether the request has the API token. */
public record FeedCredentials(String key, boolean isAdmin) {
    public static FeedCredentials of(ServerRequest request, ServerInfo serverInfo) {
        return new FeedCredentials(
                request.getParameter("key").orElse(""), request.hasBearerToken(serverInfo.getToken()));
    }

    /** Finds the feed {@code name}. A feed that these credentials do not authorize is treated as nonexistent. */
    public Optional<ServedFeed> findAuthorizedFeed(FeedReader feedReader, Identifier name) {
        return feedReader.findFeed(name).filter(feed -> isAdmin || feed.isReadableWith(key));
    }
}
