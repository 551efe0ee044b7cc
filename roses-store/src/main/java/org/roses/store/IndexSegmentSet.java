package org.roses.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.index.IndexQuery;
import org.roses.core.index.IndexSegment;
import org.roses.core.index.MutableIndexSegment;
import org.roses.core.index.PositionColumns;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.slf4j.Logger;

/**
 * The index segments of all items: sealed segments in the database and open segments in memory. The index is derived
 * asynchronously from the items, so a crash loses no data. Thread-safe, provided that only one thread calls
 * {@link #indexNextBatch}.
 *
 * <p>A segment that is found outdated or damaged at startup becomes an open segment again, whose unindexed entries
 * queries must scan. A segment that is found damaged by a read is rebuilt before that read returns.
 */
final class IndexSegmentSet {
    private static final int ITEMS_PER_STEP = 1_024;
    private static final int POSITION_CACHE_SIZE = 96;
    private static final RoaringBitmap EMPTY_BITMAP = new RoaringBitmap();

    private final int segmentSize;
    private final ReadConnectionPool readPool;
    private final Database writer;
    private final WriteLock writeLock;
    private final Logger logger;
    private final Cache<Long, PositionColumns> positionCache = Caffeine.newBuilder()
            .maximumSize(POSITION_CACHE_SIZE)
            .softValues()
            .executor(Runnable::run)
            .build();

    // The maps are keyed by the first revision of the segment.
    private final NavigableMap<Long, IndexSegment> sealedSegments = new TreeMap<>();
    private final NavigableMap<Long, MutableIndexSegment> openSegments = new TreeMap<>();
    private final Map<Long, RoaringBitmap> supersededEntries = new HashMap<>();
    // The entries of each segment that a read has rebuilt. An older snapshot may need entries that no longer exist.
    private final Map<Long, RoaringBitmap> rebuiltEntries = new ConcurrentHashMap<>();

    private final UnindexedItemBuffer unindexedItems = new UnindexedItemBuffer();
    private long nextRevision;
    // Open segments are indexed in revision order, up to this revision.
    private long indexedRevision;
    // The first revision of the last segment that startup scheduled for a rebuild.
    private long lastInvalidSegment = -1;
    private volatile long itemCount;

    IndexSegmentSet(int segmentSize, ReadConnectionPool readPool, Database writer, WriteLock writeLock, Logger logger) {
        this.segmentSize = segmentSize;
        this.readPool = readPool;
        this.writer = writer;
        this.writeLock = writeLock;
        this.logger = logger;
        this.nextRevision = StoreCounter.REVISIONS.get(writer);
        this.itemCount = writer.queryLong("SELECT max(number) + 1 FROM item");
        long sealedUpTo = writer.queryLong("SELECT max(revision) FROM (SELECT max(revision) + 1 AS revision FROM volume"
                + " UNION ALL SELECT max(end_revision) FROM sealed_segment)");
        long storedVersion = StoreCounter.INDEX_VERSION.get(writer);
        if (storedVersion != PostingDao.VERSION) {
            writer.updateOrDefer(new PostingDao(writer)::deleteAll);
        } else {
            loadSealedSegments();
        }
        loadOpenSegments();
        NavigableSet<Long> invalidSegments = openSegments.navigableKeySet().headSet(sealedUpTo, false);
        if (!invalidSegments.isEmpty()) {
            lastInvalidSegment = invalidSegments.last();
            if (storedVersion != PostingDao.VERSION) {
                logger.info(
                        "Rebuilding the word index in the background: its version is {}, expected {}",
                        storedVersion,
                        PostingDao.VERSION);
            } else {
                logger.warn(
                        "Rebuilding the word index in the background: rows are missing or damaged"
                                + " (segments: {}, first revision: {})",
                        invalidSegments.size(),
                        invalidSegments.first());
            }
        }
    }

    /** Loads the intact stored segments as sealed, and creates an open segment for each of the others. */
    private void loadSealedSegments() {
        writer.scanRows("SELECT revision FROM superseded", row -> {
            markSuperseded(row.getLong(1));
            return true;
        });
        for (PostingDao.Summary summary : new PostingDao(writer).readSummaries()) {
            long firstRevision = summary.firstRevision();
            if (summary.supersededCount() == getSupersededEntries(firstRevision).getCardinality()) {
                putSealedSegment(firstRevision, summary.minTimestamp(), summary.maxTimestamp());
            } else {
                getOrCreateOpenSegment(firstRevision);
            }
        }
    }

    /** Loads every range of revisions that is in use and not sealed. */
    private void loadOpenSegments() {
        for (long firstRevision = 0; firstRevision < nextRevision; firstRevision += segmentSize) {
            if (!sealedSegments.containsKey(firstRevision)) {
                // A dissolved segment has neither superseded revisions nor items, and stays absent.
                if (supersededEntries.remove(firstRevision) != null) {
                    getOrCreateOpenSegment(firstRevision);
                }
                new ItemDao(writer)
                        .findVersionsBetween(firstRevision, firstRevision + segmentSize)
                        .forEach(this::addVersion);
            }
        }
    }

    /** Applies the item changes of a committed transaction. */
    synchronized void applyCommit(ItemDao itemDao) {
        LongList obsoleteRevisions = new LongArrayList(itemDao.getDeletedRevisions());
        for (ItemDao.ItemVersion version : itemDao.getWrittenVersions()) {
            addVersion(version);
            nextRevision = version.revision() + 1;
            itemCount = Math.max(itemCount, version.position().itemId() + 1);
            version.supersededRevision().ifPresent(obsoleteRevisions::add);
        }
        itemDao.getWrittenItems().forEach(unindexedItems::offer);
        obsoleteRevisions.forEach(this::markSuperseded);
        obsoleteRevisions
                .longStream()
                .map(this::getFirstRevision)
                .distinct()
                .mapToObj(sealedSegments::get)
                .filter(Objects::nonNull)
                .forEach(segment ->
                        putSealedSegment(segment.firstRevision(), segment.minTimestamp(), segment.maxTimestamp()));
        itemDao.getDissolvedSegments().forEach(firstRevision -> {
            sealedSegments.remove(firstRevision);
            supersededEntries.remove(firstRevision);
            positionCache.invalidate(firstRevision);
        });
    }

    /** Returns a sealed segment in which fewer than half of the entries are live. */
    synchronized Optional<IndexSegment> findSparseSegment() {
        return sealedSegments.values().stream()
                .filter(segment -> 2 * segment.liveEntries().getCardinality() < segmentSize)
                .findFirst();
    }

    boolean contains(StreamPosition position) {
        return position.itemId() < itemCount;
    }

    synchronized long getUnindexedCount() {
        return openSegments.keySet().stream()
                .mapToLong(firstRevision ->
                        Math.min(nextRevision, firstRevision + segmentSize) - Math.max(indexedRevision, firstRevision))
                .sum();
    }

    /** Returns the segments in revision order. */
    synchronized List<IndexSegment> getSnapshot() {
        List<IndexSegment> segments = new ArrayList<>(sealedSegments.values());
        openSegments.forEach(
                (firstRevision, segment) -> segments.add(segment.createSnapshot(getSupersededEntries(firstRevision))));
        segments.sort(Comparator.comparingLong(IndexSegment::firstRevision));
        return segments;
    }

    /** Indexes a batch of items, or seals a full segment. Returns whether there was work to do. */
    boolean indexNextBatch() {
        long firstRevision;
        long fromRevision;
        long toRevision;
        MutableIndexSegment segment;
        synchronized (this) {
            if (openSegments.isEmpty()) {
                return false;
            }
            firstRevision = openSegments.firstKey();
            fromRevision = Math.max(indexedRevision, firstRevision);
            toRevision = Math.min(Math.min(nextRevision, firstRevision + segmentSize), fromRevision + ITEMS_PER_STEP);
            segment = getOrCreateOpenSegment(firstRevision);
        }
        if (fromRevision == firstRevision + segmentSize) {
            sealSegment(segment);
            if (firstRevision == lastInvalidSegment) {
                logger.info("Rebuilt the word index");
            }
            return true;
        }
        if (fromRevision < toRevision) {
            List<StreamItem> bufferedItems = unindexedItems.takeItems(fromRevision, toRevision);
            if (bufferedItems.isEmpty()) {
                toRevision = scanItems(
                        fromRevision, Math.min(toRevision, unindexedItems.getFirstRevision()), segment::indexItem);
            } else {
                toRevision = fromRevision;
                for (StreamItem item : bufferedItems) {
                    segment.indexItem(toRevision++, item);
                }
            }
            segment.markIndexedUpTo(toRevision);
            synchronized (this) {
                indexedRevision = toRevision;
            }
        }
        return fromRevision < toRevision;
    }

    private long scanItems(long fromRevision, long toRevision, BiConsumer<Long, StreamItem> itemConsumer) {
        return readPool.read(database -> new ItemDao(database).scanByRevision(fromRevision, toRevision, itemConsumer));
    }

    /** Stores a fully indexed segment in one transaction, unless retention has dissolved it. */
    private void sealSegment(MutableIndexSegment segment) {
        long firstRevision = segment.createSnapshot(EMPTY_BITMAP).firstRevision();
        List<PostingDao.Block> blocks = PostingDao.encodeBlocks(segment.getPostings());
        writeLock.runExclusively(() -> {
            IndexSegment snapshot;
            synchronized (this) {
                if (!openSegments.containsKey(firstRevision) && !sealedSegments.containsKey(firstRevision)) {
                    return segment;
                }
                snapshot = segment.createSnapshot(getSupersededEntries(firstRevision));
            }
            writer.updateInTransaction(() -> new PostingDao(writer).writeSegment(snapshot, blocks));
            synchronized (this) {
                openSegments.remove(firstRevision);
                supersededEntries.put(firstRevision, RoaringBitmap.flip(snapshot.liveEntries(), 0L, segmentSize));
                positionCache.put(firstRevision, segment.getPositions());
                putSealedSegment(firstRevision, snapshot.minTimestamp(), snapshot.maxTimestamp());
            }
            return segment;
        });
    }

    /** Reindexes a damaged segment. The result is not stored inside a transaction or on a full disk. */
    private IndexSegment.Contents rebuildSegment(long firstRevision, DamagedDataException damage) {
        logger.warn("Rebuilding the word index segment at revision {}: {}", firstRevision, damage.getMessage());
        MutableIndexSegment segment = new MutableIndexSegment(firstRevision, segmentSize);
        long endRevision = firstRevision + segmentSize;
        for (long fromRevision = firstRevision; fromRevision < endRevision; ) {
            fromRevision = scanItems(fromRevision, endRevision, (revision, streamItem) -> {
                segment.addEntry(revision, streamItem.position());
                segment.indexItem(revision, streamItem);
            });
        }
        segment.markIndexedUpTo(endRevision);
        rebuiltEntries.merge(
                firstRevision,
                segment.createSnapshot(EMPTY_BITMAP).liveEntries(),
                (previous, entries) -> RoaringBitmap.and(previous, entries));
        if (!writeLock.isHeldByCurrentThread()) {
            try {
                sealSegment(segment);
            } catch (StoreException exception) {
                exception.throwUnlessDiskFull();
            }
        }
        return segment;
    }

    private void addVersion(ItemDao.ItemVersion version) {
        getOrCreateOpenSegment(getFirstRevision(version.revision())).addEntry(version.revision(), version.position());
    }

    private MutableIndexSegment getOrCreateOpenSegment(long firstRevision) {
        return openSegments.computeIfAbsent(firstRevision, key -> new MutableIndexSegment(firstRevision, segmentSize));
    }

    private void markSuperseded(long revision) {
        supersededEntries
                .computeIfAbsent(getFirstRevision(revision), key -> new RoaringBitmap())
                .add((int) (revision % segmentSize));
    }

    private long getFirstRevision(long revision) {
        return revision - revision % segmentSize;
    }

    private RoaringBitmap getSupersededEntries(long firstRevision) {
        return supersededEntries.getOrDefault(firstRevision, EMPTY_BITMAP);
    }

    private void putSealedSegment(long firstRevision, long minTimestamp, long maxTimestamp) {
        RoaringBitmap liveEntries = RoaringBitmap.flip(getSupersededEntries(firstRevision), 0L, segmentSize);
        IndexSegment.Contents contents = new StoredContents(firstRevision, liveEntries);
        sealedSegments.put(
                firstRevision,
                new IndexSegment(firstRevision, minTimestamp, maxTimestamp, liveEntries, segmentSize, contents));
    }

    /** Reads a sealed segment for a snapshot with {@code liveEntries}. */
    private final class StoredContents implements IndexSegment.Contents {
        private final long firstRevision;
        private final RoaringBitmap liveEntries;

        StoredContents(long firstRevision, RoaringBitmap liveEntries) {
            this.firstRevision = firstRevision;
            this.liveEntries = liveEntries;
        }

        @Override
        public PositionColumns getPositions() {
            return readOrRebuild(
                    () -> positionCache.get(
                            firstRevision,
                            _ -> readPool.read(database -> new PostingDao(database).readPositions(firstRevision))),
                    IndexSegment.Contents::getPositions);
        }

        @Override
        public RoaringBitmap findEntries(IndexQuery query) {
            return readOrRebuild(
                    () -> readPool.read(database -> new PostingDao(database).findEntries(firstRevision, query)),
                    rebuilt -> rebuilt.findEntries(query));
        }

        private <T> T readOrRebuild(Supplier<T> readStored, Function<IndexSegment.Contents, T> readRebuilt) {
            T result;
            try {
                result = readStored.get();
            } catch (DamagedDataException damage) {
                result = readRebuilt.apply(rebuildSegment(firstRevision, damage));
            }
            RoaringBitmap availableEntries = rebuiltEntries.get(firstRevision);
            if (availableEntries != null && !availableEntries.contains(liveEntries)) {
                throw new StoreException(
                        writer.getDirectory(),
                        "had its word index segment at revision " + firstRevision
                                + " rebuilt during this read. Retry the operation");
            }
            return result;
        }
    }
}
