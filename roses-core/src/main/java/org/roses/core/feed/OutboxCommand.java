package org.roses.core.feed;

import java.util.OptionalLong;

/**
 * A change to the outbox of one subscription. A cluster stores these records in Kafka under their type and component
 * names. A {@code lastItemId} identifies the claimed batch; the command has no effect if another batch is claimed.
 */
public sealed interface OutboxCommand {
    /**
     * Claims up to {@code maxItems} pending items, starting at the index {@code offset}. An existing claim is kept, and
     * truncated to {@code maxItems}.
     */
    record Claim(int offset, int maxItems) implements OutboxCommand {}

    /**
     * Removes the claimed batch, which was delivered at {@code time}.
     *
     * @param intervalCompleted whether the batch completes what was due in the current delivery interval
     */
    record Acknowledge(long lastItemId, long time, boolean intervalCompleted) implements OutboxCommand {}

    /** Ends the claim on a batch that was rejected, so that its items can be sent in other batches. */
    record Release(long lastItemId) implements OutboxCommand {}

    /** Moves the claimed batch to the dead letters. */
    record MoveToDeadLetters(long lastItemId, long time, String error) implements OutboxCommand {}

    /** Appends the dead letter {@code itemId} to the outbox, or all dead letters if {@code itemId} is empty. */
    record ReplayDeadLetters(OptionalLong itemId, long time) implements OutboxCommand {}

    /** Deletes the dead letter {@code itemId}, or all dead letters if {@code itemId} is empty. */
    record DiscardDeadLetters(OptionalLong itemId) implements OutboxCommand {}

    /** Stops deliveries for as long as the subscription's target has the hash {@code targetHash}. */
    record Disable(long targetHash) implements OutboxCommand {}

    /** Reverts {@link Disable}. */
    record Enable() implements OutboxCommand {}
}
