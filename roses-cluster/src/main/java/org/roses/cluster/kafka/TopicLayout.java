package org.roses.cluster.kafka;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.text.Checksum;
import org.roses.core.text.Fingerprint;

/**
 * The configuration that a cluster's topics were created with.
 *
 * @param id identifies the cluster, even among clusters with the same name
 */
public record TopicLayout(String name, long id, int partitionCount, short replicationFactor) {
    private static final int DEFAULT_REPLICATION_FACTOR = 3;
    private static final int MAX_ATTEMPTS = 100;

    /** Creates missing topics and returns the layout. */
    static TopicLayout ensureTopics(Admin admin, ClientSettings clientSettings, Settings settings)
            throws ExecutionException, InterruptedException {
        String name = settings.get(Setting.CLUSTER_NAME);
        Set<String> existingTopics = admin.listTopics().names().get();
        int defaultFactor = Math.min(
                DEFAULT_REPLICATION_FACTOR,
                admin.describeCluster().nodes().get().size());
        short replicationFactor = (Short) ConfigDef.parseType(
                "replication.factor",
                clientSettings.overrides().getOrDefault("replication.factor", Integer.toString(defaultFactor)),
                ConfigDef.Type.SHORT);
        List<NewTopic> topics = Stream.of(Topic.values())
                .map(topic -> topic.toNewTopic(settings, replicationFactor))
                .toList();
        for (KafkaFuture<Void> creation : admin.createTopics(topics.stream()
                        .filter(topic -> !existingTopics.contains(topic.name()))
                        .toList())
                .values()
                .values()) {
            try {
                creation.get();
            } catch (ExecutionException exception) {
                if (!(exception.getCause() instanceof TopicExistsException)) {
                    throw exception;
                }
            }
        }
        Map<String, TopicDescription> descriptions = describeTopics(admin, Lists.map(topics, NewTopic::name));
        ToIntFunction<Topic> countPartitions = topic -> requireNonNull(descriptions.get(topic.getQualifiedName(name)))
                .partitions()
                .size();
        if (countPartitions.applyAsInt(Topic.POLLS) != countPartitions.applyAsInt(Topic.OPERATORS)
                || Stream.of(Topic.COMMANDS, Topic.CATALOG, Topic.RESULTS)
                        .anyMatch(topic -> countPartitions.applyAsInt(topic) != 1)) {
            throw new RosesException("the topics that start with '" + name
                    + "-' do not have the partition counts that ROSES requires. Set cluster.name to another name");
        }
        TopicDescription resultsTopic = requireNonNull(descriptions.get(Topic.RESULTS.getQualifiedName(name)));
        return new TopicLayout(
                name,
                Fingerprint.of(resultsTopic.topicId().toString()),
                countPartitions.applyAsInt(Topic.POLLS),
                (short) resultsTopic.partitions().get(0).replicas().size());
    }

    /** Retries, because a new topic's metadata reaches the brokers with a delay. */
    private static Map<String, TopicDescription> describeTopics(Admin admin, List<String> names)
            throws ExecutionException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            try {
                return admin.describeTopics(names).allTopicNames().get();
            } catch (ExecutionException exception) {
                if (attempt == MAX_ATTEMPTS || !(exception.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw exception;
                }
                Thread.sleep(100);
            }
        }
    }

    public String getTopicName(Topic topic) {
        return topic.getQualifiedName(name);
    }

    String getChangelogName(Topic inputTopic) {
        return name + "-" + PartitionProcessor.getProcessorName(inputTopic) + "-changelog";
    }

    static String formatPartition(TopicPartition partition) {
        return "topic " + partition.topic() + " partition " + partition.partition();
    }

    /** All sources of one host map to the same partition, regardless of port. */
    public int getPartition(Location source) {
        return getPartition(
                source.document() instanceof Location.Remote remote
                        ? remote.getKeyHostName()
                        : Location.getKeyWithoutSuffix(source.key()));
    }

    public int getPartition(String key) {
        return Math.floorMod(Checksum.combine(Checksum.of(key)), partitionCount);
    }
}
