package org.roses.store;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roses.core.index.IndexQuery;
import org.roses.core.index.PositionColumns;
import org.roses.core.item.StreamPosition;

/**
 * Compares the word index with the items, and the result chunks with the result rows. Derived data of another version
 * is skipped, because the next start rebuilds it. {@code database} must be in a transaction.
 */
record DerivedDataVerifier(Database database) {
    // The lookup of this query reads and verifies every block of a segment.
    private static final IndexQuery ALL_TERMS = new IndexQuery(List.of(), IndexQuery.Kind.PREFIX, "");

    /** Returns the first revisions of the damaged segments. */
    List<Long> findDamagedSegments() {
        if (StoreCounter.INDEX_VERSION.get(database) != PostingDao.VERSION) {
            return List.of();
        }
        Map<Long, PostingDao.Summary> summaries = new PostingDao(database)
                .readSummaries().stream()
                        .collect(Collectors.toMap(PostingDao.Summary::firstRevision, Function.identity()));
        return database
                .queryList(
                        "SELECT first_revision, end_revision FROM sealed_segment UNION ALL SELECT revision, revision"
                                + " FROM volume WHERE revision NOT IN (SELECT first_revision FROM sealed_segment)",
                        row -> Map.entry(row.getLong(1), row.getLong(2)))
                .stream()
                .filter(range -> !isSegmentIntact(range.getKey(), range.getValue(), summaries.get(range.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }

    private boolean isSegmentIntact(long firstRevision, long endRevision, PostingDao.@Nullable Summary summary) {
        List<ItemDao.ItemVersion> versions = new ItemDao(database).findVersionsBetween(firstRevision, endRevision);
        if (summary == null) {
            // Retention dissolves a segment by moving its items to later revisions.
            return versions.isEmpty();
        }
        LongSet supersededRevisions = new LongOpenHashSet(database.queryList(
                "SELECT revision FROM superseded WHERE revision >= ? AND revision < ?",
                row -> row.getLong(1),
                firstRevision,
                endRevision));
        try {
            PostingDao postingDao = new PostingDao(database);
            var _ = postingDao.findEntries(firstRevision, ALL_TERMS);
            PositionColumns positions = postingDao.readPositions(firstRevision);
            return summary.supersededCount() == supersededRevisions.size()
                    && versions.size() + supersededRevisions.size() == endRevision - firstRevision
                    && versions.stream()
                            .allMatch(version -> !supersededRevisions.contains(version.revision())
                                    && version.position()
                                            .equals(positions.get((int) (version.revision() - firstRevision)))
                                    && isBetween(version.position(), summary.minTimestamp(), summary.maxTimestamp()));
        } catch (DamagedDataException _) {
            return false;
        }
    }

    /** Returns the ids of the feeds' result sets whose chunks differ from their result rows. */
    List<Integer> findDamagedResultSets() {
        if (StoreCounter.CHUNK_VERSION.get(database) != ResultChunkDao.VERSION) {
            return List.of();
        }
        IntSet damagedIds = new IntOpenHashSet(database.queryList(
                "SELECT list FROM (SELECT list, 1 AS difference FROM chunk UNION ALL SELECT result_set, -expected"
                        + " FROM chunk_count) GROUP BY list HAVING sum(difference) <> 0",
                row -> row.getInt(1)));
        // The hashes of the result rows are added, and those of the chunks are subtracted.
        Int2LongOpenHashMap hashSums = new Int2LongOpenHashMap();
        ResultChunkDao.scanResultRows(
                database,
                (position, resultSetIds) ->
                        resultSetIds.forEach(resultSetId -> hashSums.addTo(resultSetId, computeHash(position))));
        database.scanRows("SELECT " + ResultChunkDao.CHUNK_COLUMNS + " FROM chunk", row -> {
            int resultSetId = row.getInt(1);
            ResultChunkDao.findPayload(row)
                    .map(PositionCodec.CHUNK::read)
                    .ifPresentOrElse(
                            chunk -> chunk.forEach(position -> hashSums.addTo(resultSetId, -computeHash(position))),
                            () -> damagedIds.add(resultSetId));
            return true;
        });
        hashSums.keySet().intStream().filter(id -> hashSums.get(id) != 0).forEach(damagedIds::add);
        IntSet feedResultSetIds = new IntOpenHashSet(database.queryList("SELECT list FROM feed", row -> row.getInt(1)));
        return damagedIds
                .intStream()
                .map(ResultDao::getPrimarySetId)
                .filter(feedResultSetIds::contains)
                .distinct()
                .sorted()
                .boxed()
                .toList();
    }

    private static long computeHash(StreamPosition position) {
        return HashCommon.murmurHash3(HashCommon.murmurHash3(position.itemId() + 1) + position.timestamp());
    }

    private static boolean isBetween(StreamPosition position, long minTimestamp, long maxTimestamp) {
        return position.timestamp() >= minTimestamp && position.timestamp() <= maxTimestamp;
    }
}
