package org.roses.server.http;

import io.netty.channel.Channel;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.roses.core.MemoryLimits;

/**
 * Tracks the large response bodies being written. When they exceed the memory limit, disconnects the clients that have
 * stalled longest. Thread-safe.
 */
final class SlowClientLimiter {
    private final Map<Channel, byte[]> bodiesByClient = new LinkedHashMap<>();
    private final IdentityHashMap<byte[], Integer> clientCountsByBody = new IdentityHashMap<>();
    private long totalBytes;

    /** Records that the next chunk of {@code body} is about to be written to {@code client}. */
    synchronized void recordProgress(Channel client, byte[] body) {
        removeClient(client);
        bodiesByClient.put(client, body);
        totalBytes += clientCountsByBody.merge(body, 1, Integer::sum) == 1 ? body.length : 0;
        while (totalBytes > MemoryLimits.UNSENT_RESPONSE_BYTES && clientCountsByBody.size() > 1) {
            Channel stalledClient = bodiesByClient.keySet().iterator().next();
            removeClient(stalledClient);
            var _ = stalledClient.close();
        }
    }

    synchronized void removeClient(Channel client) {
        byte[] body = bodiesByClient.remove(client);
        if (body != null
                && clientCountsByBody.compute(body, (_, count) -> count == null || count == 1 ? null : count - 1)
                        == null) {
            totalBytes -= body.length;
        }
    }
}
