package org.roses.cluster.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.BytesDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.roses.core.RosesException;

/** Derives deleted consumer group offsets from changelogs that the first release wrote, which have no input position. */
public final class OffsetRestorer {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(500);

    // The key of a message in an operator partition's buffer is this prefix, a timestamp and the message's offset.
    private static final byte BUFFER_PREFIX = 'B';
    private static final int BUFFER_OFFSET_INDEX = 1 + Long.BYTES;

    // A source partition writes this key and deletes others during retention, which no input record causes.
    private static final StateKey RETENTION_TIME_KEY = StateKey.of('W');

    private OffsetRestorer() {}

    /** Must be called before this node joins the group. */
    public static void restoreOffsets(KafkaClients kafka) {
        TopicLayout layout = kafka.getLayout();
        try (KafkaConsumer<Bytes, byte[]> consumer = new KafkaConsumer<>(
                kafka.getClientSettings().getConsumerConfig(), new BytesDeserializer(), new ByteArrayDeserializer())) {
            Map<TopicPartition, TopicPartition> changelogs = new HashMap<>();
            for (Topic topic : Topic.INPUTS) {
                consumer.partitionsFor(layout.getChangelogName(topic))
                        .forEach(info -> changelogs.put(
                                new TopicPartition(layout.getTopicName(topic), info.partition()),
                                new TopicPartition(info.topic(), info.partition())));
            }
            if (changelogs.isEmpty()) {
                return;
            }
            Map<TopicPartition, OffsetAndMetadata> committed = kafka.getAdmin()
                    .listConsumerGroupOffsets(layout.name())
                    .partitionsToOffsetAndMetadata()
                    .get();
            Map<TopicPartition, OffsetAndMetadata> restored = new HashMap<>();
            changelogs.keySet().removeIf(input -> committed.get(input) != null);
            changelogs.forEach((input, changelog) -> findNextOffset(consumer, input, changelog, layout)
                    .ifPresent(offset -> restored.put(input, new OffsetAndMetadata(offset))));
            if (!restored.isEmpty()) {
                kafka.getAdmin()
                        .alterConsumerGroupOffsets(layout.name(), restored)
                        .all()
                        .get();
            }
        } catch (ExecutionException | InterruptedException | KafkaException exception) {
            // The group has a member, which has restored the offsets before it joined.
            if (!(exception.getCause() instanceof UnknownMemberIdException)) {
                throw new RosesException(
                        "the offsets of consumer group " + layout.name() + " cannot be checked or restored: "
                                + KafkaClients.describeError(exception),
                        exception);
            }
        }
    }

    /** Returns empty if {@code input} or {@code changelog} is empty, or if {@code changelog} has the input position. */
    private static OptionalLong findNextOffset(
            KafkaConsumer<Bytes, byte[]> consumer, TopicPartition input, TopicPartition changelog, TopicLayout layout) {
        boolean isPolls = input.topic().equals(layout.getTopicName(Topic.POLLS));
        Map<TopicPartition, Long> endOffsets = consumer.endOffsets(List.of(input, changelog));
        if (Objects.equals(consumer.beginningOffsets(List.of(input)).get(input), endOffsets.get(input))) {
            return OptionalLong.empty();
        }
        consumer.assign(List.of(changelog));
        consumer.seekToBeginning(List.of(changelog));
        long lastBufferedOffset = -1;
        long lastTimestamp = -1;
        while (consumer.position(changelog) < requireNonNull(endOffsets.get(changelog))) {
            for (ConsumerRecord<Bytes, byte[]> record : consumer.poll(POLL_TIMEOUT)) {
                StateKey key = new StateKey(record.key());
                if (key.equals(PartitionProcessor.POSITION_KEY)) {
                    return OptionalLong.empty();
                }
                if (record.key().get()[0] == BUFFER_PREFIX) {
                    lastBufferedOffset = Math.max(lastBufferedOffset, key.readLong(BUFFER_OFFSET_INDEX));
                }
                if (!isPolls || (record.value() != null && !key.equals(RETENTION_TIME_KEY))) {
                    lastTimestamp = record.timestamp();
                }
            }
        }
        if (lastBufferedOffset >= 0) {
            return OptionalLong.of(lastBufferedOffset + 1);
        }
        if (lastTimestamp < 0) {
            return OptionalLong.empty();
        }
        // A write has the timestamp of its input record, and repeating the last such record changes no result. An
        // operator
        // partition has no buffer key only if it was idle for long enough that compaction removed them all.
        OffsetAndTimestamp next =
                consumer.offsetsForTimes(Map.of(input, lastTimestamp)).get(input);
        return OptionalLong.of(next == null ? requireNonNull(endOffsets.get(input)) : next.offset());
    }
}
