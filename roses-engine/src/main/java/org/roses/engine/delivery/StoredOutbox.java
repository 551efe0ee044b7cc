package org.roses.engine.delivery;

import java.util.List;
import java.util.Optional;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.DeadLetter;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.OutboxStatus;
import org.roses.dissemination.deliver.OutboxRepository;
import org.roses.store.Store;

/** An outbox that is read from a store. A runtime decides how a command reaches that store. */
public interface StoredOutbox extends OutboxRepository {
    Store store();

    @Override
    default OutboxStatus getStatus(Identifier subscription) {
        return store().getOutboxStatus(subscription);
    }

    @Override
    default long countPendingItems(Identifier subscription) {
        return store().countPendingItems(subscription);
    }

    @Override
    default long countDeadLetters(Identifier subscription) {
        return store().read(snapshot -> snapshot.outbox().countDeadLetters(subscription));
    }

    @Override
    default List<DeadLetter> readDeadLetters(Identifier subscription, long firstItemId, int limit) {
        return store().read(snapshot -> snapshot.outbox().readDeadLetters(subscription, firstItemId, limit));
    }

    @Override
    default Optional<DeliveryBatch> findClaimedBatch(Identifier subscription, int maxBytes) {
        return store().findClaimedBatch(subscription, maxBytes);
    }
}
