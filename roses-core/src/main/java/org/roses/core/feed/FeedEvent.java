package org.roses.core.feed;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.item.StreamPosition;

/**
 * The addition of an item to a feed.
 *
 * @param cursor {@code position} with its timestamp replaced by the time of the addition
 */
public record FeedEvent(StreamPosition cursor, StreamPosition position) {
    /**
     * Returns the events of {@code positions} in cursor order, from after {@code startCursor} up to {@code
     * maxTimestamp}. An event in {@code lateEvents} replaces that of its position.
     */
    public static List<FeedEvent> mergeEvents(
            List<StreamPosition> positions, List<FeedEvent> lateEvents, StreamPosition startCursor, long maxTimestamp) {
        Set<StreamPosition> latePositions =
                lateEvents.stream().map(FeedEvent::position).collect(Collectors.toSet());
        Stream<FeedEvent> onTimeEvents = positions.stream()
                .filter(position -> !latePositions.contains(position))
                .map(position -> new FeedEvent(position, position));
        return Stream.concat(onTimeEvents, lateEvents.stream())
                .filter(event -> event.cursor().compareTo(startCursor) > 0
                        && event.cursor().timestamp() <= maxTimestamp)
                .sorted(Comparator.comparing(FeedEvent::cursor))
                .toList();
    }
}
