package org.roses.core.source;

import java.time.Duration;

/**
 * A WebSub subscription to a source. Times are epoch milliseconds, and 0 means never.
 *
 * @param token the unguessable part of the callback URL
 * @param secret the key with which the hub signs content
 * @param requestTime the time of the last subscription request
 * @param verificationTime the time at which the hub last confirmed the subscription, which is valid until
 *     {@code expirationTime}
 */
public record Lease(
        DocumentSnapshot.Hub hub,
        String token,
        String secret,
        long requestTime,
        long verificationTime,
        long expirationTime) {
    public Lease withRequestTime(long now) {
        return new Lease(hub, token, secret, now, verificationTime, expirationTime);
    }

    public Lease withGrant(long now, Duration duration) {
        return new Lease(hub, token, secret, requestTime, now, now + duration.toMillis());
    }

    @Override
    public String toString() {
        return "Lease[until " + expirationTime + "]";
    }
}
