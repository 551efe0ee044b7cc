package org.roses.core.web;

import java.util.concurrent.CompletableFuture;

/** Handles HTTP requests. It is called on a network thread and must not block. */
public interface HttpHandler {
    CompletableFuture<Response> handleRequest(ServerRequest request);
}
