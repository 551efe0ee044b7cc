package org.roses.core.item;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The stored items and results that must be retained for windows.
 *
 * @param minTimestampBySource by source id, the timestamp from which all items are retained
 * @param minTimestampByFeed by feed id, the timestamp from which results are retained
 * @param itemIds the ids of individually retained items
 */
public record RetentionBounds(
        Map<Integer, Long> minTimestampBySource, Map<Integer, Long> minTimestampByFeed, Set<Long> itemIds) {
    /** Creates empty, mutable bounds. */
    public RetentionBounds() {
        this(new HashMap<>(), new HashMap<>(), new HashSet<>());
    }

    public void add(RetentionBounds other) {
        other.minTimestampBySource.forEach(
                (sourceId, minTimestamp) -> minTimestampBySource.merge(sourceId, minTimestamp, Math::min));
        other.minTimestampByFeed.forEach(
                (feedId, minTimestamp) -> minTimestampByFeed.merge(feedId, minTimestamp, Math::min));
        itemIds.addAll(other.itemIds);
    }

    public boolean retainsItem(StreamPosition position) {
        return position.timestamp() >= minTimestampBySource.getOrDefault(position.sourceId(), Long.MAX_VALUE)
                || itemIds.contains(position.itemId());
    }

    public long getMinResultTimestamp(int feedId) {
        return minTimestampByFeed.getOrDefault(feedId, Long.MAX_VALUE);
    }
}
