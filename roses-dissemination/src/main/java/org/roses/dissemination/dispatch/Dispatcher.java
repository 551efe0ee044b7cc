package org.roses.dissemination.dispatch;

import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.algebra.Identifier;
import org.roses.core.log.Failures;
import org.slf4j.Logger;

/**
 * Starts each recipient's next delivery when it is due. A recipient is checked only when its feed changes, its timer
 * expires or its delivery ends, so the work is linear in the number of deliveries. Thread-safe.
 */
public final class Dispatcher implements AutoCloseable {
    private static final Duration DISPATCH_INTERVAL = Duration.ofMillis(25);
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(3);
    /** Lets deliveries start while many recipients are unchecked. */
    private static final int MAX_CHECKS_PER_DISPATCH = 256;

    private final DeliveryOwnership ownership;
    private final Clock clock;
    private final MeterRegistry meterRegistry;
    private final Logger logger;
    private final ExecutorService workers;
    private final Map<Object, RetryState> retryStates = new ConcurrentHashMap<>();
    private final Map<Object, Delivery> inFlightDeliveries = new ConcurrentHashMap<>();

    // The fields below are confined to this executor's thread.
    private final ExecutorService executor;
    private final Executor dispatchExecutor;
    private final RecipientTable recipients = new RecipientTable();
    private final Map<ConcurrencyLimits, DeliveryQueue<RecipientTable.Entry>> queues = new LinkedHashMap<>();
    // Used to detect that the clock was set back.
    private long lastDispatchTime;

    private record Delivery(Recipient recipient, CompletableFuture<Void> future) {}

    /** {@code executor} must have a single thread. Deliveries are sent on {@code workers}. */
    Dispatcher(
            DeliveryOwnership ownership,
            Clock clock,
            MeterRegistry meterRegistry,
            Logger logger,
            ExecutorService executor,
            ExecutorService workers) {
        this.ownership = ownership;
        this.clock = clock;
        this.meterRegistry = meterRegistry;
        this.logger = logger;
        this.executor = executor;
        this.dispatchExecutor = new CoalescingExecutor(executor);
        this.workers = workers;
    }

    /** Creates a dispatcher with its own threads, which checks its timers every {@code DISPATCH_INTERVAL}. */
    public static Dispatcher start(
            DeliveryOwnership ownership, Clock clock, MeterRegistry meterRegistry, Logger logger) {
        ScheduledExecutorService executor =
                Executors.newSingleThreadScheduledExecutor(Threads.createThreadFactory("dispatch"));
        ExecutorService workers = Executors.newCachedThreadPool(Threads.createThreadFactory("deliver"));
        Dispatcher dispatcher = new Dispatcher(ownership, clock, meterRegistry, logger, executor, workers);
        Threads.scheduleRepeating(executor, DISPATCH_INTERVAL, dispatcher::requestDispatch);
        return dispatcher;
    }

    /** Adds or replaces the recipient for {@code id}, and cancels any backoff delay. */
    public void put(Object id, Recipient recipient) {
        submitChange(() -> {
            recipients.remove(id).ifPresent(Recipient::cancelRendering);
            recipients.add(id, recipient);
            clearBackoff(id);
        });
    }

    public void remove(Object id) {
        submitChange(() -> {
            recipients.remove(id).ifPresent(Recipient::cancelRendering);
            retryStates.remove(id);
        });
    }

    /** Cancels the backoff delay of the recipient {@code id}. */
    public void retryDelivery(Object id) {
        submitChange(() -> clearBackoff(id));
    }

    /** Stores the retry state that another process has reported for the recipient {@code id}. */
    public void updateRetryState(Object id, RetryState retryState) {
        submitChange(() -> {
            retryStates.compute(
                    id, (_, _) -> retryState.failureCount() == 0 || !recipients.containsId(id) ? null : retryState);
            recipients.requestCheck(id);
        });
    }

    public RetryState getRetryState(Object id) {
        return retryStates.getOrDefault(id, RetryState.NO_FAILURES);
    }

    /** Signals that the due time of the recipient {@code id} may have changed. */
    public void onRecipientChanged(Object id) {
        submitChange(() -> recipients.requestCheck(id));
    }

    /** Signals that the due times of the recipients of {@code feed} may have changed. */
    public void onFeedChanged(Identifier feed) {
        if (recipients.hasRecipientsOf(feed)) {
            submitChange(() -> recipients.requestFeedChecks(feed));
        }
    }

    /** Signals that this process may own more recipients than before. */
    public void onOwnershipGained() {
        submitChange(recipients::requestAllChecks);
    }

    void requestDispatch() {
        dispatchExecutor.execute(this::startDueDeliveries);
    }

    /**
     * Returns the deliveries in flight, each of which completes once its outcome is stored. The list includes every
     * delivery whose ownership was checked before this call.
     */
    public synchronized List<CompletableFuture<Void>> getInFlightDeliveries() {
        return inFlightDeliveries.values().stream().map(Delivery::future).toList();
    }

    private void clearBackoff(Object id) {
        retryStates.computeIfPresent(
                id,
                (ignoredKey, existingState) -> new RetryState(existingState.failureCount(), 0, existingState.error()));
        recipients.requestCheck(id);
    }

    /** An earlier request could be coalesced with a dispatch that runs before {@code change}. */
    private void submitChange(Runnable change) {
        Threads.tryExecute(executor, () -> {
            change.run();
            requestDispatch();
        });
    }

    private synchronized void startDueDeliveries() {
        long now = clock.millis();
        if (now < lastDispatchTime) {
            retryStates.keySet().forEach(this::clearBackoff);
            recipients.requestAllChecks();
        }
        lastDispatchTime = now;
        List<RecipientTable.Entry> entries = recipients.takeUncheckedEntries(now, MAX_CHECKS_PER_DISPATCH);
        for (RecipientTable.Entry entry : entries) {
            if (!entry.queued && !inFlightDeliveries.containsKey(entry.id) && checkRecipient(entry, now)) {
                ConcurrencyLimits limits = entry.recipient.getConcurrencyLimits();
                entry.queued = true;
                queues.computeIfAbsent(
                                getRetryState(entry.id).failureCount() == 0 ? limits : limits.toRetryLimits(),
                                DeliveryQueue::new)
                        .add(entry.recipient.getConcurrencyKey(), entry);
            }
        }
        for (DeliveryQueue<RecipientTable.Entry> queue : queues.values()) {
            queue.raiseStalledLimits(now);
            for (var permit = queue.tryAcquirePermit(); permit.isPresent(); permit = queue.tryAcquirePermit()) {
                startDelivery(permit.get(), now);
            }
        }
        if (entries.size() == MAX_CHECKS_PER_DISPATCH) {
            requestDispatch();
        }
    }

    /** Returns whether this process must deliver to {@code entry} now. Otherwise schedules its next check. */
    private boolean checkRecipient(RecipientTable.Entry entry, long now) {
        Recipient recipient = entry.recipient;
        long checkTime = getRetryState(entry.id).notBefore();
        try {
            if (checkTime <= now || recipient.canSkipBackoff()) {
                if (!ownership.ownsRecipient(entry.id, recipient)) {
                    return false;
                }
                long dueTime = recipient.getDueTime();
                if (dueTime <= now) {
                    return true;
                }
                checkTime = Math.min(dueTime, recipient.getNextCheckTime());
            }
        } catch (RuntimeException failure) {
            recordResult(entry.id, recipient, failure);
            checkTime = getRetryState(entry.id).notBefore();
        }
        recipients.scheduleCheck(entry, checkTime);
        return false;
    }

    /** The recipient is checked again, because it may have changed while it waited for {@code permit}. */
    private void startDelivery(DeliveryQueue<RecipientTable.Entry>.Permit permit, long now) {
        RecipientTable.Entry entry = permit.getElement();
        entry.queued = false;
        if (!recipients.isCurrent(entry) || !checkRecipient(entry, now)) {
            permit.markSent(0, now);
            permit.release(false, now);
            return;
        }
        permit.reserveBytes(entry.recipient.getReservedBytes());
        CompletableFuture<Void> delivery = CompletableFuture.completedFuture(entry.recipient)
                .thenComposeAsync(
                        recipient -> {
                            try {
                                return recipient.sendNextDelivery();
                            } finally {
                                long byteCount = recipient.getDeliveryBytes();
                                submitChange(() -> permit.markSent(byteCount, clock.millis()));
                            }
                        },
                        workers);
        inFlightDeliveries.put(entry.id, new Delivery(entry.recipient, delivery));
        var _ = delivery.whenComplete((_, failure) -> submitChange(() -> {
            permit.release(failure == null, clock.millis());
            inFlightDeliveries.remove(entry.id);
            recipients.requestCheck(entry.id);
            if (failure != null && RosesException.unwrapCause(failure) instanceof DeliveryDeferredException) {
                return;
            }
            meterRegistry
                    .counter(
                            "roses.deliveries",
                            "channel",
                            entry.recipient.getChannel(),
                            "outcome",
                            failure == null ? "sent" : "failed")
                    .increment();
            if (recipients.isCurrent(entry)) {
                recordResult(entry.id, entry.recipient, failure == null || isDeadLetter(failure) ? null : failure);
            }
        }));
    }

    private static boolean isDeadLetter(Throwable failure) {
        return DeliveryRejectedException.getKind(failure) == DeliveryRejectedException.Kind.DEAD_LETTER;
    }

    private void recordResult(Object id, Recipient recipient, @Nullable Throwable failure) {
        RetryState previousState = getRetryState(id);
        RetryState newState = failure == null
                ? RetryState.NO_FAILURES
                : recipient.canSkipBackoff()
                        ? previousState.withError(failure)
                        : previousState.withFailure(failure, clock.millis());
        retryStates.compute(id, (ignoredKey, existingState) -> failure == null ? null : newState);
        if (!newState.equals(previousState)) {
            ownership.onRetryStateChanged(id, recipient, newState);
        }
        if (logger.isDebugEnabled()) {
            String outcome = failure == null
                    ? "succeeded"
                    : "failed (attempt " + newState.failureCount() + "): " + newState.error();
            logger.debug("Delivery to {} {}", recipient.getLabel(), outcome);
        }
        if (!newState.error().equals(previousState.error())) {
            if (failure != null && RosesException.isInternalError(failure)) {
                Failures.logFailure(logger, "Delivery to " + recipient.getLabel() + " failed", failure);
            }
            recipient.reportStatus(newState.error());
        }
    }

    /**
     * Waits up to {@code SHUTDOWN_TIMEOUT} for in-flight deliveries to be acknowledged, so that they are not sent
     * again.
     */
    @Override
    public void close() {
        Threads.shutdownAndAwait(executor);
        inFlightDeliveries.values().forEach(delivery -> delivery.recipient().cancelRendering());
        Threads.awaitAll(getInFlightDeliveries(), SHUTDOWN_TIMEOUT);
        workers.shutdownNow();
    }
}
