package org.roses.dissemination.push;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.roses.core.feed.FeedEvent;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.dissemination.serve.FeedReader;

/**
 * The next batch of new items in a feed.
 *
 * @param items the items, keyed by cursor
 * @param nextCursor the cursor to continue from
 * @param hasMore whether more items may already be available
 * @param hasGap whether older items may have been skipped because the client lags too far behind
 */
record FeedUpdate(
        NavigableMap<StreamPosition, StreamItem> items, StreamPosition nextCursor, boolean hasMore, boolean hasGap) {
    private static final int MAX_LAG_ITEMS = 10_000;
    private static final int MAX_ITEMS = 100;
    private static final int MAX_BYTES = 1_000_000;

    /** Reads the new items after {@code cursor}. Items from an initial poll are excluded. May block. */
    static FeedUpdate readAfter(StreamPosition cursor, ServedFeed feed, FeedReader feedReader) {
        StreamPosition currentCursor = feedReader.getCurrentCursor();
        List<FeedEvent> events = feedReader.readEvents(feed, cursor, MAX_LAG_ITEMS);
        NavigableMap<StreamPosition, StreamItem> items = new TreeMap<>();
        StreamPosition nextCursor = cursor;
        int consumedCount = 0;
        for (long byteCount = 0;
                consumedCount < events.size() && items.size() < MAX_ITEMS && byteCount < MAX_BYTES;
                consumedCount++) {
            FeedEvent event = events.get(consumedCount);
            StreamItem streamItem = feedReader.readItem(feed, event.position());
            if (!streamItem.isFromInitialPoll() || event.cursor().timestamp() > streamItem.acquiredAt()) {
                items.put(event.cursor(), streamItem);
                byteCount += streamItem.estimateBytes();
            }
            nextCursor = event.cursor();
        }
        boolean hasMore = consumedCount < events.size();
        return new FeedUpdate(
                items,
                hasMore ? nextCursor : StreamPosition.max(nextCursor, currentCursor),
                hasMore,
                events.size() >= MAX_LAG_ITEMS);
    }
}
