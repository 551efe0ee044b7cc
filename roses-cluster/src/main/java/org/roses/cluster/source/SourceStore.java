package org.roses.cluster.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.roses.cluster.kafka.StateKey;
import org.roses.cluster.kafka.TaskStateStore;
import org.roses.cluster.message.SourceMessage;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.search.PendingLookup;
import org.roses.core.source.SourceState;
import org.roses.core.text.Fingerprint;
import org.roses.store.ExportedRow;

/**
 * One partition's source data: source states, item fingerprints in pages, and recent items. The poller reads it from
 * its own threads, so every caller must synchronize on it.
 */
final class SourceStore {
    /**
     * An item id consists of the epoch second, a counter and the partition, from high to low bits. Ids are therefore
     * unique and increase with time across partitions.
     */
    static final int ITEM_ID_STEP = 1 << 10;

    private static final int SECOND_SHIFT = 28;
    private static final int PAGE_SIZE = 4_096;
    private static final StateKey VERSION_KEY = StateKey.of('V');
    private static final StateKey TIMESTAMP_KEY = StateKey.of('C');
    private static final StateKey NEXT_ITEM_ID_KEY = StateKey.of('N');
    private static final StateKey RETENTION_TIME_KEY = StateKey.of('W');
    private static final StateKey ROWS = StateKey.of('S');
    private static final StateKey ITEMS = StateKey.of('I');
    private static final StateKey PENDING_LOOKUPS = StateKey.of('L');

    private final TaskStateStore stateStore;
    private final int partition;

    /** {@code revision} is the number of committed polls of the source. */
    record Row(
            long revision,
            SourceState state,
            @JsonProperty("knownLength") int fingerprintLength) {
        static final Row NEW = new Row(0, SourceState.INITIAL, 0);

        /** Returns whether the source was imported from a node, and its items are known only by their ids. */
        boolean lacksFingerprints() {
            return fingerprintLength == 0 && state.snapshot().isPresent();
        }
    }

    SourceStore(TaskStateStore stateStore, int partition) {
        this.stateStore = stateStore;
        this.partition = partition;
    }

    /**
     * Returns the pages that differ between {@code before} and {@code after}. A poll usually changes only the last few.
     */
    static SourceMessage.PagePatch computePatch(byte[] before, byte[] after) {
        Map<Integer, byte[]> pages = new HashMap<>();
        for (int startIndex = 0; startIndex < after.length; startIndex += PAGE_SIZE) {
            int endIndex = Math.min(after.length, startIndex + PAGE_SIZE);
            int oldEndIndex = Math.min(before.length, startIndex + PAGE_SIZE);
            if (startIndex >= oldEndIndex
                    || !Arrays.equals(before, startIndex, oldEndIndex, after, startIndex, endIndex)) {
                pages.put(startIndex / PAGE_SIZE, Arrays.copyOfRange(after, startIndex, endIndex));
            }
        }
        return new SourceMessage.PagePatch(after.length, pages);
    }

    int getPartition() {
        return partition;
    }

    long getVersion() {
        return stateStore.getLong(VERSION_KEY);
    }

    void setVersion(long version) {
        stateStore.put(VERSION_KEY, version);
    }

    long getLastRetentionTime() {
        return stateStore.getLong(RETENTION_TIME_KEY);
    }

    void setLastRetentionTime(long time) {
        stateStore.put(RETENTION_TIME_KEY, time);
    }

    /**
     * Returns {@code now}, or the last timestamp + 1 if the clock has not advanced, was set back, or is behind that of
     * the partition's previous owner.
     */
    long allocateTimestamp(long now) {
        long timestamp = Math.max(now, stateStore.getLong(TIMESTAMP_KEY) + 1);
        stateStore.put(TIMESTAMP_KEY, timestamp);
        return timestamp;
    }

    long getNextItemId(long timestamp) {
        return Math.max(
                stateStore.getLong(NEXT_ITEM_ID_KEY),
                Duration.ofMillis(timestamp).toSeconds() << SECOND_SHIFT | partition);
    }

    void setNextItemId(long itemId) {
        stateStore.put(NEXT_ITEM_ID_KEY, itemId);
    }

    Row getRow(int sourceId) {
        return stateStore.get(ROWS.appendInt(sourceId), Row.class).orElse(Row.NEW);
    }

    /** Returns the time until which a hub pushes the items of {@code source}, or 0. */
    long getPushExpiry(Location source) {
        return stateStore.getLong(createPushExpiryKey(source));
    }

    synchronized void setPushExpiry(Location source, long expiry) {
        if (expiry == 0) {
            stateStore.delete(createPushExpiryKey(source));
        } else {
            stateStore.put(createPushExpiryKey(source), expiry);
        }
    }

    Optional<Integer> findNextSourceId(int sourceId) {
        return stateStore
                .queryKeys(ROWS.appendInt(sourceId + 1), ROWS.getUpperBound(), false, Stream::findFirst)
                .map(StateKey::readFirstInt);
    }

    byte[] readFingerprints(int sourceId) {
        ByteBuffer fingerprints = ByteBuffer.allocate(getRow(sourceId).fingerprintLength);
        while (fingerprints.hasRemaining()) {
            StateKey pageKey = createPageKey(sourceId, fingerprints.position() / PAGE_SIZE);
            fingerprints.put(stateStore.getBytes(pageKey).orElseThrow());
        }
        return fingerprints.array();
    }

    void saveSource(
            int sourceId, Row oldRow, SourceState newState, Optional<SourceMessage.PagePatch> fingerprintPatch) {
        int length = fingerprintPatch.map(SourceMessage.PagePatch::length).orElse(oldRow.fingerprintLength);
        fingerprintPatch.ifPresent(patch -> patch.pages()
                .forEach((pageIndex, bytes) -> stateStore.putBytes(createPageKey(sourceId, pageIndex), bytes)));
        deletePages(sourceId, length, oldRow);
        stateStore.put(ROWS.appendInt(sourceId), new Row(oldRow.revision + 1, newState, length));
    }

    synchronized void importRow(ExportedRow row) {
        if (row instanceof ExportedRow.SourceRow source) {
            SourceMessage.PagePatch patch = computePatch(new byte[0], source.fingerprints());
            saveSource(source.sourceId(), getRow(source.sourceId()), source.state(), Optional.of(patch));
        } else if (row instanceof ExportedRow.ItemRow item) {
            putItem(item.item().withId(item.originalId()), false);
        }
    }

    void deleteSource(int sourceId, Row oldRow) {
        deletePages(sourceId, 0, oldRow);
        stateStore.delete(ROWS.appendInt(sourceId));
    }

    Optional<StreamItem> findItem(int sourceId, long idHash) {
        return stateStore.get(ITEMS.appendInt(sourceId).appendLong(idHash), StreamItem.class);
    }

    /** The list reads an item on each access. */
    List<StreamItem> getItems(int sourceId) {
        return Lists.mapLazily(stateStore.listKeys(ITEMS.appendInt(sourceId)), this::readItem);
    }

    /** Like {@link #getItems}, in stream order. */
    List<StreamItem> getItemsOldestFirst(int sourceId) {
        SortedMap<StreamPosition, StateKey> keys = new TreeMap<>();
        stateStore
                .listKeys(ITEMS.appendInt(sourceId))
                .forEach(key -> keys.put(readItem(key).position(), key));
        return Lists.mapLazily(List.copyOf(keys.values()), this::readItem);
    }

    private StreamItem readItem(StateKey key) {
        return stateStore.get(key, StreamItem.class).orElseThrow();
    }

    /** Returns the id hashes of the items of {@code sourceId} that have a {@link PendingLookup}. */
    List<Long> getPendingIdHashes(int sourceId) {
        return Lists.map(stateStore.listKeys(PENDING_LOOKUPS.appendInt(sourceId)), stateStore::getLong);
    }

    /** @param isEdit whether an earlier version of {@code item} may be stored */
    void putItem(StreamItem item, boolean isEdit) {
        stateStore.put(createKey(ITEMS, item), item);
        if (hasPendingLookup(item)) {
            stateStore.put(
                    createKey(PENDING_LOOKUPS, item), Fingerprint.of(item.item().id()));
        } else if (isEdit
                && stateStore.getBytes(createKey(PENDING_LOOKUPS, item)).isPresent()) {
            stateStore.delete(createKey(PENDING_LOOKUPS, item));
        }
    }

    void deleteItem(StreamItem item) {
        stateStore.delete(createKey(ITEMS, item));
        if (hasPendingLookup(item)) {
            stateStore.delete(createKey(PENDING_LOOKUPS, item));
        }
    }

    private static boolean hasPendingLookup(StreamItem item) {
        return !PendingLookup.findAll(item.item()).isEmpty();
    }

    private void deletePages(int sourceId, int retainedLength, Row oldRow) {
        for (int pageIndex = (retainedLength + PAGE_SIZE - 1) / PAGE_SIZE;
                pageIndex * PAGE_SIZE < oldRow.fingerprintLength;
                pageIndex++) {
            stateStore.delete(createPageKey(sourceId, pageIndex));
        }
    }

    private static StateKey createKey(StateKey prefix, StreamItem item) {
        return prefix.appendInt(item.position().sourceId())
                .appendLong(Fingerprint.of(item.item().id()));
    }

    private static StateKey createPushExpiryKey(Location source) {
        return StateKey.of('E').appendLong(Fingerprint.of(source.key()));
    }

    private static StateKey createPageKey(int sourceId, int pageIndex) {
        return StateKey.of('K').appendInt(sourceId).appendInt(pageIndex);
    }
}
