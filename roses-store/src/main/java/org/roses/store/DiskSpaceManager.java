package org.roses.store;

import java.util.function.LongSupplier;
import org.slf4j.Logger;

/** Returns free pages to the file system, and resumes writing after the disk was full. Thread-safe. */
public final class DiskSpaceManager {
    private static final int INCREMENTAL_AUTO_VACUUM = 2;
    private static final int PAGES_PER_STEP = 500;
    private static final long MIN_FREE_BYTES = 1 << 20;

    private final Database writer;
    private final WriteLock writeLock;
    private final ReadConnectionPool readPool;
    private final LongSupplier freeBytes;
    private final Logger logger;

    DiskSpaceManager(
            Database writer, WriteLock writeLock, ReadConnectionPool readPool, LongSupplier freeBytes, Logger logger) {
        this.writer = writer;
        this.writeLock = writeLock;
        this.readPool = readPool;
        this.freeBytes = freeBytes;
        this.logger = logger;
    }

    /** Returns whether writes of the startup are waiting for disk space. Does not block. */
    public boolean hasDeferredWrites() {
        return writer.hasDeferredWrites();
    }

    /**
     * Tests whether a disk that was full has space again, and commits the deferred writes if it has. Must be called
     * every few seconds.
     *
     * @return true once after each period in which the disk was full
     */
    public boolean resumeWrites() {
        if (!(writer.wasDiskFull() || writer.isExclusive()) || freeBytes.getAsLong() < MIN_FREE_BYTES) {
            return false;
        }
        return writeLock.runExclusively(() -> {
            try {
                writer.updateInTransaction(
                        () -> StoreCounter.WRITE_PROBES.set(writer, StoreCounter.WRITE_PROBES.get(writer) + 1));
                if (writer.isExclusive()) {
                    readPool.reconnectIfIdle(writer);
                }
                return writer.clearDiskFull();
            } catch (StoreException exception) {
                exception.throwUnlessDiskFull();
                return false;
            }
        });
    }

    /** Removes some free pages from the database file, and returns whether more remain. */
    boolean releaseFreePages() {
        return writeLock.runExclusively(() -> {
            if (writer.queryLong("PRAGMA freelist_count") == 0 || !enableIncrementalVacuum()) {
                return false;
            }
            writer.updateInTransaction(() -> writer.executeScript("PRAGMA incremental_vacuum(" + PAGES_PER_STEP + ")"));
            boolean hasMore = writer.queryLong("PRAGMA freelist_count") > 0;
            if (!hasMore) {
                writer.truncateWal();
            }
            return hasMore;
        });
    }

    /**
     * Rewrites a database that was created without incremental vacuum, if the disk has room for a temporary copy and
     * for the same pages in the WAL. Returns whether the database now has incremental vacuum.
     */
    boolean enableIncrementalVacuum() {
        if (writer.queryLong("PRAGMA auto_vacuum") == INCREMENTAL_AUTO_VACUUM) {
            return true;
        }
        long requiredBytes = 2 * writer.getUsedBytes() + MIN_FREE_BYTES;
        long availableBytes = freeBytes.getAsLong();
        if (availableBytes < requiredBytes) {
            logger.warn(
                    "The database cannot shrink until it has been rewritten once, which needs {} bytes."
                            + " The disk has {} free.",
                    requiredBytes,
                    availableBytes);
            return false;
        }
        logger.info("Rewriting the database once, so that it can return free pages to the file system");
        try {
            // The temporary copy contains secrets and may be large, so it stays in the data directory.
            writer.executeScript("PRAGMA temp_store = FILE; PRAGMA temp_store_directory = '"
                    + writer.getDirectory().toString().replace("'", "''")
                    + "'; PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
            writer.truncateWal();
            return true;
        } catch (StoreException exception) {
            exception.throwUnlessDiskFull();
            logger.warn("The database was not rewritten: {}", exception.getMessage());
            return false;
        } finally {
            writer.executeScript("PRAGMA temp_store_directory = ''; PRAGMA temp_store = MEMORY");
        }
    }
}
