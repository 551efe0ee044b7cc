package org.roses.engine.lifecycle;

/**
 * The state of a feed's result set. Redefining a feed suspends its old result set and queues a new one.
 *
 * <pre>
 *                  ┌──────────────── already backfilled ───────────────┐
 *                  │                                                   ▼
 * (any state) → SUSPENDED → QUEUED ─────────→ BACKFILLING ──────────→ LIVE
 *                            ▲  │              ▲   ▲  │
 *                            │  ▼              │   │  ▼
 *                           WAITING ───────────┘  FAILED → QUEUED
 * </pre>
 */
public enum FeedState {
    /**
     * Not in the catalog, so nothing is evaluated for it. A feed that was removed from a script keeps its key and results
     * for 30 days, and is queued again if its name returns.
     */
    SUSPENDED,
    /** Its backfill starts once the feeds that it reads have been backfilled. */
    QUEUED,
    /** Has a join or {@code distinct} that waits for an initial poll, or reads a feed that is waiting, lagging or has failed. */
    WAITING,
    /**
     * Stored items are being replayed to it. It serves the results of its previous definition, if any. It is queued again
     * if a feed that it reads starts lagging.
     */
    BACKFILLING,
    /** Its backfill has failed and will be retried. */
    FAILED,
    /** It receives new items: on the shared path, or later if it is lagging. */
    LIVE;

    boolean canTransitionTo(FeedState next) {
        return switch (this) {
            case SUSPENDED -> next == QUEUED || next == LIVE;
            case QUEUED -> next == WAITING || next == BACKFILLING || next == SUSPENDED;
            case WAITING, FAILED -> next == QUEUED || next == BACKFILLING || next == SUSPENDED;
            case BACKFILLING -> next == LIVE || next == FAILED || next == QUEUED || next == SUSPENDED;
            case LIVE -> next == SUSPENDED;
        };
    }

    /** Returns whether a statement that declares the feed must not return yet. */
    boolean blocksStatement() {
        return this == QUEUED || this == BACKFILLING;
    }
}
