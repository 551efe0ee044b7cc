package org.roses.engine.local;

import java.util.concurrent.CompletableFuture;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.OutboxCommand;
import org.roses.engine.delivery.StoredOutbox;
import org.roses.store.GroupCommitter;
import org.roses.store.Store;

/** Commits outbox commands to the store. */
record SqliteOutboxRepository(Store store, GroupCommitter groupCommitter) implements StoredOutbox {
    @Override
    public CompletableFuture<Void> submitCommand(Identifier subscription, OutboxCommand command) {
        return groupCommitter.update(transaction -> transaction.outbox().applyCommand(subscription, command));
    }
}
