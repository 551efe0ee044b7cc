package org.roses.store;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.core.item.StreamPosition;

/**
 * Adjusts cursors after a feed is redefined. A client that had read the entire old result set skips the backfilled
 * items. Any other client receives them, so that it misses no item. Any thread may read.
 */
final class FeedRedefinitions {
    private final Map<Integer, Redefinition> redefinitionsByResultSet = new ConcurrentHashMap<>();
    private final RecentResults recentResults;

    /** The timestamp of the feed's last new item, and the last allocated timestamp before the redefinition. */
    private record Redefinition(long lastNewItemTime, long redefinitionTime) {}

    FeedRedefinitions(Database database, RecentResults recentResults) {
        this.recentResults = recentResults;
        database.scanRows(
                "SELECT list, last_news, since FROM renewal",
                row -> redefinitionsByResultSet.put(row.getInt(1), new Redefinition(row.getLong(2), row.getLong(3)))
                        == null);
    }

    void recordRedefinition(Database database, int oldResultSetId, int resultSetId) {
        long maxTimestamp = recentResults.getPositions(oldResultSetId).stream()
                .mapToLong(StreamPosition::timestamp)
                .reduce(database.queryLong("SELECT max(newest) FROM chunk WHERE list = ?", oldResultSetId), Math::max);
        Redefinition previous = redefinitionsByResultSet.get(oldResultSetId);
        Redefinition redefinition = new Redefinition(
                previous != null && maxTimestamp <= previous.redefinitionTime ? previous.lastNewItemTime : maxTimestamp,
                StoreCounter.CLOCK.get(database));
        database.update(
                "INSERT INTO renewal VALUES (?, ?, ?)",
                resultSetId,
                redefinition.lastNewItemTime,
                redefinition.redefinitionTime);
        redefinitionsByResultSet.put(resultSetId, redefinition);
    }

    void removeRedefinition(Database database, int resultSetId) {
        database.update("DELETE FROM renewal WHERE list = ?", resultSetId);
        redefinitionsByResultSet.remove(resultSetId);
    }

    /** Returns the position after which the items of a result set are new for a client at {@code cursor}. */
    StreamPosition adjustCursor(int resultSetId, StreamPosition cursor) {
        Redefinition redefinition = redefinitionsByResultSet.get(resultSetId);
        return redefinition != null && cursor.timestamp() >= redefinition.lastNewItemTime
                ? StreamPosition.max(cursor, StreamPosition.startOf(redefinition.redefinitionTime + 1))
                : cursor;
    }
}
