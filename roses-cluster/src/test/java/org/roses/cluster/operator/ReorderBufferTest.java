package org.roses.cluster.operator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.roses.cluster.kafka.TaskStateStore;
import org.roses.cluster.message.OperatorMessage;

class ReorderBufferTest {
    private final TaskStateStore stateStore =
            new TaskStateStore(Stores.inMemoryKeyValueStore("test").get());
    private long nanos;
    private ReorderBuffer buffer = new ReorderBuffer(stateStore, 1_000, () -> nanos);
    private int offset;

    private void addItems(long... timestamps) {
        LongStream.of(timestamps)
                .forEach(timestamp ->
                        buffer.add(new OperatorMessage.RoutedItems(1, 0, timestamp, true, List.of()), offset++));
    }

    private List<String> drainDueMessages(long version) {
        List<String> released = new ArrayList<>();
        for (Optional<ReorderBuffer.PendingMessage> next = buffer.peekDue(version);
                next.isPresent();
                next = buffer.peekDue(version)) {
            released.add(
                    buffer.readMessage(next.get().key()) instanceof OperatorMessage.RoutedItems items
                            ? "" + items.timestamp()
                            : "start");
            buffer.remove(next.get());
        }
        return released;
    }

    @Test
    void releasesItemsInTimestampOrderAfterGracePeriod() {
        addItems(5_300, 5_000, 5_900);
        assertThat(drainDueMessages(1)).isEmpty();
        addItems(6_300);
        assertThat(drainDueMessages(1)).containsExactly("5000", "5300");
        addItems(4_000);
        assertThat(drainDueMessages(1)).containsExactly("4000");
        nanos += Duration.ofSeconds(1).toNanos();
        assertThat(drainDueMessages(1)).containsExactly("5900", "6300");
    }

    @Test
    void startBackfillFollowsEarlierMessagesAndWaitsForItsVersionAfterFailover() {
        addItems(5_000);
        buffer.add(new OperatorMessage.StartBackfill(2, List.of(7), 0), offset++);
        buffer = new ReorderBuffer(stateStore, 1_000, () -> nanos);
        assertThat(drainDueMessages(2)).isEmpty();
        addItems(9_000);
        assertThat(drainDueMessages(1)).containsExactly("5000");
        assertThat(drainDueMessages(2)).containsExactly("start");
    }
}
