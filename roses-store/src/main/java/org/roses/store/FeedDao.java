package org.roses.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.Identifier;

/** The persistent state of each feed name: its access key and its result set id. */
public final class FeedDao {
    /** The id of a result set that is always empty. */
    public static final int EMPTY_RESULT_SET_ID = Integer.MAX_VALUE;

    /** For a row of {@code feed}: the time up to which the feed was evaluated if it is lagging, otherwise NULL. */
    static final String LAGGING_TIME = "(SELECT evaluated_until FROM lagging_feed WHERE lagging_feed.list = feed.list)";

    private static final String SELECT_FEEDS =
            "SELECT key, list, filled, digest, asleep_since IS NOT NULL, name FROM feed";

    private final Database database;
    private final FeedRedefinitions redefinitions;
    private @Nullable Map<Identifier, Row> prefetched;

    /**
     * One feed.
     *
     * @param digest the hash of the definition that the result set belongs to
     * @param backfilled whether the result set contained all matches when the feed was last evaluated
     */
    public record Row(String key, int resultSetId, long digest, boolean backfilled, boolean softDeleted) {}

    FeedDao(Database database, FeedRedefinitions redefinitions) {
        this.database = database;
        this.redefinitions = redefinitions;
    }

    /** Like {@link #findAll}, and answers each later {@link #find} of this transaction from the result. */
    public Map<Identifier, Row> prefetchAll() {
        prefetched = findAll();
        return prefetched;
    }

    private static Row mapRow(ResultSet row) throws SQLException {
        return new Row(Database.readText(row, 1), row.getInt(2), row.getLong(4), row.getBoolean(3), row.getBoolean(5));
    }

    public Optional<Row> find(Identifier name) {
        return prefetched != null
                ? Optional.ofNullable(prefetched.get(name))
                : database.queryFirst(SELECT_FEEDS + " WHERE name = ?", FeedDao::mapRow, name.getKey());
    }

    /**
     * Creates, restores or redefines a feed whose current row is {@code stored}.
     *
     * @return whether the result set is complete, so that the feed needs no backfill
     */
    public boolean put(Identifier name, Optional<Row> stored, String key, int resultSetId, long digest) {
        if (stored.isPresent() && stored.get().resultSetId() == resultSetId) {
            Row row = stored.get();
            boolean backfilled = row.backfilled() && !row.softDeleted();
            if (row.softDeleted() || !row.key().equals(key)) {
                database.update(
                        "UPDATE feed SET key = ?, filled = ?, asleep_since = NULL WHERE name = ?",
                        key,
                        backfilled,
                        name.getKey());
            }
            return backfilled;
        }
        if (stored.isPresent()) {
            retireResultSet(name);
            redefinitions.recordRedefinition(database, stored.get().resultSetId(), resultSetId);
        }
        database.update(
                "INSERT OR REPLACE INTO feed VALUES (?, ?, ?, ?, 0, NULL, NULL)",
                name.getKey(),
                key,
                resultSetId,
                digest);
        return false;
    }

    /** Returns all feeds, including soft-deleted feeds. */
    public Map<Identifier, Row> findAll() {
        Map<Identifier, Row> feedsByName = new HashMap<>();
        database.scanRows(
                SELECT_FEEDS, row -> feedsByName.put(Identifier.ofKey(Database.readText(row, 6)), mapRow(row)) == null);
        return feedsByName;
    }

    /** Returns, by result set id, the time up to which each restored feed that awaits backfill was evaluated. */
    Map<Integer, Long> getEvaluatedUntil() {
        return database
                .queryList(
                        "SELECT list, decided_until FROM feed WHERE decided_until IS NOT NULL AND asleep_since IS NULL",
                        row -> Map.entry(row.getInt(1), row.getLong(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Returns whether the stored digests may still be those of format 1. */
    public boolean hasLegacyDigests() {
        return StoreCounter.DIGEST_VERSION.get(database) == 0;
    }

    /** Replaces the digests of some feeds without redefining them, and ends {@link #hasLegacyDigests}. */
    public void replaceLegacyDigests(Map<Identifier, Long> digests) {
        digests.forEach(
                (name, digest) -> database.update("UPDATE feed SET digest = ? WHERE name = ?", digest, name.getKey()));
        StoreCounter.DIGEST_VERSION.set(database, 1);
    }

    /** Returns the earliest time up to which a restored feed with one of {@code resultSetIds} was evaluated. */
    public Optional<Long> findMinEvaluatedUntil(int[] resultSetIds) {
        return database.queryFirst(
                "SELECT decided_until FROM feed WHERE decided_until IS NOT NULL"
                        + " AND list IN (SELECT value FROM json_each(?)) ORDER BY 1 LIMIT 1",
                row -> row.getLong(1),
                Arrays.toString(resultSetIds));
    }

    public void markBackfilled(Identifier name) {
        database.update("UPDATE feed SET filled = 1, decided_until = NULL WHERE name = ?", name.getKey());
    }

    public void setKey(Identifier name, String key) {
        database.update("UPDATE feed SET key = ? WHERE name = ?", key, name.getKey());
    }

    public void dropFeed(Identifier name) {
        retireResultSet(name);
        if (name.isSubscription()) {
            OutboxDao.dropSubscription(database, name);
        }
        database.update("DELETE FROM feed WHERE name = ?", name.getKey());
    }

    /**
     * Drops a subscription so that {@link #reattachSubscription} can undo it, until the next call of {@link
     * #dropSoftDeletedBefore}. The name is free at once.
     */
    public void detachSubscription(Identifier name) {
        softDelete(name, Long.MIN_VALUE);
        database.update("UPDATE feed SET asleep_since = ? WHERE name = ?", Long.MIN_VALUE, name.getKey());
        renameRows(name, getDetachedName(name));
    }

    /** Replaces {@code name} with the subscription that was detached from it, if any, which is then soft-deleted. */
    public void reattachSubscription(Identifier name, long now) {
        if (find(getDetachedName(name)).isPresent()) {
            dropFeed(name);
            renameRows(getDetachedName(name), name);
            // No definition has the digest 0, so the next declaration is a redefinition.
            database.update("UPDATE feed SET asleep_since = ?, digest = 0 WHERE name = ?", now, name.getKey());
        }
    }

    /** No statement can declare the returned name. */
    private static Identifier getDetachedName(Identifier subscription) {
        return Identifier.ofKey(subscription.getKey() + ":detached");
    }

    private void renameRows(Identifier oldName, Identifier newName) {
        database.update("UPDATE subscription SET name = ? WHERE name = ?", newName.getKey(), oldName.getKey());
        database.update("UPDATE feed SET name = ? WHERE name = ?", newName.getKey(), oldName.getKey());
    }

    /**
     * Moves the pending items and dead letters of {@code oldName} to {@code newName}, which must not exist. The digest is
     * changed, so that the next declaration of {@code newName} is a redefinition.
     */
    public void renameSubscription(Identifier oldName, Identifier newName, String newKey) {
        renameRows(oldName, newName);
        database.update("UPDATE feed SET key = ?, digest = ~digest WHERE name = ?", newKey, newName.getKey());
    }

    public void softDelete(Identifier name, long now) {
        database.update(
                "UPDATE feed SET asleep_since = ?, decided_until = iif(filled, coalesce(" + LAGGING_TIME
                        + ", ?), decided_until) WHERE name = ? AND asleep_since IS NULL",
                now,
                StoreCounter.CLOCK.get(database),
                name.getKey());
    }

    /** Drops the feeds that were soft-deleted before {@code cutoffTime}, except those with a suspended statement. */
    public void dropSoftDeletedBefore(long cutoffTime) {
        database.queryList(
                        "SELECT name FROM feed WHERE asleep_since < ? AND name NOT IN (SELECT name FROM statement)",
                        row -> Identifier.ofKey(row.getString(1)),
                        cutoffTime)
                .forEach(this::dropFeed);
    }

    /** Deletes the chunks of result sets that no feed uses, and returns the ids of those result sets. */
    List<Integer> purgeRetiredResultSets() {
        List<Integer> resultSetIds = database.queryList("SELECT list FROM retired", row -> row.getInt(1));
        for (int resultSetId : resultSetIds) {
            database.update(
                    "DELETE FROM chunk WHERE list IN (?, ?)", resultSetId, ResultDao.getDuplicateSetId(resultSetId));
            database.update("DELETE FROM retired WHERE list = ?", resultSetId);
            redefinitions.removeRedefinition(database, resultSetId);
        }
        return resultSetIds;
    }

    private void retireResultSet(Identifier name) {
        database.update("INSERT INTO retired SELECT list FROM feed WHERE name = ?", name.getKey());
    }

    /** Returns the number of result set ids that have been allocated. */
    public int getResultSetCount() {
        return Math.toIntExact(StoreCounter.LISTS.get(database));
    }

    public void setResultSetCount(int resultSetCount) {
        StoreCounter.LISTS.set(database, resultSetCount);
    }

    /** Returns the soft-deleted subscriptions that were soft-deleted together with {@code feed}, or after it. */
    public List<Identifier> findSubscriptionsSoftDeletedSince(Identifier feed) {
        return database.queryList(
                "SELECT name FROM feed WHERE asleep_since >= (SELECT asleep_since FROM feed WHERE name = ?)"
                        + " AND +name GLOB 'S:*'",
                row -> Identifier.ofKey(row.getString(1)),
                feed.getKey());
    }
}
