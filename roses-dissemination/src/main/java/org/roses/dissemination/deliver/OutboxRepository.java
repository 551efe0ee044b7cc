package org.roses.dissemination.deliver;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.DeadLetter;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.feed.OutboxStatus;

/** The storage operations that subscriptions require. All methods but {@link #submitCommand} may block. */
public interface OutboxRepository {
    OutboxStatus getStatus(Identifier subscription);

    /** Returns the number of items not yet delivered to {@code subscription}. */
    long countPendingItems(Identifier subscription);

    long countDeadLetters(Identifier subscription);

    /** Returns up to {@code limit} dead letters in item id order, starting at {@code firstItemId}. */
    List<DeadLetter> readDeadLetters(Identifier subscription, long firstItemId, int limit);

    /** Returns the items that are claimed for the next delivery, if any, until they reach {@code maxBytes}. */
    Optional<DeliveryBatch> findClaimedBatch(Identifier subscription, int maxBytes);

    /** Completes when {@code command} is durable and visible to the other methods. */
    CompletableFuture<Void> submitCommand(Identifier subscription, OutboxCommand command);
}
