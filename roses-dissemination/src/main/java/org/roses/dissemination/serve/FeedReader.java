package org.roses.dissemination.serve;

import java.util.List;
import java.util.Optional;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.FeedEvent;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;

/** Read access to the feeds of the engine and its store. */
public interface FeedReader {
    /** Finds the feed {@code name}. Does not block. */
    Optional<ServedFeed> findFeed(Identifier name);

    /** Returns a counter that increases whenever the items of {@code feed} change. Does not block. */
    int getRevision(ServedFeed feed);

    /** Like {@link #getRevision}, and has the next change of the revision reported to the dispatcher. */
    int watchRevision(ServedFeed feed);

    /** Reads the positions of the newest {@code limit} items that precede {@code before}, newest first. May block. */
    List<StreamPosition> readPositions(ServedFeed feed, StreamPosition before, int limit);

    /** Reads the items at {@link #readPositions}. If they exceed one batch, the list reads an item on each access. */
    default List<StreamItem> readPage(ServedFeed feed, StreamPosition before, int limit) {
        List<StreamPosition> positions = readPositions(feed, before, limit);
        List<StreamItem> items = readItems(feed, positions, ItemBatches.MAX_BYTES);
        return items.size() == positions.size()
                ? items
                : Lists.mapLazily(positions, position -> readItem(feed, position));
    }

    /** Returns the metadata of the feed's source, if it has exactly one source. May block. */
    FeedMetadata getMetadata(ServedFeed feed);

    /**
     * Reads the events after the cursor {@code after}, oldest first. If there are more than {@code maxCount}, returns
     * approximately the last {@code maxCount}. May block.
     */
    List<FeedEvent> readEvents(ServedFeed feed, StreamPosition after, int maxCount);

    /** Reads a {@link ItemBatches#readBatch batch} of the items at {@code positions}. May block. */
    List<StreamItem> readItems(ServedFeed feed, List<StreamPosition> positions, long maxBytes);

    /** Reads the item at {@code position}. May block. */
    default StreamItem readItem(ServedFeed feed, StreamPosition position) {
        return readItems(feed, List.of(position), Long.MAX_VALUE).getFirst();
    }

    /** Returns a cursor after all items that have arrived. Does not block. */
    StreamPosition getCurrentCursor();

    /** Adds a listener that runs when any feed, its key or its revision changes. The listener must not block. */
    void addChangeListener(Runnable listener);

    /** Returns an absolute URI for {@code feed} that is stable as long as its name is. */
    String getFeedUri(ServedFeed feed);
}
