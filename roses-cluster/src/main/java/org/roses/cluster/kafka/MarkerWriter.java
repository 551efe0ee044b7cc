package org.roses.cluster.kafka;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.DefaultHostResolver;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.TransactionResult;
import org.apache.kafka.common.requests.WriteTxnMarkersRequest;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.LogContext;

/** Writes the markers that end hanging transactions. */
record MarkerWriter(ClientSettings clientSettings, TopicLayout layout) {
    private static final int TIMEOUT_MILLIS = 15_000;

    /**
     * Sends the request that {@code Admin.abortTransaction} sends, because Kafka has no public method for a commit.
     * The marker has the transaction's own epoch, so the leader rejects it once the producer has written a later one.
     *
     * @throws ClusterAuthorizationException without the Alter permission on the cluster
     */
    void writeMarker(OpenTransaction transaction, TransactionResult result, Node leader) throws IOException {
        WriteTxnMarkersRequest.Builder request =
                new WriteTxnMarkersRequest.Builder(List.of(new WriteTxnMarkersRequest.TxnMarkerEntry(
                        transaction.producerId(),
                        (short) transaction.producerEpoch(),
                        transaction.coordinatorEpoch(),
                        result,
                        List.of(transaction.partition()),
                        (short) 0)));
        try (Metrics metrics = new Metrics();
                NetworkClient client = createNetworkClient(leader, metrics)) {
            if (!NetworkClientUtils.awaitReady(client, leader, Time.SYSTEM, TIMEOUT_MILLIS)) {
                throw new IOException("broker " + leader.id() + " did not respond in " + TIMEOUT_MILLIS + " ms");
            }
            NetworkClientUtils.sendAndReceive(
                            client,
                            client.newClientRequest(leader.idString(), request, Time.SYSTEM.milliseconds(), true),
                            Time.SYSTEM)
                    .responseBody()
                    .errorCounts()
                    .keySet()
                    .forEach(Errors::maybeThrow);
        }
    }

    /**
     * Makes the coordinator write abort markers, by aborting a new transaction in the same partitions. Needs no cluster
     * permission, but fences the running producer. A commit cannot be completed like this: any failure would abort it.
     */
    @SuppressWarnings("removal") // Only a group member can obtain a ConsumerGroupMetadata otherwise.
    void abortWithPadding(String transactionalId, List<TopicPartition> partitions)
            throws ExecutionException, InterruptedException, TimeoutException {
        Map<String, Object> config = clientSettings.getProducerConfig();
        config.putAll(Map.of("transactional.id", transactionalId, "max.block.ms", TIMEOUT_MILLIS));
        KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        try {
            producer.initTransactions();
            producer.beginTransaction();
            for (TopicPartition partition : partitions) {
                if (partition.topic().equals(TransactionResolver.OFFSETS_TOPIC)) {
                    producer.sendOffsetsToTransaction(
                            Map.of(new TopicPartition(layout.getTopicName(Topic.RESULTS), 0), new OffsetAndMetadata(0)),
                            new ConsumerGroupMetadata(layout.name()));
                } else {
                    producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), new byte[0], null))
                            .get(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
                }
            }
            producer.abortTransaction();
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    private NetworkClient createNetworkClient(Node broker, Metrics metrics) {
        Map<String, Object> config = clientSettings.getAdminConfig();
        config.put("metadata.recovery.strategy", "none");
        return ClientUtils.createNetworkClient(
                new AdminClientConfig(config),
                List.of(Utils.formatAddress(broker.host(), broker.port())),
                "roses-marker-writer",
                metrics,
                "marker-writer",
                new LogContext(),
                new ApiVersions(),
                Time.SYSTEM,
                1,
                TIMEOUT_MILLIS,
                null,
                new ManualMetadataUpdater(List.of(broker)),
                new DefaultHostResolver(),
                null,
                null);
    }
}
