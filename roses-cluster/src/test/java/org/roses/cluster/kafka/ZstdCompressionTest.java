package org.roses.cluster.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

/** The build overrides the zstd-jni version that Kafka declares with the one that the fetcher uses. */
class ZstdCompressionTest {
    @Test
    void kafkaReadsAndWritesRecordsWithManagedZstdVersion() {
        byte[] value = "item ".repeat(100_000).getBytes(UTF_8);
        MemoryRecords records = MemoryRecords.withRecords(Compression.zstd().build(), new SimpleRecord(value));

        assertThat(records.sizeInBytes()).isLessThan(1_000);
        assertThat(records.records().iterator().next().value()).isEqualTo(ByteBuffer.wrap(value));
    }
}
