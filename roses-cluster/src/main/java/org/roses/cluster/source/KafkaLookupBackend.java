package org.roses.cluster.source;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roses.cluster.kafka.MessageSender;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.SourceMessage;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.source.SourceTable;
import org.roses.engine.partition.FilterStage;
import org.roses.engine.source.LookupBackend;

/**
 * Sends the main items of a poll to the partition of a search source. The response advances the timestamp of the poll's
 * partition, so that joins see the results of a lookup before its main items, whatever the clocks of the nodes say.
 */
record KafkaLookupBackend(MessageSender kafka, FilterStage filterStage, SourceAssignments assignments)
        implements LookupBackend {

    /** A serving node sends the stored items, with the backfill that needs them. */
    @Override
    public Stream<StreamItem> streamStoredItems(Set<Location> inputs) {
        return Stream.empty();
    }

    @Override
    public List<Long> findPendingIdHashes(Location source) {
        int sourceId = filterStage.getSourceTable().getSourceId(source);
        return assignments.getPartition(source).withStore(store -> store.getPendingIdHashes(sourceId));
    }

    @Override
    public Optional<StreamItem> findItem(Location source, long idHash) {
        int sourceId = filterStage.getSourceTable().getSourceId(source);
        return assignments.getPartition(source).withStore(store -> store.findItem(sourceId, idHash));
    }

    @Override
    public CompletableFuture<Void> routeLookup(
            Location search, List<StreamItem> mainItems, Supplier<CompletableFuture<Void>> localLookup) {
        return CompletableFuture.completedFuture(mainItems)
                .thenCompose(items ->
                        CompletableFuture.allOf(MessageSerde.splitBySize(items, MessageSerde::estimateSize).stream()
                                .map(chunk -> sendRequest(search, chunk))
                                .toArray(CompletableFuture[]::new)));
    }

    private CompletableFuture<Void> sendRequest(Location search, List<StreamItem> items) {
        SourceTable sources = filterStage.getSourceTable();
        AssignedPartition replyPartition = assignments.getPartition(
                sources.get(items.getFirst().position().sourceId()).location());
        long requestId = ThreadLocalRandom.current().nextLong();
        SourceMessage request = new SourceMessage.LookupRequest(
                filterStage.getVersion().number(),
                requestId,
                sources.getSourceId(search),
                replyPartition.getPartition(),
                List.of(),
                items);
        CompletableFuture<Void> response = replyPartition.registerRequest(requestId);
        int partition = kafka.getLayout().getPartition(search);
        kafka.sendAndForget(Topic.POLLS, partition, request);
        kafka.resendUntilDone(partition, request, response);
        // There is no timeout, because the search source's node retries a lookup until it succeeds.
        return response;
    }
}
