package org.roses.cluster.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.cluster.LocalBroker;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.VersionBarrier;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;

/** Runs a stage whose partitions are stalled, idle or busy, and checks which of them the monitor reports. */
class PartitionMonitorIT {
    private static final int BLOCKED_PARTITION = 0;
    private static final int BUSY_PARTITION = 1;
    private static final int IDLE_PARTITION = 2;
    private static final int RESTORING_PARTITION = 3;

    private final List<String> messages = new CopyOnWriteArrayList<>();
    private volatile boolean isBlocked = true;

    private final class StepProcessor extends PartitionProcessor {
        StepProcessor() {
            super(Topic.OPERATORS, new ManualClock());
        }

        @Override
        protected void open(TaskStateStore stateStore) {}

        @Override
        protected void processMessage(MessageSerde.Message message, long offset) {
            scheduleSteps();
        }

        @Override
        protected StepResult runStep() {
            if (getPartition() == BUSY_PARTITION) {
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
                return StepResult.CONTINUE;
            }
            return getPartition() == BLOCKED_PARTITION && isBlocked ? StepResult.RETRY_LATER : StepResult.IDLE;
        }
    }

    private Topology createTopology(PartitionMonitor monitor) {
        return new Topology()
                .addSource("source", new StringDeserializer(), new ByteArrayDeserializer(), "roses-operators")
                .addProcessor("operators", () -> monitor.watchOperatorTask(new StepProcessor()), "source")
                .addStateStore(
                        Stores.keyValueStoreBuilder(
                                Stores.inMemoryKeyValueStore("operators"), Serdes.Bytes(), Serdes.ByteArray()),
                        "operators");
    }

    private static void beginAndSend(KafkaProducer<byte[], byte[]> producer, String topic, int partition) {
        producer.beginTransaction();
        byte[] bytes = MessageSerde.serialize(new VersionBarrier(1));
        var _ = producer.send(new ProducerRecord<>(topic, partition, bytes, bytes));
        producer.flush();
    }

    @Test
    void reportsOnlyStalledPartitions(@TempDir Path directory) throws Exception {
        EngineContext context = new EngineContext(
                Settings.defaults().with(Setting.CLUSTER_PARTITIONS, "4"),
                Map.of(),
                new ManualClock(),
                new ConsumerLogger(messages::add));
        try (LocalBroker broker = new LocalBroker(directory.resolve("broker"));
                KafkaClients kafka = KafkaClients.connect(
                        new ClientSettings(broker.getAddress(), Map.of("transaction.timeout.ms", "3000")), context);
                KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(
                        Map.of(
                                "bootstrap.servers",
                                broker.getAddress(),
                                "transactional.id",
                                "roses-" + new UUID(0, 0) + "-1",
                                "transaction.timeout.ms",
                                "600000"),
                        new ByteArraySerializer(),
                        new ByteArraySerializer());
                PartitionMonitor monitor = new PartitionMonitor(kafka, context, new SimpleMeterRegistry());
                KafkaStreams streams = monitor.createStreams(createTopology(monitor), directory.resolve("state"))) {
            kafka.getAdmin()
                    .createTopics(List.of(new NewTopic("roses-operators-changelog", 4, (short) 1)))
                    .all()
                    .get();
            kafka.sendMessage(Topic.OPERATORS, BLOCKED_PARTITION, new VersionBarrier(1))
                    .get();
            kafka.sendMessage(Topic.OPERATORS, BUSY_PARTITION, new VersionBarrier(1))
                    .get();
            kafka.sendMessage(Topic.OPERATORS, RESTORING_PARTITION, new VersionBarrier(1))
                    .get();
            // No stage consumes this topic.
            kafka.sendMessage(Topic.POLLS, 0, new VersionBarrier(1)).get();
            producer.initTransactions();
            beginAndSend(producer, "roses-operators", IDLE_PARTITION);
            producer.abortTransaction();
            beginAndSend(producer, "roses-operators-changelog", RESTORING_PARTITION);
            streams.start();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> kafka.getAdmin()
                            .listConsumerGroupOffsets("roses")
                            .partitionsToOffsetAndMetadata()
                            .get()
                            .containsKey(new TopicPartition("roses-operators", BLOCKED_PARTITION)));
            monitor.start();

            await().atMost(Duration.ofMinutes(1)).until(() -> messages.size() >= 3);
            assertThat(messages)
                    .map(message -> message.replace(" has not advanced for 18 s", ""))
                    .containsExactlyInAnyOrder(
                            "Stalled: topic roses-operators-changelog partition 3: an open transaction holds its last"
                                    + " stable offset at 0",
                            "Stalled: topic roses-polls partition 0: its records from offset 0 are not processed",
                            "Stalled: topic roses-operators partition 0: its first buffered message is not processed");

            isBlocked = false;
            producer.commitTransaction();
            kafka.getAdmin()
                    .deleteRecords(Map.of(new TopicPartition("roses-polls", 0), RecordsToDelete.beforeOffset(1)))
                    .all()
                    .get();
            await().atMost(Duration.ofMinutes(1)).until(() -> monitor.getError().isEmpty());
            assertThat(messages).hasSize(6);
        }
    }
}
