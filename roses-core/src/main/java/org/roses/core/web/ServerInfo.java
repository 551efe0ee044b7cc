package org.roses.core.web;

/** The base URL and API token of the server. */
public interface ServerInfo {
    /** Returns the base URL of generated links, without a trailing slash. */
    String getBaseUrl();

    /** Returns the bearer token for the API. */
    String getToken();
}
