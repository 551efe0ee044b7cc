package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MigrationRunnerTest {
    private static final Migration CREATE = Schema.MIGRATIONS.getFirst();
    private static final Migration SECOND = createMigration("second");
    private static final Migration THIRD = createMigration("third");

    @TempDir
    Path directory;

    private final RecordingLogger logger = new RecordingLogger();
    private Path data;
    private long freeBytes = Long.MAX_VALUE;

    @BeforeEach
    void createFormat1Database() {
        data = directory.resolve("data");
        runMigrations(CREATE);
    }

    /** Fails if it is applied twice, because statement names are unique. */
    private static Migration createMigration(String name) {
        return new Migration(name, database -> database.update("INSERT INTO statement VALUES (?, '')", name));
    }

    private void runMigrations(Migration... migrations) {
        try (DataDirectory dataDirectory = DataDirectory.open(data);
                Database database = new Database(dataDirectory)) {
            new MigrationRunner(dataDirectory, database, List.of(migrations), () -> freeBytes, logger).runMigrations();
        }
    }

    private void assertDatabase(String fileName, int expectedFormat, String... expectedNames) {
        assertThat(data.resolve(fileName)).exists();
        try (Database database = new Database(data, data.resolve(fileName))) {
            assertThat(database.queryLong("PRAGMA user_version")).isEqualTo(expectedFormat);
            assertThat(database.queryList("SELECT name FROM statement ORDER BY rowid", row -> row.getString(1)))
                    .containsExactly(expectedNames);
        }
    }

    private void executeSql(String sql) {
        try (Database database = new Database(data, data.resolve("roses.db"))) {
            database.executeScript(sql);
        }
    }

    private static List<String> listDatabaseFiles(Path parent) {
        return Stream.of(parent.toFile().list())
                .filter(name -> name.startsWith("roses.db"))
                .sorted()
                .toList();
    }

    /** Runs {@code migrations} and continues with the files as a kill during the last one would have left them. */
    private void crashDuringMigration(Consumer<Database> lastAction, Migration... migrations) throws IOException {
        Path snapshot = Files.createDirectory(directory.resolve("snapshot"));
        Migration crashing = new Migration("crash", database -> {
            lastAction.accept(database);
            for (String name : listDatabaseFiles(data)) {
                assertThatCode(() -> Files.copy(data.resolve(name), snapshot.resolve(name)))
                        .doesNotThrowAnyException();
            }
        });
        runMigrations(Stream.concat(Stream.of(migrations), Stream.of(crashing)).toArray(Migration[]::new));
        data = snapshot;
    }

    @Test
    void appliesPendingMigrationsInOrderAfterOneCopy() throws IOException {
        assertThat(logger.drainMessages()).isEmpty();
        runMigrations(CREATE, SECOND, THIRD);
        assertThat(listDatabaseFiles(data)).containsExactly("roses.db", "roses.db.format-1");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data.resolve("roses.db.format-1"))))
                .isEqualTo("rw-------");
        assertDatabase("roses.db", 3, "second", "third");
        assertDatabase("roses.db.format-1", 1);
        assertThat(logger.drainMessages())
                .contains("INFO Migrating the database to format 3: third")
                .last(STRING)
                .contains("Migrated the database to format 3", "roses.db.format-1");
        runMigrations(CREATE, SECOND, THIRD);
        assertThat(logger.drainMessages()).isEmpty();
    }

    @Test
    void newDatabaseIsNotCopied() {
        data = directory.resolve("new");
        runMigrations(CREATE, SECOND, THIRD);
        assertThat(listDatabaseFiles(data)).containsExactly("roses.db");
        assertDatabase("roses.db", 3, "second", "third");
    }

    @Test
    void failedMigrationIsRolledBackAndCanBeRetried() {
        Migration failing = new Migration("fail", THIRD.action().andThen(database -> database.execute("INVALID")));
        assertThatThrownBy(() -> runMigrations(CREATE, SECOND, failing))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("remains in format 2, because the migration to format 3 (fail) failed");
        assertDatabase("roses.db", 2, "second");
        runMigrations(CREATE, SECOND, THIRD);
        assertDatabase("roses.db", 3, "second", "third");
        assertDatabase("roses.db.format-1", 1);
    }

    @Test
    void resumesAfterCrashBetweenMigrationsWithoutSecondCopy() throws IOException {
        crashDuringMigration(_ -> {}, CREATE, SECOND);
        freeBytes = 0;
        runMigrations(CREATE, SECOND, THIRD);
        assertDatabase("roses.db", 3, "second", "third");
        assertDatabase("roses.db.format-1", 1);
    }

    @Test
    void crashDiscardsUncommittedPagesOfMigration() throws IOException {
        crashDuringMigration(
                SECOND.action().andThen(database -> {
                    database.execute("PRAGMA cache_size = 1");
                    database.execute("INSERT INTO statement VALUES ('large', zeroblob(1000000))");
                }),
                CREATE);
        assertThat(Files.size(data.resolve("roses.db-wal"))).isGreaterThan(500_000);
        runMigrations(CREATE, SECOND);
        assertDatabase("roses.db", 2, "second");
        assertDatabase("roses.db.format-1", 1);
    }

    @Test
    void replacesPartialAndOutdatedCopies() throws IOException {
        Files.copy(data.resolve("roses.db"), data.resolve("roses.db.format-1"));
        Files.writeString(data.resolve("roses.db.format-1.part"), "partial copy");
        Files.writeString(data.resolve("roses.db.format-1.part-journal"), "partial journal");
        executeSql("INSERT INTO statement VALUES ('later', '')");
        runMigrations(CREATE, SECOND);
        assertThat(listDatabaseFiles(data)).containsExactly("roses.db", "roses.db.format-1");
        assertDatabase("roses.db.format-1", 1, "later");
    }

    @Test
    void copiesAgainIfIntermediateFormatWasUsed() throws IOException {
        crashDuringMigration(_ -> {}, CREATE, SECOND);
        runMigrations(CREATE, SECOND);
        executeSql("INSERT INTO statement VALUES ('later', '')");
        runMigrations(CREATE, SECOND, THIRD);
        assertDatabase("roses.db.format-2", 2, "second", "later");
    }

    @Test
    void rejectsMigrationWithoutSpaceForCopy() throws IOException {
        freeBytes = 4_096;
        assertThatThrownBy(() -> runMigrations(CREATE, SECOND))
                .hasMessageContaining("remains in format 1, because its database cannot be copied to roses.db.format-1")
                .hasMessageEndingWith(
                        "needs " + Files.size(data.resolve("roses.db")) + " bytes, but the disk has 4096 free");
        assertThat(listDatabaseFiles(data)).containsExactly("roses.db");
        assertDatabase("roses.db", 1);
    }

    @Test
    void rejectsNewerFormatNamingBothFormats() {
        runMigrations(CREATE, SECOND, THIRD);
        assertThatThrownBy(() -> runMigrations(CREATE, SECOND))
                .hasMessageContaining("format 3, but this version supports formats up to 2");
    }

    @Test
    void backupKeepsFormatAndOmitsMigrationCopy() {
        Backup.createBackup(data, directory.resolve("before"));
        runMigrations(CREATE, SECOND);
        Backup.createBackup(data, directory.resolve("after"));
        assertThat(listDatabaseFiles(directory.resolve("after"))).containsExactly("roses.db");
        data = directory.resolve("before");
        assertDatabase("roses.db", 1);
        runMigrations(CREATE, SECOND);
        assertDatabase("roses.db", 2, "second");
    }
}
