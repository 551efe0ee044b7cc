package org.roses.cluster.kafka;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.roses.cluster.message.Fragment;
import org.roses.cluster.message.MessageSerde;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.settings.ByteSizes;
import org.roses.core.text.VisibleText;
import org.roses.engine.EngineContext;
import org.roses.engine.StorageHealth;

/** A node's Kafka clients, except those that Kafka Streams creates. Thread-safe. */
public final class KafkaClients implements MessageSender, AutoCloseable {
    private static final Duration HEALTH_CHECK_INTERVAL = Duration.ofSeconds(2);
    private static final int HEALTH_CHECK_TIMEOUT_MILLIS = 8_000;

    private final ScheduledExecutorService healthCheckExecutor =
            Executors.newSingleThreadScheduledExecutor(Threads.createThreadFactory("kafka"));
    // The producer blocks while its buffer is full or no broker is available.
    private final ExecutorService sendExecutor = Executors.newSingleThreadExecutor(Threads.createThreadFactory("send"));
    private final ClientSettings clientSettings;
    private final Admin admin;
    private final TopicLayout layout;
    private final KafkaProducer<String, byte[]> producer;
    private final StorageHealth health;
    private final Clock clock;

    private KafkaClients(ClientSettings clientSettings, Admin admin, TopicLayout layout, EngineContext context) {
        this.clientSettings = clientSettings;
        this.admin = admin;
        this.layout = layout;
        this.producer = new KafkaProducer<>(
                clientSettings.getProducerConfig(), new StringSerializer(), new ByteArraySerializer());
        this.health = new StorageHealth(context.logger());
        this.clock = context.clock();
    }

    /** Connects to Kafka and creates missing topics. */
    public static KafkaClients connect(ClientSettings clientSettings, EngineContext context) {
        Admin admin = null;
        try {
            admin = Admin.create(clientSettings.getAdminConfig());
            KafkaClients kafka = new KafkaClients(
                    clientSettings,
                    admin,
                    TopicLayout.ensureTopics(admin, clientSettings, context.settings()),
                    context);
            admin = null;
            Threads.scheduleRepeating(kafka.healthCheckExecutor, HEALTH_CHECK_INTERVAL, kafka::checkHealth);
            return kafka;
        } catch (ExecutionException | InterruptedException | KafkaException | IllegalArgumentException exception) {
            throw new RosesException(
                    "Kafka at " + clientSettings + " cannot be used: " + describeError(exception), exception);
        } finally {
            if (admin != null) {
                admin.close(Duration.ZERO);
            }
        }
    }

    /**
     * Returns a one-line description of the first {@link RosesException} in the cause chain, or else of the root cause.
     */
    public static String describeError(Throwable exception) {
        List<Throwable> causes =
                Stream.iterate(exception, Objects::nonNull, Throwable::getCause).toList();
        Throwable cause = causes.stream()
                .filter(RosesException.class::isInstance)
                .findFirst()
                .orElse(causes.getLast());
        return switch (cause) {
            case TimeoutException _ -> "no response, or security.protocol does not match the broker";
            case FileSystemException fileException ->
                fileException.getFile() + ": " + RosesException.getReason(fileException);
            case KafkaException _, IOException _ -> VisibleText.collapseWhitespace(String.valueOf(cause.getMessage()));
            // The exception's message could contain a password.
            case IllegalArgumentException _
            when String.valueOf(cause.getMessage()).contains("JAAS") -> "sasl.jaas.config is missing or not valid";
            case IllegalArgumentException _
            when isThrownByKafka(cause) -> VisibleText.collapseWhitespace(String.valueOf(cause.getMessage()));
            default -> RosesException.formatMessage(cause);
        };
    }

    public static boolean isThrownByKafka(Throwable exception) {
        return Stream.of(exception.getStackTrace())
                .limit(1)
                .anyMatch(frame -> frame.getClassName().startsWith("org.apache.kafka."));
    }

    @Override
    public TopicLayout getLayout() {
        return layout;
    }

    Admin getAdmin() {
        return admin;
    }

    ClientSettings getClientSettings() {
        return clientSettings;
    }

    Properties getStreamsConfig(Path stateDirectory) {
        return clientSettings.getStreamsConfig(layout.name(), stateDirectory, layout.replicationFactor());
    }

    /** The consumer joins a consumer group if {@code groupName} is present. */
    public KafkaConsumer<String, byte[]> createConsumer(Optional<String> groupName) {
        Map<String, Object> config = clientSettings.getConsumerConfig();
        groupName.ifPresent(
                name -> config.putAll(Map.of("group.id", layout.name() + "-" + name, "auto.offset.reset", "latest")));
        return new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public CompletableFuture<Void> sendMessage(Topic topic, int partition, MessageSerde.Message message) {
        byte[] bytes = MessageSerde.serialize(message);
        // Leave a margin, because the records derived from this one must also fit.
        int maxBytes = MessageSerde.MAX_MESSAGE_BYTES * 3 / 4;
        if (bytes.length > maxBytes) {
            return CompletableFuture.failedFuture(new RosesException("a record of " + bytes.length
                    + " bytes exceeds the cluster's limit of " + ByteSizes.formatSize(maxBytes)));
        }
        String topicName = layout.getTopicName(topic);
        return CompletableFuture.allOf(Fragment.toRecordValues(bytes, clock.millis()).stream()
                        .map(value -> sendRecord(new ProducerRecord<>(topicName, partition, null, value)))
                        .toArray(CompletableFuture[]::new))
                .exceptionally(exception -> {
                    throw new RosesException(
                            "Kafka rejected a " + message.getClass().getSimpleName() + " record for topic " + topicName
                                    + ": " + describeError(exception),
                            exception);
                });
    }

    private CompletableFuture<Void> sendRecord(ProducerRecord<String, byte[]> record) {
        CompletableFuture<Void> future = new CompletableFuture<>();
        Threads.tryExecute(sendExecutor, () -> {
            try {
                var _ = producer.send(record, (_, exception) -> {
                    var _ = exception == null ? future.complete(null) : future.completeExceptionally(exception);
                });
            } catch (RuntimeException exception) {
                future.completeExceptionally(exception);
            }
        });
        return future;
    }

    public Optional<String> getError() {
        return health.getError();
    }

    private void checkHealth() {
        try {
            admin.describeCluster(new DescribeClusterOptions().timeoutMs(HEALTH_CHECK_TIMEOUT_MILLIS))
                    .clusterId()
                    .get();
            health.clearError();
        } catch (ExecutionException exception) {
            if (!healthCheckExecutor.isShutdown()) {
                health.setError("Kafka at " + clientSettings + " cannot be used: " + describeError(exception));
            }
        } catch (InterruptedException exception) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        healthCheckExecutor.shutdownNow();
        sendExecutor.shutdownNow();
        producer.close(Duration.ofSeconds(2));
        admin.close(Duration.ZERO);
    }
}
