package org.roses.store;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.roses.core.MemoryLimits;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.FeedEvent;
import org.roses.core.feed.OutboxStatus;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.MatchResult;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.item.TopNCollector;
import org.roses.core.source.Secret;
import org.slf4j.Logger;

/** The database. Writes are serialized, and any number of threads may read committed data. */
public final class Store implements AutoCloseable {
    private final WriteLock writeLock = new WriteLock();
    private final Database writer;
    private final ReadConnectionPool readPool = new ReadConnectionPool();
    private final ItemCache itemCache = new ItemCache();
    private final SecretCache secretCache = new SecretCache();
    private final RecentResults recentResults;
    private final ResultChunkSet resultChunks;
    private final IndexSegmentSet segments;
    private final DiskSpaceManager diskSpace;
    private final Map<String, Integer> startupSourceIds = new ConcurrentHashMap<>();
    private volatile long installationId;
    private final OutboxDao outbox;
    private final FeedRedefinitions redefinitions;
    private volatile Runnable changeListener = () -> {};
    // The timestamp of the last commit whose results are visible to readers.
    private volatile long publishedTimestamp;
    // Upper bounds on the timestamps in the chunks and of late results. A reader with a newer cursor queries neither
    // table.
    private volatile long maxChunkTimestamp;
    private volatile long maxLateArrivalTime;

    /**
     * The amount of data that is buffered before a bulk write.
     *
     * @param itemsPerSegment must be the same every time a data directory is opened
     */
    public record Batching(int maxResultsInMemory, int itemsPerSegment) {
        public static final Batching DEFAULT = new Batching(4_000_000, 16_384);
    }

    /**
     * Opens, creates or migrates the database in {@code dataDirectory}.
     *
     * @param logger receives migrations and rebuilds of derived data
     */
    public Store(DataDirectory dataDirectory, Batching batching, Logger logger) {
        this.writer = new Database(dataDirectory);
        this.recentResults = new RecentResults(batching.maxResultsInMemory());
        try {
            new MigrationRunner(dataDirectory, writer, Schema.MIGRATIONS, dataDirectory::getFreeBytes, logger)
                    .runMigrations();
            this.resultChunks = new ResultChunkSet(batching.maxResultsInMemory(), readPool, writer, writeLock, logger);
            resultChunks.rebuildIfInvalid();
            this.installationId = StoreCounter.INSTALLATION.get(writer);
            this.publishedTimestamp = StoreCounter.CLOCK.get(writer);
            this.maxChunkTimestamp = StoreCounter.CHUNKED.get(writer);
            this.maxLateArrivalTime = publishedTimestamp;
            this.redefinitions = new FeedRedefinitions(writer, recentResults);
            this.outbox = new OutboxDao(writer, OutboxDao.readSubscribedResultSets(writer));
            new ResultDao(writer, outbox).replayRecentRows(recentResults);
            this.segments = new IndexSegmentSet(batching.itemsPerSegment(), readPool, writer, writeLock, logger);
            this.diskSpace = new DiskSpaceManager(writer, writeLock, readPool, dataDirectory::getFreeBytes, logger);
            diskSpace.enableIncrementalVacuum();
            secretCache.addSecrets(new SourceDao(writer).getSecrets());
            readPool.open(dataDirectory);
        } catch (RuntimeException exception) {
            close();
            throw exception;
        }
    }

    /**
     * Runs {@code action} in one transaction. Its changes are visible to readers when this method returns, and are
     * rolled back if it throws.
     */
    public <T> T write(Function<Transaction, T> action) {
        return writeLock.runExclusively(() -> {
            if (recentResults.isFull()) {
                writeChunks();
            }
            Transaction transaction = createTransaction();
            T result = writer.runInTransaction(() -> {
                T actionResult = action.apply(transaction);
                transaction.results().flush();
                return actionResult;
            });
            publishChanges(transaction);
            return result;
        });
    }

    public StartupWriter createStartupWriter() {
        return new StartupWriter(this, writer, writeLock, startupSourceIds);
    }

    Transaction createTransaction() {
        return new Transaction(writer, outbox, redefinitions);
    }

    void publishChanges(Transaction transaction) {
        secretCache.addSecrets(transaction.sources().getAddedSecrets());
        boolean changed = transaction.sources().publishChanges(recentResults);
        synchronized (recentResults) {
            changed |= transaction.results().publishChanges(recentResults);
            publishedTimestamp =
                    Math.max(publishedTimestamp, transaction.items().getLastTimestamp());
            maxLateArrivalTime =
                    Math.max(maxLateArrivalTime, transaction.results().getMaxLateArrivalTime());
        }
        segments.applyCommit(transaction.items());
        if (changed) {
            changeListener.run();
        }
    }

    public DiskSpaceManager getDiskSpace() {
        return diskSpace;
    }

    /** Writes the in-memory results to chunks, so that the next startup does not have to replay them. */
    public void flushResultChunks() {
        try {
            writeChunks();
        } catch (StoreException exception) {
            // No data is lost: the next startup replays the result rows.
        }
    }

    void writeChunks() {
        writeLock.runExclusively(() -> {
            maxChunkTimestamp = writer.runInTransaction(() -> ResultChunkDao.writeChunks(writer, recentResults));
            recentResults.clear();
            return recentResults;
        });
    }

    Optional<IndexSegment> findSparseSegment() {
        return segments.findSparseSegment();
    }

    /**
     * Sets the listener that runs after each commit that changes any {@link #getRevision revision}. The listener must
     * not block.
     */
    public void setChangeListener(Runnable listener) {
        changeListener = listener;
    }

    /** Runs {@code query} on a snapshot of the committed data, without waiting for writers. It cannot write. */
    public <T> T read(Function<Transaction, T> query) {
        return readPool.readInTransaction(database ->
                query.apply(new Transaction(database, new OutboxDao(database, new BitSet()), redefinitions)));
    }

    /** Returns the last committed timestamp. Does not block. */
    public long getLastTimestamp() {
        return publishedTimestamp;
    }

    /** Like {@link #write}, for an action without a result. */
    public void update(Consumer<Transaction> action) {
        write(transaction -> {
            action.accept(transaction);
            return transaction;
        });
    }

    /**
     * Deletes the result sets of dropped and redefined feeds. Call only when readers can no longer obtain their ids.
     */
    public void purgeRetiredResultSets() {
        writeLock.runExclusively(() -> {
            recentResults.removeResultSets(writer.runInTransaction(() -> {
                List<Integer> resultSetIds = new FeedDao(writer, redefinitions).purgeRetiredResultSets();
                ResultChunkDao.deleteMetadata(writer, resultSetIds);
                return resultSetIds;
            }));
            return recentResults;
        });
    }

    /** Runs one short step of updating the word index, and returns whether there was work to do. */
    public boolean indexNextBatch() {
        return segments.indexNextBatch();
    }

    /** Returns the number of new and edited items that are not in the word index yet. */
    public long getUnindexedCount() {
        return segments.getUnindexedCount();
    }

    /**
     * Returns the positions of a result set's stream in {@code range}, newest first, including items with duplicate
     * ids.
     */
    public List<StreamPosition> readPositions(int resultSetId, PositionRange range) {
        TopNCollector collector = new TopNCollector(range);
        collectPositions(ResultDao.getDuplicateSetId(resultSetId), collector);
        return collectPositions(resultSetId, collector);
    }

    /**
     * Returns the newest {@code limit} items of a result set that precede {@code before}, newest first and with their
     * annotations.
     */
    public List<StreamItem> readPage(int resultSetId, StreamPosition before, int limit) {
        return readItems(
                resultSetId, readPagePositions(resultSetId, before, limit), UnaryOperator.identity(), Long.MAX_VALUE);
    }

    /** Returns the positions of the items of {@link #readPage}. */
    public List<StreamPosition> readPagePositions(int resultSetId, StreamPosition before, int limit) {
        return collectPositions(resultSetId, new TopNCollector(PositionRange.ofNewest(limit, before)));
    }

    /**
     * Returns a {@link ItemBatches#readBatch batch} of the items at {@code positions}, with their annotations in a
     * result set. Applies {@code mapper} to each item, and to each matched item before it becomes an annotation.
     */
    public List<StreamItem> readItems(
            int resultSetId, List<StreamPosition> positions, UnaryOperator<StreamItem> mapper, long maxBytes) {
        Runnable annotationListener = () -> recentResults.trackAnnotationRead(resultSetId);
        return positions.isEmpty()
                ? List.of()
                : readPool.readInTransaction(database -> ItemBatches.readBatch(
                        positions,
                        new AnnotationDao(database)
                                .createItemReader(resultSetId, itemCache, mapper, annotationListener),
                        maxBytes));
    }

    /**
     * Returns the items added to a result set after {@code cursor}, oldest first. If there are more than
     * {@code maxCount}, returns approximately the last {@code maxCount}.
     */
    public List<FeedEvent> readEvents(int resultSetId, StreamPosition cursor, int maxCount) {
        StreamPosition startCursor = redefinitions.adjustCursor(resultSetId, cursor);
        // A commit is published atomically, so no result up to this timestamp can appear later.
        long visibleTimestamp;
        synchronized (recentResults) {
            visibleTimestamp = publishedTimestamp;
        }
        List<StreamPosition> positions = collectPositions(
                resultSetId, new TopNCollector(new PositionRange(startCursor, StreamPosition.END, maxCount)));
        List<FeedEvent> lateEvents = startCursor.timestamp() > maxLateArrivalTime
                ? List.of()
                : readPool.read(database ->
                        new ResultDao(database, outbox).findLateArrivals(resultSetId, startCursor.timestamp()));
        return FeedEvent.mergeEvents(positions, lateEvents, startCursor, visibleTimestamp);
    }

    /** Returns a cursor after all published results. Does not block. */
    public StreamPosition getCurrentCursor() {
        return StreamPosition.startOf(publishedTimestamp + 1);
    }

    /**
     * Returns the latest feed metadata of {@code sourceId}. The {@link #getRevision revision} of {@code resultSetId}
     * increases when the metadata changes.
     */
    public FeedMetadata getFeedMetadata(int sourceId, int resultSetId) {
        recentResults.trackMetadataRead(resultSetId, sourceId);
        return readPool.read(database -> new SourceDao(database).getMetadata(sourceId));
    }

    public OutboxStatus getOutboxStatus(Identifier subscription) {
        return readPool.read(database -> OutboxDao.getStatus(database, subscription));
    }

    public long countPendingItems(Identifier subscription) {
        return readPool.read(database -> OutboxDao.countPendingItems(database, subscription));
    }

    /** Returns the items that are claimed for the next delivery to {@code subscription}, if any. */
    public Optional<DeliveryBatch> findClaimedBatch(Identifier subscription, int maxBytes) {
        return readPool.readInTransaction(
                database -> OutboxDao.findClaimedBatch(database, itemCache, subscription, installationId, maxBytes));
    }

    private List<StreamPosition> collectPositions(int resultSetId, TopNCollector collector) {
        // The in-memory results are read first, so a concurrent flush causes duplicate positions instead of missing
        // positions.
        collector.offerAll(recentResults.getPositions(resultSetId));
        return collector.mayAcceptTimestamps(Long.MIN_VALUE, maxChunkTimestamp)
                ? resultChunks.readPositions(resultSetId, collector)
                : collector.getPositions();
    }

    /**
     * Returns, for each result set whose feed was restored and awaits backfill, the time up to which all items and
     * edits were evaluated.
     */
    public Map<Integer, Long> getEvaluatedUntil() {
        return readPool.read(database -> new FeedDao(database, redefinitions).getEvaluatedUntil());
    }

    /**
     * Returns a counter that increases after each commit that changes the output of {@link #readPage} for a result set.
     * Does not block.
     */
    public int getRevision(int resultSetId) {
        return recentResults.getRevision(resultSetId);
    }

    /** Like {@link #getRevision}, and has {@link #takeChangedWatches} return {@code name} after the next change. */
    public int watchRevision(int resultSetId, Identifier name) {
        return resultSetId == FeedDao.EMPTY_RESULT_SET_ID
                ? getRevision(resultSetId)
                : recentResults.watchRevision(resultSetId, name);
    }

    public List<Identifier> takeChangedWatches() {
        return recentResults.takeChangedWatches();
    }

    /** Returns a snapshot of the index segments of all items, in revision order. */
    public List<IndexSegment> getSegments() {
        return segments.getSnapshot();
    }

    /** Returns whether any version of the item at {@code position} has been committed. Does not block. */
    public boolean contains(StreamPosition position) {
        return segments.contains(position);
    }

    public StreamItem readItem(StreamPosition position) {
        return readPool.read(database -> new ItemDao(database).get(position));
    }

    /** Returns the newest stored items, in insertion order, up to {@link MemoryLimits#SAMPLE_BYTES}. */
    public List<StreamItem> readLatestItems(int maxCount) {
        return readPool.readInTransaction(database -> new ItemDao(database).readLatest(maxCount));
    }

    /** Returns the positions of the items with {@code id}, from any source. */
    public List<StreamPosition> findPositions(String id) {
        return readPool.read(database -> new ItemDao(database).findPositions(id));
    }

    public MatchResult getMatchResult(StreamItem streamItem) {
        return readPool.read(database -> new ResultDao(database, outbox).getMatchResult(streamItem));
    }

    /** Returns the row of {@code location}, which must already have a source id. */
    public SourceDao.Row getSource(Location location) {
        return readPool.read(database -> new SourceDao(database).get(location, startupSourceIds));
    }

    /** Returns the encoded fingerprints of a source's known items, which are empty before its initial poll. */
    public ByteBuffer getFingerprints(Location location) {
        return readPool.read(database -> new SourceDao(database).getFingerprints(location));
    }

    /** Like {@link #getFingerprints(Location)}, by source id. */
    public ByteBuffer getFingerprints(int sourceId) {
        return readPool.read(database -> new SourceDao(database).getFingerprints(sourceId));
    }

    /** Returns a view of the recorded credentials, by source id. Does not block. */
    public Map<Integer, List<Secret>> getSecrets() {
        return secretCache.getSecrets();
    }

    /** Returns a random id that is constant for the lifetime of this data. */
    public long getInstallationId() {
        return installationId;
    }

    /** Sets the installation id to that of another store whose feeds this store also serves. */
    public void setInstallationId(long id) {
        update(transaction -> StoreCounter.INSTALLATION.set(writer, id));
        installationId = id;
    }

    public Optional<byte[]> getMetadata(String name) {
        return readPool.read(database -> new MetadataDao(database).find(name));
    }

    @Override
    public void close() {
        writeLock.runExclusively(() -> {
            readPool.close();
            writer.close();
            return writer;
        });
    }
}
