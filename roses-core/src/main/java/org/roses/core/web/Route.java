package org.roses.core.web;

/**
 * An entry in the table of a {@link Router}.
 *
 * @param method an HTTP method or {@link #ANY_METHOD}; a GET route also receives HEAD requests
 * @param path the text of a {@link PathPattern}
 */
public record Route(String method, String path, Access access, HttpHandler handler) {
    /** Matches each method that has no other route with the same {@code path}. */
    public static final String ANY_METHOD = "*";

    /** The credentials that a route requires. */
    public enum Access {
        PUBLIC,
        /** A private feed's key, or the API token except at the hub. The handler checks it, and responds with 404. */
        FEED_KEY,
        /** The token of a WebSub lease, which is part of the path. The handler checks it. */
        CALLBACK_TOKEN,
        /** The API token. The router checks it, and responds with 401. */
        API_TOKEN
    }

    @Override
    public String toString() {
        return method + " " + path;
    }
}
