package org.roses.cluster.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.engine.StorageHealth;
import org.slf4j.Logger;

/** Consumes a single-partition topic on its own thread, and passes committed records to a handler in order. */
public final class TopicConsumer implements AutoCloseable {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(500);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(5);

    private final ExecutorService executor;
    private final KafkaConsumer<String, byte[]> consumer;
    private final TopicPartition partition;
    private final RecordHandler handler;
    private final StorageHealth health;
    private volatile long position = -1;

    /** Receives the consumed records. */
    public interface RecordHandler {
        /** Returns the offset to resume from, at startup and after a failure. Empty means the earliest offset. */
        OptionalLong getStartOffset();

        /** Handles {@code records}, which may be empty. {@code nextOffset} is the offset after them. */
        void handleRecords(List<ConsumerRecord<String, byte[]>> records, long nextOffset, boolean atEnd);

        /** Returns the error message to use if the start offset is no longer in the topic. */
        String getOffsetLostMessage();
    }

    public TopicConsumer(KafkaClients kafka, Topic topic, RecordHandler handler, Logger logger) {
        this.executor = Executors.newSingleThreadExecutor(
                Threads.createThreadFactory(topic.name().toLowerCase(Locale.ROOT)));
        this.consumer = kafka.createConsumer(Optional.empty());
        this.partition = new TopicPartition(kafka.getLayout().getTopicName(topic), 0);
        this.handler = handler;
        this.health = new StorageHealth(logger);
        consumer.assign(List.of(partition));
    }

    /**
     * Blocks until all records now in the topic are handled, then continues in the background. Throws if this initial
     * read fails.
     */
    public void start() {
        try {
            seekToStartOffset();
            long endOffset =
                    requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
            do {
                pollRecords(
                        position >= endOffset ? Duration.ZERO : POLL_TIMEOUT, nextOffset -> nextOffset >= endOffset);
            } while (position < endOffset);
        } catch (KafkaException exception) {
            throw new RosesException(describeError(exception), exception);
        }
        executor.execute(this::runPollLoop);
    }

    /** Waits up to {@code timeout} for the consumer to handle the records now in the topic. */
    public void drainRecords(Duration timeout) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        for (long lastPosition = -1; lastPosition != position && System.nanoTime() < deadlineNanos; ) {
            lastPosition = position;
            LockSupport.parkNanos(Duration.ofMillis(150).toNanos());
        }
    }

    public Optional<String> getError() {
        return health.getError();
    }

    private void runPollLoop() {
        while (!executor.isShutdown()) {
            try {
                if (health.getError().isPresent()) {
                    Thread.sleep(RETRY_DELAY.toMillis());
                    seekToStartOffset();
                }
                pollRecords(
                        POLL_TIMEOUT,
                        nextOffset -> consumer.currentLag(partition).orElse(0) == 0);
                health.clearError();
            } catch (InterruptedException exception) {
                return;
            } catch (RuntimeException | Error exception) {
                if (!executor.isShutdown()) {
                    health.setError(describeError(exception));
                }
            }
        }
    }

    private void seekToStartOffset() {
        long offset = handler.getStartOffset()
                .orElseGet(() -> requireNonNull(
                        consumer.beginningOffsets(List.of(partition)).get(partition)));
        consumer.seek(partition, offset);
        position = offset;
    }

    private void pollRecords(Duration timeout, LongPredicate isEnd) {
        List<ConsumerRecord<String, byte[]>> records = consumer.poll(timeout).records(partition);
        long nextOffset = consumer.position(partition);
        handler.handleRecords(records, nextOffset, isEnd.test(nextOffset));
        position = nextOffset;
    }

    private String describeError(Throwable exception) {
        return exception instanceof OffsetOutOfRangeException
                ? handler.getOffsetLostMessage()
                : KafkaClients.describeError(exception);
    }

    @Override
    public void close() {
        executor.shutdown();
        consumer.wakeup();
        Threads.shutdownAndAwait(executor);
        consumer.close();
    }
}
