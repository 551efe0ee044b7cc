package org.roses.cluster.serving;

import it.unimi.dsi.fastutil.HashCommon;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.roses.cluster.kafka.KafkaClients;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.kafka.TopicLayout;
import org.roses.core.Threads;
import org.roses.dissemination.dispatch.Dispatcher;
import org.slf4j.Logger;

/**
 * Assigns work that only one serving node may perform. The nodes form a consumer group on a topic that they never read,
 * and each unit of work belongs to the owner of one of its partitions. Thread-safe.
 */
final class LeaderElection implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final Duration HANDOVER_TIMEOUT = Duration.ofSeconds(30);

    private final ExecutorService executor =
            Executors.newSingleThreadExecutor(Threads.createThreadFactory("leader-election"));
    private final Set<Integer> ownedPartitions = ConcurrentHashMap.newKeySet();
    private final KafkaConsumer<String, byte[]> consumer;
    private final TopicLayout layout;
    private final Logger logger;

    LeaderElection(KafkaClients kafka, Logger logger) {
        // The group name is stored in Kafka, so it must not change.
        this.consumer = kafka.createConsumer(Optional.of("duties"));
        this.layout = kafka.getLayout();
        this.logger = logger;
    }

    /**
     * Starts {@code dispatcher}'s deliveries when this node is assigned partitions. The node owns none while {@code isEligible} is
     * false.
     */
    void start(Dispatcher dispatcher, BooleanSupplier isEligible) {
        ConsumerRebalanceListener listener = new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
                revoked.forEach(topicPartition -> ownedPartitions.remove(topicPartition.partition()));
                // The next owner would repeat a delivery whose acknowledgement is not in the log yet. A node that is
                // stopping has already waited.
                if (!executor.isShutdown()) {
                    Threads.awaitAll(dispatcher.getInFlightDeliveries(), HANDOVER_TIMEOUT);
                }
            }

            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
                consumer.pause(assigned);
                assigned.forEach(topicPartition -> ownedPartitions.add(topicPartition.partition()));
                dispatcher.onOwnershipGained();
            }
        };
        executor.execute(() -> {
            while (!executor.isShutdown()) {
                try {
                    pollGroup(isEligible.getAsBoolean(), listener);
                } catch (KafkaException exception) {
                    logger.warn("This node cannot join the consumer group that assigns deliveries: "
                            + KafkaClients.describeError(exception));
                    LockSupport.parkNanos(Duration.ofSeconds(5).toNanos());
                }
            }
        });
    }

    private void pollGroup(boolean isEligible, ConsumerRebalanceListener listener) {
        if (isEligible && consumer.subscription().isEmpty()) {
            consumer.subscribe(List.of(layout.getTopicName(Topic.POLLS)), listener);
        } else if (!isEligible && !consumer.subscription().isEmpty()) {
            consumer.unsubscribe();
        }
        if (isEligible) {
            consumer.poll(POLL_INTERVAL);
        } else {
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    boolean ownsPartition(int partition) {
        return ownedPartitions.contains(partition);
    }

    /** {@code key} must have the same hash code in every process. */
    boolean ownsKey(Object key) {
        return ownsPartition(Math.floorMod(HashCommon.mix(key.hashCode()), layout.partitionCount()));
    }

    @Override
    public void close() {
        Threads.shutdownAndAwait(executor);
        consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
    }
}
