package org.roses.cluster.kafka;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.SourceMessage;

/** Sends messages to the cluster's topics, outside the transactions of the stream tasks. */
public interface MessageSender {
    TopicLayout getLayout();

    /** Does not block. Completes when Kafka acknowledges the record. Order is preserved within a partition. */
    CompletableFuture<Void> sendMessage(Topic topic, int partition, MessageSerde.Message message);

    /** Like {@link #sendMessage}, but ignores the result. */
    default void sendAndForget(Topic topic, int partition, MessageSerde.Message message) {
        var _ = sendMessage(topic, partition, message);
    }

    /**
     * Repeats a request until {@code response} is done, because the partition may move before its owner has responded.
     * The delay is a tenth of the time that has passed, between 10 seconds and 10 minutes.
     */
    default void resendUntilDone(int partition, SourceMessage request, CompletableFuture<?> response) {
        resendUntilDone(partition, request, response, 0);
    }

    private void resendUntilDone(
            int partition, SourceMessage request, CompletableFuture<?> response, long elapsedSeconds) {
        long delaySeconds = Math.clamp(elapsedSeconds / 10, 10, 600);
        CompletableFuture.delayedExecutor(delaySeconds, TimeUnit.SECONDS, Runnable::run)
                .execute(() -> {
                    if (!response.isDone()) {
                        sendAndForget(Topic.POLLS, partition, request);
                        resendUntilDone(partition, request, response, elapsedSeconds + delaySeconds);
                    }
                });
    }
}
