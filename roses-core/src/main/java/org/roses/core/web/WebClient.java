package org.roses.core.web;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;

/** An HTTP client that does not follow redirects. Thread-safe. */
public interface WebClient {
    /**
     * A POST request if {@code body} is present, otherwise a GET request.
     *
     * @param allowPrivateAddress true if the operator configured {@code url}, which may then resolve to a private
     *     address
     */
    record ClientRequest(
            Location.Remote url, boolean allowPrivateAddress, Map<String, String> headers, Optional<ByteBuffer> body) {}

    /**
     * An HTTP response.
     *
     * @param statusText a description of {@code status}
     * @param bodyPrefix at most the first kilobyte of the body
     */
    record ClientResponse(int status, String statusText, Duration retryAfter, String bodyPrefix) {
        public boolean isSuccess() {
            return status / 100 == 2;
        }
    }

    /** Sends {@code request}. The future fails with a {@link RosesException} if no response is received. */
    CompletableFuture<ClientResponse> sendRequest(ClientRequest request);
}
