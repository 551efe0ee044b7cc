package org.roses.store;

import java.util.List;
import org.roses.core.item.StreamPosition;
import org.roses.core.search.PendingLookup;

/** The index of the items that have a {@link PendingLookup}. */
public final class PendingLookupDao {
    private final Database database;

    PendingLookupDao(Database database) {
        this.database = database;
    }

    public void add(StreamPosition item) {
        database.update("INSERT OR IGNORE INTO pending_lookup VALUES (?, ?)", item.sourceId(), item.itemId());
    }

    public void remove(StreamPosition item) {
        database.update("DELETE FROM pending_lookup WHERE source = ? AND item = ?", item.sourceId(), item.itemId());
    }

    /** Returns the hashes of the ids of the indexed items of {@code sourceId}, oldest first. */
    public List<Long> findIdHashes(int sourceId) {
        return database.queryList(
                "SELECT id_hash FROM pending_lookup AS pending CROSS JOIN item ON pending.item = number"
                        + " WHERE pending.source = ? ORDER BY pending.item",
                row -> row.getLong(1),
                sourceId);
    }
}
