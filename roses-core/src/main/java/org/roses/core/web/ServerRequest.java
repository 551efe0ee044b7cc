package org.roses.core.web;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.roses.core.feed.Secrets;

/** An incoming HTTP request. */
public interface ServerRequest {
    int DEFAULT_LIMIT = 100;

    /** Returns the method, with HEAD mapped to GET. */
    String getMethod();

    /** Returns the percent-decoded path. */
    String getPath();

    Optional<String> getParameter(String name);

    Optional<String> getHeader(String name);

    /**
     * Reads the body on demand. The future fails with an {@link HttpException} if the body exceeds {@code maxBytes}.
     */
    CompletableFuture<byte[]> readBody(long maxBytes);

    /** Returns whether the {@code Authorization: Bearer} header contains {@code token}. */
    default boolean hasBearerToken(String token) {
        return findBearerToken()
                .filter(value -> Secrets.constantTimeEquals(value, token))
                .isPresent();
    }

    /** Returns the token in the {@code Authorization: Bearer} header. */
    default Optional<String> findBearerToken() {
        String scheme = "Bearer ";
        return getHeader("Authorization")
                .filter(value -> value.regionMatches(true, 0, scheme, 0, scheme.length()))
                .map(value -> value.substring(scheme.length()).strip());
    }

    /** Returns the page size: the {@code limit} parameter capped at 1,000, or {@code defaultLimit}. */
    default int getLimit(int defaultLimit) {
        String limitText = getParameter("limit").orElse(null);
        if (limitText == null) {
            return defaultLimit;
        }
        if (!limitText.matches("[1-9][0-9]{0,8}")) {
            throw new HttpException(400, "The limit must be a whole number from 1 to 1000.");
        }
        return Math.min(1000, Integer.parseInt(limitText));
    }
}
