package org.roses.evaluation.window;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.FieldValue;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;

/** Buffers and indexes all items of a stream that were added at or after a start position. Not thread-safe. */
final class WindowBuffer {
    /** Testing up to this many items directly is faster than querying or building an index. */
    static final int MAX_SCAN_SIZE = 4;

    private static final FieldValue[] NO_VALUES = {};
    private static final long WORK_PER_INDEXED_VALUE = 1_000;
    private static final long WORK_PER_INDEXED_CHARACTER = 20;

    // In stream order, starting at {@code headIndex}. Earlier entries are evicted and are compacted periodically.
    private final List<@Nullable Entry> entries = new ArrayList<>();
    private int headIndex;

    // Slots are assigned in insertion order, which is stream order except for late and edited items.
    private final RingBufferMap<Entry> entriesBySlot = new RingBufferMap<>();
    private final Map<WindowIndexSpec, FieldIndex> indexes = new HashMap<>();
    private int nextSlot;
    private StreamPosition newestPosition = StreamPosition.START;
    private StreamPosition startPosition;

    private final LargeItemPolicy largeItemPolicy;
    // The sizes of the large items that are loaded, oldest slot first, and their sum.
    private final SequencedMap<Entry, Long> bytesByLargeEntry = new LinkedHashMap<>();
    private long largeItemBytes;
    // The number of unloaded items that were removed, and whose postings may remain in the indexes.
    private int staleSlotCount;

    /** {@code maxPosition} is the latest position in this slot or any earlier slot. */
    private static final class Entry {
        final int slot;
        final StreamPosition position;
        final StreamPosition maxPosition;
        AnalysedItem item;
        boolean isLarge;
        // If true, {@code item} has none of the retained fields.
        boolean isUnloaded;

        Entry(int slot, StreamPosition position, StreamPosition maxPosition, AnalysedItem item) {
            this.slot = slot;
            this.position = position;
            this.maxPosition = maxPosition;
            this.item = item;
        }
    }

    WindowBuffer(StreamPosition startPosition, LargeItemPolicy largeItemPolicy) {
        this.startPosition = startPosition;
        this.largeItemPolicy = largeItemPolicy;
    }

    /** Returns the position from which this buffer is complete. */
    StreamPosition getStartPosition() {
        return startPosition;
    }

    /** Returns an upper bound on the positions of the buffered items. */
    StreamPosition getNewestPosition() {
        return newestPosition;
    }

    int size() {
        return entries.size() - headIndex;
    }

    /** Returns whether this buffer should be replaced before its slot counter overflows. */
    boolean isNearSlotOverflow() {
        return nextSlot > Integer.MAX_VALUE / 2;
    }

    /** Returns the total number of keys in the indexes. */
    int getKeyCount() {
        return indexes.values().stream().mapToInt(FieldIndex::getKeyCount).sum();
    }

    /** Adds {@code item}, or replaces its previous version. */
    void put(AnalysedItem item) {
        StreamPosition position = item.getStreamItem().position();
        remove(position);
        newestPosition = StreamPosition.max(newestPosition, position);
        Entry entry = new Entry(nextSlot++, position, newestPosition, item);
        entries.add(findLowerBound(position), entry);
        entriesBySlot.put(entry.slot, entry);
        indexes.forEach((indexSpec, index) -> index.add(entry.slot, item.getValues(indexSpec.field()), item));
        long byteCount = largeItemPolicy.estimateBytes(item);
        if (byteCount > 0) {
            entry.isLarge = true;
            bytesByLargeEntry.put(entry, byteCount);
            largeItemBytes += byteCount;
            unloadExcessItems();
        }
    }

    /** Unloads the oldest large items. The items of the current batch cannot be read again yet, and stay loaded. */
    private void unloadExcessItems() {
        while (largeItemPolicy.exceedsBudget(largeItemBytes)) {
            Entry entry = bytesByLargeEntry.firstEntry().getKey();
            if (!largeItemPolicy.canReload(entry.position)) {
                return;
            }
            largeItemBytes -= bytesByLargeEntry.pollFirstEntry().getValue();
            entry.item = entry.item.projectFields(List.of());
            entry.isUnloaded = true;
        }
    }

    void remove(StreamPosition position) {
        int entryIndex = findLowerBound(position);
        if (entryIndex < entries.size() && getEntry(entryIndex).position.equals(position)) {
            removeFromIndexes(requireNonNull(entries.remove(entryIndex)));
        }
    }

    /** Evicts the items that precede {@code range} or exceed its limit. */
    void evictBefore(PositionRange range) {
        int firstIndex = findFirstIndex(range);
        startPosition = StreamPosition.max(
                startPosition,
                findLowerBound(range.before()) - firstIndex == range.limit()
                        ? getEntry(firstIndex).position
                        : range.from());
        for (; headIndex < firstIndex; headIndex++) {
            removeFromIndexes(requireNonNull(entries.set(headIndex, null)));
        }
        if (headIndex > size()) {
            entries.subList(0, headIndex).clear();
            headIndex = 0;
        }
    }

    int countItems(PositionRange range) {
        return range.isEmpty() ? 0 : findLowerBound(range.before()) - findFirstIndex(range);
    }

    /** Returns the positions of the buffered items in {@code range}, oldest first. */
    List<StreamPosition> getPositions(PositionRange range) {
        return IntStream.range(findFirstIndex(range), findLowerBound(range.before()))
                .mapToObj(entryIndex -> getEntry(entryIndex).position)
                .toList();
    }

    /** Returns the part of {@code range} that precedes this buffer. */
    PositionRange getMissingRange(PositionRange range) {
        return range.from().compareTo(startPosition) >= 0
                ? range.getRemainder(startPosition, 0)
                : range.getRemainder(startPosition, countItems(range));
    }

    /**
     * Adds the newest matches in {@code range} to {@code probeContext}, whose existing matches are all newer, until its
     * limit is reached.
     */
    void searchRange(PositionRange range, ProbeContext probeContext) {
        int endIndex = findLowerBound(range.before());
        int firstIndex = Math.max(findLowerBound(range.from()), endIndex - range.limit());
        Optional<RoaringBitmap> candidates =
                endIndex - firstIndex <= MAX_SCAN_SIZE ? Optional.empty() : probeContext.findCandidates(this);
        if (candidates.isEmpty()) {
            for (int entryIndex = endIndex - 1;
                    entryIndex >= firstIndex && probeContext.canAccept(getEntry(entryIndex).position);
                    entryIndex--) {
                testEntry(getEntry(entryIndex), probeContext);
            }
            return;
        }
        if (!candidates.get().isEmpty()) {
            searchCandidates(candidates.get(), range.withLowerBound(getEntry(firstIndex).position), probeContext);
        }
    }

    private void searchCandidates(RoaringBitmap candidates, PositionRange bufferedRange, ProbeContext probeContext) {
        for (IntIterator slots = candidates.getReverseIntIterator(); slots.hasNext(); ) {
            Entry entry = entriesBySlot.find(slots.next());
            if (entry == null) {
                continue;
            }
            if (entry.maxPosition.compareTo(bufferedRange.from()) < 0 || !probeContext.canAccept(entry.maxPosition)) {
                return;
            }
            if (bufferedRange.contains(entry.position) && probeContext.canAccept(entry.position)) {
                testEntry(entry, probeContext);
            }
        }
    }

    private void testEntry(Entry entry, ProbeContext probeContext) {
        if (entry.isUnloaded) {
            largeItemPolicy.reloadItem(entry.position).ifPresent(item -> probeContext.testCandidate(item, entry.item));
        } else {
            probeContext.testCandidate(entry.item, entry.item);
        }
    }

    private AnalysedItem readItem(Entry entry) {
        return entry.isUnloaded ? largeItemPolicy.reloadItem(entry.position).orElse(entry.item) : entry.item;
    }

    FieldIndex getIndex(WindowIndexSpec indexSpec) {
        return indexes.computeIfAbsent(indexSpec, _ -> {
            FieldIndex index = indexSpec.createIndex(slot -> readItem(entriesBySlot.get(slot)));
            for (int entryIndex = headIndex; entryIndex < entries.size(); entryIndex++) {
                Entry entry = getEntry(entryIndex);
                AnalysedItem item = readItem(entry);
                FieldValue[] values = item.getValues(indexSpec.field());
                // An abort discards the incomplete index.
                for (FieldValue value : values) {
                    WorkMeter.charge(WORK_PER_INDEXED_VALUE
                            + WORK_PER_INDEXED_CHARACTER * value.getText().length());
                }
                index.add(entry.slot, values, item);
            }
            return index;
        });
    }

    private void removeFromIndexes(Entry entry) {
        entriesBySlot.remove(entry.slot);
        indexes.forEach((indexSpec, index) ->
                index.remove(entry.slot, entry.isUnloaded ? NO_VALUES : entry.item.getValues(indexSpec.field())));
        if (entry.isUnloaded) {
            if (++staleSlotCount > entriesBySlot.size()) {
                // The next lookup builds them again.
                indexes.keySet().removeIf(indexSpec -> !indexSpec.hasPrefixFilter());
                staleSlotCount = 0;
            }
        } else if (entry.isLarge) {
            largeItemBytes -= requireNonNull(bytesByLargeEntry.remove(entry));
        }
    }

    private int findFirstIndex(PositionRange range) {
        return Math.max(findLowerBound(range.from()), findLowerBound(range.before()) - range.limit());
    }

    /**
     * Returns the index of the first entry at or after {@code position}. Optimized for the common cases: the first
     * entry, or one near the end.
     */
    private int findLowerBound(StreamPosition position) {
        int low = headIndex;
        int high = entries.size();
        if (low == high || position.compareTo(getEntry(low).position) <= 0) {
            return low;
        }
        for (int step = 1; high - step > low; step *= 4) {
            if (getEntry(high - step).position.compareTo(position) < 0) {
                low = high - step + 1;
                break;
            }
            high -= step;
        }
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (getEntry(middle).position.compareTo(position) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private Entry getEntry(int entryIndex) {
        return requireNonNull(entries.get(entryIndex));
    }
}
