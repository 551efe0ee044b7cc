package org.roses.store;

import java.nio.file.Path;
import java.util.List;
import org.slf4j.helpers.NOPLogger;

/** Builds a database of an earlier format with that format's own migrations, so a new migration needs no edit here. */
final class OldFormatFixture {
    private OldFormatFixture() {}

    /** Copies the tables and columns that format 1 has, from the data directory {@code source} to a new one. */
    static void copyToFormat1(Path source, Path target) {
        try (DataDirectory dataDirectory = DataDirectory.open(target);
                Database database = new Database(dataDirectory)) {
            new MigrationRunner(dataDirectory, database, Schema.MIGRATIONS.subList(0, 1), () -> 0, NOPLogger.NOP_LOGGER)
                    .runMigrations();
            database.executeScript("PRAGMA auto_vacuum = NONE; VACUUM");
            database.update("ATTACH ? AS source", source.resolve("roses.db").toString());
            List<String> statements = database.queryList("""
                    SELECT format('INSERT OR REPLACE INTO main.%s (%s) SELECT %s FROM source.%s', name, list, list, name)
                    FROM (
                        SELECT tables.name, group_concat(columns.name) AS list
                        FROM main.sqlite_schema AS tables, pragma_table_info(tables.name, 'main') AS columns
                        WHERE tables.type = 'table' AND tables.name NOT GLOB 'sqlite_*'
                        AND columns.name IN (SELECT name FROM pragma_table_info(tables.name, 'source'))
                        GROUP BY tables.name)""", row -> row.getString(1));
            database.updateInTransaction(() -> statements.forEach(database::execute));
            // Derived data has no versions and no checksums in format 1.
            database.executeScript("""
                    DELETE FROM main.counter WHERE name IN ('index_version', 'chunk_version', 'chunk_total');
                    UPDATE main.chunk SET places = substr(places, 1, length(places) - 4)""");
        }
    }
}
