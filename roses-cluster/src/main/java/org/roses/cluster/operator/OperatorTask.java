package org.roses.cluster.operator;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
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
import org.roses.core.item.ItemBatches;
import org.roses.core.item.StreamItem;
import org.roses.core.settings.Setting;
import org.roses.core.source.SourceTable;
import org.roses.engine.EngineContext;
import org.roses.engine.partition.FilterStage;
import org.roses.engine.partition.OperatorStage;
import org.roses.engine.partition.PartitionBackfill;
import org.roses.engine.pipeline.OperatorResult;
import org.roses.engine.read.ListMemberships;
import org.roses.store.SourceDao.FormerMember;

/**
 * Evaluates one partition's messages with its joins and {@code distinct}s. Other items stay buffered while a feed is
 * backfilled.
 */
@SuppressWarnings("NullAway.Init") // open() sets the state.
public final class OperatorTask extends PartitionProcessor {
    private static final int ITEMS_PER_BATCH = 1_024;

    private final FilterStage filterStage;
    private final OperatorPartitions partitions;
    private final LongSupplier nanoClock;
    private final EngineContext context;
    private final Counter itemCounter;
    private ReorderBuffer buffer;
    private OperatorStage stage;
    private long minVersion;
    private @Nullable ActiveBackfill activeBackfill;

    /** The start message stays in the buffer until the backfill ends, so that the next owner of the partition repeats it. */
    private record ActiveBackfill(
            ReorderBuffer.PendingMessage startMessage, PartitionBackfill backfill, long checkedVersion) {}

    /** {@code nanoClock} is the monotonic clock that measures the grace period. */
    public OperatorTask(
            FilterStage filterStage,
            OperatorPartitions partitions,
            LongSupplier nanoClock,
            EngineContext context,
            MeterRegistry meterRegistry) {
        super(Topic.OPERATORS, context.clock());
        this.filterStage = filterStage;
        this.partitions = partitions;
        this.nanoClock = nanoClock;
        this.context = context;
        this.itemCounter = meterRegistry.counter("roses.cluster.operator.items");
    }

    @Override
    protected void open(TaskStateStore stateStore) {
        SourceTable sources = filterStage.getSourceTable();
        OperatorStore store =
                new OperatorStore(stateStore, sources, new ListMemberships(sources, List.of()), context.clock());
        buffer = new ReorderBuffer(stateStore, context.settings().get(Setting.CLUSTER_GRACE_MILLIS), nanoClock);
        stage = new OperatorStage(store, filterStage.getCostLedger(), context.settings(), context.clock());
        minVersion = store.getVersion();
        partitions.addPartition(getPartition());
    }

    @Override
    protected void processMessage(MessageSerde.Message message, long offset) {
        switch (message) {
            case OperatorMessage operatorMessage -> buffer.add(operatorMessage, offset);
            case VersionBarrier _ -> {} // The next step applies the newest catalog version.
            case CatalogRecord _, CatalogCommand _, SourceMessage _, ResultLogRecord _, Fragment _ ->
                throw createUnexpectedMessageException(message);
        }
        scheduleSteps();
    }

    @Override
    protected StepResult runStep() {
        long version = filterStage.getVersion().number();
        if (activeBackfill != null) {
            advanceBackfill(activeBackfill, version);
            return StepResult.CONTINUE;
        }
        if (version < minVersion) {
            return buffer.isEmpty() ? StepResult.IDLE : StepResult.RETRY_LATER;
        }
        if (version != stage.getVersion()) {
            stage.applyAssignment(filterStage.getAssignment(getPartition()));
        }
        Optional<ReorderBuffer.PendingMessage> next = buffer.peekDue(stage.getVersion());
        next.ifPresent(this::handleMessage);
        if ((activeBackfill == null && stage.runRetentionStep()) || next.isPresent()) {
            return StepResult.CONTINUE;
        }
        return buffer.isEmpty() ? StepResult.IDLE : StepResult.RETRY_LATER;
    }

    @Override
    protected void releaseState() {
        activeBackfill = null;
        partitions.removePartition(getPartition());
    }

    private void handleMessage(ReorderBuffer.PendingMessage pending) {
        if (pending.hasItems()) {
            evaluateDueItems();
            return;
        }
        switch (buffer.readMessage(pending.key())) {
            case OperatorMessage.BackfillItems input -> {
                input.items().forEach(item -> stage.addBackfillInput(item.item(), item.matchResult()));
                buffer.remove(pending);
            }
            case OperatorMessage.StartBackfill start ->
                startBackfill(pending, start.resultSetIds(), start.processedUntil(), List.of());
            case OperatorMessage.StartListBackfill start ->
                startBackfill(pending, start.resultSetIds(), start.processedUntil(), start.members());
            case OperatorMessage.RoutedItems items -> throw createUnexpectedMessageException(items);
        }
    }

    private void startBackfill(
            ReorderBuffer.PendingMessage message,
            List<Integer> resultSetIds,
            long processedUntil,
            List<FormerMember> members) {
        ListMemberships memberships = new ListMemberships(filterStage.getSourceTable(), members);
        activeBackfill = new ActiveBackfill(
                message, stage.startBackfill(resultSetIds, processedUntil, memberships), stage.getVersion());
    }

    /** Evaluates the due polls together, and never a part of one. */
    private void evaluateDueItems() {
        Map<Long, StreamItem> itemsById = new HashMap<>();
        Set<Long> notifiableIds = new HashSet<>();
        Map<Integer, Long> processedUntil = new HashMap<>();
        long byteCount = 0;
        while (true) {
            Optional<ReorderBuffer.PendingMessage> next =
                    buffer.peekDue(stage.getVersion()).filter(ReorderBuffer.PendingMessage::hasItems);
            if (next.isEmpty()
                    || ((itemsById.size() >= ITEMS_PER_BATCH || byteCount >= ItemBatches.MAX_BYTES)
                            && !processedUntil.containsValue(next.get().timestamp()))) {
                break;
            }
            OperatorMessage.RoutedItems routed =
                    (OperatorMessage.RoutedItems) buffer.readMessage(next.get().key());
            for (StreamItem item : routed.items()) {
                itemsById.put(item.position().itemId(), item);
                if (routed.notifiable() && item.getNotificationTime() != 0) {
                    notifiableIds.add(item.position().itemId());
                }
            }
            byteCount += ItemBatches.estimateBytes(routed.items());
            processedUntil.merge(routed.sourcePartition(), routed.timestamp(), Math::max);
            buffer.remove(next.get());
        }
        publishResults(stage.evaluateItems(itemsById.values(), notifiableIds), processedUntil);
        itemCounter.increment(itemsById.size());
    }

    private void advanceBackfill(ActiveBackfill current, long version) {
        if (version != current.checkedVersion
                && !current.backfill.isRequiredBy(filterStage.getAssignment(getPartition()))) {
            activeBackfill = null;
        } else if (current.backfill.replay().hasNextBatch()) {
            publishResults(stage.replayNextBatch(current.backfill), Map.of());
            activeBackfill = new ActiveBackfill(current.startMessage, current.backfill, version);
        } else {
            sendMessage(Topic.RESULTS, new ResultLogRecord.BackfillCompleted(stage.finishBackfill(current.backfill)));
            buffer.remove(current.startMessage);
            activeBackfill = null;
        }
    }

    private void publishResults(List<OperatorResult> results, Map<Integer, Long> processedUntil) {
        List<List<OperatorResult>> chunks =
                MessageSerde.splitBySize(results, result -> MessageSerde.estimateSize(result.matchResult()));
        for (int chunkNumber = 1; chunkNumber <= chunks.size(); chunkNumber++) {
            sendMessage(
                    Topic.RESULTS,
                    new ResultLogRecord.OperatorResults(
                            getPartition(),
                            context.clock().millis(),
                            chunks.get(chunkNumber - 1),
                            chunkNumber == chunks.size() ? processedUntil : Map.of()));
        }
    }
}
