package org.roses.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.MessageSerde;

class CatalogTopicCodecTest {
    private final CatalogTopicCodec.PartCounts partCounts = new CatalogTopicCodec.PartCounts(new HashMap<>());
    private final Map<String, ConsumerRecord<String, byte[]>> compactedTopic = new LinkedHashMap<>();

    private static CatalogRecord createRecord(int length) {
        return new CatalogRecord.Statement("s".repeat(length), Optional.empty());
    }

    private void appendRecord(String key, byte[] value) {
        compactedTopic.put(key, new ConsumerRecord<>("catalog", 0, 0, key, value));
    }

    private void publishRecord(String key, CatalogRecord record) {
        CatalogTopicCodec.encodeRecord(key, record, partCounts, (topicKey, value) -> {
            assertThat(topicKey.length() + (value == null ? 0 : value.length)).isLessThan(1_000_000);
            appendRecord(topicKey, value);
        });
    }

    @Test
    void decodesLatestValueAsItGrowsShrinksAndIsDeleted() {
        for (CatalogRecord record : List.of(
                createRecord(1), createRecord(3_000_000), createRecord(1_000_000), new CatalogRecord.Tombstone())) {
            publishRecord("file:f", record);
            assertThat(CatalogTopicCodec.decodeRecords(compactedTopic)).isEqualTo(Map.of("file:f", record));
        }
        assertThat(compactedTopic.values()).allMatch(record -> record.value() == null);
        assertThat(partCounts.byKey()).isEmpty();
    }

    @Test
    void storesKeyThatExceedsBrokerLimit() {
        String key = "source:" + "k".repeat(2_000_000);

        publishRecord(key, createRecord(1));

        assertThat(CatalogTopicCodec.decodeRecords(compactedTopic)).isEqualTo(Map.of(key, createRecord(1)));
    }

    @Test
    void readsWholeRecordOfFirstRelease() {
        appendRecord("file:f", MessageSerde.serialize(createRecord(3_000_000)));

        assertThat(CatalogTopicCodec.decodeRecords(compactedTopic))
                .isEqualTo(Map.of("file:f", createRecord(3_000_000)));
    }
}
