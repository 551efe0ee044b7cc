package org.roses.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.kafka.TopicLayout;
import org.roses.cluster.message.CatalogCommand;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.OperatorMessage;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.StreamItem;
import org.roses.core.settings.Setting;
import org.roses.server.Roses;
import org.roses.server.TestClient;

/** Clusters that resume from what Kafka has stored. */
class ClusterRestartTest extends ClusterTestBase {
    @BeforeEach
    void useOnePartition() {
        settings = settings.with(Setting.CLUSTER_PARTITIONS, "1");
    }

    /** Without input positions, the changelogs are as the first release wrote them. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deletedConsumerGroupNeitherRepeatsNorSkipsRecords(boolean hasInputPositions) throws Exception {
        String name = settings.get(Setting.CLUSTER_NAME);
        Roses node = startNode("node");
        registerSources(node, "a");
        node.execute("create feed once from a distinct on title");
        publishItems(node, "a", "B", "A");
        sendMessage(Topic.COMMANDS, createListMembers("first"));
        sendMessage(Topic.COMMANDS, createListMembers("second"));
        node.execute("create feed all from a");
        StreamItem stored = node.readAnnotated("all", 1).getFirst();
        double version = readMetric(createClient(node), "roses_cluster_version");
        node.close();

        sendMessage(Topic.COMMANDS, createListMembers("third"));
        sendMessage(Topic.OPERATORS, new OperatorMessage.RoutedItems(1, 0, clock.millis(), true, List.of(stored)));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.getAddress()))) {
            await().ignoreExceptions()
                    .untilAsserted(() ->
                            admin.deleteConsumerGroups(List.of(name)).all().get());
            if (!hasInputPositions) {
                Utils.delete(directory.resolve("node").toFile());
                for (String topic : List.of("commands", "polls", "operators")) {
                    deleteInputPosition(admin, new TopicPartition(name + "-" + topic + "-changelog", 0));
                }
            }
        }
        int requestCount = site.getRequestHeaders("/a").size();
        Roses restarted = startNode("node");
        restarted.execute("create feed last from a");
        publishItems(restarted, "a", "C", "B", "A");

        TestClient client = createClient(restarted);
        assertThat(readTitles(restarted, "once")).containsExactly("C", "B", "A");
        assertThat(readMetric(client, "roses_cluster_version")).isEqualTo(version + 2);
        assertThat(readMetric(client, "roses_cluster_operator_items_total")).isEqualTo(2);
        assertThat(site.getRequestHeaders("/a")).hasSize(requestCount + 1);
        assertThat(messages).isEmpty();
    }

    @Test
    void largeItemsAndFilesFitDefaultBrokerLimit() throws IOException {
        Roses first = startNode("first");
        byte[] random = new byte[1_500_000];
        new Random(1).nextBytes(random);
        String text = HexFormat.ofDelimiter(" ").formatHex(random);
        Files.write(directory.resolve("first/files/large"), random);
        registerSources(first, "a");
        first.execute("create feed once from a distinct on title");
        site.serveDocument(
                "/a",
                LoopbackHttpServer.createRss("Large")
                        .replace("</item>", "<description>" + text + "</description></item>"));
        assertThat(first.refresh("a").error()).isEmpty();
        first.execute("create feed backfilled from a distinct on title last 9 days");
        first.close();

        Roses second = startNode("second");
        second.execute("create feed all from a");
        site.serveDocument("/a", LoopbackHttpServer.createRss("Large").replace("urn:", "urn:other:"));
        assertThat(second.refresh("a").error()).isEmpty();

        assertThat(directory.resolve("second/files/large")).hasBinaryContent(random);
        assertThat(readTitles(second, "all")).containsExactly("Large", "Large");
        for (String feed : List.of("once", "backfilled")) {
            assertThat(second.read(feed, 10))
                    .singleElement()
                    .matches(item -> item.summary().toString().contains(text));
        }
        assertThat(messages).isEmpty();
    }

    private static CatalogCommand createListMembers(String members) {
        return new CatalogCommand.ListMembers("unused", members.getBytes(UTF_8), List.of());
    }

    private KafkaProducer<byte[], byte[]> createProducer() {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.getAddress()), new ByteArraySerializer(), new ByteArraySerializer());
    }

    private void sendMessage(Topic topic, MessageSerde.Message message) throws Exception {
        String topicName = new TopicLayout(settings.get(Setting.CLUSTER_NAME), 0, 1, (short) 1).getTopicName(topic);
        try (KafkaProducer<byte[], byte[]> producer = createProducer()) {
            producer.send(new ProducerRecord<>(topicName, MessageSerde.serialize(message)))
                    .get();
        }
    }

    /** Appends the other records of {@code changelog} again, and truncates the originals. */
    private void deleteInputPosition(Admin admin, TopicPartition changelog) throws Exception {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, changelog.topic());
        AlterConfigOp allowDeletion =
                new AlterConfigOp(new ConfigEntry("cleanup.policy", "delete"), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(resource, List.of(allowDeletion)))
                .all()
                .get();
        try (KafkaProducer<byte[], byte[]> producer = createProducer();
                KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                        Map.of("bootstrap.servers", broker.getAddress(), "isolation.level", "read_committed"),
                        new ByteArrayDeserializer(),
                        new ByteArrayDeserializer())) {
            consumer.assign(List.of(changelog));
            consumer.seek(changelog, 0);
            long endOffset = consumer.endOffsets(List.of(changelog)).get(changelog);
            while (consumer.position(changelog) < endOffset) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    if (record.offset() < endOffset && record.key()[0] != 'O') {
                        producer.send(new ProducerRecord<>(
                                        record.topic(), 0, record.timestamp(), record.key(), record.value()))
                                .get();
                    }
                }
            }
            await().ignoreExceptions()
                    .untilAsserted(() -> admin.deleteRecords(Map.of(changelog, RecordsToDelete.beforeOffset(endOffset)))
                            .all()
                            .get());
        }
    }
}
