package org.roses.store;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.roses.core.RosesException;

/**
 * Detects a missing, empty or truncated database file before it is opened for writing. SQLite would create the file,
 * delete the WAL of an empty file, and fill the missing part of a truncated file with zeros.
 */
final class DatabaseFileValidator {
    private static final String SIGNATURE = "SQLite format 3";
    private static final int HEADER_SIZE = 100;
    private static final int PAGE_SIZE_OFFSET = 16;
    private static final int PAGE_COUNT_OFFSET = 28;

    private DatabaseFileValidator() {}

    /** This process must have no connection to the database, because closing the file would release its locks. */
    static void validateFile(Path directory) {
        Path file = directory.resolve(DataDirectory.DATABASE_FILE);
        if (!Files.exists(file)) {
            throw createException(directory, "is missing");
        }
        try {
            ByteBuffer header;
            try (InputStream stream = Files.newInputStream(file)) {
                header = ByteBuffer.wrap(stream.readNBytes(HEADER_SIZE));
            }
            long size = Files.size(file);
            if (size < HEADER_SIZE) {
                throw createException(directory, size == 0 ? "is empty" : "is truncated to " + size + " bytes");
            }
            long expectedSize =
                    header.getChar(PAGE_SIZE_OFFSET) * Integer.toUnsignedLong(header.getInt(PAGE_COUNT_OFFSET));
            if (hasSignature(header) && size < expectedSize && !isCompletedByWal(directory, file)) {
                throw createException(directory, "is truncated to " + size + " of " + expectedSize + " bytes");
            }
        } catch (IOException exception) {
            throw new StoreException(directory, "cannot be read: " + RosesException.getReason(exception), exception);
        }
    }

    static StoreException createException(Path directory, String problem) {
        return new StoreException(
                directory,
                "has been used before, but its " + DataDirectory.DATABASE_FILE + " " + problem
                        + ". Restore a backup, or move the directory away to start without data");
    }

    /** SQLite reports a file without the signature. */
    private static boolean hasSignature(ByteBuffer header) {
        return SIGNATURE.chars().allMatch(character -> header.get() == character);
    }

    /** A checkpoint writes the header first, so a crash or a full disk can leave the last pages in the WAL only. */
    private static boolean isCompletedByWal(Path directory, Path file) throws IOException {
        Path wal = Path.of(file + "-wal");
        if (!Files.exists(wal) || Files.size(wal) == 0) {
            return false;
        }
        try (Database database = Database.openReadOnly(directory, file)) {
            return database.queryList("PRAGMA quick_check(1)", row -> row.getString(1))
                    .contains("ok");
        } catch (StoreException exception) {
            // Without space for the WAL index, the file cannot be checked here, and is most likely incomplete for
            // lack of space too.
            return exception.isDiskFull();
        }
    }
}
