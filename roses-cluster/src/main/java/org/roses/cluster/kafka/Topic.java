package org.roses.cluster.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;

/** The cluster's topics, excluding the changelogs that Kafka Streams creates. */
public enum Topic {
    /** The input of the sequencer, which orders catalog changes. */
    COMMANDS,
    /** Compacted, and consumed by every node. */
    CATALOG,
    /** Partitioned by source host. */
    POLLS,
    /** Partitioned by the feed's assigned partition. */
    OPERATORS,
    /** The single-partition result log, consumed by every serving node. */
    RESULTS;

    /** The topics that a stage of the topology consumes. Each stage has one state store. */
    static final List<Topic> INPUTS = List.of(COMMANDS, POLLS, OPERATORS);

    String getQualifiedName(String clusterName) {
        return clusterName + "-" + name().toLowerCase(Locale.ROOT);
    }

    NewTopic toNewTopic(Settings settings, short replicationFactor) {
        String oneDayMillis = Long.toString(Duration.ofDays(1).toMillis());
        String keepLogMillis =
                Long.toString(settings.get(Setting.CLUSTER_KEEP_LOG).toMillis());
        Map<String, String> config = new HashMap<>();
        config.put("min.insync.replicas", getMinInSyncReplicas(replicationFactor));
        config.put("cleanup.policy", this == CATALOG ? "compact" : "delete");
        config.putAll(
                switch (this) {
                    // Delay compaction, because a node that replicates the catalog must see all records of each change.
                    case CATALOG -> Map.of("min.compaction.lag.ms", oneDayMillis, "delete.retention.ms", keepLogMillis);
                    // A lost poll updates no cache validator, so the poll is repeated.
                    case POLLS -> Map.of("retention.ms", oneDayMillis);
                    case COMMANDS, OPERATORS, RESULTS -> Map.of("retention.bytes", "-1", "retention.ms", keepLogMillis);
                });
        return new NewTopic(
                        getQualifiedName(settings.get(Setting.CLUSTER_NAME)),
                        this == POLLS || this == OPERATORS ? settings.get(Setting.CLUSTER_PARTITIONS) : 1,
                        replicationFactor)
                .configs(config);
    }

    static String getMinInSyncReplicas(short replicationFactor) {
        return replicationFactor > 2 ? "2" : "1";
    }
}
