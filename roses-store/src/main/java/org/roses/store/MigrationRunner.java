package org.roses.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongSupplier;
import org.roses.core.RosesException;
import org.slf4j.Logger;

/**
 * Brings a database to the latest format. Each migration commits together with its format number, so after a crash the
 * next run continues with the first migration that did not commit. The old database is copied first.
 *
 * @param freeBytes supplies the free space on the disk of {@code dataDirectory}
 */
record MigrationRunner(
        DataDirectory dataDirectory,
        Database database,
        List<Migration> migrations,
        LongSupplier freeBytes,
        Logger logger) {
    private static final int APPLICATION_ID = 0x524F5345; // "ROSE"

    /** Rejects a database of another application or of a newer format before modifying it. */
    void runMigrations() {
        int format = readSupportedFormat(database, migrations.size());
        if (format == 0) {
            if (!dataDirectory.isNew()) {
                throw DatabaseFileValidator.createException(dataDirectory.getPath(), "has no tables");
            }
            database.execute("PRAGMA auto_vacuum = INCREMENTAL");
        }
        database.configureForWriting();
        migrateFrom(format);
        dataDirectory.markInitialized();
    }

    private void migrateFrom(int format) {
        int interruptedFormat = format == 0 ? 0 : (int) StoreCounter.MIGRATING_FROM.get(database);
        if (format == migrations.size()) {
            if (interruptedFormat != 0) {
                // A newer version stopped at this format. Its copy becomes outdated once this version writes.
                database.updateOrDefer(() -> StoreCounter.MIGRATING_FROM.set(database, 0));
            }
            return;
        }
        boolean hasCopy = interruptedFormat != 0 && Files.exists(dataDirectory.getMigrationCopy(interruptedFormat));
        int copiedFormat = hasCopy ? interruptedFormat : format;
        if (format > 0 && !hasCopy) {
            copyDatabase(format);
        }
        for (int targetFormat = format + 1; targetFormat <= migrations.size(); targetFormat++) {
            applyMigration(targetFormat, copiedFormat);
        }
        if (format > 0) {
            logger.info(
                    "Migrated the database to format {}. Delete {} when you no longer need to downgrade.",
                    migrations.size(),
                    dataDirectory.getMigrationCopy(copiedFormat));
        }
    }

    /** Returns the format of {@code database}, which is 0 if it has no tables. */
    static int readSupportedFormat(Database database, int latestFormat) {
        int format = (int) database.queryLong("PRAGMA user_version");
        boolean isEmpty = database.queryLong("SELECT count(*) FROM sqlite_schema") == 0;
        if (!isEmpty && (format < 1 || database.queryLong("PRAGMA application_id") != APPLICATION_ID)) {
            throw new StoreException(database.getDirectory(), "contains a roses.db that was not created by ROSES");
        }
        if (format > latestFormat) {
            throw new StoreException(
                    database.getDirectory(),
                    "was written by a newer ROSES (format " + format + ", but this version supports formats up to "
                            + latestFormat + "). Upgrade to open it");
        }
        return isEmpty ? 0 : format;
    }

    private void applyMigration(int targetFormat, int copiedFormat) {
        Migration migration = migrations.get(targetFormat - 1);
        if (copiedFormat > 0) {
            logger.info("Migrating the database to format {}: {}", targetFormat, migration.description());
        }
        try {
            database.updateInTransaction(() -> {
                migration.action().accept(database);
                StoreCounter.MIGRATING_FROM.set(database, targetFormat < migrations.size() ? copiedFormat : 0);
                database.execute("PRAGMA application_id = " + APPLICATION_ID);
                database.execute("PRAGMA user_version = " + targetFormat);
            });
        } catch (RuntimeException exception) {
            throw new StoreException(
                    dataDirectory.getPath(),
                    "remains in format " + (targetFormat - 1) + ", because the migration to format " + targetFormat
                            + " (" + migration.description() + ") failed: " + RosesException.formatMessage(exception),
                    exception);
        }
    }

    /** Replaces an existing copy of the same format, because an older version may have written since it was made. */
    private void copyDatabase(int format) {
        Path copy = dataDirectory.getMigrationCopy(format);
        Path tempFile = Path.of(copy + ".part");
        try {
            Files.deleteIfExists(copy);
            deleteWithJournal(tempFile);
            long requiredBytes = database.getUsedBytes();
            long availableBytes = freeBytes.getAsLong();
            if (availableBytes < requiredBytes) {
                throw new IOException(
                        "the copy needs " + requiredBytes + " bytes, but the disk has " + availableBytes + " free");
            }
            logger.info("Copying the database (format {}, {} bytes) to {}", format, requiredBytes, copy);
            try {
                database.update(
                        "VACUUM INTO ?", DataDirectory.ensureFile(tempFile).toString());
                DataDirectory.moveDurably(tempFile, copy);
            } finally {
                deleteWithJournal(tempFile);
            }
        } catch (IOException exception) {
            throw new StoreException(
                    dataDirectory.getPath(),
                    "remains in format " + format + ", because its database cannot be copied to " + copy.getFileName()
                            + " before the migration: " + RosesException.getReason(exception),
                    exception);
        }
    }

    private static void deleteWithJournal(Path databaseFile) throws IOException {
        Files.deleteIfExists(Path.of(databaseFile + "-journal"));
        Files.deleteIfExists(databaseFile);
    }
}
