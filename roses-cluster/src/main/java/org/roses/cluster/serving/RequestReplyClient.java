package org.roses.cluster.serving;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.roses.cluster.kafka.KafkaClients;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.cluster.message.SourceMessage;
import org.roses.core.RosesException;
import org.roses.core.UnavailableException;
import org.roses.core.text.Durations;

/** Sends messages and waits for their responses in the result log. Thread-safe. */
final class RequestReplyClient implements AutoCloseable {
    static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(2);
    private static final Duration REPLICATION_DELAY = Duration.ofSeconds(2);

    private final long nodeId = new SecureRandom().nextLong();
    private final AtomicLong lastRequestId = new AtomicLong(nodeId);
    private final Map<Long, CompletableFuture<ResultLogRecord>> pendingRequests = new ConcurrentHashMap<>();
    private final KafkaClients kafka;
    private volatile long logEndNanos = System.nanoTime();

    RequestReplyClient(KafkaClients kafka) {
        this.kafka = kafka;
    }

    /** Returns the random id of this process. */
    long getNodeId() {
        return nodeId;
    }

    /** Completes once this node has applied the record. */
    CompletableFuture<ResultLogRecord> appendToLog(LongFunction<ResultLogRecord> messageFactory) {
        return sendRequest(Topic.RESULTS, 0, messageFactory, REQUEST_TIMEOUT);
    }

    /** Completes once this node has applied all records now in the result log. */
    CompletableFuture<ResultLogRecord> awaitLogEnd() {
        return appendToLog(requestId -> new ResultLogRecord.ProposalResult(requestId, true));
    }

    /**
     * Completes after {@link #REPLICATION_DELAY}, with whether this node has reached the end of the log in that time.
     * Unlike {@link #awaitLogEnd}, it writes nothing, so an unauthenticated request may call it.
     */
    CompletableFuture<Boolean> awaitReplication() {
        long startNanos = System.nanoTime();
        return CompletableFuture.supplyAsync(
                () -> logEndNanos - startNanos > 0 && kafka.getError().isEmpty(),
                CompletableFuture.delayedExecutor(REPLICATION_DELAY.toMillis(), TimeUnit.MILLISECONDS));
    }

    /** Records that this node has applied all records that the log had at {@code nanoTime}. */
    void markLogEnd(long nanoTime) {
        logEndNanos = nanoTime;
    }

    /**
     * Completes with the log record that has the request id passed to {@code requestFactory}. A {@link SourceMessage} is
     * repeated until then.
     */
    CompletableFuture<ResultLogRecord> sendRequest(
            Topic topic, int partition, LongFunction<? extends MessageSerde.Message> requestFactory, Duration timeout) {
        long requestId = lastRequestId.incrementAndGet();
        MessageSerde.Message request = requestFactory.apply(requestId);
        CompletableFuture<ResultLogRecord> response = new CompletableFuture<>();
        pendingRequests.put(requestId, response);
        var _ = kafka.sendMessage(topic, partition, request).exceptionally(exception -> {
            response.completeExceptionally(exception);
            return null;
        });
        if (request instanceof SourceMessage sourceMessage) {
            kafka.resendUntilDone(partition, sourceMessage, response);
        }
        return response.orTimeout(timeout.toSeconds(), TimeUnit.SECONDS)
                .whenComplete((_, _) -> pendingRequests.remove(requestId))
                .exceptionally(exception -> {
                    throw new UnavailableException(
                            RosesException.unwrapCause(exception) instanceof TimeoutException
                                    ? "The cluster did not respond within " + Durations.format(timeout)
                                            + ". The request may still take effect."
                                    : "The request cannot be sent to Kafka: " + RosesException.formatMessage(exception)
                                            + ".");
                });
    }

    /** Must be called after {@code response} has been applied. */
    void completeRequest(ResultLogRecord.Response response) {
        Optional.ofNullable(pendingRequests.get(response.requestId())).ifPresent(future -> future.complete(response));
    }

    @Override
    public void close() {
        pendingRequests
                .values()
                .forEach(response -> response.completeExceptionally(new RosesException("the node is stopping")));
    }
}
