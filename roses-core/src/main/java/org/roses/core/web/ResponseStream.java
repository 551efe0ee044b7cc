package org.roses.core.web;

import java.util.concurrent.CompletableFuture;

/** The body of a streaming response. Thread-safe. */
public interface ResponseStream {
    /**
     * Writes {@code bytes}. The future completes when they are sent, and never completes if the client has
     * disconnected.
     */
    CompletableFuture<Void> write(byte[] bytes);

    /** Ends the response after everything that was written has been sent. */
    void finish();

    /**
     * Closes the connection without ending the response, so that the client detects the truncation. {@code cause} is
     * logged unless it is an {@code IOException}.
     */
    void abort(Throwable cause);

    /** Ends the response and closes its connection, without waiting for a stalled client. */
    void close();

    /** Returns a future that completes when either side closes the stream. */
    CompletableFuture<Void> getCloseFuture();
}
