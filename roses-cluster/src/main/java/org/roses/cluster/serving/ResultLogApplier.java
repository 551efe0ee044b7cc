package org.roses.cluster.serving;

import io.micrometer.core.instrument.Timer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.roses.cluster.kafka.TopicConsumer;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.core.Lists;
import org.roses.core.item.MatchResult;
import org.roses.engine.api.Engine;
import org.roses.engine.commit.ResultApplier;
import org.roses.engine.lifecycle.FeedLifecycle;
import org.roses.engine.lifecycle.FeedState;
import org.roses.engine.pipeline.OperatorResult;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.store.ExportDao;
import org.roses.store.Store;
import org.roses.store.Transaction;

/**
 * Passes the records of the log to the engine, on the catalog thread. A transaction holds as many records as possible,
 * with the offset after them.
 */
record ResultLogApplier(
        Engine engine,
        CatalogVersionApplier versionApplier,
        ClusterFeedRunner feedRunner,
        RequestReplyClient requestClient,
        ReplicatedOutbox outbox,
        Timer batchTimer)
        implements TopicConsumer.RecordHandler {
    /** A record and the offset after it. */
    private record LogEntry(ResultLogRecord message, long nextOffset) {}

    /** Resets the checkpoint, which a failed transaction leaves ahead of the store. */
    @Override
    public OptionalLong getStartOffset() {
        return engine.getState().catalog().getExecutor().call(() -> {
            versionApplier.checkpoint().loadValues(engine.getState().store());
            return OptionalLong.of(versionApplier.checkpoint().getOffset());
        });
    }

    @Override
    public void handleRecords(List<ConsumerRecord<String, byte[]>> records, long nextOffset, boolean atEnd) {
        long receivedNanos = System.nanoTime();
        ResultLogDecoder decoder = new ResultLogDecoder(engine.getState().store());
        List<LogEntry> entries = new ArrayList<>();
        for (ConsumerRecord<String, byte[]> record : records) {
            decoder.decodeRecord(record).ifPresent(message -> entries.add(new LogEntry(message, record.offset() + 1)));
        }
        Runnable task = () -> applyEntries(entries, nextOffset);
        engine.getState().catalog().getExecutor().run(entries.isEmpty() ? task : batchTimer.wrap(task));
        decoder.deleteFragments();
        if (atEnd) {
            requestClient.markLogEnd(receivedNanos);
        }
    }

    @Override
    public String getOffsetLostMessage() {
        return "Kafka has deleted result log records that this node has not applied. Start this node from a backup of another node";
    }

    private void applyEntries(List<LogEntry> entries, long endOffset) {
        Store store = engine.getState().store();
        LogCheckpoint checkpoint = versionApplier.checkpoint();
        FeedLifecycle lifecycle = engine.getLifecycle();
        Deque<LogEntry> remaining = new ArrayDeque<>(entries);
        feedRunner.runFilterBackfills(lifecycle);
        while (!remaining.isEmpty()) {
            switch (remaining.element().message) {
                case ResultLogRecord.CatalogVersion version ->
                    versionApplier.applyVersion(version.records(), remaining.remove().nextOffset);
                case ResultLogRecord.BackfillCompleted backfill -> {
                    feedRunner.completePartitionBackfill(backfill.resultSetIds(), lifecycle);
                    remaining.remove();
                }
                default ->
                    store.write(transaction -> writeBatch(remaining, endOffset, transaction))
                            .forEach(Runnable::run);
            }
            feedRunner.runFilterBackfills(lifecycle);
        }
        if (checkpoint.getOffset() < endOffset) {
            store.update(transaction -> checkpoint.saveOffset(endOffset, transaction));
        }
        checkpoint.completeWaiters();
        feedRunner.sendPartitionBackfills(lifecycle);
        engine.getState().indexer().scheduleIndexing();
        engine.scheduleRetention();
    }

    /** Stops where the feeds change or become due for a backfill. Returns the actions to run after the commit. */
    private List<Runnable> writeBatch(Deque<LogEntry> remaining, long endOffset, Transaction transaction) {
        LogCheckpoint checkpoint = versionApplier.checkpoint();
        List<Runnable> afterCommit = new ArrayList<>();
        long previousWatermark = checkpoint.getResultSetWatermark();
        LogEntry entry;
        do {
            entry = remaining.remove();
            if (entry.message instanceof ResultLogRecord.ProgressRecord progress) {
                checkpoint.applyRecord(progress);
            }
            writeRecord(entry.message, transaction, afterCommit);
            if (entry.message instanceof ResultLogRecord.Response response) {
                afterCommit.add(() -> requestClient.completeRequest(response));
            }
        } while (!remaining.isEmpty()
                && !(remaining.element().message instanceof ResultLogRecord.CatalogVersion)
                && !(remaining.element().message instanceof ResultLogRecord.BackfillCompleted)
                && !(entry.message instanceof ResultLogRecord.Watermark
                        && checkpoint.getResultSetWatermark() > previousWatermark));
        checkpoint.saveOffset(remaining.isEmpty() ? endOffset : entry.nextOffset, transaction);
        return afterCommit;
    }

    private void writeRecord(ResultLogRecord message, Transaction transaction, List<Runnable> afterCommit) {
        ResultApplier applier = engine.getState().resultApplier();
        SourceStatusRegistry statuses = versionApplier.statuses();
        switch (message) {
            case ResultLogRecord.FilterResults results ->
                applier.applyBatch(
                        new ResultBatch(Lists.map(
                                results.matches(),
                                match -> new ResultBatch.Entry(
                                        match.item(),
                                        match.kind(),
                                        removeSuspended(new MatchResult(match.resultSetIds(), Map.of()))))),
                        results.timestamp(),
                        transaction);
            case ResultLogRecord.OperatorResults results ->
                applier.applyOperatorResults(
                        Lists.map(
                                results.results(),
                                result -> new OperatorResult(
                                        result.itemId(),
                                        removeSuspended(result.matchResult()),
                                        result.notificationMode())),
                        results.timestamp(),
                        transaction);
            case ResultLogRecord.RetainedItems items ->
                transaction
                        .metadata()
                        .put(
                                ReplicaRetentionRoots.METADATA_PREFIX + items.sourceId(),
                                MessageSerde.serialize(items.idHashes()));
            case ResultLogRecord.PollCompleted poll -> {
                transaction.sources().saveState(poll.sourceId(), poll.state(), poll.metadata());
                applier.recordSecrets(poll.sourceId(), poll.metadata(), transaction);
                afterCommit.add(() -> statuses.updateState(poll.sourceId(), poll.state()));
            }
            case ResultLogRecord.ScheduleUpdate schedule ->
                afterCommit.add(() -> schedule.nextPollTimes().forEach(statuses::updateNextPoll));
            case ResultLogRecord.RefreshResponse response ->
                afterCommit.add(() -> statuses.endInitialPoll(response.sourceId()));
            case ResultLogRecord.DeliveryRecord delivery ->
                afterCommit.add(outbox.applyRecord(delivery, transaction, engine.getDeliveryService()));
            case ResultLogRecord.LeaseChanged change -> {
                transaction.sources().saveLease(change.getSource(), change.lease());
                afterCommit.add(() -> statuses.updateLease(change.getSource(), change.lease()));
            }
            case ResultLogRecord.RowsImported imported -> new ExportDao(transaction).importRows(imported.rows());
            // The caller updates the checkpoint and completes the request.
            case ResultLogRecord.Watermark _,
                    ResultLogRecord.RetentionCompleted _,
                    ResultLogRecord.ProposalResult _ -> {}
            case ResultLogRecord.CatalogVersion _, ResultLogRecord.BackfillCompleted _ ->
                throw new IllegalStateException(message.getClass().getSimpleName() + " cannot be part of a batch");
        }
    }

    /** A partition may have evaluated an item with a catalog version that this node has already left behind. */
    private MatchResult removeSuspended(MatchResult result) {
        return result.filterFeeds(feedId -> engine.getLifecycle().getState(feedId) != FeedState.SUSPENDED);
    }
}
