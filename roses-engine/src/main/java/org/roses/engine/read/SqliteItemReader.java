package org.roses.engine.read;

import java.time.Clock;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.MatchResult;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;
import org.roses.core.source.SourceTable;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.retrieval.CandidateSelector;
import org.roses.evaluation.retrieval.ItemReader;
import org.roses.evaluation.retrieval.SegmentScan;
import org.roses.store.Store;

/** Reads stored items and their sources for evaluation. Thread-safe. */
public class SqliteItemReader implements ItemReader {
    private final Store store;
    private final Clock clock;
    private final ReadWriteLock deleteLock;
    private final SourceTable sourceTable;

    public SqliteItemReader(Store store, SourceTable sourceTable, Clock clock) {
        this.store = store;
        this.sourceTable = sourceTable;
        this.clock = clock;
        this.deleteLock = new ReentrantReadWriteLock();
    }

    /** Creates a view of {@code original} that shares its lock. */
    SqliteItemReader(SqliteItemReader original) {
        this.store = original.store;
        this.sourceTable = original.sourceTable;
        this.clock = original.clock;
        this.deleteLock = original.deleteLock;
    }

    /** Returns a reader for one backfill of {@code feeds}. */
    public BackfillItemReader includeFormerMembers(List<StandingQuery> feeds) {
        Set<Location> inputs = PlanInputs.ofTransitive(Lists.map(feeds, StandingQuery::normalForm))
                .sources();
        return new BackfillItemReader(this, ListMemberships.read(inputs, sourceTable, store));
    }

    /** Runs {@code task} while no item can be deleted. Backfills and the pipeline thread do not need this lock. */
    public <T> T withReadLock(Supplier<T> task) {
        deleteLock.readLock().lock();
        try {
            return task.get();
        } finally {
            deleteLock.readLock().unlock();
        }
    }

    /** Runs {@code task}, which may delete items. Returns empty without running it if the read lock is held. */
    public <T> Optional<T> tryWithDeleteLock(Supplier<T> task) {
        if (!deleteLock.writeLock().tryLock()) {
            return Optional.empty();
        }
        try {
            return Optional.of(task.get());
        } finally {
            deleteLock.writeLock().unlock();
        }
    }

    /** Returns the positions in {@code range} of the items of some sources and OPML lists, newest first. */
    Stream<StreamPosition> streamPositions(Set<Location> inputs, PositionRange range) {
        return new SegmentScan(getIndexSegments(), CandidateSelector.selectBySources(this, inputs))
                .streamNewestFirst(range);
    }

    /** Returns the positions of the newest items of some sources and OPML lists, newest first. */
    public List<StreamPosition> findNewestPositions(Set<Location> inputs, int maxCount) {
        return withReadLock(
                () -> streamPositions(inputs, PositionRange.ALL).limit(maxCount).toList());
    }

    /** Reads the items at {@link #findNewestPositions} as they are consumed, and skips those deleted meanwhile. */
    public Stream<StreamItem> streamNewestItems(Set<Location> inputs, int maxCount) {
        return streamStoredItems(findNewestPositions(inputs, maxCount));
    }

    /** Like {@link #streamNewestItems(Set, int)}, for a source that need not be registered. */
    public Stream<StreamItem> streamNewestItems(int sourceId, int maxCount) {
        BitSet sourceIds = new BitSet();
        sourceIds.set(sourceId);
        return streamStoredItems(withReadLock(() -> new SegmentScan(
                        getIndexSegments(), segment -> CandidateSelector.findSourceEntries(segment, sourceIds))
                .streamNewestFirst(PositionRange.ALL)
                .limit(maxCount)
                .toList()));
    }

    private Stream<StreamItem> streamStoredItems(List<StreamPosition> positions) {
        return positions.stream()
                .map(position -> store.read(snapshot -> snapshot.items().find(position.itemId())))
                .filter(Optional::isPresent)
                .map(Optional::get);
    }

    @Override
    public long getCurrentTimeMillis() {
        return clock.millis();
    }

    @Override
    public Source getSource(int sourceId) {
        return sourceTable.get(sourceId);
    }

    @Override
    public IntStream getSourceIds(Location input) {
        return sourceTable.getSourceIds(input);
    }

    @Override
    public List<IndexSegment> getIndexSegments() {
        return store.getSegments();
    }

    @Override
    public StreamItem readItem(StreamPosition position) {
        return store.readItem(position);
    }

    @Override
    public boolean isStored(StreamPosition position) {
        return store.contains(position);
    }

    @Override
    public List<StreamPosition> readResultPositions(int feedId, PositionRange range) {
        return store.readPositions(feedId, range);
    }

    @Override
    public MatchResult readMatchResult(StreamItem streamItem) {
        return store.getMatchResult(streamItem);
    }

    /** Returns only the positions of items from registered sources. */
    @Override
    public List<StreamPosition> findPositionsById(String id) {
        return store.findPositions(id).stream()
                .filter(position -> sourceTable.contains(position.sourceId()))
                .toList();
    }
}
