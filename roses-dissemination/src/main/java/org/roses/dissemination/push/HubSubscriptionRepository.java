package org.roses.dissemination.push;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.roses.core.feed.HubSubscription;

/** Persists the subscriptions of the WebSub hub. */
public interface HubSubscriptionRepository {
    /** Returns all stored subscriptions. May block. */
    List<HubSubscription> findAll();

    /** Stores {@code subscription}. Writes take effect in call order. */
    CompletableFuture<Void> put(HubSubscription subscription);

    CompletableFuture<Void> remove(HubSubscription subscription);
}
