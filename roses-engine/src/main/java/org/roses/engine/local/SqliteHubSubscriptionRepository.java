package org.roses.engine.local;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.roses.core.feed.HubSubscription;
import org.roses.dissemination.push.HubSubscriptionRepository;
import org.roses.store.GroupCommitter;
import org.roses.store.Store;

/** Persists the hub's subscriptions in the store. */
record SqliteHubSubscriptionRepository(Store store, GroupCommitter groupCommitter)
        implements HubSubscriptionRepository {
    @Override
    public List<HubSubscription> findAll() {
        return store.read(transaction -> transaction.hubSubscriptions().findAll());
    }

    @Override
    public CompletableFuture<Void> put(HubSubscription hubSubscription) {
        return groupCommitter.update(
                transaction -> transaction.hubSubscriptions().put(hubSubscription));
    }

    @Override
    public CompletableFuture<Void> remove(HubSubscription hubSubscription) {
        return groupCommitter.update(
                transaction -> transaction.hubSubscriptions().remove(hubSubscription));
    }
}
