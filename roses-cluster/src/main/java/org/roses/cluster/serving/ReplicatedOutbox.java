package org.roses.cluster.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.roses.cluster.kafka.KafkaClients;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.HubSubscription;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.text.Fingerprint;
import org.roses.dissemination.dispatch.DeliveryOwnership;
import org.roses.dissemination.dispatch.Recipient;
import org.roses.dissemination.dispatch.RetryState;
import org.roses.dissemination.push.HubSubscriptionRepository;
import org.roses.engine.delivery.DeliveryService;
import org.roses.engine.delivery.StoredOutbox;
import org.roses.store.Store;
import org.roses.store.Transaction;

/**
 * The outbox and hub subscriptions, replicated to every serving node. The node that owns a delivery claims its items in
 * the log before sending them, so that after a failover the new owner sends the same items with the same idempotency
 * key.
 */
record ReplicatedOutbox(
        Store store, KafkaClients kafka, RequestReplyClient requestClient, LeaderElection leaderElection)
        implements StoredOutbox, HubSubscriptionRepository, DeliveryOwnership {
    /** Precedes the key of an imported claim in the metadata. The value is the key of its earlier attempts. */
    static final String KEY_PREFIX = "claim:";

    /** Sequence numbers differ between nodes, so the idempotency key is derived from the item ids. */
    static String computeKey(Store store, Identifier subscription, DeliveryBatch batch) {
        Fingerprint key = new Fingerprint().add(store.getInstallationId()).add(subscription.getKey());
        batch.items().forEach(item -> key.add(item.position().itemId()));
        return key.toUrn().substring("urn:uuid:".length());
    }

    @Override
    public Optional<DeliveryBatch> findClaimedBatch(Identifier subscription, int maxBytes) {
        return store.findClaimedBatch(subscription, maxBytes).map(batch -> {
            String key = computeKey(store, subscription, batch);
            Optional<String> importedKey = store.getMetadata(KEY_PREFIX + key).map(bytes -> new String(bytes, UTF_8));
            return new DeliveryBatch(importedKey.orElse(key), batch.items(), batch.isTruncated());
        });
    }

    @Override
    public CompletableFuture<Void> submitCommand(Identifier subscription, OutboxCommand command) {
        return appendToLog(id -> new ResultLogRecord.OutboxChanged(id, subscription, command));
    }

    @Override
    public List<HubSubscription> findAll() {
        return store.read(transaction -> transaction.hubSubscriptions().findAll());
    }

    @Override
    public CompletableFuture<Void> put(HubSubscription hubSubscription) {
        return appendToLog(id -> new ResultLogRecord.HubSubscriptionChanged(id, hubSubscription, false));
    }

    @Override
    public CompletableFuture<Void> remove(HubSubscription hubSubscription) {
        return appendToLog(id -> new ResultLogRecord.HubSubscriptionChanged(id, hubSubscription, true));
    }

    /** Every node writes its own output files. */
    @Override
    public boolean ownsRecipient(Object id, Recipient recipient) {
        return isFileRecipient(recipient) || leaderElection.ownsKey(id);
    }

    @Override
    public void onRetryStateChanged(Object id, Recipient recipient, RetryState retryState) {
        if (id instanceof Identifier subscription && !isFileRecipient(recipient)) {
            kafka.sendAndForget(
                    Topic.RESULTS,
                    0,
                    new ResultLogRecord.RetryStateChanged(requestClient.getNodeId(), subscription, retryState));
        }
    }

    /**
     * Writes {@code message} to the store, and returns the action to run after the commit.
     */
    Runnable applyRecord(
            ResultLogRecord.DeliveryRecord message, Transaction transaction, DeliveryService deliveryService) {
        return switch (message) {
            case ResultLogRecord.OutboxRecord change -> {
                transaction.outbox().applyCommand(change.subscription(), change.command());
                yield () -> deliveryService.getSubscriptions().onOutboxChanged(change.subscription());
            }
            case ResultLogRecord.HubSubscriptionChanged(var _, HubSubscription subscription, boolean ended)
            when ended -> {
                transaction.hubSubscriptions().remove(subscription);
                yield () -> deliveryService.getHub().ifPresent(hub -> hub.removeRecipient(subscription));
            }
            case ResultLogRecord.HubSubscriptionChanged(var _, HubSubscription subscription, var _) -> {
                transaction.hubSubscriptions().put(subscription);
                yield () -> deliveryService.getHub().ifPresent(hub -> hub.applyRemoteSubscription(subscription));
            }
            case ResultLogRecord.RetryStateChanged(long nodeId, Identifier subscription, RetryState retryState)
            when nodeId != requestClient.getNodeId() ->
                () -> deliveryService.getDispatcher().updateRetryState(subscription, retryState);
            case ResultLogRecord.RetryRequest(Identifier subscription) ->
                () -> deliveryService.getSubscriptions().retryDelivery(subscription);
            case ResultLogRecord.RetryStateChanged _ -> () -> {}; // This node sent the record.
        };
    }

    private CompletableFuture<Void> appendToLog(LongFunction<ResultLogRecord> messageFactory) {
        return requestClient.appendToLog(messageFactory).thenAccept(_ -> {});
    }

    private static boolean isFileRecipient(Recipient recipient) {
        return recipient.getChannel().equals("file");
    }
}
