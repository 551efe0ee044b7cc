package org.roses.dissemination.deliver;

import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.catalog.Subscription;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.feed.OutboxStatus;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.ItemBatches;
import org.roses.core.text.Fingerprint;
import org.roses.dissemination.dispatch.ConcurrencyLimits;
import org.roses.dissemination.dispatch.DeliveryDeferredException;
import org.roses.dissemination.dispatch.DeliveryRejectedException;
import org.roses.dissemination.serve.FeedReader;

/**
 * Sends the outbox items of a subscription in order, except for those that the target rejects. With {@code every}, the
 * first delivery interval starts when the subscription is created.
 */
final class OutboxSubscriptionWorker extends SubscriptionWorker {
    static final String DISABLED_ERROR = "the subscription is disabled, because the server returned 410 Gone";

    private final OutboxRepository outbox;
    private final DeliveryTransport transport;
    private final Clock clock;
    private volatile long deliveryBytes;

    // The fields below are guarded by this worker's lock.
    private final BatchSelector selector = new BatchSelector();
    private OptionalInt checkedRevision = OptionalInt.empty();
    private long dueTime;
    // Read only while the selector needs it.
    private long pendingCount;

    OutboxSubscriptionWorker(
            ServedFeed feed,
            FeedReader feedReader,
            OutboxRepository outbox,
            DeliveryTransport transport,
            SubscriptionRegistry.Dependencies dependencies) {
        super(feed, feedReader, dependencies);
        this.clock = dependencies.clock();
        this.outbox = outbox;
        this.transport = transport;
    }

    @Override
    public String getHost() {
        return transport.getHost();
    }

    @Override
    ConcurrencyLimits getChannelLimits() {
        return transport.getConcurrencyLimits();
    }

    @Override
    long getLastDeliveryTime() {
        return outbox.getStatus(feed.getName()).lastDeliveredAt();
    }

    @Override
    boolean isDisabled() {
        return isDisabled(outbox.getStatus(feed.getName()));
    }

    private boolean isDisabled(OutboxStatus status) {
        return status.disabledTargetHash() != 0 && status.disabledTargetHash() == computeTargetHash();
    }

    private long computeTargetHash() {
        return subscription.target() instanceof Subscription.WebhookTarget webhook
                ? Fingerprint.of(webhook.url().key())
                : 0;
    }

    @Override
    public synchronized long getDueTime() {
        int revision = feedReader.watchRevision(feed);
        if (checkedRevision.isEmpty()
                || ((dueTime == NEVER || selector.needsPendingCount()) && checkedRevision.getAsInt() != revision)) {
            dueTime = computeDueTime(outbox.getStatus(feed.getName()));
            pendingCount = selector.needsPendingCount() ? outbox.countPendingItems(feed.getName()) : 0;
            selector.checkPendingCount(pendingCount);
            checkedRevision = OptionalInt.of(revision);
        }
        // If the clock was set back, the due time can be more than one interval away, so it is capped.
        dueTime = dueTime == NEVER
                ? NEVER
                : Math.min(
                        dueTime,
                        clock.millis()
                                + subscription.interval().orElse(Duration.ZERO).toMillis());
        return dueTime;
    }

    private long computeDueTime(OutboxStatus status) {
        if (status.oldestPendingAt() == 0 || isDisabled(status)) {
            return NEVER;
        }
        if (status.claimed() || subscription.interval().isEmpty()) {
            return IMMEDIATELY;
        }
        long intervalMillis = subscription.interval().get().toMillis();
        long elapsedMillis = Math.max(status.oldestPendingAt(), status.intervalCompletedAt()) - status.createdAt();
        return status.createdAt() + (Math.floorDiv(elapsedMillis, intervalMillis) + 1) * intervalMillis;
    }

    @Override
    public synchronized boolean canSkipBackoff() {
        try {
            return (!selector.needsPendingCount() || getDueTime() != NEVER) && selector.canSkipBackoff(pendingCount);
        } catch (RosesException _) {
            // The attempt that follows the backoff reports that the outbox cannot be read.
            return false;
        }
    }

    @Override
    public CompletableFuture<Void> sendNextDelivery() {
        return CompletableFuture.completedFuture(getMaxBatchSize())
                .thenCompose(this::claimAndSendBatch)
                .whenComplete((_, _) -> invalidateDueTime());
    }

    @Override
    public long getDeliveryBytes() {
        return deliveryBytes;
    }

    /** The parts of a split batch count against the same {@code at most} limit. */
    private int getMaxBatchSize() {
        int maxItems = subscription.maxItems().orElse(transport.getDefaultBatchSize());
        return subscription.maxItems().isPresent() && subscription.interval().isPresent()
                ? Math.max(1, maxItems - outbox.getStatus(feed.getName()).intervalItemCount())
                : maxItems;
    }

    private CompletableFuture<Void> claimAndSendBatch(int maxBatchSize) {
        // A deferral would end the round.
        boolean isDeferrable = getReservedBytes() == 0 && !isInRound();
        OutboxCommand.Claim claim = selectBatch(maxBatchSize);
        Optional<DeliveryBatch> claimedBatch = claimBatch(claim, isDeferrable);
        if (claimedBatch.isEmpty()) {
            recordSuccess(claim, List.of());
            return CompletableFuture.completedFuture(null);
        }
        DeliveryBatch batch = claimedBatch.get();
        long byteCount = ItemBatches.estimateBytes(batch.items());
        if (!updateReservation(byteCount, DeliveryBatch.MAX_BYTES) && isDeferrable) {
            throw new DeliveryDeferredException();
        }
        deliveryBytes = byteCount;
        // The continuations must not retain the items. The id of the item that arrived last is first.
        List<Long> itemIds = Lists.map(batch.items(), item -> item.position().itemId());
        return CompletableFuture.completedFuture(createPage(batch.items()))
                .thenCompose(page -> transport.deliverPage(page, renderer, batch.idempotencyKey()))
                .handle((_, failure) -> Optional.ofNullable(failure))
                .thenCompose(failure -> failure.isEmpty()
                        ? acknowledgeBatch(claim, itemIds, maxBatchSize)
                        : handleFailure(claim, itemIds, failure.get()));
    }

    /** Shortens the claim until its items fit into one delivery. A deferrable batch is read only until it is large. */
    private Optional<DeliveryBatch> claimBatch(OutboxCommand.Claim claim, boolean isDeferrable) {
        Threads.joinUnwrapped(submitCommand(claim));
        Optional<DeliveryBatch> batch =
                outbox.findClaimedBatch(feed.getName(), isDeferrable ? MAX_UNRESERVED_BYTES : DeliveryBatch.MAX_BYTES);
        return !isDeferrable && batch.isPresent() && batch.get().isTruncated()
                ? claimBatch(
                        new OutboxCommand.Claim(
                                claim.offset(), batch.get().items().size()),
                        false)
                : batch;
    }

    private synchronized boolean isInRound() {
        return selector.isInRound();
    }

    /** The round ends unless the content is rejected, so that every other failure is followed by the backoff. */
    private synchronized OutboxCommand.Claim selectBatch(int maxBatchSize) {
        OutboxCommand.Claim claim = selector.selectBatch(pendingCount, maxBatchSize);
        selector.endRound();
        return claim;
    }

    /** Only {@code at most} defers items to the next delivery interval. */
    private CompletableFuture<Void> acknowledgeBatch(OutboxCommand.Claim claim, List<Long> itemIds, int maxBatchSize) {
        int batchSize = itemIds.size();
        boolean isFull = batchSize >= claim.maxItems() || deliveryBytes >= DeliveryBatch.MAX_BYTES;
        boolean intervalCompleted = !isFull || (subscription.maxItems().isPresent() && batchSize >= maxBatchSize);
        recordSuccess(claim, itemIds);
        return submitCommand(new OutboxCommand.Acknowledge(itemIds.getFirst(), clock.millis(), intervalCompleted));
    }

    /** Stores the consequence of {@code failure}, then fails. The batch stays claimed if it may have been delivered. */
    private CompletableFuture<Void> handleFailure(OutboxCommand.Claim claim, List<Long> itemIds, Throwable failure) {
        return switch (DeliveryRejectedException.getKind(failure)) {
            case TARGET, DEAD_LETTER -> CompletableFuture.failedFuture(failure);
            case GONE ->
                submitAndFail(new OutboxCommand.Disable(computeTargetHash()), new RosesException(DISABLED_ERROR));
            case CONTENT, RESOURCE_LIMIT ->
                recordRejection(claim, itemIds, failure)
                        ? moveToDeadLetters(itemIds, RosesException.formatMessage(failure))
                        : submitAndFail(new OutboxCommand.Release(itemIds.getFirst()), failure);
        };
    }

    private CompletableFuture<Void> moveToDeadLetters(List<Long> itemIds, String error) {
        logger.warn("{}: item {} was moved to the dead letters: {}", getLabel(), itemIds.getFirst(), error);
        return submitAndFail(
                new OutboxCommand.MoveToDeadLetters(itemIds.getFirst(), clock.millis(), error),
                new DeliveryRejectedException(error, DeliveryRejectedException.Kind.DEAD_LETTER));
    }

    private synchronized void recordSuccess(OutboxCommand.Claim claim, List<Long> itemIds) {
        selector.recordSuccess(claim, itemIds);
    }

    /** Returns whether the batch is a dead letter. A rejection with {@code Retry-After} is temporary. */
    private synchronized boolean recordRejection(OutboxCommand.Claim claim, List<Long> itemIds, Throwable failure) {
        boolean isTemporary = DeliveryRejectedException.getRetryAfter(failure).isPositive();
        boolean isDeadLetter = (!isTemporary || itemIds.size() > 1) && selector.recordRejection(claim, itemIds);
        if (DeliveryRejectedException.getKind(failure) == DeliveryRejectedException.Kind.RESOURCE_LIMIT
                && !isDeadLetter) {
            selector.shortenRound();
        }
        if (isTemporary) {
            selector.endRound();
        }
        return isDeadLetter;
    }

    private CompletableFuture<Void> submitAndFail(OutboxCommand command, Throwable failure) {
        return submitCommand(command).thenCompose(_ -> CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Void> submitCommand(OutboxCommand command) {
        return outbox.submitCommand(feed.getName(), command);
    }

    synchronized void invalidateDueTime() {
        checkedRevision = OptionalInt.empty();
    }
}
