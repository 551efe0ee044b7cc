package org.roses.cluster.kafka;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import org.roses.cluster.kafka.StallDetector.Kind;
import org.roses.cluster.kafka.StallDetector.PendingWork;
import org.roses.core.Threads;
import org.roses.core.settings.Setting;
import org.roses.engine.EngineContext;

/** Periodically resolves hanging transactions, and samples each partition's progress to detect stalls. */
public final class PartitionMonitor implements AutoCloseable {
    private static final Duration SAMPLE_INTERVAL = Duration.ofSeconds(5);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(10);
    /** A node that dies blocks its partitions for a transaction timeout or two, which is not a stall. */
    private static final int TRANSACTION_TIMEOUTS_PER_STALL = 6;

    private final ScheduledExecutorService executor =
            Executors.newSingleThreadScheduledExecutor(Threads.createThreadFactory("monitor"));
    private final String clientIdSuffix = "-" + UUID.randomUUID();
    private final RestorationTracker restorations = new RestorationTracker();
    private final Map<Integer, Long> operatorStepCounts = new ConcurrentHashMap<>();
    private final KafkaClients kafka;
    private final Admin admin;
    private final TopicLayout layout;
    private final TransactionResolver resolver;
    private final StallDetector detector;
    private Set<OpenTransaction> lastOpenTransactions = Set.of();

    /** {@code clientIdSuffix} identifies this node's members of the group. */
    private final class StreamsClientSupplier extends DefaultKafkaClientSupplier {
        @Override
        public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
            return new VerifyingProducer(config, resolver);
        }

        @Override
        public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
            Map<String, Object> memberConfig = new HashMap<>(config);
            memberConfig.put("client.id", config.get("client.id") + clientIdSuffix);
            return super.getConsumer(memberConfig);
        }
    }

    public PartitionMonitor(KafkaClients kafka, EngineContext context, MeterRegistry meterRegistry) {
        this.kafka = kafka;
        this.admin = kafka.getAdmin();
        this.layout = kafka.getLayout();
        this.resolver = new TransactionResolver(kafka, context.logger());
        long timeoutMillis = Math.max(
                TRANSACTION_TIMEOUTS_PER_STALL * kafka.getClientSettings().getTransactionTimeoutMillis(),
                2L * context.settings().get(Setting.CLUSTER_GRACE_MILLIS));
        this.detector = new StallDetector(Duration.ofMillis(timeoutMillis), System::nanoTime, context.logger());
        Gauge.builder("roses.cluster.stalled.partitions", detector, StallDetector::countStalledPartitions)
                .description("Partitions that have pending work but do not advance")
                .register(meterRegistry);
    }

    /** Creates a Kafka Streams client that verifies its transaction markers and reports its restorations. */
    public KafkaStreams createStreams(Topology topology, Path stateDirectory) {
        KafkaStreams streams =
                new KafkaStreams(topology, kafka.getStreamsConfig(stateDirectory), new StreamsClientSupplier());
        streams.setGlobalStateRestoreListener(restorations);
        return streams;
    }

    /** Reports the partition of an operator task as stalled if the task has scheduled steps but completes none. */
    public <P extends PartitionProcessor> P watchOperatorTask(P processor) {
        processor.setStepCounts(operatorStepCounts);
        return processor;
    }

    public void start() {
        Threads.scheduleRepeating(executor, SAMPLE_INTERVAL, this::checkPartitions);
    }

    public Optional<String> getError() {
        return detector.getError();
    }

    private void checkPartitions() {
        List<PendingWork> samples = new ArrayList<>();
        try {
            Set<TopicPartition> partitions = new HashSet<>();
            resolver.describeLeaders().forEach((partition, leader) -> {
                if (leader.isPresent()) {
                    partitions.add(partition);
                } else {
                    samples.add(new PendingWork(Kind.NO_LEADER, partition, 0, "it has no leader"));
                }
            });
            operatorStepCounts.forEach((partition, stepCount) -> samples.add(new PendingWork(
                    Kind.BUFFER,
                    new TopicPartition(layout.getTopicName(Topic.OPERATORS), partition),
                    stepCount,
                    "its first buffered message is not processed")));
            Map<TopicPartition, Long> stableOffsets = listEndOffsets(partitions, IsolationLevel.READ_COMMITTED);
            sampleStableOffsets(stableOffsets, samples);
            resolveTransactions(partitions, samples);
            sampleInputs(stableOffsets, samples);
        } catch (ExecutionException _) {
            // The samples so far are still valid. KafkaClients reports unavailable brokers.
        } catch (InterruptedException _) {
            return;
        }
        detector.updateProgress(samples);
    }

    private void sampleStableOffsets(Map<TopicPartition, Long> stableOffsets, List<PendingWork> samples)
            throws ExecutionException, InterruptedException {
        listEndOffsets(stableOffsets.keySet(), IsolationLevel.READ_UNCOMMITTED).forEach((partition, endOffset) -> {
            long offset = stableOffsets.getOrDefault(partition, endOffset);
            // Other applications share the offsets topic.
            if (offset < endOffset && !partition.topic().equals(TransactionResolver.OFFSETS_TOPIC)) {
                samples.add(new PendingWork(
                        Kind.LAST_STABLE_OFFSET,
                        partition,
                        offset,
                        "an open transaction holds its last stable offset at " + offset));
            }
        });
    }

    /** Asks the coordinators only about transactions that were already open in the previous sample. */
    private void resolveTransactions(Set<TopicPartition> partitions, List<PendingWork> samples)
            throws ExecutionException, InterruptedException {
        Set<OpenTransaction> candidates = new HashSet<>(lastOpenTransactions);
        lastOpenTransactions = resolver.listOpenTransactions(partitions);
        candidates.retainAll(lastOpenTransactions);
        resolver.resolveTransactions(candidates).entrySet().stream()
                .sorted(Comparator.comparingLong(error -> error.getKey().startOffset()))
                .forEach(error -> samples.add(new PendingWork(
                        Kind.HANGING_TRANSACTION,
                        error.getKey().partition(),
                        error.getKey().startOffset(),
                        error.getValue())));
    }

    /** Skips the partitions of other nodes, because only a partition's node knows whether it is restoring. */
    private void sampleInputs(Map<TopicPartition, Long> stableOffsets, List<PendingWork> samples)
            throws ExecutionException, InterruptedException {
        Set<TopicPartition> remotePartitions =
                admin.describeConsumerGroups(List.of(layout.name())).all().get().values().stream()
                        .flatMap(group -> group.members().stream())
                        .filter(member -> !member.clientId().endsWith(clientIdSuffix))
                        .flatMap(member -> member.assignment().topicPartitions().stream())
                        .collect(Collectors.toSet());
        Map<TopicPartition, OffsetAndMetadata> committedOffsets = admin.listConsumerGroupOffsets(layout.name())
                .partitionsToOffsetAndMetadata()
                .get();
        for (Topic topic : Topic.INPUTS) {
            stableOffsets.forEach((partition, stableOffset) -> {
                if (!partition.topic().equals(layout.getTopicName(topic)) || remotePartitions.contains(partition)) {
                    return;
                }
                TopicPartition changelog = new TopicPartition(layout.getChangelogName(topic), partition.partition());
                Long restoredOffset = restorations.getOffset(changelog).orElse(null);
                OffsetAndMetadata committed = committedOffsets.get(partition);
                long offset = committed == null ? 0 : committed.offset();
                if (restoredOffset != null) {
                    samples.add(new PendingWork(
                            Kind.RESTORATION,
                            changelog,
                            restoredOffset,
                            "state restoration is waiting at offset " + restoredOffset));
                } else if (offset < stableOffset) {
                    samples.add(new PendingWork(
                            Kind.INPUT,
                            partition,
                            offset,
                            "its records from offset " + offset + " are not processed",
                            () -> hasRecords(partition, offset, stableOffset)));
                }
            });
        }
    }

    /** An idle partition can have lag too, because markers and aborted records have offsets. */
    private boolean hasRecords(TopicPartition partition, long startOffset, long endOffset) {
        long deadlineNanos = System.nanoTime() + READ_TIMEOUT.toNanos();
        try (KafkaConsumer<String, byte[]> consumer = kafka.createConsumer(Optional.empty())) {
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            consumer.seek(partition, Math.max(startOffset, consumer.position(partition, READ_TIMEOUT)));
            while (consumer.position(partition, READ_TIMEOUT) < endOffset) {
                List<ConsumerRecord<String, byte[]>> records =
                        consumer.poll(READ_TIMEOUT).records(partition);
                if (!records.isEmpty()) {
                    return records.getFirst().offset() < endOffset;
                }
                if (System.nanoTime() - deadlineNanos > 0) {
                    return true;
                }
            }
            return false;
        } catch (KafkaException _) {
            return !executor.isShutdown();
        }
    }

    private Map<TopicPartition, Long> listEndOffsets(Set<TopicPartition> partitions, IsolationLevel isolationLevel)
            throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> request =
                partitions.stream().collect(Collectors.toMap(partition -> partition, _ -> OffsetSpec.latest()));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        admin.listOffsets(request, new ListOffsetsOptions(isolationLevel))
                .all()
                .get()
                .forEach((partition, result) -> offsets.put(partition, result.offset()));
        return offsets;
    }

    /** Call this after closing Kafka Streams, whose last commit needs the resolver. */
    @Override
    public void close() {
        executor.shutdownNow();
        resolver.close();
    }
}
