package org.roses.core.index;

import java.util.List;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.MemoryLimits;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;

/** An index segment that is being written. Entries are added first and indexed later. Thread-safe. */
public final class MutableIndexSegment implements IndexSegment.Contents {
    private final long firstRevision;
    private final PositionColumns positions;
    private final WordIndex wordIndex;
    private final RoaringBitmap entries = new RoaringBitmap();
    private long minTimestamp = Long.MAX_VALUE;
    private long maxTimestamp = Long.MIN_VALUE;
    private int indexedCount;

    public MutableIndexSegment(long firstRevision, int capacity) {
        this(firstRevision, capacity, MemoryLimits.OPEN_SEGMENT_BYTES);
    }

    /** See {@link WordIndex#WordIndex} for {@code maxBytes}. */
    public MutableIndexSegment(long firstRevision, int capacity, long maxBytes) {
        this.wordIndex = new WordIndex(maxBytes);
        this.firstRevision = firstRevision;
        this.positions = new PositionColumns(capacity);
    }

    public synchronized void addEntry(long revision, StreamPosition position) {
        int entry = (int) (revision - firstRevision);
        positions.set(entry, position);
        entries.add(entry);
        minTimestamp = Math.min(minTimestamp, position.timestamp());
        maxTimestamp = Math.max(maxTimestamp, position.timestamp());
    }

    public void indexItem(long revision, StreamItem streamItem) {
        wordIndex.add((int) (revision - firstRevision), streamItem);
    }

    /** Records that every revision before {@code revision} is indexed or superseded. */
    public synchronized void markIndexedUpTo(long revision) {
        indexedCount = (int) (revision - firstRevision);
    }

    public synchronized IndexSegment createSnapshot(RoaringBitmap superseded) {
        return new IndexSegment(
                firstRevision,
                minTimestamp,
                maxTimestamp,
                RoaringBitmap.andNot(entries, superseded),
                indexedCount,
                this);
    }

    public List<WordIndex.Posting> getPostings() {
        return wordIndex.getPostings();
    }

    @Override
    public PositionColumns getPositions() {
        return positions;
    }

    @Override
    public RoaringBitmap findEntries(IndexQuery query) {
        return wordIndex.findEntries(query);
    }
}
