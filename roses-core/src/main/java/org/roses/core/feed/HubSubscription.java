package org.roses.core.feed;

import java.util.List;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamPosition;

/**
 * A subscription to the built-in WebSub hub. Its URLs, key and secret must not be displayed.
 *
 * @param key the feed key in the topic URL, or empty
 * @param secret the signing secret, or empty
 * @param cursor the cursor of the last delivered event
 */
public record HubSubscription(
        Location.Remote callback,
        String topic,
        Identifier feed,
        String format,
        String key,
        String secret,
        long expiresAt,
        StreamPosition cursor) {
    public HubSubscription withCursor(StreamPosition newCursor) {
        return new HubSubscription(callback, topic, feed, format, key, secret, expiresAt, newCursor);
    }

    /** Returns a key that is equal for a subscription and its renewal. */
    public List<String> getIdentityKey() {
        return List.of(topic, callback.key());
    }

    @Override
    public String toString() {
        return callback.toString();
    }
}
