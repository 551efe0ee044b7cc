package org.roses.acquisition.identity;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * The known items of a source in their stored format: a row count, then one row per fingerprint, the least recent
 * first. A row is nine big-endian longs, a byte, and the epoch hour in which the item left the document, or 0.
 *
 * <p>After the space for the rows comes one {@link CanonicalKey} per row: a long and two ints. A table of the first
 * release lacks this section, and that release ignores it.
 *
 * <p>A poll changes only the end of each section and seldom its length, so that the store can write only the
 * changed pages.
 */
public final class ItemFingerprintTable {
    /** The minimum number of items that have left the document and are still recognized if they reappear. */
    static final int MIN_ABSENT_COUNT = 2_000;

    private static final int ABSENT_COUNT_SLACK = 500;
    private static final int KEY_OFFSET = Long.BYTES;
    private static final int FLAG_OFFSET = 2 * Long.BYTES;
    private static final int LINK_OFFSET = FLAG_OFFSET + 1;
    private static final int TITLE_OFFSET = LINK_OFFSET + Long.BYTES;
    private static final int ENCLOSURE_OFFSET = LINK_OFFSET + 3 * Long.BYTES;
    private static final int HASH_OFFSET = ENCLOSURE_OFFSET + 3 * Long.BYTES;
    private static final int REMOVAL_HOUR_OFFSET = HASH_OFFSET + Long.BYTES;
    private static final int ROW_SIZE = REMOVAL_HOUR_OFFSET + Integer.BYTES;
    private static final int CANONICAL_KEY_SIZE = Long.BYTES + 2 * Integer.BYTES;

    private final ByteBuffer rows;
    private final int size;
    private final int canonicalKeysOffset;

    /** {@code serializedTable} is empty for a source that has not been polled. */
    public ItemFingerprintTable(ByteBuffer serializedTable) {
        this.rows = serializedTable;
        this.size = serializedTable.hasRemaining() ? serializedTable.getInt(0) : 0;
        this.canonicalKeysOffset = getRowOffset(computeCapacity(size));
    }

    /** Returns the assigned id hashes of the items that were in the document at or after {@code timeMillis}. */
    public LongSet getIdHashesSeenSince(long timeMillis) {
        LongSet idHashes = new LongOpenHashSet();
        IntStream.range(0, size)
                .filter(row -> getRemovalHour(row) == 0 || getRemovalHour(row) >= toEpochHour(timeMillis))
                .forEach(row -> idHashes.add(rows.getLong(getRowOffset(row))));
        return idHashes;
    }

    int size() {
        return size;
    }

    ItemFingerprint get(int row) {
        ByteBuffer input = rows.slice(getRowOffset(row), ROW_SIZE);
        return new ItemFingerprint(
                input.getLong(),
                input.getLong(),
                input.get() != 0,
                input.getLong(),
                input.getLong(),
                input.getLong(),
                input.getLong(),
                input.getLong(),
                input.getLong(),
                input.getLong(),
                getCanonicalKey(row),
                input.getInt() != 0);
    }

    /** Returns whether any row lacks its canonical key. */
    boolean hasUnknownCanonicalKeys() {
        return IntStream.range(0, size).anyMatch(row -> getCanonicalBase(row) == 0);
    }

    /** Returns the row indexes of the items that are still in the document, keyed by raw text hash. */
    Long2IntMap indexPresentRowsByHash() {
        Long2IntMap rowsByHash = new Long2IntOpenHashMap();
        for (int row = 0; row < size; row++) {
            if (getRemovalHour(row) == 0) {
                rowsByHash.put(rows.getLong(getRowOffset(row) + HASH_OFFSET), row);
            }
        }
        rowsByHash.remove(0);
        return rowsByHash;
    }

    /**
     * Returns the rows that can match any of {@code fingerprints}, the most recent first. They share a key, link,
     * enclosure or, unless they are absent, a title, or their key is among {@code otherKeys}.
     */
    IntList findCandidateRows(List<ItemFingerprint> fingerprints, LongSet otherKeys) {
        LongSet lookupHashes = new LongOpenHashSet(4 * fingerprints.size(), 0.25f);
        lookupHashes.addAll(otherKeys);
        fingerprints.forEach(fingerprint -> {
            lookupHashes.add(fingerprint.key());
            lookupHashes.add(fingerprint.canonicalKey().base());
            lookupHashes.add(fingerprint.link() != 0 ? fingerprint.link() : fingerprint.enclosure());
            lookupHashes.add(fingerprint.title());
        });
        lookupHashes.remove(0);
        IntList candidateRows = new IntArrayList();
        for (int row = size - 1; row >= 0; row--) {
            long link = rows.getLong(getRowOffset(row) + LINK_OFFSET);
            long urlHash = link != 0 ? link : rows.getLong(getRowOffset(row) + ENCLOSURE_OFFSET);
            if (lookupHashes.contains(rows.getLong(getRowOffset(row) + KEY_OFFSET))
                    || lookupHashes.contains(urlHash)
                    || lookupHashes.contains(getCanonicalBase(row))
                    || (getRemovalHour(row) == 0
                            && lookupHashes.contains(rows.getLong(getRowOffset(row) + TITLE_OFFSET)))) {
                candidateRows.add(row);
            }
        }
        return candidateRows;
    }

    LongSet getAssignedIdHashes() {
        LongSet idHashes = new LongOpenHashSet(size + Byte.MAX_VALUE);
        for (int row = 0; row < size; row++) {
            idHashes.add(rows.getLong(getRowOffset(row)));
        }
        return idHashes;
    }

    /**
     * Serializes the table that results from a poll.
     *
     * @param present the fingerprints of the document's items, in document order
     * @param replacedRows the rows that {@code present} replaces
     * @param maxAbsentCount the number of other rows to retain
     * @param removalTime the time at which the other items left the feed, or empty if their absence from the document
     *     does not imply that
     */
    ByteBuffer serializeUpdatedTable(
            List<ItemFingerprint> present, BitSet replacedRows, int maxAbsentCount, OptionalLong removalTime) {
        int absentCount = size - replacedRows.cardinality();
        int retainedCount = maxAbsentCount > MIN_ABSENT_COUNT + ABSENT_COUNT_SLACK
                ? Math.min(absentCount, maxAbsentCount)
                : absentCount <= MIN_ABSENT_COUNT + ABSENT_COUNT_SLACK
                        ? absentCount
                        : Math.max(MIN_ABSENT_COUNT, present.size());
        retainedCount = Math.min(retainedCount, absentCount);
        int rowCount = retainedCount + present.size();
        int capacity = computeCapacity(rowCount);
        ByteBuffer output = ByteBuffer.allocate(getRowOffset(capacity) + capacity * CANONICAL_KEY_SIZE)
                .putInt(rowCount);
        ByteBuffer canonicalKeys = output.slice(getRowOffset(capacity), capacity * CANONICAL_KEY_SIZE);
        for (int row = replacedRows.nextClearBit(0), skippedCount = 0;
                row < size;
                row = replacedRows.nextClearBit(row + 1)) {
            if (skippedCount++ >= absentCount - retainedCount) {
                output.put(output.position(), rows, getRowOffset(row), REMOVAL_HOUR_OFFSET)
                        .position(output.position() + REMOVAL_HOUR_OFFSET)
                        .putInt(
                                getRemovalHour(row) == 0 && removalTime.isPresent()
                                        ? toEpochHour(removalTime.getAsLong())
                                        : getRemovalHour(row));
                putCanonicalKey(canonicalKeys, getCanonicalKey(row));
            }
        }
        for (int index = present.size() - 1; index >= 0; index--) {
            ItemFingerprint fingerprint = present.get(index);
            output.putLong(fingerprint.assignedIdHash())
                    .putLong(fingerprint.key())
                    .put((byte) (fingerprint.keyIsId() ? 1 : 0))
                    .putLong(fingerprint.link())
                    .putLong(fingerprint.title())
                    .putLong(fingerprint.text());
            output.putLong(fingerprint.enclosure())
                    .putLong(fingerprint.date())
                    .putLong(fingerprint.version())
                    .putLong(fingerprint.hash())
                    .putInt(0);
            putCanonicalKey(canonicalKeys, fingerprint.canonicalKey());
        }
        return output.clear();
    }

    private long getCanonicalBase(int row) {
        return rows.limit() > canonicalKeysOffset ? rows.getLong(canonicalKeysOffset + row * CANONICAL_KEY_SIZE) : 0;
    }

    private CanonicalKey getCanonicalKey(int row) {
        long base = getCanonicalBase(row);
        int fragmentOffset = canonicalKeysOffset + row * CANONICAL_KEY_SIZE + Long.BYTES;
        return base == 0
                ? CanonicalKey.UNKNOWN
                : new CanonicalKey(base, rows.getInt(fragmentOffset), rows.getInt(fragmentOffset + Integer.BYTES));
    }

    private static void putCanonicalKey(ByteBuffer output, CanonicalKey key) {
        output.putLong(key.base()).putInt(key.fragment()).putInt(key.revision());
    }

    /** Returns the number of rows that a table with {@code rowCount} rows has space for. It is part of the format. */
    private static int computeCapacity(int rowCount) {
        int capacityStep = Math.max(1, Integer.highestOneBit(rowCount) / 2);
        return Math.ceilDiv(rowCount, capacityStep) * capacityStep;
    }

    private int getRemovalHour(int row) {
        return rows.getInt(getRowOffset(row) + REMOVAL_HOUR_OFFSET);
    }

    private static int getRowOffset(int row) {
        return Integer.BYTES + row * ROW_SIZE;
    }

    private static int toEpochHour(long timeMillis) {
        return (int) Math.max(1, Duration.ofMillis(timeMillis).toHours() + 1);
    }
}
