package org.roses.store;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.roses.core.MemoryLimits;
import org.roses.core.item.StreamItem;

/**
 * Committed items that await indexing, so that they need not be read and parsed again. Items that exceed the capacity
 * are not buffered. Thread-safe.
 */
final class UnindexedItemBuffer {

    private final Deque<Entry> entries = new ArrayDeque<>();
    private long byteCount;

    private record Entry(long revision, StreamItem item, long byteCount) {}

    /** Values of {@code revision} must be ascending. */
    synchronized void offer(long revision, StreamItem item) {
        Entry entry = new Entry(revision, item, item.estimateBytes());
        if (byteCount + entry.byteCount <= MemoryLimits.UNINDEXED_ITEM_BYTES) {
            entries.add(entry);
            byteCount += entry.byteCount;
        }
    }

    /** Removes and returns the items with consecutive revisions from {@code fromRevision}, and discards earlier items. */
    synchronized List<StreamItem> takeItems(long fromRevision, long toRevision) {
        List<StreamItem> items = new ArrayList<>();
        while (!entries.isEmpty()
                && entries.element().revision < Math.min(toRevision, fromRevision + items.size() + 1)) {
            Entry entry = entries.remove();
            byteCount -= entry.byteCount;
            if (entry.revision >= fromRevision) {
                items.add(entry.item);
            }
        }
        return items;
    }

    /** Returns the revision of the first item, or {@link Long#MAX_VALUE} if there is none. */
    synchronized long getFirstRevision() {
        return entries.isEmpty() ? Long.MAX_VALUE : entries.element().revision;
    }
}
