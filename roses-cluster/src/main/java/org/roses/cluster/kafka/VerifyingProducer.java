package org.roses.cluster.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * A transactional producer that starts no transaction before the previous one has a marker in each of its partitions.
 * The markers are verified in the background, and records are queued meanwhile. Confined to one stream thread.
 */
final class VerifyingProducer extends KafkaProducer<byte[], byte[]> {
    private static final int MAX_QUEUED_BYTES = 16 << 20;

    private final Queue<Runnable> queuedSends = new ArrayDeque<>();
    private final Set<TopicPartition> writtenPartitions = new HashSet<>();
    private final String transactionalId;
    private final TransactionResolver resolver;
    private Future<?> verification = CompletableFuture.completedFuture(null);
    private boolean isBeginQueued;
    private long queuedBytes;

    VerifyingProducer(Map<String, Object> config, TransactionResolver resolver) {
        super(config, new ByteArraySerializer(), new ByteArraySerializer());
        this.transactionalId = (String) requireNonNull(config.get("transactional.id"));
        this.resolver = resolver;
    }

    /** Initialization erases the coordinator's last outcome, and then aborts the ongoing transaction, if any. */
    @Override
    public void initTransactions() {
        verification = resolver.verifyMarkers(transactionalId);
        awaitVerification();
        super.initTransactions();
        verification = resolver.verifyMarkers(transactionalId);
    }

    @Override
    public void beginTransaction() {
        isBeginQueued = true;
    }

    /** {@code record} must have a partition. */
    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
        writtenPartitions.add(new TopicPartition(record.topic(), record.partition()));
        if (verification.isDone() || queuedBytes >= MAX_QUEUED_BYTES) {
            sendQueued();
            return super.send(record, callback);
        }
        CompletableFuture<RecordMetadata> future = new CompletableFuture<>();
        queuedBytes += getLength(record.key()) + getLength(record.value());
        queuedSends.add(() -> {
            var _ = super.send(record, (metadata, exception) -> {
                if (callback != null) {
                    callback.onCompletion(metadata, exception);
                }
                var _ = exception == null ? future.complete(metadata) : future.completeExceptionally(exception);
            });
        });
        return future;
    }

    @Override
    public void flush() {
        sendQueued();
        super.flush();
    }

    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        sendQueued();
        super.sendOffsetsToTransaction(offsets, group);
    }

    @Override
    public void commitTransaction() {
        sendQueued();
        super.commitTransaction();
        startVerification();
    }

    /** A transaction that is still queued is discarded, because aborting it would erase the last outcome. */
    @Override
    public void abortTransaction() {
        queuedSends.clear();
        queuedBytes = 0;
        if (isBeginQueued) {
            isBeginQueued = false;
            writtenPartitions.clear();
        } else {
            super.abortTransaction();
            startVerification();
        }
    }

    @Override
    public void close(Duration timeout) {
        verification.cancel(true);
        super.close(timeout);
    }

    private void startVerification() {
        verification = resolver.verifyMarkers(transactionalId, writtenPartitions);
        writtenPartitions.clear();
    }

    private void sendQueued() {
        if (isBeginQueued) {
            awaitVerification();
            super.beginTransaction();
            isBeginQueued = false;
            queuedBytes = 0;
        }
        while (!queuedSends.isEmpty()) {
            queuedSends.remove().run();
        }
    }

    private void awaitVerification() {
        try {
            verification.get();
        } catch (InterruptedException exception) {
            throw new InterruptException(exception);
        } catch (ExecutionException exception) {
            throw new KafkaException("cannot verify the markers of transactional id " + transactionalId, exception);
        }
    }

    private static int getLength(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
