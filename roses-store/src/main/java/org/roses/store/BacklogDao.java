package org.roses.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.roses.core.item.StreamPosition;

/** The lagging feeds, and the log of the batches that they have yet to evaluate. */
public final class BacklogDao {
    private static final String IN_ARRAY = " IN (SELECT value FROM json_each(?))";

    private final Database database;

    /** One item of the batch with the timestamp {@code batchTime}. */
    public record Entry(long batchTime, StreamPosition position, String kind) {}

    BacklogDao(Database database) {
        this.database = database;
    }

    /** Returns, by result set id, the timestamp up to which each lagging feed has evaluated all batches. */
    public Map<Integer, Long> findLaggingFeeds() {
        return database
                .queryList(
                        "SELECT list, evaluated_until FROM lagging_feed",
                        row -> Map.entry(row.getInt(1), row.getLong(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public void putLaggingFeeds(int[] resultSetIds, long evaluatedUntil) {
        database.update(
                "INSERT OR REPLACE INTO lagging_feed SELECT value, ? FROM json_each(?)",
                evaluatedUntil,
                Arrays.toString(resultSetIds));
    }

    public void removeLaggingFeeds(int[] resultSetIds) {
        database.update("DELETE FROM lagging_feed WHERE list" + IN_ARRAY, Arrays.toString(resultSetIds));
    }

    /** Deletes the lagging feeds other than {@code laggingIds}, and the batches up to {@code evaluatedUntil}. */
    public void deleteObsoleteRows(int[] laggingIds, long evaluatedUntil) {
        database.update("DELETE FROM lagging_feed WHERE list NOT" + IN_ARRAY, Arrays.toString(laggingIds));
        database.update("DELETE FROM backlog WHERE batch_time <= ?", evaluatedUntil);
    }

    public void addEntry(Entry entry) {
        database.update(
                "INSERT OR REPLACE INTO backlog VALUES (?, ?, ?)",
                entry.batchTime,
                entry.position.itemId(),
                entry.kind);
    }

    /**
     * Returns the items of {@code sourceIds} in the batches after {@code afterTime} and up to {@code untilTime}, oldest
     * batch first. It stops after the batch with which it has {@code minCount} entries.
     */
    public List<List<Entry>> readBatches(long afterTime, long untilTime, BitSet sourceIds, int minCount) {
        List<Entry> entries = new ArrayList<>();
        database.scanRows(
                "SELECT timestamp, date, source, number, batch_time, kind FROM backlog JOIN item ON item = number"
                        + " WHERE batch_time > ? AND batch_time <= ? ORDER BY batch_time",
                row -> {
                    if (entries.size() >= minCount && row.getLong(5) != entries.getLast().batchTime) {
                        return false;
                    }
                    if (sourceIds.get(row.getInt(3))) {
                        entries.add(new Entry(row.getLong(5), ItemDao.mapPosition(row), row.getString(6)));
                    }
                    return true;
                },
                afterTime,
                untilTime);
        return List.copyOf(entries.stream()
                .collect(Collectors.groupingBy(Entry::batchTime, TreeMap::new, Collectors.toList()))
                .values());
    }
}
