package org.roses.store;

import java.util.List;
import java.util.Map;
import org.roses.core.item.RetentionBounds;

/**
 * Persists the retention bounds of windows, so that the windows of a soft-deleted feed are complete when the feed is
 * restored.
 */
public final class RetentionBoundsDao {
    private final Database database;

    RetentionBoundsDao(Database database) {
        this.database = database;
    }

    /**
     * Stores {@code activeBounds} as the bounds from {@code now} on, and returns them merged with the bounds of
     * soft-deleted feeds.
     */
    public RetentionBounds replaceActiveBounds(RetentionBounds activeBounds, long now) {
        database.update("UPDATE need SET ended = ? WHERE ended IS NULL", now);
        database.update(
                "DELETE FROM need WHERE NOT EXISTS (SELECT 1 FROM feed WHERE asleep_since BETWEEN made AND ended)");
        database.update("INSERT INTO need VALUES (?, NULL, ?)", now, write(activeBounds));
        RetentionBounds mergedBounds = new RetentionBounds();
        database.queryList("SELECT needed FROM need", row -> read(row.getBytes(1)))
                .forEach(mergedBounds::add);
        return mergedBounds;
    }

    private static byte[] write(RetentionBounds bounds) {
        BinaryWriter writer = new BinaryWriter();
        for (Map<Integer, Long> startTimes : List.of(bounds.minTimestampBySource(), bounds.minTimestampByFeed())) {
            writer.writeList(List.copyOf(startTimes.entrySet()), entry -> {
                writer.writeUnsigned(entry.getKey());
                writer.writeSigned(entry.getValue());
            });
        }
        writer.writeList(List.copyOf(bounds.itemIds()), writer::writeUnsigned);
        return writer.toBytes();
    }

    private static RetentionBounds read(byte[] bytes) {
        BinaryReader reader = new BinaryReader(bytes);
        RetentionBounds bounds = new RetentionBounds();
        for (Map<Integer, Long> startTimes : List.of(bounds.minTimestampBySource(), bounds.minTimestampByFeed())) {
            reader.readList(() -> Map.entry(reader.readUnsignedInt(), reader.readSigned()))
                    .forEach(entry -> startTimes.put(entry.getKey(), entry.getValue()));
        }
        bounds.itemIds().addAll(reader.readList(reader::readUnsigned));
        return bounds;
    }
}
