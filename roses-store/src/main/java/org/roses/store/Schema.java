package org.roses.store;

import java.security.SecureRandom;
import java.util.List;
import java.util.Set;
import org.roses.core.Resources;

/** The formats of the database. */
final class Schema {
    /**
     * The entry at index {@code n} converts format {@code n} to format {@code n + 1}, and format 0 is an empty
     * database. To change the format, append an entry. Never change an entry that was released.
     */
    static final List<Migration> MIGRATIONS = List.of(
            new Migration("create the tables", Schema::createTables),
            Migration.ofScript("add integrity data for the word index and the result chunks", "format-2.sql"),
            Migration.ofScript("add dead letters and disabled subscriptions", "dead-letters.sql"),
            Migration.ofScript("add the tables of edited and renamed items", "edited-items.sql"),
            Migration.ofScript("add the bindings of names and locations to sources", "source-bindings.sql"),
            Migration.ofScript("add the log of delivered items", "delivery-log.sql"),
            // Existing rows stay as they are, because each item states the version of its encoding.
            new Migration("allow compressed items", _ -> {}),
            Migration.ofScript("add withdrawals to the outbox", "withdrawn-deliveries.sql"),
            new Migration("log the earlier deliveries", Schema::logEarlierDeliveries),
            Migration.ofScript("add lagging feeds and their backlog", "backlog.sql"),
            Migration.ofScript("add the credentials that stored items contain", "source-secrets.sql"),
            Migration.ofScript("add integrity data for timestamp bounds", "timestamp-bounds.sql"),
            Migration.ofScript("add the former members of OPML lists", "former-members.sql"),
            new Migration(
                    "schedule the search for earlier members of OPML lists",
                    database -> database.update("INSERT OR REPLACE INTO counter SELECT 'unrecorded_members', 1"
                            + " WHERE EXISTS (SELECT 1 FROM source WHERE location GLOB 'opml:*')")),
            Migration.ofScript("add the index of pending lookups", "pending-lookups.sql"),
            Migration.ofScript("add the joining members of OPML lists", "joining-members.sql"));

    private Schema() {}

    private static void createTables(Database database) {
        database.executeScript(Resources.readString(Schema.class, "schema.sql"));
        StoreCounter.INSTALLATION.set(database, new SecureRandom().nextLong());
    }

    /** Logs the pending items, and the results that arrived after the creation of their subscription. */
    private static void logEarlierDeliveries(Database database) {
        database.update("INSERT OR IGNORE INTO delivery_log SELECT item, subscription FROM outbox");
        Set<Long> subscribedIds =
                Set.copyOf(database.queryList("SELECT list FROM subscription", row -> row.getLong(1)));
        database.scanRows(
                "SELECT item, lists, coalesce(late, acquired) FROM result JOIN item ON item = number"
                        + " WHERE EXISTS (SELECT 1 FROM subscription) AND (late IS NOT NULL OR timestamp >= acquired)",
                row -> {
                    long resultSetId = 0;
                    for (BinaryReader deltas = new BinaryReader(row.getBytes(2)); deltas.hasRemaining(); ) {
                        resultSetId += deltas.readUnsigned();
                        if (subscribedIds.contains(resultSetId)) {
                            database.update(
                                    "INSERT OR IGNORE INTO delivery_log SELECT ?, number FROM subscription"
                                            + " WHERE list = ? AND made < ?",
                                    row.getLong(1),
                                    resultSetId,
                                    row.getLong(3));
                        }
                    }
                    return true;
                });
    }
}
