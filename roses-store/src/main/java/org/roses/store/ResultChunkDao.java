package org.roses.store;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.roses.core.item.StreamPosition;
import org.roses.core.item.TopNCollector;

/**
 * Stores each result set as chunks of sorted positions. Chunks may overlap in time, because an initial poll adds items
 * with past timestamps. Each chunk has a {@link Checksum} that covers its timestamp bounds. Each result set has a chunk
 * count and a checksum of the upper bounds, which cover the chunks that a read does not reach.
 */
final class ResultChunkDao {
    /** Increment this when the layout of the chunks changes. Each store then rebuilds its chunks. */
    static final int VERSION = 3;

    private static final int POSITIONS_PER_CHUNK = 128;

    /** The columns for {@link #findPayload}. */
    static final String CHUNK_COLUMNS = "list, oldest, newest, places";

    // The modulus is a prime that keeps the sum from overflowing.
    private static final String BOUND_HASH = "newest % 2147483647";

    /** Retention removed the results up to {@code maxSequence} whose timestamps precede {@code cutoffTime}. */
    private record Trim(int resultSetId, long cutoffTime, long maxSequence) {}

    private record Chunk(long rowId, long ownerId, List<StreamPosition> positions) {}

    private ResultChunkDao() {}

    /** Writes {@code recentResults}, advances the watermark, and returns the maximum timestamp of all chunks. */
    static long writeChunks(Database database, RecentResults recentResults) {
        insertResults(database, recentResults.getResultSetIds(), recentResults::getPositions);
        StoreCounter.WATERMARK.set(database, database.queryLong("SELECT max(sequence) FROM result"));
        return StoreCounter.CHUNKED.get(database);
    }

    /** Removes the positions before {@code cutoffTime} from a result set, and returns whether it may have had any. */
    static boolean trimBefore(Database database, int resultSetId, long cutoffTime) {
        List<Optional<Map.Entry<Long, byte[]>>> deletedChunks = database.queryList(
                "DELETE FROM chunk WHERE list = ? AND oldest < ? RETURNING " + CHUNK_COLUMNS + ", " + BOUND_HASH,
                row -> {
                    long boundHash = row.getLong(5);
                    return findPayload(row).map(payload -> Map.entry(boundHash, payload));
                },
                resultSetId,
                cutoffTime);
        if (deletedChunks.isEmpty() && hasExpectedChunks(database, resultSetId)) {
            return false;
        }
        // A damaged chunk is not subtracted, so the next read finds that it is missing.
        List<Map.Entry<Long, byte[]>> intactChunks =
                deletedChunks.stream().flatMap(Optional::stream).toList();
        database.update(
                "UPDATE chunk_count SET expected = expected - ?, bounds_checksum = bounds_checksum - ?"
                        + " WHERE result_set = ?",
                intactChunks.size(),
                intactChunks.stream().mapToLong(Map.Entry::getKey).sum(),
                resultSetId);
        StoreCounter.CHUNK_TOTAL.add(database, -intactChunks.size());
        List<StreamPosition> remainingPositions = intactChunks.stream()
                .flatMap(chunk -> PositionCodec.CHUNK.read(chunk.getValue()).stream())
                .filter(position -> position.timestamp() >= cutoffTime)
                .toList();
        insertResults(database, new int[] {resultSetId}, _ -> new ArrayList<>(remainingPositions));
        database.update("DELETE FROM result_trim WHERE result_set = ? AND cutoff_time <= ?", resultSetId, cutoffTime);
        database.update(
                "INSERT INTO result_trim VALUES (?, ?, ?)",
                resultSetId,
                cutoffTime,
                StoreCounter.WATERMARK.get(database));
        return true;
    }

    /**
     * Removes {@code position} from the chunks of a result set. A chunk keeps its row and its bounds even if it becomes
     * empty. A damaged chunk is skipped, because the next read rebuilds it.
     */
    static void removePosition(Database database, int resultSetId, StreamPosition position) {
        for (Chunk chunk : database.queryList(
                "SELECT " + CHUNK_COLUMNS + ", rowid FROM chunk WHERE list = ?1 AND newest >= ?2 AND oldest <= ?2",
                row -> new Chunk(
                        row.getLong(5),
                        computeOwnerId(resultSetId, row.getLong(2), row.getLong(3)),
                        new ArrayList<>(
                                PositionCodec.CHUNK.read(findPayload(row).orElse(new byte[0])))),
                resultSetId,
                position.timestamp())) {
            if (chunk.positions.remove(position)) {
                database.update(
                        "UPDATE chunk SET places = ? WHERE rowid = ?",
                        Checksum.append(chunk.ownerId, PositionCodec.CHUNK.write(chunk.positions)),
                        chunk.rowId);
            }
        }
    }

    /** Deletes the chunk counts and trims of purged result sets. */
    static void deleteMetadata(Database database, List<Integer> resultSetIds) {
        for (int resultSetId : resultSetIds) {
            int duplicateSetId = ResultDao.getDuplicateSetId(resultSetId);
            database.queryList(
                            "DELETE FROM chunk_count WHERE result_set IN (?, ?) RETURNING expected",
                            row -> row.getLong(1),
                            resultSetId,
                            duplicateSetId)
                    .forEach(chunkCount -> StoreCounter.CHUNK_TOTAL.add(database, -chunkCount));
            database.update("DELETE FROM result_trim WHERE result_set IN (?, ?)", resultSetId, duplicateSetId);
        }
    }

    /** Replaces all chunks with chunks derived from the result rows, buffering about {@code bufferSize} results. */
    static void rebuildChunks(Database database, int bufferSize) {
        database.execute("DELETE FROM chunk");
        database.execute("DELETE FROM chunk_count");
        StoreCounter.CHUNK_TOTAL.set(database, 0);
        RecentResults buffer = new RecentResults(bufferSize);
        scanResultRows(database, (position, resultSetIds) -> {
            buffer.add(position, resultSetIds);
            if (buffer.isFull()) {
                insertResults(database, buffer.getResultSetIds(), buffer::getPositions);
                buffer.clear();
            }
        });
        insertResults(database, buffer.getResultSetIds(), buffer::getPositions);
        StoreCounter.CHUNK_VERSION.set(database, VERSION);
    }

    /**
     * Passes the results that belong in the chunks to {@code consumer}: those up to the watermark, except for purged
     * result sets and trimmed results.
     */
    static void scanResultRows(Database database, BiConsumer<StreamPosition, IntList> consumer) {
        IntSet existingIds = new IntOpenHashSet(
                database.queryList("SELECT list FROM feed UNION ALL SELECT list FROM retired", row -> row.getInt(1)));
        Int2ObjectMap<List<Trim>> trimsByResultSet = new Int2ObjectOpenHashMap<>(database
                .queryList(
                        "SELECT result_set, cutoff_time, max_sequence FROM result_trim",
                        row -> new Trim(row.getInt(1), row.getLong(2), row.getLong(3)))
                .stream()
                .collect(Collectors.groupingBy(Trim::resultSetId)));
        database.scanRows(
                "SELECT timestamp, date, source, number, lists, sequence FROM result JOIN item ON item = number"
                        + " WHERE sequence <= ? ORDER BY sequence",
                row -> {
                    StreamPosition position = ItemDao.mapPosition(row);
                    long sequence = row.getLong(6);
                    IntList resultSetIds = ResultSetIdCodec.read(row.getBytes(5));
                    resultSetIds.removeIf(resultSetId -> !existingIds.contains(ResultDao.getPrimarySetId(resultSetId))
                            || isTrimmed(trimsByResultSet.getOrDefault(resultSetId, List.of()), position, sequence));
                    consumer.accept(position, resultSetIds);
                    return true;
                },
                StoreCounter.WATERMARK.get(database));
    }

    private static boolean isTrimmed(List<Trim> trims, StreamPosition position, long sequence) {
        for (Trim trim : trims) {
            if (sequence <= trim.maxSequence && position.timestamp() < trim.cutoffTime) {
                return true;
            }
        }
        return false;
    }

    /** Returns the encoded positions of a row with {@link #CHUNK_COLUMNS}, or empty if the row is damaged. */
    static Optional<byte[]> findPayload(ResultSet row) throws SQLException {
        return Checksum.findPayload(computeOwnerId(row.getInt(1), row.getLong(2), row.getLong(3)), row.getBytes(4));
    }

    private static long computeOwnerId(int resultSetId, long minTimestamp, long maxTimestamp) {
        return HashCommon.mix(HashCommon.mix(HashCommon.mix(minTimestamp) + maxTimestamp) + resultSetId);
    }

    private static long getLastRowId(Database database) {
        return database.queryLong("SELECT max(rowid) FROM chunk");
    }

    private static boolean hasExpectedChunks(Database database, int resultSetId) {
        return database.queryLong(
                        "SELECT (count(*), coalesce(sum(" + BOUND_HASH + "), 0)) = (SELECT coalesce(sum(expected), 0),"
                                + " coalesce(sum(bounds_checksum), 0) FROM chunk_count WHERE result_set = ?1)"
                                + " FROM chunk WHERE list = ?1",
                        resultSetId)
                != 0;
    }

    /** {@code positionLookup} returns a modifiable list for each of {@code resultSetIds}. */
    private static void insertResults(
            Database database, int[] resultSetIds, IntFunction<List<StreamPosition>> positionLookup) {
        long previousRowId = getLastRowId(database);
        long maxTimestamp = StoreCounter.CHUNKED.get(database);
        BatchInsert batchInsert = new BatchInsert(database, "INSERT INTO chunk");
        for (int resultSetId : resultSetIds) {
            List<StreamPosition> positions = positionLookup.apply(resultSetId);
            if (!positions.isEmpty()) {
                Collections.sort(positions);
                maxTimestamp = Math.max(maxTimestamp, positions.getLast().timestamp());
                insertChunks(resultSetId, positions, batchInsert);
            }
        }
        batchInsert.flush();
        database.update(
                "INSERT INTO chunk_count SELECT list, 1, " + BOUND_HASH + " FROM chunk WHERE rowid > ?"
                        + " ON CONFLICT DO UPDATE SET expected = expected + 1,"
                        + " bounds_checksum = bounds_checksum + excluded.bounds_checksum",
                previousRowId);
        StoreCounter.CHUNKED.set(database, maxTimestamp);
        StoreCounter.CHUNK_TOTAL.add(database, getLastRowId(database) - previousRowId);
    }

    private static void insertChunks(int resultSetId, List<StreamPosition> sortedPositions, BatchInsert batchInsert) {
        for (int startIndex = 0; startIndex < sortedPositions.size(); startIndex += POSITIONS_PER_CHUNK) {
            List<StreamPosition> chunk = sortedPositions.subList(
                    startIndex, Math.min(sortedPositions.size(), startIndex + POSITIONS_PER_CHUNK));
            long minTimestamp = chunk.getFirst().timestamp();
            long maxTimestamp = chunk.getLast().timestamp();
            long ownerId = computeOwnerId(resultSetId, minTimestamp, maxTimestamp);
            batchInsert.add(
                    resultSetId,
                    maxTimestamp,
                    minTimestamp,
                    Checksum.append(ownerId, PositionCodec.CHUNK.write(chunk)));
        }
    }

    /**
     * Passes positions to {@code collector}, newest chunk first, until older chunks cannot affect the result. Returns
     * the collected positions. Call inside a transaction.
     *
     * @throws DamagedDataException if a chunk of the result set is missing, or one that affects the result is damaged
     */
    static List<StreamPosition> readPositions(Database database, int resultSetId, TopNCollector collector) {
        if (!hasExpectedChunks(database, resultSetId)) {
            throw new DamagedDataException("its chunk count or the checksum of its timestamp bounds is wrong");
        }
        database.scanRows(
                "SELECT " + CHUNK_COLUMNS + " FROM chunk WHERE list = ? ORDER BY newest DESC",
                row -> {
                    if (!collector.mayAcceptTimestamps(Long.MIN_VALUE, row.getLong(3))) {
                        return false;
                    }
                    // A chunk is skipped by its lower bound only after the checksum has confirmed that bound.
                    byte[] payload = findPayload(row)
                            .orElseThrow(() -> new DamagedDataException("a chunk has a wrong checksum"));
                    if (row.getLong(2) <= collector.getRange().before().timestamp()) {
                        collector.offerAll(PositionCodec.CHUNK.read(payload));
                    }
                    return true;
                },
                resultSetId);
        return collector.getPositions();
    }
}
