package org.roses.cluster.source;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.roses.acquisition.polling.PollResultSink;
import org.roses.acquisition.polling.StalePollException;
import org.roses.cluster.kafka.MessageSender;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.SourceMessage;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.item.Item;
import org.roses.core.settings.ByteSizes;
import org.roses.core.source.DocumentSnapshot;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceState;
import org.roses.engine.partition.FilterStage;
import org.roses.engine.source.InitialPollTracker;
import org.slf4j.Logger;

/** Sends poll results to their partitions. */
record PollSender(
        MessageSender kafka,
        FilterStage filterStage,
        SourceAssignments assignments,
        InitialPollTracker initialPolls,
        Logger logger)
        implements PollResultSink {
    @Override
    public ByteBuffer loadKnownItems(Location location) {
        int sourceId = filterStage.getSourceTable().getSourceId(location);
        return ByteBuffer.wrap(assignments.getPartition(location).withStore(store -> store.readFingerprints(sourceId)));
    }

    @Override
    public CompletableFuture<Void> accept(PollResult poll, SourceState previousState) {
        return CompletableFuture.completedFuture(poll)
                .thenCompose(_ -> sendPoll(poll, previousState))
                .exceptionallyCompose(exception -> (RosesException.unwrapCause(exception) instanceof StalePollException
                                ? CompletableFuture.<Void>completedFuture(null)
                                : sendFailure(poll, previousState, RosesException.formatMessage(exception)))
                        .thenCompose(_ -> CompletableFuture.failedFuture(exception)));
    }

    /** Makes every node show why {@code poll} could not be sent. */
    private CompletableFuture<Void> sendFailure(PollResult poll, SourceState previousState, String error) {
        logger.warn("{}: {}", poll.source(), error);
        SourceState failedState = previousState.afterFailure(error, poll.state().lastPollTime(), 0);
        return sendPoll(new PollResult(poll.source(), failedState, Optional.empty()), previousState);
    }

    private CompletableFuture<Void> sendPoll(PollResult poll, SourceState previousState) {
        Location location = poll.source().location();
        int sourceId = filterStage.getSourceTable().getSourceId(location);
        AssignedPartition assignedPartition = assignments.getPartition(location);
        SourceStore.Row row = assignedPartition.withStore(store -> store.getRow(sourceId));
        // A search source's polls alternate with its lookups, and the store deduplicates its items, so it skips this
        // check.
        if (!poll.source().isSearch() && !getStateSignature(previousState).equals(getStateSignature(row.state()))) {
            throw new StalePollException(Optional.of(row.state()));
        }
        // An OPML list becomes a catalog change that contains each member URL twice.
        if (poll.source().isList()
                && poll.changes().stream()
                                .flatMap(itemChanges ->
                                        OpmlMembers.decodeLocations(location, itemChanges.fingerprints()).stream())
                                .mapToLong(member -> member.key().length())
                                .sum()
                        > MessageSerde.MAX_MESSAGE_BYTES / 6) {
            throw new RosesException("the total size of the OPML list's member URLs exceeds the cluster's limit of "
                    + ByteSizes.formatSize(MessageSerde.MAX_MESSAGE_BYTES / 6));
        }
        Optional<SourceMessage.PollChanges> changes = poll.changes()
                .map(itemChanges -> new SourceMessage.PollChanges(
                        getInitialIndexes(itemChanges),
                        itemChanges.newItems(),
                        itemChanges.edits(),
                        itemChanges.metadata(),
                        SourceStore.computePatch(
                                assignedPartition.withStore(store -> store.readFingerprints(sourceId)),
                                toByteArray(itemChanges.fingerprints())),
                        itemChanges.getDefaultTimestamp(
                                initialPolls.getRequestTime(location).orElse(Long.MAX_VALUE))));
        long requestId = ThreadLocalRandom.current().nextLong();
        CompletableFuture<Void> committed = assignedPartition.registerRequest(requestId);
        SourceMessage commit = new SourceMessage.PollCommit(
                filterStage.getVersion().number(), requestId, sourceId, row.revision(), poll.state(), changes);
        var _ = kafka.sendMessage(Topic.POLLS, assignedPartition.getPartition(), commit)
                .exceptionally(exception -> {
                    assignedPartition.completeRequest(requestId, Optional.of(exception));
                    return null;
                });
        return committed;
    }

    private static List<Integer> getInitialIndexes(PollResult.ItemChanges changes) {
        List<Item> items = changes.newItems();
        return IntStream.range(0, items.size())
                .filter(index ->
                        changes.initialItemIds().contains(items.get(index).id()))
                .boxed()
                .toList();
    }

    /** Returns a value that differs between consecutive polls and pushes of a source. */
    private static List<Number> getStateSignature(SourceState state) {
        return List.of(
                state.lastPollTime(),
                state.publishRate().lastPollTime(),
                state.failureCount(),
                state.snapshot().map(DocumentSnapshot::bodyHash).orElse(0L));
    }

    private static byte[] toByteArray(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }
}
