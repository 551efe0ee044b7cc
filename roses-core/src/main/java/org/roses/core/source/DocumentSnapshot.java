package org.roses.core.source;

import java.time.Duration;
import java.util.Optional;

/**
 * The state of a source's last document, used to avoid fetching or parsing the same document again.
 *
 * @param parseOptionsDigest the digest of the options with which the document was parsed
 * @param warning a non-fatal parse error, or empty
 * @param ttl the cache lifetime that the document declares, or zero
 */
public record DocumentSnapshot(
        CacheValidators validators,
        long bodyHash,
        long parseOptionsDigest,
        String title,
        String warning,
        Duration ttl,
        Optional<Hub> hub) {
    /**
     * The cache headers of a response. An absent header is empty or zero.
     *
     * @param freshness the time for which the response may be cached
     */
    public record CacheValidators(String etag, String lastModified, Duration freshness) {
        public static final CacheValidators NONE = new CacheValidators("", "", Duration.ZERO);

        /** Returns a copy updated with the headers present in a 304 response (RFC 9111, section 4.3.4). */
        public CacheValidators mergeWith(CacheValidators newValidators) {
            return new CacheValidators(
                    newValidators.etag.isEmpty() ? etag : newValidators.etag,
                    newValidators.lastModified.isEmpty() ? lastModified : newValidators.lastModified,
                    newValidators.freshness.isZero() ? freshness : newValidators.freshness);
        }
    }

    /** The WebSub hub URL and topic URL of the source. Both may contain secrets. */
    public record Hub(String url, String topic) {}

    public DocumentSnapshot withValidators(CacheValidators newValidators) {
        return new DocumentSnapshot(newValidators, bodyHash, parseOptionsDigest, title, warning, ttl, hub);
    }

    /** Returns a copy without validators and hub. No options have its digest, so the next document is parsed in full. */
    DocumentSnapshot toInvalidated() {
        return new DocumentSnapshot(CacheValidators.NONE, bodyHash, 0, title, "", Duration.ZERO, Optional.empty());
    }

    /** Returns the minimum poll interval that the publisher requests. */
    public Duration getCacheLifetime() {
        return ttl.compareTo(validators.freshness) > 0 ? ttl : validators.freshness;
    }
}
