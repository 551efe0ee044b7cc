package org.roses.cluster.serving;

import static org.roses.cluster.message.SourceMessage.LookupRequest.RESULT_LOG;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.cluster.kafka.KafkaClients;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.cluster.message.SourceMessage;
import org.roses.core.Lists;
import org.roses.core.UnavailableException;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Lease;
import org.roses.core.source.PollResult;

/** Sends requests to the nodes that poll the sources. Thread-safe. */
record SourceClient(KafkaClients kafka, RequestReplyClient requestClient, CatalogReplica replica) {
    // The rate limit of a search source may allow only a few lookups per minute.
    private static final Duration LOOKUP_TIMEOUT = Duration.ofDays(1);

    /** Completes after a new poll if {@code refresh} is set, else when the initial poll has ended. */
    CompletableFuture<Optional<PollResult.Summary>> requestPoll(Location source, boolean refresh) {
        return sendToOwner(
                        source, id -> new SourceMessage.RefreshRequest(getVersion(), id, getSourceId(source), refresh))
                .thenApply(response -> ((ResultLogRecord.RefreshResponse) response).poll());
    }

    /** Completes when this node has stored the matches that {@code search} has for {@code mainItems}. */
    CompletableFuture<Void> requestLookups(Location search, List<Identifier> feeds, List<StreamItem> mainItems) {
        return CompletableFuture.allOf(MessageSerde.splitBySize(mainItems, MessageSerde::estimateSize).stream()
                .map(chunk -> requestClient.sendRequest(
                        Topic.POLLS,
                        kafka.getLayout().getPartition(search),
                        id -> new SourceMessage.LookupRequest(
                                getVersion(), id, getSourceId(search), RESULT_LOG, feeds, chunk),
                        LOOKUP_TIMEOUT))
                .toArray(CompletableFuture[]::new));
    }

    /** Completes when this node has stored the items of a document that a hub has pushed. */
    CompletableFuture<Void> requestPush(Location source, byte[] document, String contentType) {
        // Documents would accumulate in memory until Kafka is available again.
        if (kafka.getError().isPresent()) {
            return CompletableFuture.failedFuture(new UnavailableException("Kafka is unavailable."));
        }
        int sourceId = getSourceId(source);
        return sendToOwner(
                        source, id -> new SourceMessage.PushRequest(getVersion(), id, sourceId, document, contentType))
                .thenAccept(response -> {
                    if (((ResultLogRecord.RefreshResponse) response).poll().isEmpty()) {
                        throw new UnavailableException("The cluster did not commit the delivery.");
                    }
                });
    }

    /** Completes when the source's partition and this node have stored the change. */
    CompletableFuture<?> saveLease(Location source, Optional<Lease> lease) {
        return sendToOwner(source, id -> new ResultLogRecord.LeaseChanged(id, source.key(), lease));
    }

    /** The members of an OPML list may be in any partition. */
    void markPreviewed(List<Location> inputs) {
        SourceMessage.SourcesPreviewed message =
                new SourceMessage.SourcesPreviewed(getVersion(), Lists.map(inputs, this::getSourceId));
        (inputs.stream().anyMatch(Location.FeedList.class::isInstance)
                        ? IntStream.range(0, kafka.getLayout().partitionCount())
                        : inputs.stream()
                                .mapToInt(kafka.getLayout()::getPartition)
                                .distinct())
                .forEach(partition -> kafka.sendAndForget(Topic.POLLS, partition, message));
    }

    private CompletableFuture<ResultLogRecord> sendToOwner(
            Location source, LongFunction<MessageSerde.Message> request) {
        int partition = kafka.getLayout().getPartition(source);
        return requestClient.sendRequest(Topic.POLLS, partition, request, RequestReplyClient.REQUEST_TIMEOUT);
    }

    private long getVersion() {
        return replica.getVersion().number();
    }

    private int getSourceId(Location source) {
        return replica.getCatalogState().getSourceTable().getSourceId(source);
    }
}
