package org.roses.engine.local;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.roses.acquisition.polling.PollResultSink;
import org.roses.acquisition.polling.Poller;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.PositionAssigner;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.text.Fingerprint;
import org.roses.engine.EngineContext;
import org.roses.engine.StorageHealth;
import org.roses.engine.api.EngineState;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.EvaluationStage;
import org.roses.engine.pipeline.ItemBatch;
import org.roses.engine.pipeline.ItemCounters;
import org.roses.engine.pipeline.PositionStage;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.evaluation.Evaluator;
import org.roses.store.Store;
import org.roses.store.StoreException;
import org.roses.store.Transaction;

/** Evaluates all queued polls as one batch. One transaction then commits their items, results and cache validators. */
final class IngestQueue implements PollResultSink {
    // Bounded by the poller: a poll keeps its concurrency permit until it is committed.
    private final BlockingQueue<PendingPoll> queue = new LinkedBlockingQueue<>();
    private final FailedCommitRetrier retrier = new FailedCommitRetrier();
    private final EngineState state;
    private final Store store;
    private final LiveEvaluator evaluator;
    private final LagCoordinator lagCoordinator;
    private final Clock clock;
    private final StorageHealth health;
    private final ItemCounters itemCounters;
    private final Timer batchTimer;
    private final Timer evaluationTimer;

    private record PendingPoll(PollResult poll, CompletableFuture<Void> committed) {}

    IngestQueue(
            EngineState state,
            LiveEvaluator evaluator,
            LagCoordinator lagCoordinator,
            EngineContext context,
            MeterRegistry meters) {
        this.state = state;
        this.store = state.store();
        this.evaluator = evaluator;
        this.lagCoordinator = lagCoordinator;
        this.clock = context.clock();
        this.health = new StorageHealth(context.logger());
        this.itemCounters = new ItemCounters(meters);
        this.evaluationTimer = EvaluationStage.createTimer(meters);
        this.batchTimer = Timer.builder("roses.batch")
                .description("Time to evaluate and commit one batch of polls")
                .register(meters);
        Gauge.builder("roses.batch.waiting", queue, Collection::size)
                .description("Polls waiting to be committed")
                .register(meters);
    }

    @Override
    public ByteBuffer loadKnownItems(Location location) {
        return store.getFingerprints(location);
    }

    @Override
    public CompletableFuture<Void> accept(PollResult poll, SourceState previousState) {
        PendingPoll pendingPoll = new PendingPoll(poll, new CompletableFuture<>());
        queue.add(pendingPoll);
        evaluator.getExecutor().execute(this::drainQueue);
        return pendingPoll.committed();
    }

    /** Returns those of {@code sources} that have been polled, once the batch that is being evaluated has committed. */
    List<Location> findPolledSources(Collection<Location> sources) {
        evaluator.run(_ -> {});
        return sources.stream()
                .filter(source -> store.getSource(source).state().snapshot().isPresent())
                .toList();
    }

    /** Blocks until the feeds that read {@code list} have evaluated the stored items of its new members. */
    void replayMembers(Location list, Collection<Location> newMembers) {
        evaluator.run(liveEvaluator -> {
            liveEvaluator.unloadWindowsOn(list);
            lagCoordinator.unloadWindowsOn(list);
        });
        // Polls are committed between the batches. Retention waits, because it runs on the calling catalog thread.
        List<StreamPosition> positions = state.itemReader()
                .findNewestPositions(Set.copyOf(newMembers), Integer.MAX_VALUE)
                .reversed();
        for (List<StreamPosition> group : Evaluator.splitIntoBatches(positions, StreamPosition::timestamp)) {
            evaluator.run(_ -> ItemBatches.forEachBatch(
                    Lists.mapLazily(group, state.itemReader()::readItem).iterator(),
                    batch -> evaluateAndCommit(ItemBatch.of(batch, ChangeKind.REPLAYED), getNextTimestamp(), _ -> {})));
        }
    }

    /** Polls the sources whose commit has failed again. Must be called every few seconds. */
    void retryFailedPolls(Poller poller) {
        retrier.retryFailedPolls(poller, health.getError().isPresent());
    }

    Optional<String> getStorageError() {
        return health.getError();
    }

    private void drainQueue() {
        List<PendingPoll> batch = new ArrayList<>();
        if (queue.drainTo(batch) == 0) {
            return;
        }
        List<PollResult> polls = Lists.map(batch, PendingPoll::poll);
        try {
            batchTimer.record(() -> ingestPolls(polls));
        } catch (RuntimeException | Error failure) {
            health.setError(RosesException.formatMessage(failure), failure);
            if (failure instanceof StoreException) {
                polls.forEach(poll -> retrier.markFailed(poll.source().location()));
            }
            batch.forEach(pendingPoll -> pendingPoll.committed().completeExceptionally(failure));
            return;
        }
        try {
            health.clearError();
            polls.forEach(poll -> retrier.markStored(poll.source().location()));
        } finally {
            batch.forEach(pendingPoll -> pendingPoll.committed().complete(null));
        }
    }

    private void ingestPolls(List<PollResult> polls) {
        for (PollResult poll : polls) {
            Source source = poll.source();
            source.binding()
                    .parentId()
                    .filter(_ -> !source.isList()
                            && poll.state()
                                    .isInheritanceFrom(
                                            store.getSource(source.location()).state()))
                    .ifPresent(parentId -> inheritItems(getSourceId(poll), parentId));
        }
        long timestamp = getNextTimestamp();
        ItemBatch items = store.read(snapshot -> assignPositions(polls, timestamp, snapshot));
        evaluateAndCommit(items, timestamp, transaction -> polls.forEach(poll -> saveSource(poll, transaction)));
        itemCounters.countItems(items);
    }

    /** Commits copies of the parent's items ahead of the poll. A repetition skips the copies that exist. */
    private void inheritItems(int sourceId, Location parentId) {
        Stream<StreamItem> originals =
                state.itemReader().findNewestPositions(Set.of(parentId), Integer.MAX_VALUE).reversed().stream()
                        .map(state.itemReader()::readItem)
                        .filter(original -> !hasCopy(sourceId, original));
        ItemBatches.forEachBatch(originals.iterator(), batch -> {
            long timestamp = getNextTimestamp();
            long nextItemId = store.read(snapshot -> snapshot.items().getNextId());
            PositionStage stage =
                    new PositionStage(new PositionAssigner(timestamp, nextItemId), (_, _) -> Optional.empty());
            stage.addInheritedItems(sourceId, batch);
            evaluateAndCommit(stage.build(), timestamp, _ -> {});
        });
    }

    private boolean hasCopy(int sourceId, StreamItem original) {
        long idHash = Fingerprint.of(original.item().id());
        return store.read(snapshot -> snapshot.items().find(sourceId, idHash))
                .filter(copy -> copy.acquiredAt() == original.acquiredAt())
                .isPresent();
    }

    private ItemBatch assignPositions(List<PollResult> polls, long timestamp, Transaction snapshot) {
        PositionStage stage = new PositionStage(
                new PositionAssigner(timestamp, snapshot.items().getNextId()), snapshot.items()::find);
        for (PollResult poll : polls) {
            int sourceId = getSourceId(poll);
            poll.changes()
                    .filter(_ -> !poll.source().isList())
                    .ifPresent(changes -> stage.add(
                            sourceId,
                            changes,
                            poll.source().isSearch()
                                    || (!changes.initialItemIds().isEmpty()
                                            && snapshot.sources().wasReset(sourceId)),
                            state.initialPolls()
                                    .getRequestTime(poll.source().location())
                                    .orElse(timestamp - 1)));
        }
        return stage.build();
    }

    private void evaluateAndCommit(ItemBatch items, long timestamp, Consumer<Transaction> otherWrites) {
        try {
            ResultBatch results = lagCoordinator.removeCostlyFeeds(requireNonNull(evaluationTimer.record(
                    () -> EvaluationStage.evaluateBatch(evaluator.get(), items, state.itemReader()))));
            store.update(transaction -> {
                otherWrites.accept(transaction);
                state.resultApplier().applyBatch(results, timestamp, transaction);
            });
        } catch (RuntimeException | Error failure) {
            // The windows contain items that were not committed.
            evaluator.get().unloadWindows();
            throw failure;
        }
        state.indexer().scheduleIndexing();
    }

    private void saveSource(PollResult poll, Transaction transaction) {
        poll.changes()
                .filter(_ -> poll.source().isList())
                .ifPresent(changes -> OpmlMembers.decodeLocations(poll.source().location(), changes.fingerprints())
                        .forEach(transaction.sources()::getOrCreateId));
        transaction.sources().saveState(getSourceId(poll), poll);
        state.resultApplier()
                .recordSecrets(
                        getSourceId(poll), poll.changes().flatMap(PollResult.ItemChanges::metadata), transaction);
    }

    private int getSourceId(PollResult poll) {
        return state.catalog().getSourceTable().getSourceId(poll.source().location());
    }

    /** No other thread allocates timestamps, so the commit will allocate this one. */
    private long getNextTimestamp() {
        return Math.max(clock.millis(), store.getLastTimestamp() + 1);
    }
}
