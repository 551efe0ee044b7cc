package org.roses.store;

import java.util.List;
import org.roses.core.item.StreamPosition;
import org.roses.core.item.TopNCollector;
import org.slf4j.Logger;

/**
 * Reads the result chunks, and rebuilds all of them in one transaction when they are outdated or damaged. Rebuilding
 * one result set would need the same scan of all result rows. Thread-safe.
 */
final class ResultChunkSet {
    private final int bufferSize;
    private final ReadConnectionPool readPool;
    private final Database writer;
    private final WriteLock writeLock;
    private final Logger logger;
    private volatile boolean wasInvalidAtStartup;

    /** {@code bufferSize} is the number of results that a rebuild keeps in memory. */
    ResultChunkSet(int bufferSize, ReadConnectionPool readPool, Database writer, WriteLock writeLock, Logger logger) {
        this.bufferSize = bufferSize;
        this.readPool = readPool;
        this.writer = writer;
        this.writeLock = writeLock;
        this.logger = logger;
    }

    /** Checks the version, and that no chunk count is missing. Call at startup, before any read. */
    void rebuildIfInvalid() {
        long storedVersion = StoreCounter.CHUNK_VERSION.get(writer);
        long chunkTotal = writer.queryLong("SELECT sum(expected) FROM chunk_count");
        long expectedTotal = StoreCounter.CHUNK_TOTAL.get(writer);
        if (storedVersion != ResultChunkDao.VERSION) {
            if (StoreCounter.WATERMARK.get(writer) > 0) {
                logger.info(
                        "Rebuilding the result chunks: their version is {}, expected {}",
                        storedVersion,
                        ResultChunkDao.VERSION);
            }
            wasInvalidAtStartup = true;
        } else if (chunkTotal != expectedTotal) {
            logger.warn(
                    "Rebuilding the result chunks: their total count is {}, expected {}", chunkTotal, expectedTotal);
            wasInvalidAtStartup = true;
        }
        if (wasInvalidAtStartup) {
            writer.updateOrDefer(this::rebuildChunks);
        }
    }

    /** Passes the chunked positions of a result set to {@code collector}, and returns the collected positions. */
    List<StreamPosition> readPositions(int resultSetId, TopNCollector collector) {
        if (wasInvalidAtStartup && writer.hasDeferredWrites()) {
            return readResultRows(resultSetId, collector);
        }
        try {
            return readChunks(resultSetId, collector);
        } catch (DamagedDataException damage) {
            if (!writeLock.isHeldByCurrentThread()) {
                return writeLock.runExclusively(() -> readOrRebuild(resultSetId, collector));
            }
            // A rebuild cannot commit inside the caller's transaction, so it is left to a later read.
            logger.warn("Reading result set {} from the result rows: {}", resultSetId, damage.getMessage());
            return readResultRows(resultSetId, collector);
        }
    }

    private List<StreamPosition> readResultRows(int resultSetId, TopNCollector collector) {
        return readPool.readInTransaction(database -> {
            ResultChunkDao.scanResultRows(database, (position, resultSetIds) -> {
                if (resultSetIds.contains(resultSetId)) {
                    collector.offer(position);
                }
            });
            return collector.getPositions();
        });
    }

    /** Reads again first, because another reader may have rebuilt the chunks while this one waited for the lock. */
    private List<StreamPosition> readOrRebuild(int resultSetId, TopNCollector collector) {
        try {
            return readChunks(resultSetId, collector);
        } catch (DamagedDataException damage) {
            logger.warn("Rebuilding the result chunks: result set {} is damaged: {}", resultSetId, damage.getMessage());
            try {
                writer.updateInTransaction(this::rebuildChunks);
            } catch (StoreException exception) {
                exception.throwUnlessDiskFull();
                return readResultRows(resultSetId, collector);
            }
            return readChunks(resultSetId, collector);
        }
    }

    private List<StreamPosition> readChunks(int resultSetId, TopNCollector collector) {
        return readPool.readInTransaction(database -> ResultChunkDao.readPositions(database, resultSetId, collector));
    }

    private void rebuildChunks() {
        ResultChunkDao.rebuildChunks(writer, bufferSize);
    }
}
