package org.roses.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.coordinator.transaction.TransactionLog;
import org.apache.kafka.coordinator.transaction.TransactionState;
import org.junit.jupiter.api.Test;
import org.roses.cluster.kafka.ClientSettings;
import org.roses.core.settings.Setting;
import org.roses.server.Roses;
import org.roses.server.TestClient;

/** Runs nodes on a broker whose logs lack transaction markers, as after a restart during which Kafka omitted them. */
class LostMarkerIT extends ClusterTestBase {
    /**
     * Kills {@code target}, and restarts it without the markers of the last transaction that wrote results. The
     * producer's later transactions are removed entirely. Returns the partitions that lost a marker.
     */
    private List<String> removeLastMarkers(LocalBroker target) throws IOException {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", target.getAddress()))) {
            await().until(() -> admin.listTransactions().all().get().stream()
                    .noneMatch(listing -> listing.state().name().startsWith("PREPARE")));
        }
        target.close();
        Path logs = target.getLogDirectory();
        RecordBatch marker = readBatches(logs.resolve(getClusterName() + "-results-0")).stream()
                .filter(RecordBatch::isControlBatch)
                .toList()
                .getLast();
        truncateLog(logs.resolve("__transaction_state-0"), batch -> startsLaterTransaction(batch, marker));
        List<String> partitions = new ArrayList<>();
        try (DirectoryStream<Path> directories =
                Files.newDirectoryStream(logs, "{" + getClusterName() + ",__consumer_offsets}-*")) {
            for (Path partition : directories) {
                truncateLog(
                                partition,
                                batch -> batch.producerId() == marker.producerId()
                                        && batch.producerEpoch() >= marker.producerEpoch())
                        .filter(RecordBatch::isControlBatch)
                        .ifPresent(_ -> partitions.add(partition.getFileName().toString()));
            }
        }
        target.start();
        return partitions;
    }

    /** A marker has the epoch of the producer's next transaction. */
    private static boolean startsLaterTransaction(RecordBatch batch, RecordBatch marker) {
        var record = batch.iterator().next();
        return TransactionLog.read(record.key(), record.value())
                        instanceof TransactionLog.TxnRecord(var _, var metadata)
                && metadata.producerId() == marker.producerId()
                && (metadata.producerEpoch() > marker.producerEpoch()
                        || (metadata.producerEpoch() == marker.producerEpoch()
                                && metadata.state() == TransactionState.ONGOING));
    }

    private static Path getSegment(Path partition) {
        return partition.resolve("0".repeat(20) + ".log");
    }

    private static List<RecordBatch> readBatches(Path partition) throws IOException {
        List<RecordBatch> batches = new ArrayList<>();
        MemoryRecords.readableRecords(ByteBuffer.wrap(Files.readAllBytes(getSegment(partition))))
                .batches()
                .forEach(batches::add);
        return batches;
    }

    /** Truncates the log before the first batch that matches {@code predicate}, and returns that batch. */
    private static Optional<RecordBatch> truncateLog(Path partition, Predicate<RecordBatch> predicate)
            throws IOException {
        List<RecordBatch> batches = readBatches(partition);
        try (FileChannel segment = FileChannel.open(getSegment(partition), StandardOpenOption.WRITE)) {
            segment.truncate(batches.stream()
                    .takeWhile(predicate.negate())
                    .mapToLong(RecordBatch::sizeInBytes)
                    .sum());
        }
        return batches.stream().filter(predicate).findFirst();
    }

    private String getClusterName() {
        return settings.get(Setting.CLUSTER_NAME);
    }

    /** Leaves a cluster whose last transaction committed item B to the {@code distinct} feed {@code once}. */
    private void publishAndStop(Roses node) {
        registerSources(node, "a");
        node.execute("create feed once from a distinct on title");
        publishItems(node, "a", "A");
        publishItems(node, "a", "B", "A");
        assertThat(readTitles(node, "once")).containsExactly("B", "A");
        node.close();
    }

    private void assertFeedContinues(Roses node) {
        await().until(() -> readMetric(createClient(node), "roses_cluster_partitions") == 4);
        publishItems(node, "a", "C", "B", "A");
        await().untilAsserted(() -> assertThat(readTitles(node, "once")).containsExactly("C", "B", "A"));
        assertThat(createClient(node).sendGet("/health").statusCode()).isEqualTo(200);
    }

    /** Aborts a transaction of a dead node. Committing it would corrupt the state and stop the result log. */
    @SuppressWarnings("removal") // Only a group member can obtain a ConsumerGroupMetadata otherwise.
    private void abortTransaction(LocalBroker target) {
        String name = getClusterName();
        String transactionalId = name + "-" + new UUID(0, 0) + "-1";
        try (KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", target.getAddress(), "transactional.id", transactionalId),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            byte[] invalid = {'B'};
            for (int partition = 0; partition < 4; partition++) {
                var _ = producer.send(new ProducerRecord<>(name + "-operators-changelog", partition, invalid, invalid));
            }
            var _ = producer.send(new ProducerRecord<>(name + "-results", 0, invalid, invalid));
            producer.sendOffsetsToTransaction(
                    Map.of(new TopicPartition(name + "-commands", 0), new OffsetAndMetadata(0)),
                    new ConsumerGroupMetadata(name));
            producer.flush();
            producer.abortTransaction();
        }
    }

    @Test
    void distinctFeedContinuesAfterLostAbortMarkers() throws IOException {
        publishAndStop(startNode("first"));
        abortTransaction(broker);
        assertThat(removeLastMarkers(broker)).hasSize(6);

        assertFeedContinues(startNode("second"));
        assertThat(messages)
                .filteredOn(message -> message.startsWith("Wrote the ABORT marker"))
                .hasSize(6);
    }

    @Test
    void distinctFeedKeepsItemAfterLostCommitMarkers() throws IOException {
        publishAndStop(startNode("first"));
        List<String> partitions = removeLastMarkers(broker);
        assertThat(partitions).contains(getClusterName() + "-results-0");

        assertFeedContinues(startNode("second"));
        assertThat(messages)
                .filteredOn(message -> message.startsWith("Wrote the COMMIT marker"))
                .hasSameSizeAs(partitions);
    }

    @Test
    void withoutClusterPermissionAbortIsResolvedAndCommitIsReported() throws Exception {
        int saslPort = LocalBroker.findFreePort();
        String login = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
        LocalBroker secured = new LocalBroker(
                directory.resolve("broker"),
                "listeners=CLIENT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d,SASL://127.0.0.1:" + saslPort,
                "listener.security.protocol.map=CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL:SASL_PLAINTEXT",
                "sasl.enabled.mechanisms=PLAIN",
                "listener.name.sasl.plain.sasl.jaas.config=" + login + "user_roses=\"test\";",
                "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "allow.everyone.if.no.acl.found=true",
                "super.users=User:ANONYMOUS");
        closeActions.push(secured::close);
        // The stall timeout is six transaction timeouts.
        ClientSettings clientSettings = new ClientSettings(
                "127.0.0.1:" + saslPort,
                Map.of(
                        "security.protocol", "SASL_PLAINTEXT",
                        "sasl.mechanism", "PLAIN",
                        "sasl.jaas.config", login + "username=\"roses\" password=\"test\";",
                        "transaction.timeout.ms", "5000"));
        Function<String, Roses> startSecuredNode =
                name -> createNode(name).startServing(clientSettings, Optional.empty());
        allowOnCluster(secured, AclOperation.DESCRIBE);
        publishAndStop(startSecuredNode.apply("first"));
        abortTransaction(secured);
        assertThat(removeLastMarkers(secured)).hasSize(6);

        Roses second = startSecuredNode.apply("second");
        assertFeedContinues(second);
        second.close();
        assertThat(removeLastMarkers(secured)).contains(getClusterName() + "-results-0");

        Roses third = startSecuredNode.apply("third");
        TestClient client = createClient(third);
        await().atMost(Duration.ofMinutes(2))
                .until(() -> client.sendGet("/health").statusCode() == 503);
        assertThat(readMetric(client, "roses_cluster_stalled_partitions")).isPositive();
        await().untilAsserted(() -> assertThat(messages)
                .anyMatch(message -> message.matches("Stalled: topic " + getClusterName() + "-results partition 0 has"
                        + " not advanced for 30 s: the COMMIT marker .* requires the Alter permission .*")));
        assertThat(readTitles(third, "once")).containsExactly("B", "A");

        allowOnCluster(secured, AclOperation.ALTER);
        await().until(() -> client.sendGet("/health").statusCode() == 200);
        assertThat(readMetric(client, "roses_cluster_stalled_partitions")).isZero();
        await().untilAsserted(() -> assertThat(readTitles(third, "once")).containsExactly("C", "B", "A"));
    }

    /** Once the cluster resource has an ACL, the operations that no ACL allows are denied. */
    private static void allowOnCluster(LocalBroker target, AclOperation operation) throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", target.getAddress()))) {
            admin.createAcls(List.of(new AclBinding(
                            new ResourcePattern(ResourceType.CLUSTER, "kafka-cluster", PatternType.LITERAL),
                            new AccessControlEntry("User:roses", "*", operation, AclPermissionType.ALLOW))))
                    .all()
                    .get();
        }
    }
}
