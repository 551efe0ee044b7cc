package org.roses.cluster.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.cluster.message.Fragment;

class TaskStateStoreTest {
    private static final StateKey KEY = StateKey.of('I').appendLong(7);

    private final KeyValueStore<Bytes, byte[]> changelog =
            Stores.inMemoryKeyValueStore("test").get();

    private static byte[] createValue(int length) {
        byte[] value = new byte[length];
        new Random(length).nextBytes(value);
        return value;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, Fragment.MAX_BYTES, Fragment.MAX_BYTES + 1, 2 * Fragment.MAX_BYTES, 3_000_000})
    void nextOwnerReadsValueWhoseRecordsFitBrokerLimit(int length) {
        new TaskStateStore(changelog).putBytes(KEY, createValue(length));

        TaskStateStore restored = new TaskStateStore(changelog);
        assertThat(restored.getBytes(KEY).orElseThrow()).isEqualTo(createValue(length));
        assertThat(restored.listKeys(StateKey.of('I'))).containsExactly(KEY);
        try (KeyValueIterator<Bytes, byte[]> records = changelog.all()) {
            records.forEachRemaining(record -> assertThat(record.value.length).isLessThan(1_000_000));
        }
    }

    @Test
    void replacingOrDeletingValueRemovesItsContinuations() {
        new TaskStateStore(changelog).putBytes(KEY, createValue(3_000_000));
        TaskStateStore restored = new TaskStateStore(changelog);

        restored.putBytes(KEY, createValue(1_000_000));
        assertThat(restored.getBytes(KEY).orElseThrow()).isEqualTo(createValue(1_000_000));
        assertThat(changelog.approximateNumEntries()).isEqualTo(2);

        restored.delete(KEY);
        assertThat(changelog.approximateNumEntries()).isZero();
    }

    @Test
    void readsWholeValueOfFirstRelease() {
        changelog.put(KEY.bytes(), createValue(3_000_000));

        assertThat(new TaskStateStore(changelog).getBytes(KEY).orElseThrow()).isEqualTo(createValue(3_000_000));
    }
}
