package org.roses.store;

import java.util.List;
import org.roses.core.feed.OutboxStatus;
import org.roses.core.item.JoinMatch;

/**
 * The delivery state of a subscription that a cluster imports. Kafka stores these records under their component names.
 *
 * @param evaluatedUntil the time up to which the subscription has evaluated all items
 * @param loggedItemIds the items that must not be enqueued again
 */
@SuppressWarnings("ArrayRecordComponent") // These records are never compared.
public record ExportedSubscription(
        OutboxStatus status, long evaluatedUntil, List<Entry> outbox, List<Entry> deadLetters, long[] loggedItemIds) {
    /**
     * An undelivered item.
     *
     * @param time when the item was enqueued or rejected
     * @param error the error of a dead letter, otherwise empty
     */
    public record Entry(long itemId, long time, boolean claimed, String error, List<JoinMatch> joinMatches) {}
}
