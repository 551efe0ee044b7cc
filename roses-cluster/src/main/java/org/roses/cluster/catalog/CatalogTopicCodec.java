package org.roses.cluster.catalog;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.Fragment;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.core.text.Fingerprint;

/**
 * Stores catalog records of any size in the compacted topic. A large value continues under further keys. A long key is
 * replaced by its hash, and moves into the value.
 */
public final class CatalogTopicCodec {
    private static final String CONTINUATION_PREFIX = "continuation:";
    private static final String HASH_PREFIX = "hash:";
    private static final int MAX_KEY_LENGTH = 40_000;

    private CatalogTopicCodec() {}

    /** The number of Kafka records of each key that has more than one. */
    record PartCounts(Map<String, Integer> byKey) {}

    /** Updates {@code partCounts}. {@code sink} receives a null value for a tombstone. */
    static void encodeRecord(
            String key, CatalogRecord record, PartCounts partCounts, BiConsumer<String, byte @Nullable []> sink) {
        boolean isHashed = key.length() > MAX_KEY_LENGTH;
        String topicKey = isHashed ? HASH_PREFIX + new Fingerprint().add(key).toUrn() : key;
        List<byte[]> parts = record instanceof CatalogRecord.Tombstone && !isHashed
                ? List.of()
                : Fragment.splitBytes(MessageSerde.serialize(
                        isHashed ? new ResultLogRecord.CatalogVersion(Map.of(key, record)) : record));
        int previousCount = partCounts.byKey.getOrDefault(topicKey, 1);
        partCounts.byKey.compute(topicKey, (_, _) -> parts.size() > 1 ? parts.size() : null);
        for (int index = 0; index < Math.max(previousCount, parts.size()); index++) {
            sink.accept(getPartKey(topicKey, index), index < parts.size() ? parts.get(index) : null);
        }
    }

    /** {@code latestByKey} must have the last Kafka record of each key, for whole catalog changes. */
    public static Map<String, CatalogRecord> decodeRecords(Map<String, ConsumerRecord<String, byte[]>> latestByKey) {
        Map<String, CatalogRecord> records = new LinkedHashMap<>();
        latestByKey.forEach((key, record) -> {
            if (key.startsWith(CONTINUATION_PREFIX)) {
                return;
            }
            byte[] value = Fragment.joinBytes(IntStream.iterate(0, index -> index + 1)
                    .mapToObj(index -> latestByKey.get(getPartKey(key, index)))
                    .takeWhile(part -> part != null && part.value() != null)
                    .map(ConsumerRecord::value)
                    .toList());
            if (record.value() == null) {
                records.put(key, new CatalogRecord.Tombstone());
            } else if (key.startsWith(HASH_PREFIX)) {
                records.putAll(MessageSerde.deserialize(value, ResultLogRecord.CatalogVersion.class, record)
                        .records());
            } else {
                records.put(key, MessageSerde.deserialize(value, CatalogRecord.class, record));
            }
        });
        return records;
    }

    private static String getPartKey(String key, int index) {
        return index == 0 ? key : CONTINUATION_PREFIX + index + ":" + key;
    }
}
