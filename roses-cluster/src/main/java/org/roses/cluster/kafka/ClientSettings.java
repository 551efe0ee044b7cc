package org.roses.cluster.kafka;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.roses.core.RosesException;

/** User-supplied Kafka client settings. They override the defaults of ROSES, but not its required values. */
public record ClientSettings(String bootstrapServers, Map<String, String> overrides) {
    private static final String MAX_TIMEOUT_MILLIS = Integer.toString(Integer.MAX_VALUE);
    private static final Map<String, String> BATCH_DEFAULTS = Map.of("batch.size", "262144", "compression.type", "lz4");
    private static final Map<String, String> GROUP_DEFAULTS =
            Map.of("session.timeout.ms", "10000", "heartbeat.interval.ms", "1000");

    /** Reads {@code file} in the .properties format that Kafka's own tools use. */
    public static ClientSettings of(String bootstrapServers, Optional<Path> file) {
        Properties properties = new Properties();
        if (file.isPresent()) {
            try {
                properties.load(new StringReader(Files.readString(file.get()).replace("\uFEFF", "")));
            } catch (IOException exception) {
                throw new RosesException(file.get() + ": " + RosesException.getReason(exception), exception);
            } catch (IllegalArgumentException exception) {
                throw new RosesException(file.get() + ": a backslash is not followed by a valid escape", exception);
            }
        }
        return new ClientSettings(
                bootstrapServers,
                properties.stringPropertyNames().stream()
                        .collect(Collectors.toMap(key -> key, properties::getProperty)));
    }

    Map<String, Object> getAdminConfig() {
        return mergeConfig(
                "admin.", Map.of("default.api.timeout.ms", "15000", "request.timeout.ms", "15000"), Map.of());
    }

    /** Sends wait for an unavailable broker without a timeout. */
    Map<String, Object> getProducerConfig() {
        return mergeConfig(
                "producer.",
                BATCH_DEFAULTS,
                Map.of(
                        "acks",
                        "all",
                        "enable.idempotence",
                        "true",
                        "delivery.timeout.ms",
                        MAX_TIMEOUT_MILLIS,
                        "max.block.ms",
                        MAX_TIMEOUT_MILLIS));
    }

    Map<String, Object> getConsumerConfig() {
        Map<String, String> defaults = new HashMap<>(GROUP_DEFAULTS);
        defaults.putAll(Map.of("max.poll.records", "5000", "max.partition.fetch.bytes", "4194304"));
        return mergeConfig(
                "consumer.",
                defaults,
                Map.of(
                        "isolation.level",
                        "read_committed",
                        "enable.auto.commit",
                        "false",
                        "auto.offset.reset",
                        "none",
                        "allow.auto.create.topics",
                        "false"));
    }

    /** Returns the transaction timeout of Kafka Streams, whose default is 10 seconds. */
    long getTransactionTimeoutMillis() {
        String key = "transaction.timeout.ms";
        return (Long) ConfigDef.parseType(
                key, mergeConfig("producer.", Map.of(key, "10000"), Map.of()).get(key), ConfigDef.Type.LONG);
    }

    Properties getStreamsConfig(String clusterName, Path stateDirectory, short replicationFactor) {
        Properties config = new Properties();
        List.of(BATCH_DEFAULTS, GROUP_DEFAULTS).forEach(config::putAll);
        config.put("topic.min.insync.replicas", Topic.getMinInSyncReplicas(replicationFactor));
        // A changelog keeps its tombstones for one day, so older local state could keep keys that were deleted.
        config.put(
                "state.cleanup.dir.max.age.ms",
                Long.toString(Duration.ofHours(12).toMillis()));
        config.putAll(Map.of(
                "replication.factor",
                Short.toString(replicationFactor),
                "poll.ms",
                "25",
                "linger.ms",
                "10",
                "probing.rebalance.interval.ms",
                "60000",
                "statestore.cache.max.bytes",
                "0"));
        config.putAll(overrides);
        config.putAll(Map.of(
                "bootstrap.servers",
                bootstrapServers,
                "application.id",
                clusterName,
                "processing.guarantee",
                "exactly_once_v2",
                "state.dir",
                stateDirectory.toString()));
        // PartitionProcessor skips the records that it has already processed.
        config.put("main.consumer.auto.offset.reset", "earliest");
        return config;
    }

    private Map<String, Object> mergeConfig(String prefix, Map<String, String> defaults, Map<String, String> required) {
        Map<String, Object> config = new HashMap<>(defaults);
        config.putAll(overrides);
        overrides.forEach((key, value) -> {
            if (key.startsWith(prefix)) {
                config.put(key.substring(prefix.length()), value);
            }
        });
        // These settings would give different clients the same identity.
        config.keySet().removeAll(Set.of("group.id", "group.instance.id", "group.protocol", "transactional.id"));
        config.putAll(required);
        config.put("bootstrap.servers", bootstrapServers);
        return config;
    }

    /** Omits the overrides, which may contain secrets. */
    @Override
    public String toString() {
        return bootstrapServers;
    }
}
