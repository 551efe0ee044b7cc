package org.roses.cluster.serving;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.cluster.kafka.KafkaClients;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.OperatorMessage;
import org.roses.cluster.message.VersionBarrier;
import org.roses.core.Lists;
import org.roses.core.Threads;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.engine.partition.FeedDependencies;
import org.roses.engine.read.BackfillItemReader;
import org.roses.engine.read.SqliteItemReader;
import org.roses.engine.source.LookupBackend;
import org.roses.evaluation.BackfillCursor;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.store.SourceDao.FormerMember;

/** Sends stored items as backfill input to the partitions that run new feeds. Thread-safe. */
final class BackfillSender implements AutoCloseable {
    private static final int BYTES_PER_RECORD = 2 << 20;

    private final ExecutorService executor = Executors.newCachedThreadPool(Threads.createThreadFactory("backfill"));
    private final KafkaClients kafka;
    private final SqliteItemReader itemReader;
    private final SourceClient sourceClient;

    BackfillSender(KafkaClients kafka, SqliteItemReader itemReader, SourceClient sourceClient) {
        this.kafka = kafka;
        this.itemReader = itemReader;
        this.sourceClient = sourceClient;
    }

    /** {@code upstream} are the other feeds that {@code feeds} read. Sending the same backfill twice has no further effect. */
    CompletableFuture<Void> sendBackfill(
            int partition, List<StandingQuery> feeds, List<StandingQuery> upstream, long version, long processedUntil) {
        return CompletableFuture.runAsync(
                () -> {
                    List<StandingQuery> requiredFeeds =
                            Stream.concat(feeds.stream(), upstream.stream()).toList();
                    FeedDependencies.getSources(requiredFeeds).stream()
                            .filter(Location.Search.class::isInstance)
                            .map(search -> sourceClient.requestPoll(search, false))
                            .toList()
                            .forEach(Threads::joinUnwrapped);
                    lookUpStoredItems(feeds);
                    Set<Integer> upstreamIds =
                            upstream.stream().map(StandingQuery::getTargetId).collect(Collectors.toSet());
                    OperatorMessage start = itemReader.withReadLock(() -> {
                        BackfillItemReader reader = itemReader.includeFormerMembers(requiredFeeds);
                        sendItems(partition, new BackfillCursor(requiredFeeds, reader).next(), upstreamIds, version);
                        List<Integer> resultSetIds = Lists.map(feeds, StandingQuery::getTargetId);
                        List<FormerMember> members = reader.getMemberships().getMembers();
                        return members.isEmpty()
                                ? new OperatorMessage.StartBackfill(version, resultSetIds, processedUntil)
                                : new OperatorMessage.StartListBackfill(version, resultSetIds, processedUntil, members);
                    });
                    Threads.joinUnwrapped(kafka.sendMessage(Topic.OPERATORS, partition, start));
                },
                executor);
    }

    /** The node that polls a search source may have no store, so the main items for its lookups come from here. */
    private void lookUpStoredItems(List<StandingQuery> feeds) {
        FeedDependencies.getMainInputsBySearch(feeds).forEach((search, inputs) -> {
            if (itemReader
                    .getSourceIds(search)
                    .anyMatch(
                            sourceId -> itemReader.getSource(sourceId).options().lookupsEnabled())) {
                List<Identifier> names = Lists.map(feeds, StandingQuery::name);
                ItemBatches.forEachBatch(
                        itemReader.streamNewestItems(inputs, Integer.MAX_VALUE).iterator(),
                        batch -> batch.stream()
                                .gather(Gatherers.windowFixed(LookupBackend.MAX_BATCH_SIZE))
                                .forEach(items ->
                                        Threads.joinUnwrapped(sourceClient.requestLookups(search, names, items))));
            }
        });
    }

    void requestWatermarks(long version) {
        IntStream.range(0, kafka.getLayout().partitionCount())
                .forEach(partition -> kafka.sendAndForget(Topic.POLLS, partition, new VersionBarrier(version)));
    }

    private void sendItems(int partition, List<StreamPosition> positions, Set<Integer> upstreamIds, long version) {
        List<OperatorMessage.BackfillItem> backfillItems = new ArrayList<>();
        long batchBytes = 0;
        for (Iterator<StreamPosition> iterator = positions.iterator(); iterator.hasNext(); ) {
            StreamItem item = itemReader.readItem(iterator.next());
            backfillItems.add(new OperatorMessage.BackfillItem(
                    item,
                    upstreamIds.isEmpty()
                            ? MatchResult.NONE
                            : itemReader.readMatchResult(item).filterFeeds(upstreamIds::contains)));
            batchBytes += MessageSerde.estimateSize(item)
                    + MessageSerde.estimateSize(backfillItems.getLast().matchResult());
            if (batchBytes >= BYTES_PER_RECORD || !iterator.hasNext()) {
                Threads.joinUnwrapped(kafka.sendMessage(
                        Topic.OPERATORS, partition, new OperatorMessage.BackfillItems(version, backfillItems)));
                backfillItems.clear();
                batchBytes = 0;
            }
        }
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }
}
