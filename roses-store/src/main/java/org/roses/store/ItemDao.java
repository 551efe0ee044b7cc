package org.roses.store;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.roses.core.MemoryLimits;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.Item;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.text.Fingerprint;

/** Persists every acquired item, whether or not a feed contains it. */
public final class ItemDao {
    private static final String SELECT_ITEMS =
            "SELECT timestamp, date, source, number, acquired, modified, body, revision FROM item ";

    // The numeric ids of the items that have, or were renamed from, the id with the hash ?1.
    private static final String SELECT_BY_ORIGINAL_ID = "SELECT number FROM item WHERE id_hash = ?1"
            + " UNION ALL SELECT item FROM renamed_item WHERE original_id_hash = ?1";

    private static final int MIN_PARALLEL_ITEMS = 128;

    private final Database database;
    private final List<ItemVersion> writtenVersions = new ArrayList<>();
    private final Map<Long, StreamItem> writtenItems = new LinkedHashMap<>();
    private final LongList deletedRevisions = new LongArrayList();
    private final LongList dissolvedSegments = new LongArrayList();
    private long lastTimestamp;

    /** One version of an item and, for an edit, the revision that it supersedes. */
    record ItemVersion(long revision, StreamPosition position, OptionalLong supersededRevision) {}

    ItemDao(Database database) {
        this.database = database;
    }

    /**
     * Returns the timestamp for the next batch: {@code now}, or the previous timestamp plus one if the clock has not
     * advanced past it.
     */
    public long allocateTimestamp(long now) {
        long timestamp = Math.max(now, StoreCounter.CLOCK.get(database) + 1);
        StoreCounter.CLOCK.set(database, timestamp);
        lastTimestamp = timestamp;
        return timestamp;
    }

    /** Returns the last timestamp allocated in this transaction, or 0. */
    long getLastTimestamp() {
        return lastTimestamp;
    }

    /** Returns an item id above that of every item ever stored. */
    public long getNextId() {
        return StoreCounter.ITEMS.get(database);
    }

    /**
     * Inserts {@code streamItems}, replacing those whose numeric ids satisfy {@code isStored}.
     *
     * @return the numeric ids of the new items whose string ids no other item has
     */
    public LongSet put(List<StreamItem> streamItems, LongPredicate isStored) {
        long revision = StoreCounter.REVISIONS.get(database);
        long[] idHashes = streamItems.stream()
                .mapToLong(streamItem -> Fingerprint.of(streamItem.item().id()))
                .toArray();
        byte[][] encodedItems = (streamItems.size() < MIN_PARALLEL_ITEMS
                        ? streamItems.stream()
                        : streamItems.parallelStream())
                .map(streamItem -> ItemCodec.writeCompressed(streamItem.item()))
                .toArray(byte[][]::new);
        LongSet duplicateHashes = findDuplicateHashes(idHashes);
        LongSet uniqueItemIds = new LongOpenHashSet();
        BatchInsert batchInsert = new BatchInsert(database, "INSERT OR REPLACE INTO item");
        for (int index = 0; index < idHashes.length; index++) {
            StreamItem streamItem = streamItems.get(index);
            StreamPosition position = streamItem.position();
            writtenItems.put(revision, streamItem);
            writtenVersions.add(new ItemVersion(
                    revision,
                    position,
                    isStored.test(position.itemId()) ? supersedeRevision(position) : OptionalLong.empty()));
            batchInsert.add(
                    position.itemId(),
                    revision++,
                    position.sourceId(),
                    position.timestamp(),
                    position.date(),
                    streamItem.acquiredAt(),
                    streamItem.modifiedAt(),
                    idHashes[index],
                    encodedItems[index]);
            if (!duplicateHashes.contains(idHashes[index])) {
                uniqueItemIds.add(position.itemId());
            }
        }
        batchInsert.flush();
        StoreCounter.REVISIONS.set(database, revision);
        StoreCounter.ITEMS.set(
                database,
                streamItems.stream()
                        .mapToLong(streamItem -> streamItem.position().itemId() + 1)
                        .reduce(getNextId(), Math::max));
        return uniqueItemIds;
    }

    /** Returns the hashes that are already stored or occur more than once in {@code idHashes}. */
    private LongSet findDuplicateHashes(long[] idHashes) {
        long[] sortedHashes = LongStream.of(idHashes).sorted().toArray();
        LongSet duplicateHashes = new LongOpenHashSet(database.queryList(
                "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM item WHERE id_hash = value)",
                row -> row.getLong(1),
                Arrays.toString(sortedHashes)));
        IntStream.range(1, sortedHashes.length)
                .filter(index -> sortedHashes[index] == sortedHashes[index - 1])
                .forEach(index -> duplicateHashes.add(sortedHashes[index]));
        return duplicateHashes;
    }

    void delete(StreamPosition position, long revision) {
        database.update("DELETE FROM result WHERE item = ?", position.itemId());
        database.update("DELETE FROM annotation WHERE item = ?", position.itemId());
        database.update("DELETE FROM edited_item WHERE item = ?", position.itemId());
        database.update("DELETE FROM delivery_log WHERE item = ?", position.itemId());
        database.update("DELETE FROM renamed_item WHERE item = ?", position.itemId());
        new PendingLookupDao(database).remove(position);
        database.update("DELETE FROM item WHERE number = ?", position.itemId());
        database.update("INSERT INTO superseded VALUES (?)", revision);
        deletedRevisions.add(revision);
    }

    /**
     * Assigns new revisions to the remaining items of {@code segment}, so that they are reindexed, and deletes the
     * segment.
     */
    void dissolveSegment(IndexSegment segment) {
        long firstRevision = segment.firstRevision();
        long revision = StoreCounter.REVISIONS.get(database);
        for (ItemVersion version : findVersionsBetween(firstRevision, firstRevision + segment.indexedCount())) {
            database.update("UPDATE item SET revision = ? WHERE number = ?", revision, version.position.itemId());
            writtenVersions.add(new ItemVersion(revision++, version.position, OptionalLong.empty()));
        }
        StoreCounter.REVISIONS.set(database, revision);
        database.update(
                "DELETE FROM superseded WHERE revision >= ? AND revision < ?",
                firstRevision,
                firstRevision + segment.indexedCount());
        database.update("DELETE FROM posting WHERE volume = ?", firstRevision);
        database.update("DELETE FROM volume WHERE revision = ?", firstRevision);
        dissolvedSegments.add(firstRevision);
    }

    /** Returns the revisions of the items that this transaction deleted. */
    LongList getDeletedRevisions() {
        return deletedRevisions;
    }

    /** Returns the first revisions of the segments that this transaction dissolved. */
    LongList getDissolvedSegments() {
        return dissolvedSegments;
    }

    Database getDatabase() {
        return database;
    }

    private OptionalLong supersedeRevision(StreamPosition position) {
        long revision = database.queryLong("SELECT revision FROM item WHERE number = ?", position.itemId());
        database.update("INSERT INTO superseded VALUES (?)", revision);
        return OptionalLong.of(revision);
    }

    /** Returns the items that this transaction {@link #put}, by ascending revision. */
    Map<Long, StreamItem> getWrittenItems() {
        return writtenItems;
    }

    /** Returns the item versions that this transaction wrote. */
    List<ItemVersion> getWrittenVersions() {
        return writtenVersions;
    }

    /** Returns the current versions from {@code fromRevision} (inclusive) to {@code toRevision} (exclusive). */
    List<ItemVersion> findVersionsBetween(long fromRevision, long toRevision) {
        return database.queryList(
                "SELECT timestamp, date, source, number, revision FROM item WHERE revision >= ? AND revision < ?",
                row -> new ItemVersion(row.getLong(5), mapPosition(row), OptionalLong.empty()),
                fromRevision,
                toRevision);
    }

    /**
     * Passes the items from {@code fromRevision} (inclusive) to {@code toRevision} (exclusive) to {@code itemConsumer}
     * with their revisions, up to {@link ItemBatches#MAX_BYTES}. Returns the revision to continue from.
     */
    long scanByRevision(long fromRevision, long toRevision, BiConsumer<Long, StreamItem> itemConsumer) {
        long[] byteCount = {0};
        long[] nextRevision = {toRevision};
        database.scanRows(
                SELECT_ITEMS + "WHERE revision >= ? AND revision < ? ORDER BY revision",
                row -> {
                    StreamItem streamItem = mapStreamItem(row);
                    long revision = row.getLong(8);
                    itemConsumer.accept(revision, streamItem);
                    byteCount[0] += streamItem.estimateBytes();
                    boolean isFull = byteCount[0] >= ItemBatches.MAX_BYTES;
                    nextRevision[0] = isFull ? revision + 1 : toRevision;
                    return !isFull;
                },
                fromRevision,
                toRevision);
        return nextRevision[0];
    }

    /** Like {@link #get(StreamPosition)}. Must not be called in a write transaction. */
    StreamItem get(StreamPosition position, ItemCache cache) {
        return database.queryFirst(
                        SELECT_ITEMS + "WHERE number = ?",
                        row -> mapStreamItem(row, cache.decodeItem(row.getLong(8), row.getBytes(7))),
                        position.itemId())
                .orElseThrow();
    }

    StreamItem get(StreamPosition position) {
        return find(position.itemId()).orElseThrow();
    }

    public Optional<StreamItem> find(long itemId) {
        return database.queryFirst(SELECT_ITEMS + "WHERE number = ?", ItemDao::mapStreamItem, itemId);
    }

    public Optional<StreamPosition> findPosition(long itemId) {
        return database.queryFirst(
                "SELECT timestamp, date, source, number FROM item WHERE number = ?", ItemDao::mapPosition, itemId);
    }

    /** Returns the first item of {@code sourceId} whose current or original id has the hash {@code idHash}. */
    public Optional<StreamItem> find(int sourceId, long idHash) {
        return database.queryFirst(
                SELECT_ITEMS + "WHERE number IN (" + SELECT_BY_ORIGINAL_ID
                        + ") AND source = ?2 ORDER BY number LIMIT 1",
                ItemDao::mapStreamItem,
                idHash,
                sourceId);
    }

    /** Returns the ascending numeric ids of the items, from any source, whose current or original id is {@code id}. */
    public List<Long> findItemIds(String id) {
        return database.queryList(SELECT_BY_ORIGINAL_ID + " ORDER BY 1", row -> row.getLong(1), Fingerprint.of(id));
    }

    /** Gives {@code newId} to an item that this transaction inserted and that is in no result set. Returns the item. */
    public StreamItem renameItem(StreamItem streamItem, String newId) {
        StreamItem renamed = streamItem.withId(newId);
        long itemId = streamItem.position().itemId();
        database.update(
                "INSERT INTO renamed_item VALUES (?, ?)",
                itemId,
                Fingerprint.of(streamItem.item().id()));
        database.update(
                "UPDATE item SET id_hash = ?, body = ? WHERE number = ?",
                Fingerprint.of(newId),
                ItemCodec.writeCompressed(renamed.item()),
                itemId);
        return renamed;
    }

    /** If {@code copy} is the copy of a {@link #renameItem renamed} item, records the same original id for it. */
    public void copyOriginalId(StreamItem copy) {
        database.update(
                "INSERT OR IGNORE INTO renamed_item SELECT ?, original_id_hash FROM item"
                        + " JOIN renamed_item ON item = number WHERE id_hash = ?",
                copy.position().itemId(),
                Fingerprint.of(copy.item().id()));
    }

    public void recordEdit(long itemId, long editTime) {
        database.update(
                "INSERT INTO edited_item VALUES (?1, ?2, NULL) ON CONFLICT DO UPDATE SET edit_time = ?2",
                itemId,
                editTime);
    }

    /** Returns those of {@code itemIds} whose items have a {@link #recordEdit recorded edit}. */
    public LongSet findEditedItemIds(LongStream itemIds) {
        return new LongOpenHashSet(database.queryList(
                "SELECT item FROM edited_item WHERE item IN (SELECT value FROM json_each(?))",
                row -> row.getLong(1),
                Arrays.toString(itemIds.toArray())));
    }

    public List<Long> findItemIdsEditedAfter(long timestamp) {
        return database.queryList("SELECT item FROM edited_item WHERE edit_time > ?", row -> row.getLong(1), timestamp);
    }

    /** See {@link Store#readLatestItems}. */
    List<StreamItem> readLatest(int maxCount) {
        List<StreamItem> items = new ArrayList<>();
        long[] byteCount = {0};
        database.scanRows(
                SELECT_ITEMS + "ORDER BY number DESC LIMIT ?",
                row -> {
                    items.add(mapStreamItem(row));
                    byteCount[0] += items.getLast().estimateBytes();
                    return byteCount[0] < MemoryLimits.SAMPLE_BYTES;
                },
                maxCount);
        return items.reversed();
    }

    List<StreamPosition> findPositions(String id) {
        return database.queryList(
                "SELECT timestamp, date, source, number FROM item WHERE id_hash = ?",
                ItemDao::mapPosition,
                Fingerprint.of(id));
    }

    /** Maps the first four columns of {@code row}. */
    static StreamPosition mapPosition(ResultSet row) throws SQLException {
        return new StreamPosition(row.getLong(1), row.getLong(2), row.getInt(3), row.getLong(4));
    }

    private static StreamItem mapStreamItem(ResultSet row) throws SQLException {
        return mapStreamItem(row, ItemCodec.read(row.getBytes(7)));
    }

    private static StreamItem mapStreamItem(ResultSet row, Item item) throws SQLException {
        return new StreamItem(mapPosition(row), row.getLong(5), row.getLong(6), item);
    }
}
