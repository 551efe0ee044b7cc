package org.roses.cluster.serving;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.Fragment;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.store.DataDirectory;
import org.roses.store.Store;
import org.slf4j.helpers.NOPLogger;

class ResultLogDecoderTest {
    private static final ResultLogRecord MESSAGE = new ResultLogRecord.CatalogVersion(
            Map.of("statement:f", new CatalogRecord.Statement("s".repeat(2_000_000), Optional.empty())));

    private DataDirectory dataDirectory;
    private Store store;

    @BeforeEach
    void openStore(@TempDir Path directory) {
        dataDirectory = DataDirectory.open(directory);
        store = new Store(dataDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER);
    }

    @AfterEach
    void closeStore() {
        store.close();
        dataDirectory.close();
    }

    private static List<byte[]> splitMessage(long time) {
        return Fragment.toRecordValues(MessageSerde.serialize(MESSAGE), time);
    }

    private List<ResultLogRecord> decodeBatch(List<byte[]> values, boolean isCommitted) {
        ResultLogDecoder decoder = new ResultLogDecoder(store);
        List<ResultLogRecord> messages = values.stream()
                .flatMap(value -> decoder.decodeRecord(new ConsumerRecord<>("results", 0, 0, "0", value)).stream())
                .toList();
        if (isCommitted) {
            decoder.deleteFragments();
        }
        return messages;
    }

    private int countFragments() {
        return store.read(
                snapshot -> snapshot.metadata().findByPrefix("fragment:").size());
    }

    @Test
    void keepsFragmentsUntilTheirMessageIsCommitted() {
        List<byte[]> fragments = splitMessage(1);

        assertThat(decodeBatch(fragments.subList(0, 2), true)).isEmpty();
        assertThat(decodeBatch(splitMessage(1), true)).containsExactly(MESSAGE);
        assertThat(decodeBatch(fragments.subList(2, 3), false)).containsExactly(MESSAGE);
        assertThat(decodeBatch(fragments.subList(2, 3), true)).containsExactly(MESSAGE);
        assertThat(countFragments()).isZero();
    }

    @Test
    void deletesExpiredFragments() {
        decodeBatch(splitMessage(1).subList(0, 2), true);
        assertThat(countFragments()).isEqualTo(2);

        decodeBatch(splitMessage(Duration.ofDays(8).toMillis()), true);
        assertThat(countFragments()).isZero();
    }

    @Test
    void readsWholeRecordOfFirstRelease() {
        assertThat(decodeBatch(List.of(MessageSerde.serialize(MESSAGE)), true)).containsExactly(MESSAGE);
    }
}
