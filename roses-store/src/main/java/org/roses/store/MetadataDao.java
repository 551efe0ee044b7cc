package org.roses.store;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Key-value metadata of a cluster node. A standalone engine stores none. */
public final class MetadataDao {
    private final Database database;

    MetadataDao(Database database) {
        this.database = database;
    }

    public void put(String name, byte[] value) {
        database.update("INSERT OR REPLACE INTO note VALUES (?, ?)", name, value);
    }

    public void remove(String name) {
        database.update("DELETE FROM note WHERE name = ?", name);
    }

    Optional<byte[]> find(String name) {
        return database.queryFirst("SELECT value FROM note WHERE name = ?", row -> row.getBytes(1), name);
    }

    /** Returns the entries whose names start with {@code prefix}, keyed by the remainder of the name. */
    public Map<String, byte[]> findByPrefix(String prefix) {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        database.scanRows(
                "SELECT name, value FROM note WHERE name >= ?1 AND name < ?1 || char(1114111)",
                row -> entries.put(
                                row.getString(1).substring(prefix.length()),
                                requireNonNullElse(row.getBytes(2), new byte[0]))
                        == null,
                prefix);
        return entries;
    }

    public boolean isEmpty() {
        return database.queryLong("SELECT EXISTS (SELECT 1 FROM note)") == 0;
    }
}
