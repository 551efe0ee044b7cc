package org.roses.cluster.serving;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.core.RosesException;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Settings;
import org.roses.engine.api.EngineState;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.lifecycle.FeedLifecycle;
import org.roses.engine.lifecycle.FeedRunner;
import org.roses.engine.lifecycle.FeedState;
import org.roses.engine.partition.FeedDependencies;
import org.roses.engine.pipeline.Backfill;
import org.roses.evaluation.BackfillCursor;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.plan.PlanOptions;
import org.roses.evaluation.retrieval.ItemReader;

/**
 * Backfills a feed once the watermark of every source partition has passed it, so that it misses no item. A feed that only
 * filters is backfilled from this node's store, at the same offset of the log on every node. Any other is backfilled in its
 * partition, from the items that the partition's leader sends. Confined to the catalog thread.
 */
final class ClusterFeedRunner implements FeedRunner {
    private final Map<Integer, PlacedFeed> placedFeeds = new HashMap<>();
    // By result set id, the backfills that have not started.
    private final NavigableMap<Integer, StandingQuery> filterBackfills = new TreeMap<>();
    private final NavigableSet<Integer> partitionBackfills = new TreeSet<>();
    private final Map<Integer, CompletableFuture<Long>> upstreamBarriers = new HashMap<>();
    private final EngineState state;
    private final CatalogReplica replica;
    private final LogCheckpoint checkpoint;
    private final LeaderElection leaderElection;
    private final BackfillSender sender;
    private final Settings settings;

    private record PlacedFeed(StandingQuery query, int partition, List<Integer> upstreamIds) {}

    ClusterFeedRunner(
            EngineState state,
            CatalogReplica replica,
            LogCheckpoint checkpoint,
            LeaderElection leaderElection,
            BackfillSender sender,
            Settings settings) {
        this.state = state;
        this.replica = replica;
        this.checkpoint = checkpoint;
        this.leaderElection = leaderElection;
        this.sender = sender;
        this.settings = settings;
    }

    @Override
    public void applyChange(CatalogChange change, List<StandingQuery> resumed, List<StandingQuery> stopped) {
        for (StandingQuery feed : change.feeds().removed()) {
            placedFeeds.remove(feed.getTargetId());
            filterBackfills.remove(feed.getTargetId());
            removePartitionBackfill(feed.getTargetId());
        }
        for (StandingQuery feed : change.feeds().added()) {
            replica.findPartition(feed.name())
                    .ifPresent(partition -> placedFeeds.put(
                            feed.getTargetId(),
                            new PlacedFeed(feed, partition, FeedDependencies.getUpstreamFeedIds(feed))));
        }
    }

    @Override
    public void startBackfill(List<StandingQuery> feeds, FeedLifecycle lifecycle) {
        for (StandingQuery feed : feeds) {
            if (placedFeeds.containsKey(feed.getTargetId())) {
                partitionBackfills.add(feed.getTargetId());
            } else {
                filterBackfills.put(feed.getTargetId(), feed);
            }
        }
    }

    /** Must be called before the next record of the log is applied. */
    void runFilterBackfills(FeedLifecycle lifecycle) {
        Map<Integer, StandingQuery> due = filterBackfills.isEmpty()
                ? Map.of()
                : filterBackfills.headMap((int) checkpoint.getResultSetWatermark());
        if (due.isEmpty()) {
            return;
        }
        List<StandingQuery> feeds = List.copyOf(due.values());
        ItemReader itemReader = state.itemReader().includeFormerMembers(feeds);
        List<StreamPosition> positions = new BackfillCursor(feeds, itemReader).next();
        if (!positions.isEmpty()) {
            Evaluator evaluator = Evaluator.createFixed(PlanOptions.of(settings));
            evaluator.updateQueries(feeds, List.of());
            Backfill backfill = new Backfill(evaluator, itemReader, Map.of());
            backfill.addItems(positions);
            while (backfill.hasNextBatch()) {
                state.resultApplier().commitBackfill(backfill.evaluateNextBatch());
            }
        }
        lifecycle.completeBackfill(feeds);
        due.clear();
    }

    /** Starts the backfills that are ready in the partitions that this node leads. */
    void sendPartitionBackfills(FeedLifecycle lifecycle) {
        if (partitionBackfills.isEmpty()) {
            return;
        }
        Map<Integer, Set<Integer>> readyIdsByPartition = new TreeMap<>();
        boolean needsWatermarks = false;
        for (int feedId : partitionBackfills.headSet((int) checkpoint.getResultSetWatermark())) {
            PlacedFeed feed = getPlacedFeed(feedId);
            Set<Integer> readyIds = readyIdsByPartition.computeIfAbsent(feed.partition, _ -> new TreeSet<>());
            if (leaderElection.ownsPartition(feed.partition)
                    && feed.upstreamIds.stream()
                            .allMatch(id -> lifecycle.getState(id) == FeedState.LIVE || readyIds.contains(id))) {
                boolean isNewBarrier = !upstreamBarriers.containsKey(feedId);
                if (upstreamBarriers
                        .computeIfAbsent(feedId, _ -> awaitUpstreamPartitions(feed))
                        .isDone()) {
                    readyIds.add(feedId);
                } else {
                    needsWatermarks |= isNewBarrier;
                }
            }
        }
        if (needsWatermarks) {
            sender.requestWatermarks(replica.getVersion().number());
        }
        readyIdsByPartition.values().removeIf(Set::isEmpty);
        readyIdsByPartition.forEach((partition, feedIds) -> sendBackfill(partition, List.copyOf(feedIds), lifecycle));
    }

    /** Handles the record with which a partition ends a backfill. */
    void completePartitionBackfill(List<Integer> feedIds, FeedLifecycle lifecycle) {
        lifecycle.completeBackfill(getQueries(feedIds.stream().filter(placedFeeds::containsKey)));
        feedIds.forEach(this::removePartitionBackfill);
    }

    /**
     * Completes with a recent timestamp up to which the other partitions whose feeds {@code feed} reads have processed all
     * items, or with 0 if there are none. The copies of those feeds then repeat none of their decisions.
     */
    private CompletableFuture<Long> awaitUpstreamPartitions(PlacedFeed feed) {
        Set<Integer> partitions = feed.upstreamIds.stream()
                .map(feedId -> getPlacedFeed(feedId).partition)
                .filter(partition -> partition != feed.partition)
                .collect(Collectors.toSet());
        return partitions.isEmpty()
                ? CompletableFuture.completedFuture(0L)
                : checkpoint
                        .awaitWatermarks()
                        .thenCompose(timestamp -> checkpoint
                                .awaitOperators(_ -> true, partitions::contains)
                                .thenApply(_ -> timestamp));
    }

    private void removePartitionBackfill(int feedId) {
        partitionBackfills.remove(feedId);
        upstreamBarriers.remove(feedId);
    }

    private void sendBackfill(int partition, List<Integer> feedIds, FeedLifecycle lifecycle) {
        long processedUntil = feedIds.stream()
                .mapToLong(
                        feedId -> requireNonNull(upstreamBarriers.get(feedId)).join())
                .filter(time -> time != 0)
                .min()
                .orElse(0);
        feedIds.forEach(this::removePartitionBackfill);
        List<StandingQuery> feeds = getQueries(feedIds.stream());
        Set<Integer> ownIds = Set.copyOf(feedIds);
        List<StandingQuery> upstream = getQueries(feedIds.stream()
                .flatMap(feedId -> getPlacedFeed(feedId).upstreamIds.stream())
                .distinct()
                .filter(feedId -> !ownIds.contains(feedId)));
        var _ = sender.sendBackfill(
                        partition, feeds, upstream, replica.getVersion().number(), processedUntil)
                .exceptionally(failure -> {
                    state.catalog()
                            .getExecutor()
                            .tryExecute(() -> lifecycle.failBackfill(feeds, RosesException.unwrapCause(failure)));
                    return null;
                });
    }

    private List<StandingQuery> getQueries(Stream<Integer> feedIds) {
        return feedIds.map(feedId -> getPlacedFeed(feedId).query).toList();
    }

    private PlacedFeed getPlacedFeed(int feedId) {
        return requireNonNull(placedFeeds.get(feedId));
    }
}
