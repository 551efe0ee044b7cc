package org.roses.engine.partition;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.roses.core.algebra.Location;
import org.roses.core.item.MatchResult;
import org.roses.core.item.RetentionBounds;
import org.roses.core.item.RetentionCutoffs;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.engine.commit.RetentionService;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.retrieval.WindowRetention;

/**
 * Deletes a partition's results of removed feeds, and the items that no window needs. Recent items stay while a feed reads
 * their source, because an initial poll may still bring main items from that time.
 */
record OperatorRetention(
        OperatorState store, Evaluator evaluator, Map<Integer, PartitionAssignment.Feed> feeds, Set<Integer> liveIds)
        implements RetentionService.Target {
    private static final int ITEMS_PER_STEP = 500;

    @Override
    public RetentionService.Sweep startSweep(RetentionCutoffs cutoffs) {
        evaluator.evictExpired(store.getCurrentTimeMillis());
        RetentionBounds bounds = WindowRetention.computeBounds(evaluator.getWindows(), store);
        BitSet usedSourceIds = store.getSourceIds(findInputs(_ -> true));
        Set<Location> backfillInputs = findInputs(feedId -> !liveIds.contains(feedId));
        BitSet backfillSourceIds = store.getSourceIds(backfillInputs);
        // The former members of a list are unknown here until its backfill starts.
        boolean retainsAll = backfillInputs.stream().anyMatch(Location.FeedList.class::isInstance);
        return new RetentionService.Sweep() {
            private StreamPosition lastPosition = StreamPosition.START;

            @Override
            public boolean runStep() {
                List<StreamPosition> positions = store.getPositionsAfter(lastPosition, ITEMS_PER_STEP);
                for (StreamPosition position : positions) {
                    StreamItem item = store.readItem(position);
                    MatchResult results = store.readMatchResult(item);
                    boolean isRetained = retainsAll
                            || backfillSourceIds.get(position.sourceId())
                            || bounds.retainsItem(position)
                            || (usedSourceIds.get(position.sourceId()) && !cutoffs.isExpired(item))
                            || IntStream.of(results.feedIds())
                                    .anyMatch(feedId -> position.timestamp() >= bounds.getMinResultTimestamp(feedId));
                    store.retainResults(item, results, feedId -> isRetained && feeds.containsKey(feedId));
                    if (!isRetained) {
                        store.deleteItem(position);
                    }
                    lastPosition = position;
                }
                return positions.size() == ITEMS_PER_STEP;
            }
        };
    }

    private Set<Location> findInputs(IntPredicate feedFilter) {
        return FeedDependencies.getSources(feeds.values().stream()
                .map(PartitionAssignment.Feed::query)
                .filter(feed -> feedFilter.test(feed.getTargetId()))
                .toList());
    }
}
