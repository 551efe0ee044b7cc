package org.roses.store;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.roses.core.feed.FeedEvent;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.text.Fingerprint;

/**
 * Persists the result sets of each item. These rows are authoritative; the chunks and the in-memory results are derived
 * from them.
 */
public final class ResultDao {
    private static final int DUPLICATE_FLAG = 1 << 30;
    private static final IdResults NO_RESULTS = new IdResults(List.of(), IntSet.of());

    private final Database database;
    private final OutboxDao outbox;
    private final BatchInsert batchInsert;
    private LongSet uniqueItemIds = LongSet.of();
    private final List<Change> changes = new ArrayList<>();
    private final IntList changedResultSetIds = new IntArrayList();

    private boolean anyEdited;
    private long maxLateArrivalTime;

    /** An item that entered result sets, or left them if {@code removed}. */
    private record Change(StreamPosition position, IntList resultSetIds, boolean removed) {}

    private record Row(long sequence, StreamPosition position, IntList resultSetIds) {}

    /** The result rows of the items with one string id, and the result sets that such an item was withdrawn from. */
    private record IdResults(List<Row> rows, IntSet withdrawnFrom) {}

    ResultDao(Database database, OutboxDao outbox) {
        this.database = database;
        this.outbox = outbox;
        this.batchInsert = new BatchInsert(database, "INSERT INTO result (item, lists, late)");
    }

    /**
     * Returns the id of the set of items that are in a feed's stream but are not served, because the feed has another
     * item with the same id.
     */
    static int getDuplicateSetId(int resultSetId) {
        return resultSetId | DUPLICATE_FLAG;
    }

    /**
     * Adds a stored item to result sets. A result set that already contains its id, from another source, does not serve
     * it. A result set from which that id was {@link #withdraw withdrawn} does not deliver it again.
     *
     * @param matchResult the result sets; the array of ids may be reordered
     * @param arrivalTime the time at which the item became notifiable, or 0 if it predates the initial poll. Such
     *     an item is delivered only to the subscriptions that were created before its own date.
     * @return the number of result sets that now serve the item and did not before
     */
    public int add(StreamItem streamItem, MatchResult matchResult, long arrivalTime) {
        return add(streamItem, matchResult, arrivalTime, streamItem.acquiredAt(), arrivalTime);
    }

    /** Like {@link #add}, for a result of a lagging feed. Event streams receive it at {@code eventTime}. */
    public int addDelayed(StreamItem streamItem, MatchResult matchResult, long arrivalTime, long eventTime) {
        return add(streamItem, matchResult, arrivalTime, streamItem.acquiredAt(), eventTime);
    }

    /** Like {@link #add} without an arrival time, for a stored item that reaches running feeds at {@code replayTime}. */
    public int addReplayed(StreamItem streamItem, MatchResult matchResult, long replayTime) {
        return add(streamItem, matchResult, 0, replayTime, 0);
    }

    private int add(
            StreamItem streamItem, MatchResult matchResult, long arrivalTime, long discoveryTime, long eventTime) {
        if (matchResult.feedIds().length == 0) {
            return 0;
        }
        StreamPosition position = streamItem.position();
        boolean hasUniqueId = uniqueItemIds.contains(position.itemId());
        IdResults stored = hasUniqueId ? NO_RESULTS : findResultsWithSameId(streamItem);
        IntSet itemResultSetIds = stored.rows.isEmpty()
                ? IntSet.of()
                : IntOpenHashSet.toSet(getItemResultSetIds(streamItem, stored.rows));
        IntSet sameIdResultSetIds = collectResultSetIds(stored.rows);
        int[] addedResultSetIds = stored.rows.isEmpty()
                ? matchResult.feedIds()
                : Arrays.stream(matchResult.feedIds())
                        .filter(resultSetId -> !itemResultSetIds.contains(resultSetId))
                        .map(resultSetId ->
                                sameIdResultSetIds.contains(resultSetId) ? getDuplicateSetId(resultSetId) : resultSetId)
                        .toArray();
        if (addedResultSetIds.length > 0) {
            int[] arrivedIds = addedResultSetIds;
            if (!stored.withdrawnFrom.isEmpty()) {
                insertRow(
                        position,
                        Arrays.stream(addedResultSetIds)
                                .filter(stored.withdrawnFrom::contains)
                                .toArray(),
                        0);
                arrivedIds = Arrays.stream(addedResultSetIds)
                        .filter(resultSetId -> !stored.withdrawnFrom.contains(resultSetId))
                        .toArray();
            }
            insertRow(position, arrivedIds, eventTime > streamItem.acquiredAt() ? eventTime : 0);
            if (arrivalTime != 0) {
                outbox.add(position, arrivedIds, Long.MAX_VALUE, arrivalTime, hasUniqueId);
            } else if (streamItem.item().published().isPresent()) {
                long publicationTime = Math.min(streamItem.getDate(), streamItem.acquiredAt());
                outbox.add(position, arrivedIds, publicationTime, discoveryTime, hasUniqueId);
            }
            new AnnotationDao(database).add(position, matchResult.feedIdsByJoinMatch(), itemResultSetIds);
        }
        return stored.rows.isEmpty()
                ? addedResultSetIds.length
                : (int) Arrays.stream(addedResultSetIds)
                        .filter(resultSetId -> resultSetId < DUPLICATE_FLAG)
                        .count();
    }

    /**
     * Removes an item with a {@link ItemDao#recordEdit recorded edit} from result sets, with its annotations, pending
     * deliveries and dead letters. A result set that has another item with the same id serves the earliest of those instead.
     */
    public void withdraw(StreamItem streamItem, IntSet resultSetIds) {
        StreamPosition position = streamItem.position();
        IdResults stored = findResultsWithSameId(streamItem);
        IntSet vacatedIds = new IntOpenHashSet();
        for (Row row : stored.rows) {
            if (row.position.equals(position)) {
                vacatedIds.addAll(
                        removeFromRow(row, resultSetId -> resultSetIds.contains(getPrimarySetId(resultSetId))));
            }
        }
        vacatedIds.removeIf(resultSetId -> resultSetId >= DUPLICATE_FLAG);
        new AnnotationDao(database).removeResultSets(position, resultSetIds);
        // A subscription that has not delivered the id must still do so when the id returns.
        int[] undeliveredIds = vacatedIds
                .intStream()
                .filter(resultSetId -> outbox.removeUndelivered(position.itemId(), resultSetId))
                .toArray();
        IntSet withdrawnFrom = new IntOpenHashSet(vacatedIds);
        withdrawnFrom.removeAll(IntList.of(undeliveredIds));
        withdrawnFrom.addAll(stored.withdrawnFrom);
        database.update(
                "UPDATE edited_item SET withdrawn_from = ? WHERE item = ?",
                ResultSetIdCodec.write(withdrawnFrom.intStream().sorted().toArray()),
                position.itemId());
        for (Row row :
                stored.rows.stream().sorted(Comparator.comparing(Row::position)).toList()) {
            if (!row.position.equals(position)) {
                IntList promotedIds =
                        removeFromRow(row, resultSetId -> vacatedIds.contains(getPrimarySetId(resultSetId)));
                promotedIds.replaceAll(ResultDao::getPrimarySetId);
                vacatedIds.removeAll(promotedIds);
                insertRow(row.position, promotedIds.toIntArray(), 0);
                outbox.add(
                        row.position,
                        Arrays.stream(undeliveredIds)
                                .filter(promotedIds::contains)
                                .toArray(),
                        Long.MAX_VALUE,
                        StoreCounter.CLOCK.get(database),
                        false);
            }
        }
    }

    /** Returns the result sets whose streams contain the item with {@code itemId}, whether or not they serve it. */
    public IntSet findResultSetIds(long itemId) {
        flush();
        IntSet resultSetIds = new IntOpenHashSet();
        database.queryList(
                        "SELECT lists FROM result WHERE item = ?",
                        row -> ResultSetIdCodec.read(row.getBytes(1)),
                        itemId)
                .forEach(rowIds -> rowIds.forEach(resultSetId -> resultSetIds.add(getPrimarySetId(resultSetId))));
        return resultSetIds;
    }

    /** Calls {@code action} with the position of each stored result and the id of its result set. */
    public void forEachResult(ObjIntConsumer<StreamPosition> action) {
        database.scanRows(
                "SELECT timestamp, date, source, number, lists FROM result JOIN item ON item = number", row -> {
                    StreamPosition position = ItemDao.mapPosition(row);
                    ResultSetIdCodec.read(row.getBytes(5))
                            .forEach(resultSetId -> action.accept(position, getPrimarySetId(resultSetId)));
                    return true;
                });
    }

    /** {@code lateArrivalTime} is 0 unless the item became notifiable after it was acquired. Sorts {@code resultSetIds}. */
    private void insertRow(StreamPosition position, int[] resultSetIds, long lateArrivalTime) {
        if (resultSetIds.length > 0) {
            Arrays.sort(resultSetIds);
            batchInsert.add(
                    position.itemId(),
                    ResultSetIdCodec.write(resultSetIds),
                    lateArrivalTime == 0 ? null : lateArrivalTime);
            maxLateArrivalTime = Math.max(maxLateArrivalTime, lateArrivalTime);
            changes.add(new Change(position, IntList.of(resultSetIds), false));
        }
    }

    /** Removes the ids that satisfy {@code isRemoved} from {@code row} and from the derived data, and returns them. */
    private IntList removeFromRow(Row row, IntPredicate isRemoved) {
        int[] removedIds = row.resultSetIds.intStream().filter(isRemoved).toArray();
        if (removedIds.length == row.resultSetIds.size()) {
            database.update("DELETE FROM result WHERE sequence = ?", row.sequence);
        } else if (removedIds.length > 0) {
            database.update(
                    "UPDATE result SET lists = ? WHERE sequence = ?",
                    ResultSetIdCodec.write(row.resultSetIds
                            .intStream()
                            .filter(isRemoved.negate())
                            .toArray()),
                    row.sequence);
        }
        if (removedIds.length > 0) {
            if (row.sequence <= StoreCounter.WATERMARK.get(database)) {
                Arrays.stream(removedIds)
                        .forEach(resultSetId -> ResultChunkDao.removePosition(database, resultSetId, row.position));
            }
            changes.add(new Change(row.position, IntList.of(removedIds), true));
        }
        return new IntArrayList(removedIds);
    }

    /**
     * Sets the items that are in no result set yet and whose string ids are unique, so that the duplicate lookup can be
     * skipped.
     */
    public void setUniqueItemIds(LongSet itemIds) {
        uniqueItemIds = itemIds;
    }

    void markChanged(int resultSetId) {
        changedResultSetIds.add(getPrimarySetId(resultSetId));
    }

    /** Returns the feed's primary result set id for either that id or its duplicate set id. */
    static int getPrimarySetId(int resultSetId) {
        return resultSetId & ~DUPLICATE_FLAG;
    }

    /** Marks as changed the result sets that contain {@code streamItem} or have it as an annotation. */
    public void markEdited(StreamItem streamItem) {
        anyEdited = true;
        changedResultSetIds.addAll(collectResultSetIds(findResultsWithSameId(streamItem).rows));
    }

    /** Returns the result sets whose streams contain {@code streamItem}, whether or not they serve it. */
    MatchResult getMatchResult(StreamItem streamItem) {
        int[] itemResultSetIds = getItemResultSetIds(streamItem, findResultsWithSameId(streamItem).rows)
                .toArray();
        return itemResultSetIds.length == 0
                ? MatchResult.NONE
                : new MatchResult(itemResultSetIds, new AnnotationDao(database).findByItem(streamItem.position()));
    }

    private static IntStream getItemResultSetIds(StreamItem streamItem, List<Row> rows) {
        return rows.stream()
                .filter(row -> row.position.itemId() == streamItem.position().itemId())
                .flatMapToInt(row -> row.resultSetIds().intStream())
                .map(resultSetId -> resultSetId & ~DUPLICATE_FLAG);
    }

    long getMaxLateArrivalTime() {
        return maxLateArrivalTime;
    }

    /** Returns the items that edits added to a result set at or after {@code fromTime}. */
    List<FeedEvent> findLateArrivals(int resultSetId, long fromTime) {
        List<FeedEvent> events = new ArrayList<>();
        database.scanRows(
                "SELECT timestamp, date, source, number, lists, late FROM result JOIN item ON item = number WHERE late >= ?",
                row -> {
                    if (ResultSetIdCodec.read(row.getBytes(5)).contains(resultSetId)) {
                        StreamPosition position = ItemDao.mapPosition(row);
                        events.add(new FeedEvent(
                                new StreamPosition(
                                        row.getLong(6), position.date(), position.sourceId(), position.itemId()),
                                position));
                    }
                    return true;
                },
                fromTime);
        return events;
    }

    /** Makes the committed changes visible to readers, and returns whether there were any. */
    boolean publishChanges(RecentResults recentResults) {
        for (Change change : changes) {
            if (change.removed) {
                recentResults.remove(change.position, change.resultSetIds);
            } else {
                recentResults.add(change.position, change.resultSetIds);
            }
        }
        changedResultSetIds.forEach(recentResults::incrementRevision);
        if (anyEdited) {
            recentResults.invalidateAnnotated();
        }
        return anyEdited || !changedResultSetIds.isEmpty() || !changes.isEmpty();
    }

    /** Loads the rows after the watermark, which are not in the chunks yet, into {@code recentResults}. */
    void replayRecentRows(RecentResults recentResults) {
        IntSet liveResultSetIds = new IntOpenHashSet(database.queryList("SELECT list FROM feed", row -> row.getInt(1)));
        database.scanRows(
                "SELECT timestamp, date, source, number, lists FROM result JOIN item ON item = number WHERE sequence > ? ORDER BY sequence",
                row -> {
                    recentResults.add(
                            ItemDao.mapPosition(row),
                            IntArrayList.toList(ResultSetIdCodec.read(row.getBytes(5))
                                    .intStream()
                                    .filter(resultSetId -> liveResultSetIds.contains(resultSetId & ~DUPLICATE_FLAG))));
                    return true;
                },
                StoreCounter.WATERMARK.get(database));
    }

    void flush() {
        batchInsert.flush();
    }

    private IdResults findResultsWithSameId(StreamItem streamItem) {
        flush();
        IdResults results = new IdResults(new ArrayList<>(), new IntOpenHashSet(0));
        database.scanRows(
                "SELECT timestamp, date, source, number, sequence, lists, withdrawn_from FROM item"
                        + " LEFT JOIN result ON result.item = number LEFT JOIN edited_item ON edited_item.item = number"
                        + " WHERE id_hash = ? AND (lists IS NOT NULL OR withdrawn_from IS NOT NULL)",
                row -> {
                    Optional.ofNullable(row.getBytes(7))
                            .ifPresent(encodedIds -> results.withdrawnFrom.addAll(ResultSetIdCodec.read(encodedIds)));
                    byte[] encodedIds = row.getBytes(6);
                    if (encodedIds != null) {
                        results.rows.add(
                                new Row(row.getLong(5), ItemDao.mapPosition(row), ResultSetIdCodec.read(encodedIds)));
                    }
                    return true;
                },
                Fingerprint.of(streamItem.item().id()));
        return results;
    }

    private static IntSet collectResultSetIds(List<Row> rows) {
        IntSet resultSetIds = new IntOpenHashSet(0);
        rows.forEach(row -> resultSetIds.addAll(row.resultSetIds()));
        return resultSetIds;
    }
}
