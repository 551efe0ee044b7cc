package org.roses.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damages the database file of a used directory. */
class DatabaseFileValidatorTest extends StoreModelTestBase {
    private static void truncateFile(Path file, long size) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate(size);
        }
    }

    /** Leaves in {@code target} the files of a process that was killed after one more commit. */
    private Path copyWithWal(Path target) throws IOException {
        reopenStore();
        store.update(transaction -> transaction.metadata().put("large", new byte[50_000]));
        for (String name : List.of("lock", "roses.db", "roses.db-wal")) {
            Files.copy(directory.resolve(name), target.resolve(name));
        }
        return target.resolve("roses.db");
    }

    @ParameterizedTest
    @CsvSource({"0, is empty", "50, is truncated to 50 bytes", "8192, is truncated to 8192 of", "-1, is truncated"})
    void rejectsTruncatedFile(long size, String expectedProblem) throws IOException {
        closeStore();
        Path file = directory.resolve("roses.db");
        truncateFile(file, size < 0 ? Files.size(file) + size : size);
        assertThatThrownBy(this::openStore).hasMessageContaining("roses.db " + expectedProblem);
        assertThat(StoreVerifier.verifyDirectory(directory).dataProblems()).hasSize(1);
    }

    @Test
    void rejectsMissingFileWithoutCreatingIt() throws IOException {
        closeStore();
        Files.delete(directory.resolve("roses.db"));
        assertThatThrownBy(this::openStore).hasMessageContaining("roses.db is missing");
        assertThat(directory.resolve("roses.db")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8192})
    void rejectsTruncatedFileAndKeepsItsWal(int size, @TempDir Path copy) throws IOException {
        Path file = copyWithWal(copy);
        truncateFile(file, size);
        assertThatThrownBy(() -> DataDirectory.open(copy)).hasMessageContaining("has been used before");
        assertThat(file).hasSize(size);
        assertThat(copy.resolve("roses.db-wal")).hasSameBinaryContentAs(directory.resolve("roses.db-wal"));
    }

    @Test
    void acceptsFileOfInterruptedCheckpoint(@TempDir Path copy) throws IOException {
        Path file = copyWithWal(copy);
        long size = Files.size(file);
        closeStore();
        Files.copy(directory.resolve("roses.db"), file, StandardCopyOption.REPLACE_EXISTING);
        assertThat(Files.size(file)).isGreaterThan(size);
        truncateFile(file, size);
        directory = copy;
        openStore();
        assertThat(store.getMetadata("large").orElseThrow()).hasSize(50_000);
    }

    @Test
    void acceptsDirectoryWhoseFirstStartWasInterrupted(@TempDir Path newDirectory) {
        try (DataDirectory interrupted = DataDirectory.open(newDirectory)) {
            assertThat(interrupted.getDatabaseFile()).isEmptyFile();
        }
        directory = newDirectory;
        reopenStore();
        assertThat(dataDirectory.isNew()).isFalse();
    }
}
