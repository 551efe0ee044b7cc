package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A full disk, and the return of free pages to the file system. */
class DiskSpaceManagerTest extends StoreModelTestBase {
    /** SQLite reports an exhausted AUTOINCREMENT column with the error code of a full disk. */
    private void simulateFullDisk() {
        executeSql("CREATE TABLE full_disk (id INTEGER PRIMARY KEY AUTOINCREMENT);"
                + "INSERT INTO full_disk VALUES (" + Long.MAX_VALUE + ");"
                + "CREATE TRIGGER full_counter BEFORE INSERT ON counter"
                + " BEGIN INSERT INTO full_disk VALUES (NULL); END;"
                + "CREATE TRIGGER full_volume BEFORE INSERT ON volume"
                + " BEGIN INSERT INTO full_disk VALUES (NULL); END");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE counter SET value = 0 WHERE name GLOB '*_version'; UPDATE chunk SET places = x'80'",
                "DELETE FROM chunk; DELETE FROM chunk_count; DELETE FROM posting",
                "DELETE FROM chunk WHERE rowid = " + SECOND_CHUNK + ";DELETE FROM posting WHERE rowid = " + SECOND_BLOCK
            })
    void readsAreCompleteWhileRebuildWaitsForSpace(String sql) {
        executeSql(sql);
        simulateFullDisk();
        reopenStore();
        assertIndexMatchesModel();
        assertResultsMatchModel();
        assertThatThrownBy(() -> addItems(IntStream.of(ITEM_COUNT))).hasMessageEndingWith("the disk is full");
        assertThat(store.getDiskSpace().resumeWrites()).isFalse();

        executeSql("DROP TRIGGER full_counter; DROP TRIGGER full_volume");
        assertThat(store.getDiskSpace().resumeWrites()).isTrue();
        assertThat(store.getDiskSpace().resumeWrites()).isFalse();
        assertThat(store.getDiskSpace().hasDeferredWrites()).isFalse();
        addItems(IntStream.of(ITEM_COUNT));
        indexAllItems();
        assertIndexMatchesModel();
        assertResultsMatchModel();
        assertIntactAfterRestart();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void retentionShrinksFiles(boolean isMigrated, @TempDir Path oldDirectory) throws IOException {
        executeSql("INSERT INTO note VALUES ('large', zeroblob(3000000))");
        if (isMigrated) {
            OldFormatFixture.copyToFormat1(directory, oldDirectory);
            directory = oldDirectory;
        }
        reopenStore();
        indexAllItems();
        store.update(transaction -> transaction.metadata().remove("large"));
        assertThat(Files.size(directory.resolve("roses.db"))).isGreaterThan(3_000_000);
        runRetention(100, 100);
        assertThat(Files.size(directory.resolve("roses.db")) + Files.size(directory.resolve("roses.db-wal")))
                .isLessThan(400_000);
        indexAllItems();
        assertIntactAfterRestart();
    }
}
