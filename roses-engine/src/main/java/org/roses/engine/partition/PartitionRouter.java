package org.roses.engine.partition;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;
import org.roses.core.source.Source;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;

/**
 * Maps items to the partitions that need them. A partition runs its assigned feeds, plus a copy of each of their
 * upstream feeds that is assigned to another partition. Results therefore never pass between operator partitions. Not
 * thread-safe.
 */
final class PartitionRouter {
    private final Int2ObjectMap<RoutedFeed> feeds = new Int2ObjectOpenHashMap<>();
    // Reference counts: per output id and per source, the number of feeds in each partition that need it; per
    // partition, the number of feeds that need each feed.
    private final Map<Integer, Map<Integer, Integer>> countsByOutput = new HashMap<>();
    private final Map<Location, Map<Integer, Integer>> countsBySource = new HashMap<>();
    private final Map<Integer, Map<Integer, Integer>> countsByPartition = new HashMap<>();
    private final BitSet routedOutputIds = new BitSet();

    private record RoutedFeed(StandingQuery query, int assignedPartition, List<StandingQuery> requiredFeeds) {}

    /** The upstream feeds of {@code feed} must have been added first. */
    void add(StandingQuery feed, int assignedPartition) {
        List<StandingQuery> requiredFeeds = Stream.concat(
                        Stream.of(feed),
                        FeedDependencies.getUpstreamFeedIds(feed).stream()
                                .map(feedId -> feeds.get(feedId.intValue()).query))
                .toList();
        RoutedFeed routedFeed = new RoutedFeed(feed, assignedPartition, requiredFeeds);
        feeds.put(feed.getTargetId(), routedFeed);
        updateReferenceCounts(routedFeed, 1);
    }

    void remove(StandingQuery feed) {
        Optional.ofNullable(feeds.remove(feed.getTargetId()))
                .ifPresent(routedFeed -> updateReferenceCounts(routedFeed, -1));
    }

    /** Returns false for the output id of a filter-only feed. */
    boolean isRouted(int outputId) {
        return routedOutputIds.get(outputId);
    }

    Set<Integer> getPartitions(int outputId) {
        return countsByOutput.getOrDefault(outputId, Map.of()).keySet();
    }

    Stream<Integer> getPartitions(Source source) {
        return source.getInputLocations().stream()
                .flatMap(input -> countsBySource.getOrDefault(input, Map.of()).keySet().stream());
    }

    /** Returns the feeds ordered by id, so that each follows its upstream feeds. */
    List<PartitionAssignment.Feed> getFeeds(int partition) {
        return countsByPartition.getOrDefault(partition, Map.of()).keySet().stream()
                .sorted()
                .map(feedId -> feeds.get(feedId.intValue()))
                .map(routedFeed ->
                        new PartitionAssignment.Feed(routedFeed.query, routedFeed.assignedPartition == partition))
                .toList();
    }

    private void updateReferenceCounts(RoutedFeed routedFeed, int delta) {
        for (StandingQuery feed : routedFeed.requiredFeeds) {
            updateCount(countsByPartition, routedFeed.assignedPartition, feed.getTargetId(), delta);
            Stream.concat(Stream.of(feed), feed.getWindows().stream().map(StandingQuery::ofWindow))
                    .forEach(query -> {
                        updateCount(countsByOutput, query.outputId(), routedFeed.assignedPartition, delta);
                        routedOutputIds.set(query.outputId(), countsByOutput.containsKey(query.outputId()));
                    });
        }
        PlanInputs.ofTransitive(List.of(routedFeed.query.normalForm()))
                .sources()
                .forEach(source -> updateCount(countsBySource, source, routedFeed.assignedPartition, delta));
    }

    private static <K> void updateCount(Map<K, Map<Integer, Integer>> table, K row, int column, int delta) {
        Map<Integer, Integer> counts = table.computeIfAbsent(row, _ -> new HashMap<>());
        counts.merge(column, delta, (count, increment) -> count + increment == 0 ? null : count + increment);
        if (counts.isEmpty()) {
            table.remove(row);
        }
    }
}
