package org.roses.acquisition.fetch;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.roses.core.algebra.Location;
import org.roses.core.source.DocumentSnapshot;

/**
 * The result of a fetch. {@code movedTo} is the final URL if the request was redirected and every redirect was
 * permanent.
 */
public sealed interface FetchResult {
    /**
     * A decompressed document.
     *
     * @param contentType the Content-Type header, or empty
     * @param links the first URL of each relation in the {@code Link} headers
     */
    @SuppressWarnings("ArrayRecordComponent") // The array is never compared or modified.
    record Document(
            Location finalLocation,
            Optional<Location.Remote> movedTo,
            byte[] bytes,
            String contentType,
            DocumentSnapshot.CacheValidators validators,
            Map<String, String> links)
            implements FetchResult {}

    /** The document has not changed since the previous fetch. */
    record Unchanged(Optional<Location.Remote> movedTo, DocumentSnapshot.CacheValidators validators)
            implements FetchResult {}

    /**
     * The fetch failed.
     *
     * @param cause the error message, which contains no part of the URL except the host
     * @param retryAfter the Retry-After delay of a 503, or of a 429 from the initially requested host, otherwise zero
     * @param status the HTTP status, 400 for an error entry of a search source, or otherwise 0
     * @param gone whether the status was 410, with no temporary redirect before it
     * @param noResponse whether the server was unreachable or its response was incomplete
     */
    record Failed(String cause, Duration retryAfter, int status, boolean gone, boolean noResponse)
            implements FetchResult {
        public Failed(String cause) {
            this(cause, Duration.ZERO, 0, false, false);
        }

        /** Returns whether the server rejected the request as invalid. */
        public boolean isRejection() {
            return status == 400 || status == 414 || status == 422;
        }

        static Failed ofNoResponse(String cause) {
            return new Failed(cause, Duration.ZERO, 0, false, true);
        }
    }
}
