package org.roses.cluster.source;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.roses.acquisition.polling.StalePollException;
import org.roses.cluster.kafka.PartitionProcessor;
import org.roses.cluster.kafka.TaskStateStore;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.CatalogCommand;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.Fragment;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.OperatorMessage;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.cluster.message.SourceMessage;
import org.roses.cluster.message.VersionBarrier;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.PositionAssigner;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Lease;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.engine.EngineContext;
import org.roses.engine.commit.RetentionService;
import org.roses.engine.partition.FilterStage;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.EvaluationStage;
import org.roses.engine.pipeline.ItemBatch;
import org.roses.engine.pipeline.ItemCounters;
import org.roses.engine.pipeline.PositionStage;

/** Evaluates one partition's polls with the filter trees. */
@SuppressWarnings("NullAway.Init") // open() sets the state.
public final class SourceTask extends PartitionProcessor {
    private final PartitionPoller partitionPoller;
    private final FilterStage filterStage;
    private final EngineContext context;
    private final ItemCounters itemCounters;
    private final Timer evaluationTimer;
    private SourceStore store;
    private AssignedPartition assignedPartition;
    private RetentionService retention;
    private long version;

    public SourceTask(
            PartitionPoller partitionPoller,
            FilterStage filterStage,
            EngineContext context,
            MeterRegistry meterRegistry) {
        super(Topic.POLLS, context.clock());
        this.partitionPoller = partitionPoller;
        this.filterStage = filterStage;
        this.context = context;
        this.itemCounters = new ItemCounters(meterRegistry);
        this.evaluationTimer = EvaluationStage.createTimer(meterRegistry);
    }

    @Override
    protected void open(TaskStateStore stateStore) {
        store = new SourceStore(stateStore, getPartition());
        version = store.getVersion();
        assignedPartition = new AssignedPartition(store);
        retention = new RetentionService(
                new SourceRetention(store, partitionPoller::isRegistered, record -> sendMessage(Topic.RESULTS, record)),
                store.getLastRetentionTime(),
                context.settings(),
                context.clock());
        partitionPoller.addPartition(assignedPartition);
    }

    @Override
    protected void processMessage(MessageSerde.Message message, long offset) {
        filterStage.awaitVersion(version);
        if (message instanceof SourceMessage sourceMessage) {
            filterStage.awaitVersion(sourceMessage.version());
        }
        switch (message) {
            case SourceMessage.PollCommit poll ->
                assignedPartition.completeRequest(
                        poll.requestId(),
                        assignedPartition.withStore(_ -> evaluationTimer.record(() -> commitPoll(poll))));
            case VersionBarrier barrier -> {
                filterStage.awaitVersion(barrier.version());
                sendWatermark();
            }
            case SourceMessage.AddedToList addedToList -> republishItems(addedToList.sourceId());
            case SourceMessage.RefreshRequest request -> partitionPoller.handleRefreshRequest(request);
            case SourceMessage.PushRequest request -> partitionPoller.handlePushRequest(request);
            case SourceMessage.LookupRequest request -> partitionPoller.handleLookupRequest(request);
            case SourceMessage.LookupResponse response -> routeLookupResponse(response);
            case SourceMessage.SourcesPreviewed previewed -> partitionPoller.markPreviewed(previewed.sourceIds());
            case ResultLogRecord.RefreshResponse response -> sendMessage(getOutputTopic(response.sourceId()), response);
            case ResultLogRecord.LeaseChanged change -> {
                long expiry = change.lease().map(Lease::expirationTime).orElse(0L);
                store.setPushExpiry(change.getSource(), expiry);
                partitionPoller.updatePushExpiry(change.getSource(), expiry);
                sendMessage(Topic.RESULTS, change);
            }
            case ResultLogRecord.RowsImported imported -> {
                imported.rows().forEach(store::importRow);
                sendMessage(Topic.RESULTS, imported);
            }
            case CatalogRecord _, CatalogCommand _, OperatorMessage _, ResultLogRecord _, Fragment _ ->
                throw createUnexpectedMessageException(message);
        }
    }

    @Override
    protected StepResult runStep() {
        // Before the first feed exists, an import may be in progress, and nothing retains its items yet.
        return filterStage.getVersion().resultSetCount() > 0
                        && assignedPartition.withStore(
                                _ -> retention.runStep(context.clock().millis()))
                ? StepResult.CONTINUE
                : StepResult.IDLE;
    }

    @Override
    protected void releaseState() {
        partitionPoller.removePartition(assignedPartition);
    }

    private void sendWatermark() {
        FilterStage.Version currentVersion = filterStage.getVersion();
        version = currentVersion.number();
        store.setVersion(version);
        sendMessage(
                Topic.RESULTS,
                new ResultLogRecord.Watermark(
                        getPartition(),
                        store.allocateTimestamp(context.clock().millis()),
                        currentVersion.resultSetCount()));
        scheduleSteps();
    }

    private void republishItems(int sourceId) {
        ItemBatches.forEachBatch(
                store.getItemsOldestFirst(sourceId).iterator(),
                batch -> publishItems(
                        ItemBatch.of(batch, ChangeKind.REPLAYED),
                        store.allocateTimestamp(context.clock().millis())));
    }

    /** Returns the reason if {@code poll} is discarded, or empty if it is committed. */
    private Optional<Throwable> commitPoll(SourceMessage.PollCommit poll) {
        SourceStore.Row row = store.getRow(poll.sourceId());
        if (row.revision() != poll.revision()) {
            return Optional.of(new StalePollException(Optional.of(row.state())));
        }
        store.saveSource(
                poll.sourceId(), row, poll.state(), poll.changes().map(SourceMessage.PollChanges::fingerprintPatch));
        Source source = filterStage.getSourceTable().get(poll.sourceId());
        poll.changes().ifPresent(pollChanges -> {
            if (source.isList()) {
                byte[] members = store.readFingerprints(poll.sourceId());
                List<String> memberKeys = Lists.map(
                        OpmlMembers.decodeLocations(source.location(), ByteBuffer.wrap(members)), Location::key);
                sendMessage(
                        Topic.COMMANDS,
                        new CatalogCommand.ListMembers(source.location().key(), members, memberKeys));
            } else if (poll.state().isInheritanceFrom(row.state())
                    && source.binding().parentId().isPresent()) {
                int parentId = filterStage
                        .getSourceTable()
                        .getSourceId(source.binding().parentId().get());
                ItemBatches.forEachBatch(
                        store.getItemsOldestFirst(parentId).iterator(),
                        batch -> ingestChanges(poll.sourceId(), pollChanges, false, batch));
            } else if (!pollChanges.newItems().isEmpty() || !pollChanges.edits().isEmpty()) {
                ingestChanges(poll.sourceId(), pollChanges, source.isSearch() || row.lacksFingerprints(), List.of());
            }
        });
        sendMessage(
                getOutputTopic(poll.sourceId()),
                new ResultLogRecord.PollCompleted(
                        poll.sourceId(), poll.state(), poll.changes().flatMap(SourceMessage.PollChanges::metadata)));
        return Optional.empty();
    }

    private void ingestChanges(
            int sourceId, SourceMessage.PollChanges pollChanges, boolean mayBeStored, List<StreamItem> inheritedItems) {
        long now = store.allocateTimestamp(context.clock().millis());
        long firstItemId = store.getNextItemId(now);
        PositionStage stage =
                new PositionStage(new PositionAssigner(now, firstItemId, SourceStore.ITEM_ID_STEP), store::findItem);
        stage.add(
                sourceId,
                new PollResult.ItemChanges(
                        pollChanges.initialIndexes().stream()
                                .map(index -> pollChanges.newItems().get(index).id())
                                .collect(Collectors.toSet()),
                        pollChanges.newItems(),
                        pollChanges.edits(),
                        0,
                        ByteBuffer.allocate(0)),
                mayBeStored,
                Math.min(pollChanges.requestTime(), now - 1));
        stage.addInheritedItems(sourceId, inheritedItems);
        ItemBatch batch = stage.build();
        store.setNextItemId(firstItemId + (long) batch.entries().size() * SourceStore.ITEM_ID_STEP);
        itemCounters.countItems(batch);
        batch.entries().forEach(entry -> store.putItem(entry.item(), entry.kind() == ChangeKind.EDITED));
        publishItems(batch, now);
    }

    private void publishItems(ItemBatch batch, long timestamp) {
        FilterStage.RoutingResult routing = filterStage.filterAndRoute(batch);
        List<ResultLogRecord.Match> matches = Lists.map(
                routing.results().entries(),
                entry -> new ResultLogRecord.Match(
                        entry.item(), entry.kind(), entry.matches().feedIds()));
        for (List<ResultLogRecord.Match> chunk : MessageSerde.splitBySize(
                matches, match -> MessageSerde.estimateSize(match.item()) + 5L * match.resultSetIds().length)) {
            sendMessage(
                    Topic.RESULTS,
                    new ResultLogRecord.FilterResults(
                            getPartition(),
                            timestamp,
                            chunk,
                            routing.itemsByPartition().keySet()));
        }
        boolean notifiable = batch.entries().stream().noneMatch(entry -> entry.kind() == ChangeKind.REPLAYED);
        routing.itemsByPartition().forEach((partition, items) -> {
            for (List<StreamItem> chunk : MessageSerde.splitBySize(items, MessageSerde::estimateSize)) {
                sendMessage(
                        Topic.OPERATORS,
                        partition,
                        new OperatorMessage.RoutedItems(
                                routing.version(), getPartition(), timestamp, notifiable, chunk));
            }
        });
    }

    /** Runs in the partition of the search source, and then in the partition of the requester. */
    private void routeLookupResponse(SourceMessage.LookupResponse response) {
        long timestamp = assignedPartition.withStore(_ -> store.allocateTimestamp(response.timestamp()));
        if (response.replyPartition() == SourceMessage.LookupRequest.RESULT_LOG) {
            sendMessage(Topic.RESULTS, new ResultLogRecord.ProposalResult(response.requestId(), true));
        } else if (response.replyPartition() == getPartition()) {
            assignedPartition.completeRequest(response.requestId(), Optional.empty());
        } else {
            sendMessage(
                    Topic.POLLS,
                    response.replyPartition(),
                    new SourceMessage.LookupResponse(
                            response.version(), response.requestId(), response.replyPartition(), timestamp));
        }
    }

    /**
     * Records about an OPML list go through the sequencer, because they must follow the catalog change that adds the
     * list's members.
     */
    private Topic getOutputTopic(int sourceId) {
        return filterStage.getSourceTable().get(sourceId).isList() ? Topic.COMMANDS : Topic.RESULTS;
    }
}
