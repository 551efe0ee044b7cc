package org.roses.engine.pipeline;

import org.roses.core.item.MatchResult;

/** The result sets that the joins and {@code distinct} operators of a partition have added a stored item to. */
public record OperatorResult(long itemId, MatchResult matchResult, NotificationMode notificationMode) {
    /** The time at which the item becomes notifiable in those result sets. */
    public enum NotificationMode {
        NEVER,
        NOW,
        AS_STORED
    }
}
