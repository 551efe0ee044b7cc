package org.roses.store;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.objects.ObjectArraySet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.roses.core.algebra.Identifier;
import org.roses.core.item.StreamPosition;

/** The results that have not been written to chunks yet. Thread-safe. */
final class RecentResults {
    // Result sets share revision slots. A collision only causes an unnecessary rendering of a feed.
    private static final int REVISION_SLOTS = 1 << 20;
    // The weight of one result row toward the capacity, because each row is replayed at startup.
    private static final int ROW_WEIGHT = 20;

    private final int capacity;
    private final AtomicIntegerArray revisions = new AtomicIntegerArray(REVISION_SLOTS);
    private final PositionLists lists = new PositionLists();
    private final BitSet annotatedSlots = new BitSet();
    private final Int2ObjectMap<IntSet> resultSetsBySource = new Int2ObjectOpenHashMap<>();
    private final Int2ObjectMap<Set<Identifier>> watchesBySlot = new Int2ObjectOpenHashMap<>();
    private List<Identifier> changedWatches = new ArrayList<>();
    private long weight;

    RecentResults(int capacity) {
        this.capacity = capacity;
    }

    synchronized void add(StreamPosition position, IntList resultSetIds) {
        lists.add(position, resultSetIds);
        for (int index = 0; index < resultSetIds.size(); index++) {
            incrementRevision(resultSetIds.getInt(index));
        }
        weight += ROW_WEIGHT + resultSetIds.size();
    }

    /** Removes {@code position} from the result sets that have it in memory, and marks all of them as changed. */
    synchronized void remove(StreamPosition position, IntList resultSetIds) {
        resultSetIds.forEach(resultSetId -> {
            lists.remove(position, resultSetId);
            incrementRevision(resultSetId);
        });
    }

    synchronized void incrementRevision(int resultSetId) {
        revisions.lazySet(resultSetId % REVISION_SLOTS, revisions.getPlain(resultSetId % REVISION_SLOTS) + 1);
        triggerWatches(resultSetId);
    }

    synchronized int watchRevision(int resultSetId, Identifier name) {
        watchesBySlot
                .computeIfAbsent(resultSetId % REVISION_SLOTS, _ -> new ObjectArraySet<>(1))
                .add(name);
        return getRevision(resultSetId);
    }

    synchronized List<Identifier> takeChangedWatches() {
        List<Identifier> names = changedWatches;
        changedWatches = new ArrayList<>();
        return names;
    }

    private void triggerWatches(int resultSetId) {
        Set<Identifier> names = watchesBySlot.isEmpty() ? null : watchesBySlot.remove(resultSetId % REVISION_SLOTS);
        if (names != null) {
            changedWatches.addAll(names);
        }
    }

    /** Records that a result set is about to be read with annotations, which are items outside the result set. */
    synchronized void trackAnnotationRead(int resultSetId) {
        annotatedSlots.set(resultSetId % REVISION_SLOTS);
    }

    /**
     * There is no index from an item to the result sets that it annotates, so an edit invalidates every result set that
     * was read with annotations.
     */
    synchronized void invalidateAnnotated() {
        annotatedSlots.stream().forEach(this::incrementRevision);
        annotatedSlots.clear();
    }

    /** Records that a result set is about to be read with the feed metadata of {@code sourceId}. */
    synchronized void trackMetadataRead(int resultSetId, int sourceId) {
        resultSetsBySource
                .computeIfAbsent(sourceId, key -> new IntOpenHashSet(1))
                .add(resultSetId);
    }

    synchronized void invalidateMetadataReaders(int sourceId) {
        Optional.ofNullable(resultSetsBySource.remove(sourceId))
                .ifPresent(resultSetIds -> resultSetIds.forEach(this::incrementRevision));
    }

    int getRevision(int resultSetId) {
        return revisions.get(resultSetId % REVISION_SLOTS);
    }

    /** Returns a copy of the positions, in insertion order. */
    synchronized List<StreamPosition> getPositions(int resultSetId) {
        return lists.getPositions(resultSetId);
    }

    synchronized boolean isFull() {
        return weight >= capacity;
    }

    /** Returns the ids of the result sets that have results, in ascending order. */
    synchronized int[] getResultSetIds() {
        return lists.getResultSetIds();
    }

    synchronized void removeResultSets(List<Integer> resultSetIds) {
        resultSetIds.forEach(resultSetId -> {
            lists.removeAll(resultSetId);
            lists.removeAll(ResultDao.getDuplicateSetId(resultSetId));
            triggerWatches(resultSetId);
        });
    }

    synchronized void clear() {
        lists.clear();
        weight = 0;
    }
}
