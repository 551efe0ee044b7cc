package org.roses.core.index;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.item.StreamPosition;
import org.roses.core.item.TopNCollector;

/**
 * The stream positions of a segment's entries, with one column per component. There is a single writer; other threads
 * may read entries that have been safely published to them.
 */
public final class PositionColumns {
    private static final int BYTES_PER_ENTRY = 3 * Long.BYTES + Integer.BYTES;

    private final long[] timestamps;
    private final long[] dates;
    private final long[] itemIds;
    private final int[] sourceIds;

    public PositionColumns(int capacity) {
        this.timestamps = new long[capacity];
        this.dates = new long[capacity];
        this.itemIds = new long[capacity];
        this.sourceIds = new int[capacity];
    }

    public static PositionColumns fromBytes(byte[] bytes) {
        PositionColumns positions = new PositionColumns(bytes.length / BYTES_PER_ENTRY);
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        buffer.asLongBuffer().get(positions.timestamps).get(positions.dates).get(positions.itemIds);
        buffer.position(3 * Long.BYTES * positions.sourceIds.length)
                .asIntBuffer()
                .get(positions.sourceIds);
        return positions;
    }

    /** Serializes the timestamp, date, item id and source id columns in that order, little-endian. */
    public byte[] toBytes() {
        ByteBuffer buffer =
                ByteBuffer.allocate(BYTES_PER_ENTRY * sourceIds.length).order(ByteOrder.LITTLE_ENDIAN);
        buffer.asLongBuffer().put(timestamps).put(dates).put(itemIds);
        buffer.position(3 * Long.BYTES * sourceIds.length).asIntBuffer().put(sourceIds);
        return buffer.array();
    }

    void set(int entry, StreamPosition position) {
        timestamps[entry] = position.timestamp();
        dates[entry] = position.date();
        itemIds[entry] = position.itemId();
        sourceIds[entry] = position.sourceId();
    }

    public StreamPosition get(int entry) {
        return new StreamPosition(timestamps[entry], dates[entry], sourceIds[entry], itemIds[entry]);
    }

    /** Returns the entries whose source id is in {@code requestedSourceIds}. */
    public RoaringBitmap findEntriesBySource(BitSet requestedSourceIds) {
        long[] bitmapWords = new long[sourceIds.length / Long.SIZE + 1];
        for (int entry = 0; entry < sourceIds.length; entry++) {
            bitmapWords[entry >> 6] |= (requestedSourceIds.get(sourceIds[entry]) ? 1L : 0L) << entry;
        }
        return BitSetUtil.bitmapOf(bitmapWords);
    }

    public void collectPositions(RoaringBitmap entries, TopNCollector collector) {
        for (IntIterator iterator = entries.getReverseIntIterator(); iterator.hasNext(); ) {
            int entry = iterator.next();
            if (collector.mayAcceptTimestamps(timestamps[entry], timestamps[entry])) {
                collector.offer(get(entry));
            }
        }
    }
}
