package org.roses.store;

import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.roaringbitmap.longlong.Roaring64Bitmap;
import org.roses.core.item.RetentionBounds;
import org.roses.core.item.RetentionCutoffs;
import org.roses.core.item.StreamPosition;

/**
 * One incremental pass that deletes the expired items that nothing retains. No backfill or preview may run during a
 * step. A sweep cannot be reused after a step has failed.
 */
public final class RetentionSweep {
    private static final int ROWS_PER_STEP = 1_000;

    private final Store store;
    private final RetentionCutoffs cutoffs;
    // The earlier cutoff of each result set for which a window requires older results.
    private final Map<Integer, Long> extendedCutoffs = new HashMap<>();
    private final BitSet liveResultSets = new BitSet();
    private final Roaring64Bitmap referencedItemIds = new Roaring64Bitmap();
    private long resultSetCount;
    private long watermark;
    private Stage stage = Stage.START;
    private int lastResultSetId = -1;
    private long lastAnnotationRowId;
    private long lastItemId = -1;

    private enum Stage {
        START,
        CHUNKS,
        ITEMS,
        SEGMENTS,
        FREE_PAGES
    }

    /**
     * The references, other than feeds, that retain items.
     *
     * @param recentIdHashes maps a source id to the hashes of the item ids that the source published recently
     */
    public record RetentionRoots(RetentionBounds windowBounds, IntFunction<LongSet> recentIdHashes) {}

    private record DeletionCandidate(
            StreamPosition position, long idHash, long revision, long acquiredTime, long modifiedTime) {}

    private record Row(long rowId, long itemId, IntList resultSetIds) {}

    public RetentionSweep(Store store, RetentionCutoffs cutoffs) {
        this.store = store;
        this.cutoffs = cutoffs;
    }

    /** Runs one step and returns whether more steps remain. */
    public boolean runStep(RetentionRoots roots) {
        if (stage == Stage.START && cutoffs.resultCutoff() > Long.MIN_VALUE) {
            store.writeChunks();
        }
        if (stage == Stage.FREE_PAGES) {
            return store.getDiskSpace().releaseFreePages();
        }
        stage = store.write(transaction -> switch (stage) {
            case START -> loadReferences(transaction.items().getDatabase());
            case CHUNKS -> trimChunks(transaction, roots) ? Stage.CHUNKS : Stage.ITEMS;
            case ITEMS ->
                scanAnnotations(transaction.items().getDatabase()) || deleteItems(transaction.items(), roots)
                        ? Stage.ITEMS
                        : Stage.SEGMENTS;
            case SEGMENTS, FREE_PAGES ->
                store.findSparseSegment()
                        .map(segment -> {
                            transaction.items().dissolveSegment(segment);
                            return Stage.SEGMENTS;
                        })
                        .orElse(Stage.FREE_PAGES);
        });
        return true;
    }

    /** A retired result set is never reused, and result sets created after this point are treated as live. */
    private Stage loadReferences(Database database) {
        resultSetCount = StoreCounter.LISTS.get(database);
        watermark = StoreCounter.WATERMARK.get(database);
        database.scanRows(
                "SELECT list, -1 FROM feed UNION ALL SELECT list, item FROM outbox"
                        + " UNION ALL SELECT result_set, item FROM dead_letter",
                row -> {
                    liveResultSets.set(row.getInt(1));
                    referencedItemIds.addLong(row.getLong(2));
                    return true;
                });
        database.scanRows("SELECT item FROM backlog", row -> {
            referencedItemIds.addLong(row.getLong(1));
            return true;
        });
        return cutoffs.resultCutoff() > Long.MIN_VALUE ? Stage.CHUNKS : Stage.ITEMS;
    }

    private boolean trimChunks(Transaction transaction, RetentionRoots roots) {
        Database database = transaction.items().getDatabase();
        List<Integer> resultSetIds = database.queryList(
                "SELECT result_set FROM chunk_count WHERE result_set > ? ORDER BY 1 LIMIT ?",
                row -> row.getInt(1),
                lastResultSetId,
                ROWS_PER_STEP);
        for (int resultSetId : resultSetIds) {
            if (ResultChunkDao.trimBefore(database, resultSetId, computeTrimCutoff(resultSetId, roots))) {
                transaction.results().markChanged(resultSetId);
            }
            lastResultSetId = resultSetId;
        }
        return !resultSetIds.isEmpty();
    }

    private long computeTrimCutoff(int resultSetId, RetentionRoots roots) {
        long requiredFrom = roots.windowBounds.getMinResultTimestamp(ResultDao.getPrimarySetId(resultSetId));
        if (requiredFrom < cutoffs.resultCutoff()) {
            extendedCutoffs.merge(ResultDao.getPrimarySetId(resultSetId), requiredFrom, Math::min);
        }
        return Math.min(requiredFrom, cutoffs.resultCutoff());
    }

    /** Records the items that joins have matched, and returns whether more rows remain. */
    private boolean scanAnnotations(Database database) {
        List<Map.Entry<Row, List<StreamPosition>>> rows = database.queryList(
                "SELECT rowid, item, lists, matches FROM annotation WHERE rowid > ? ORDER BY rowid LIMIT ?",
                row -> Map.entry(mapRow(row), PositionCodec.PLAIN.read(row.getBytes(4))),
                lastAnnotationRowId,
                ROWS_PER_STEP);
        for (Map.Entry<Row, List<StreamPosition>> row : rows) {
            if (pruneRow(database, "annotation", row.getKey())) {
                row.getValue().forEach(match -> referencedItemIds.addLong(match.itemId()));
            }
            lastAnnotationRowId = row.getKey().rowId;
        }
        return rows.size() == ROWS_PER_STEP;
    }

    private boolean deleteItems(ItemDao itemDao, RetentionRoots roots) {
        Database database = itemDao.getDatabase();
        List<DeletionCandidate> candidates = database
                .queryList(
                        "SELECT timestamp, date, source, number, coalesce(original_id_hash, id_hash), revision, acquired,"
                                + " modified FROM item LEFT JOIN renamed_item ON item = number"
                                + " WHERE number > ? ORDER BY number LIMIT ?",
                        row -> new DeletionCandidate(
                                ItemDao.mapPosition(row),
                                row.getLong(5),
                                row.getLong(6),
                                row.getLong(7),
                                row.getLong(8)),
                        lastItemId,
                        ROWS_PER_STEP)
                .stream()
                .takeWhile(candidate -> candidate.acquiredTime < cutoffs.itemCutoff())
                .toList();
        if (candidates.isEmpty()) {
            return false;
        }
        long lastCandidateId = candidates.getLast().position.itemId();
        Map<Long, Long> retentionStartByItem = new HashMap<>();
        for (Row row : database.queryList(
                "SELECT sequence, item, lists FROM result WHERE item > ? AND item <= ?",
                RetentionSweep::mapRow,
                lastItemId,
                lastCandidateId)) {
            if (pruneRow(database, "result", row)) {
                retentionStartByItem.merge(row.itemId, getRetentionStart(row), Math::min);
            }
        }
        for (DeletionCandidate candidate : candidates) {
            if (candidate.position.timestamp()
                            < retentionStartByItem.getOrDefault(candidate.position.itemId(), Long.MAX_VALUE)
                    && cutoffs.isExpired(candidate.acquiredTime, candidate.modifiedTime)
                    && !referencedItemIds.contains(candidate.position.itemId())
                    && !roots.windowBounds.retainsItem(candidate.position)
                    && !roots.recentIdHashes
                            .apply(candidate.position.sourceId())
                            .contains(candidate.idHash)) {
                itemDao.delete(candidate.position, candidate.revision);
            }
        }
        database.update(
                "DELETE FROM delivery_log WHERE item > ? AND item <= ?"
                        + " AND subscription NOT IN (SELECT number FROM subscription)",
                lastItemId,
                lastCandidateId);
        lastItemId = lastCandidateId;
        return true;
    }

    /** Rows after the watermark were not in the chunks when the chunks were trimmed. */
    private long getRetentionStart(Row result) {
        return result.rowId > watermark
                ? Long.MIN_VALUE
                : result.resultSetIds
                        .intStream()
                        .mapToLong(resultSetId -> extendedCutoffs.getOrDefault(
                                ResultDao.getPrimarySetId(resultSetId), cutoffs.resultCutoff()))
                        .min()
                        .orElse(cutoffs.resultCutoff());
    }

    /** Removes the ids of retired result sets from {@code row}, and returns whether any ids remain. */
    private boolean pruneRow(Database database, String table, Row row) {
        int[] remainingIds = row.resultSetIds
                .intStream()
                .filter(resultSetId -> ResultDao.getPrimarySetId(resultSetId) >= resultSetCount
                        || liveResultSets.get(ResultDao.getPrimarySetId(resultSetId)))
                .toArray();
        if (remainingIds.length == 0) {
            database.update("DELETE FROM " + table + " WHERE rowid = ?", row.rowId);
        } else if (remainingIds.length < row.resultSetIds.size()) {
            database.update(
                    "UPDATE " + table + " SET lists = ? WHERE rowid = ?",
                    ResultSetIdCodec.write(remainingIds),
                    row.rowId);
        }
        return remainingIds.length > 0;
    }

    private static Row mapRow(ResultSet row) throws SQLException {
        return new Row(row.getLong(1), row.getLong(2), ResultSetIdCodec.read(row.getBytes(3)));
    }
}
