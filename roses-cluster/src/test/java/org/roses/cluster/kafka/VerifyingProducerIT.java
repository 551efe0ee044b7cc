package org.roses.cluster.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.roses.cluster.LocalBroker;
import org.roses.core.Lists;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Settings;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;

/**
 * Makes Kafka omit real markers: transactions end while broker 2, which has their partition's only replica, is stopped.
 * The coordinator is on broker 1. No {@link PartitionMonitor} runs, so the producers must resolve them.
 */
class VerifyingProducerIT {
    private static final TopicPartition PARTITION = new TopicPartition("roses-results", 0);

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final List<String> messages = new CopyOnWriteArrayList<>();
    private KafkaClients kafka;
    private TransactionResolver resolver;

    @TempDir
    Path directory;

    private <T extends AutoCloseable> T closeAfterTest(T resource) {
        resources.push(resource);
        return resource;
    }

    @AfterEach
    void closeResources() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }

    private VerifyingProducer createProducer(int threadIndex) {
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                kafka.getClientSettings().bootstrapServers(),
                "transactional.id",
                "roses-" + new UUID(0, 0) + "-" + threadIndex,
                "transaction.timeout.ms",
                "600000");
        VerifyingProducer producer = new VerifyingProducer(config, resolver);
        resources.push(() -> producer.close(Duration.ZERO));
        producer.initTransactions();
        return producer;
    }

    private static Future<RecordMetadata> beginAndSend(VerifyingProducer producer, String value) {
        producer.beginTransaction();
        return producer.send(new ProducerRecord<>(PARTITION.topic(), 0, null, value.getBytes(UTF_8)));
    }

    private static void runTransaction(VerifyingProducer producer, String value, Consumer<VerifyingProducer> end) {
        Future<RecordMetadata> result = beginAndSend(producer, value);
        producer.flush();
        assertThat(result).succeedsWithin(Duration.ZERO);
        end.accept(producer);
    }

    @Test
    @Timeout(300)
    void transactionWithoutMarkerKeepsItsOutcome() throws Exception {
        LocalBroker first = closeAfterTest(new LocalBroker(directory.resolve("first")));
        Admin admin = closeAfterTest(Admin.create(first.getClientSettings().getAdminConfig()));
        // Create the transaction log and the other topics before broker 2 exists.
        admin.fenceProducers(List.of("other")).all().get();
        admin.createTopics(Stream.of(Topic.COMMANDS, Topic.CATALOG, Topic.POLLS, Topic.OPERATORS)
                        .map(topic -> new NewTopic(topic.getQualifiedName("roses"), 1, (short) 1))
                        .toList())
                .all()
                .get();
        LocalBroker second = closeAfterTest(first.startSecondBroker(directory.resolve("second")));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> admin.describeCluster().nodes().get().size() == 2);
        admin.createTopics(List.of(new NewTopic(PARTITION.topic(), Map.of(0, List.of(2)))))
                .all()
                .get();
        EngineContext context =
                new EngineContext(Settings.defaults(), Map.of(), new ManualClock(), new ConsumerLogger(messages::add));
        kafka = closeAfterTest(KafkaClients.connect(first.getClientSettings(), context));
        resolver = closeAfterTest(new TransactionResolver(kafka, context.logger()));

        List<VerifyingProducer> producers =
                IntStream.range(0, 4).mapToObj(this::createProducer).toList();
        for (int index = 0; index < 4; index++) {
            runTransaction(producers.get(index), "before" + index, _ -> {});
        }
        assertThat(resolver.resolveTransactions(resolver.listOpenTransactions(List.of(PARTITION))))
                .as("ongoing transactions")
                .isEmpty();
        assertThat(resolver.listOpenTransactions(List.of(PARTITION))).hasSize(4);

        second.getProcess().destroy();
        second.getProcess().onExit().get();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> resolver.describeLeaders().get(PARTITION).isEmpty());
        producers.get(0).commitTransaction();
        producers.get(1).abortTransaction();
        producers.get(2).commitTransaction();
        producers.get(2).close(Duration.ZERO);
        await().until(() -> admin.listTransactions().all().get().stream()
                        .filter(listing -> listing.state().name().startsWith("COMPLETE"))
                        .count()
                == 3);
        // These are queued, because the markers cannot be verified.
        var _ = beginAndSend(producers.get(0), "discarded");
        producers.get(0).abortTransaction();
        Future<RecordMetadata> queued = beginAndSend(producers.get(1), "after1");
        admin.fenceProducers(List.of("roses-" + new UUID(0, 0) + "-3")).all().get();
        second.start();

        runTransaction(producers.get(0), "after0", VerifyingProducer::abortTransaction);
        producers.get(1).commitTransaction();
        assertThat(queued).succeedsWithin(Duration.ZERO);
        runTransaction(createProducer(2), "after2", VerifyingProducer::abortTransaction);
        runTransaction(createProducer(3), "after3", VerifyingProducer::commitTransaction);

        KafkaConsumer<String, byte[]> consumer = closeAfterTest(kafka.createConsumer(Optional.empty()));
        consumer.assign(List.of(PARTITION));
        consumer.seek(PARTITION, 0);
        List<String> values = new ArrayList<>();
        while (!values.contains("after3")) {
            consumer.poll(Duration.ofSeconds(1)).forEach(record -> values.add(new String(record.value(), UTF_8)));
        }
        assertThat(values).containsExactly("before0", "before2", "after1", "after3");
        assertThat(messages)
                .containsAll(Lists.map(
                        List.of(0, 1, 2, 3),
                        offset -> "Wrote the " + (offset % 2 == 0 ? "COMMIT" : "ABORT")
                                + " marker that Kafka omitted for the transaction at offset " + offset
                                + " of topic roses-results partition 0."));
    }
}
