package org.roses.cluster.kafka;

import static java.util.Spliterator.ORDERED;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterators;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.roses.cluster.message.Fragment;
import org.roses.cluster.message.MessageSerde;

/**
 * A task's changelogged state store, with serialized records as values. Writes commit atomically with the records that
 * the task sends. A value that is too large for one changelog record continues under further keys.
 */
public final class TaskStateStore {
    private static final byte[] PRESENT = {1};
    private static final StateKey CONTINUATIONS = StateKey.of('X');

    private final KeyValueStore<Bytes, byte[]> store;

    // Kept in memory, so that a write needs no read.
    private final Set<StateKey> continuationKeys = ConcurrentHashMap.newKeySet();

    public TaskStateStore(KeyValueStore<Bytes, byte[]> store) {
        this.store = store;
        continuationKeys.addAll(listKeys(CONTINUATIONS));
    }

    public Optional<byte[]> getBytes(StateKey key) {
        return Optional.ofNullable(store.get(key.bytes())).map(firstPart -> {
            List<byte[]> parts = new ArrayList<>(List.of(firstPart));
            findContinuationKeys(key).forEach(continuationKey -> parts.add(store.get(continuationKey.bytes())));
            return Fragment.joinBytes(parts);
        });
    }

    public <T> Optional<T> get(StateKey key, Class<T> type) {
        return getBytes(key).map(bytes -> MessageSerde.deserialize(bytes, type));
    }

    public long getLong(StateKey key) {
        return get(key, Long.class).orElse(0L);
    }

    public void putBytes(StateKey key, byte[] value) {
        deleteContinuations(key);
        List<byte[]> parts = Fragment.splitBytes(value);
        store.put(key.bytes(), parts.getFirst());
        for (int index = 1; index < parts.size(); index++) {
            StateKey continuationKey = CONTINUATIONS.appendKey(key).appendInt(index);
            continuationKeys.add(continuationKey);
            store.put(continuationKey.bytes(), parts.get(index));
        }
    }

    public void put(StateKey key, Object value) {
        putBytes(key, MessageSerde.serialize(value));
    }

    /** Stores a key that needs no value. */
    public void putKey(StateKey key) {
        putBytes(key, PRESENT);
    }

    public void delete(StateKey key) {
        deleteContinuations(key);
        store.put(key.bytes(), null);
    }

    public List<StateKey> listKeys(StateKey prefix) {
        return queryKeys(prefix, prefix.getUpperBound(), false, Stream::toList);
    }

    /** Applies {@code query} to the keys between {@code from} and {@code to}, which are inclusive. */
    public <T> T queryKeys(StateKey from, StateKey to, boolean reverse, Function<Stream<StateKey>, T> query) {
        if (from.compareTo(to) > 0) {
            return query.apply(Stream.empty());
        }
        try (KeyValueIterator<Bytes, byte[]> entries =
                reverse ? store.reverseRange(from.bytes(), to.bytes()) : store.range(from.bytes(), to.bytes())) {
            return query.apply(StreamSupport.stream(Spliterators.spliteratorUnknownSize(entries, ORDERED), false)
                    .map(entry -> new StateKey(entry.key)));
        }
    }

    private List<StateKey> findContinuationKeys(StateKey key) {
        return continuationKeys.isEmpty()
                ? List.of()
                : IntStream.iterate(1, index -> index + 1)
                        .mapToObj(CONTINUATIONS.appendKey(key)::appendInt)
                        .takeWhile(continuationKeys::contains)
                        .toList();
    }

    private void deleteContinuations(StateKey key) {
        for (StateKey continuationKey : findContinuationKeys(key)) {
            continuationKeys.remove(continuationKey);
            store.put(continuationKey.bytes(), null);
        }
    }
}
