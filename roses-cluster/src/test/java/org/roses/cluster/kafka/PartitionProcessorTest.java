package org.roses.cluster.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.Fragment;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.VersionBarrier;
import org.roses.core.Lists;
import org.roses.core.fixtures.ManualClock;

class PartitionProcessorTest {
    private final KeyValueStore<Bytes, byte[]> store =
            Stores.inMemoryKeyValueStore("commands").get();
    private final MockProcessorContext<String, byte[]> context = new MockProcessorContext<>();
    private final List<MessageSerde.Message> received = new ArrayList<>();
    private PartitionProcessor processor;
    private long nextOffset;

    private final class EchoProcessor extends PartitionProcessor {
        EchoProcessor() {
            super(Topic.COMMANDS, new ManualClock());
        }

        @Override
        protected void open(TaskStateStore stateStore) {}

        @Override
        protected void processMessage(MessageSerde.Message message, long offset) {
            received.add(message);
            sendMessage(Topic.RESULTS, message);
        }
    }

    @BeforeEach
    void startNextOwner() {
        context.addStateStore(store);
        context.setCurrentSystemTimeMs(1);
        processor = new EchoProcessor();
        processor.init(context);
    }

    private static MessageSerde.Message createLargeMessage(String character) {
        return new CatalogRecord.Statement(character.repeat(2_000_000), Optional.empty());
    }

    private static List<byte[]> splitMessage(MessageSerde.Message message, long time) {
        return Fragment.toRecordValues(MessageSerde.serialize(message), time);
    }

    private void sendRecord(byte[] value, long timestamp) {
        context.setRecordMetadata("commands", 0, nextOffset++);
        processor.process(new Record<>(null, value, timestamp));
    }

    private void sendRecords(List<byte[]> values) {
        values.forEach(value -> sendRecord(value, 1));
    }

    /** Each barrier's version is also its record's timestamp. */
    private void sendBarriers(long... versions) {
        LongStream.of(versions)
                .forEach(version -> sendRecord(MessageSerde.serialize(new VersionBarrier(version)), version));
    }

    private List<Long> getReceivedVersions() {
        return Lists.map(received, message -> ((VersionBarrier) message).version());
    }

    @Test
    void processesOnlyNewRecordsAfterOffsetsAreReset() {
        sendBarriers(10, 30, 20);
        startNextOwner();
        nextOffset = 0;

        sendBarriers(10, 30, 20, 15, 40);

        assertThat(getReceivedVersions()).containsExactly(10L, 30L, 20L, 15L, 40L);
    }

    @Test
    void processesRecordsOfRecreatedTopic() {
        sendBarriers(10, 20, 30);
        startNextOwner();
        nextOffset = 0;

        sendBarriers(50, 40);

        assertThat(getReceivedVersions()).containsExactly(10L, 20L, 30L, 50L, 40L);
    }

    @Test
    void assemblesInterleavedFragmentsAcrossOwners() {
        List<byte[]> first = splitMessage(createLargeMessage("a"), 1);
        List<byte[]> second = splitMessage(createLargeMessage("b"), 1);

        sendRecords(List.of(first.get(0), second.get(0), first.get(1)));
        sendBarriers(1);
        startNextOwner();
        sendRecords(List.of(second.get(1), second.get(2), first.get(2)));

        assertThat(received).containsExactly(new VersionBarrier(1), createLargeMessage("b"), createLargeMessage("a"));
        assertThat(store.approximateNumEntries()).as("only the input position").isOne();
    }

    @Test
    void readsWholeRecordOfFirstReleaseAndSendsFragments() {
        sendRecords(List.of(MessageSerde.serialize(createLargeMessage("a"))));
        List<byte[]> output =
                Lists.map(context.forwarded(), forwarded -> forwarded.record().value());
        assertThat(output).extracting(value -> value.length).hasSize(3).allMatch(length -> length < 1_000_000);

        sendRecords(output);

        assertThat(received).containsExactly(createLargeMessage("a"), createLargeMessage("a"));
    }

    @Test
    void discardsIncompleteMessages() {
        List<byte[]> withoutEnd = splitMessage(createLargeMessage("a"), 1).subList(0, 2);
        List<byte[]> withoutStart = splitMessage(
                        createLargeMessage("b"), Duration.ofDays(8).toMillis())
                .subList(1, 3);

        sendRecords(withoutEnd);
        sendRecords(withoutStart);

        assertThat(received).isEmpty();
        assertThat(store.approximateNumEntries()).as("only the input position").isOne();
    }
}
