package org.roses.core.feed;

/**
 * The outbox state of a subscription. Times are epoch milliseconds, or 0 for never.
 *
 * @param oldestPendingAt the arrival time of the oldest pending item
 * @param claimed whether a batch has been assembled but not acknowledged
 * @param intervalCompletedAt the last time at which all due items were delivered
 * @param intervalItemCount the number of items delivered in an interval that is not completed yet
 * @param disabledTargetHash the hash of a target that responded with 410, or 0
 */
public record OutboxStatus(
        long createdAt,
        long oldestPendingAt,
        boolean claimed,
        long intervalCompletedAt,
        long lastDeliveredAt,
        int intervalItemCount,
        long disabledTargetHash) {
    public static final OutboxStatus EMPTY = new OutboxStatus(0, 0, false, 0, 0, 0, 0);
}
