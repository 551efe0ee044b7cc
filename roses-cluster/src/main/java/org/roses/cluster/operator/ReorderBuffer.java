package org.roses.cluster.operator;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.roses.cluster.kafka.StateKey;
import org.roses.cluster.kafka.TaskStateStore;
import org.roses.cluster.message.OperatorMessage;

/**
 * Orders a partition's messages by timestamp. Items are due once items acquired a grace period later have arrived, or
 * once they have been buffered for a grace period. Items that arrive even later are evaluated on arrival.
 */
final class ReorderBuffer {
    private static final StateKey PENDING_MESSAGES = StateKey.of('B');

    private final TaskStateStore stateStore;
    private final long graceMillis;
    private final LongSupplier nanoClock;
    private final NavigableMap<StateKey, PendingMessage> pendingMessages = new TreeMap<>();
    private long maxTimestamp;

    /** A buffered message. The grace period applies only if {@code hasItems}. */
    record PendingMessage(StateKey key, long timestamp, long version, boolean hasItems, long enqueuedNanos) {}

    /** {@code nanoClock} must be monotonic. */
    ReorderBuffer(TaskStateStore stateStore, long graceMillis, LongSupplier nanoClock) {
        this.stateStore = stateStore;
        this.graceMillis = graceMillis;
        this.nanoClock = nanoClock;
        stateStore.listKeys(PENDING_MESSAGES).forEach(key -> addToIndex(key, readMessage(key)));
    }

    /** A message without a timestamp is ordered after all messages received before it. */
    void add(OperatorMessage message, long offset) {
        long timestamp = message instanceof OperatorMessage.RoutedItems routed ? routed.timestamp() : maxTimestamp;
        StateKey key = PENDING_MESSAGES.appendLong(timestamp).appendLong(offset);
        stateStore.put(key, message);
        addToIndex(key, message);
    }

    boolean isEmpty() {
        return pendingMessages.isEmpty();
    }

    /** Returns the first message if it is due and requires no catalog version newer than {@code version}. */
    Optional<PendingMessage> peekDue(long version) {
        return Optional.ofNullable(pendingMessages.firstEntry())
                .map(Map.Entry::getValue)
                .filter(first -> first.version <= version
                        && (!first.hasItems
                                || maxTimestamp - first.timestamp >= graceMillis
                                || NANOSECONDS.toMillis(nanoClock.getAsLong() - first.enqueuedNanos) >= graceMillis));
    }

    OperatorMessage readMessage(StateKey key) {
        return stateStore.get(key, OperatorMessage.class).orElseThrow();
    }

    void remove(PendingMessage pending) {
        pendingMessages.remove(pending.key);
        stateStore.delete(pending.key);
    }

    private void addToIndex(StateKey key, OperatorMessage message) {
        long timestamp = key.readLong(1);
        boolean hasItems = message instanceof OperatorMessage.RoutedItems;
        maxTimestamp = Math.max(maxTimestamp, timestamp);
        pendingMessages.put(
                key, new PendingMessage(key, timestamp, message.version(), hasItems, nanoClock.getAsLong()));
    }
}
