package org.roses.engine.local;

import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.WorkMeter;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.SourceTable;
import org.roses.engine.api.EngineState;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.catalog.LaggingFeeds;
import org.roses.engine.commit.ResultWithdrawer;
import org.roses.engine.lifecycle.FeedLifecycle;
import org.roses.engine.lifecycle.FeedRunner;
import org.roses.engine.pipeline.Backfill;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.engine.read.BackfillItemReader;
import org.roses.engine.read.ListMemberships;
import org.roses.evaluation.BackfillCursor;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.statistics.StatisticsCollector;
import org.roses.store.StoreException;

/**
 * Plans and backfills new feeds on a thread pool while live evaluation continues. Only the last few items and the merge
 * into the live evaluator run on the pipeline thread. An interrupted backfill can be repeated.
 */
final class LocalFeedRunner implements FeedRunner {
    /** The number of remaining items at which a backfill moves to the pipeline thread. */
    private static final int MAX_HANDOFF_ITEMS = 128;

    private final List<Task> tasks = new ArrayList<>();
    private final EngineState state;
    private final LiveEvaluator evaluator;
    private final LagCoordinator lagCoordinator;
    private final ReplayExecutor executor;
    private boolean isInitialized;

    /** The backfill of a group of feeds. It has {@code finished} once its outcome is reported. */
    private record Task(
            ReplayExecutor.Job job,
            CompletableFuture<Void> finished,
            List<StandingQuery> feeds,
            FeedLifecycle lifecycle) {}

    LocalFeedRunner(
            EngineState state, LiveEvaluator evaluator, LagCoordinator lagCoordinator, ReplayExecutor executor) {
        this.state = state;
        this.evaluator = evaluator;
        this.lagCoordinator = lagCoordinator;
        this.executor = executor;
    }

    @Override
    public void applyChange(CatalogChange change, List<StandingQuery> resumed, List<StandingQuery> stopped) {
        if (!stopped.isEmpty() || !change.removedSources().isEmpty()) {
            evaluator.run(liveEvaluator -> {
                lagCoordinator.stopFeeds(stopped);
                change.removedSources().forEach(liveEvaluator::removeSourceStatistics);
            });
        }
        if (!change.feeds().removed().isEmpty()) {
            tasks.stream()
                    .filter(task -> task.feeds().stream().noneMatch(task.lifecycle()::isPending))
                    .forEach(task -> task.job().cancel());
        }
        List<StandingQuery> sharedFeeds =
                resumed.isEmpty() ? resumed : evaluator.call(_ -> lagCoordinator.resumeFeeds(resumed));
        if (!isInitialized) {
            isInitialized = true;
            // Stored results are served while the feeds are planned. New items wait for the plan.
            evaluator.initialize(liveEvaluator -> {
                sampleLatestItems(liveEvaluator);
                if (!sharedFeeds.isEmpty()) {
                    liveEvaluator.mergeBackfill(
                            sharedFeeds,
                            liveEvaluator.forkForBackfill(sharedFeeds).get());
                }
            });
        } else if (!sharedFeeds.isEmpty()) {
            Evaluator fork = forkEvaluator(sharedFeeds);
            evaluator.run(liveEvaluator -> liveEvaluator.mergeBackfill(sharedFeeds, fork));
        }
    }

    @Override
    public void startBackfill(List<StandingQuery> feeds, FeedLifecycle lifecycle) {
        // A feed that was suspended and restored may still have an earlier backfill, which must finish first.
        IntSet feedIds = IntOpenHashSet.toSet(feeds.stream().mapToInt(StandingQuery::getTargetId));
        CompletableFuture<?>[] earlierTasks = tasks.stream()
                .filter(task -> task.feeds().stream().anyMatch(feed -> feedIds.contains(feed.getTargetId())))
                .map(Task::finished)
                .toArray(CompletableFuture[]::new);
        Task task = new Task(executor.createJob(), new CompletableFuture<>(), feeds, lifecycle);
        tasks.add(task);
        var _ = CompletableFuture.allOf(earlierTasks)
                .thenRunAsync(() -> task.job().run(() -> runBackfill(task)), executor)
                .whenComplete(
                        (_, failure) -> state.catalog().getExecutor().tryExecute(() -> finishTask(task, failure)));
    }

    @Override
    public boolean isLagging(int feedId) {
        return state.catalog().getLaggingFeeds().contains(feedId);
    }

    @Override
    public boolean checksMissedEdits() {
        return true;
    }

    @Override
    public boolean isIdle() {
        return tasks.isEmpty();
    }

    /** Completes on the catalog thread when the backfills that are running now have finished. */
    CompletableFuture<Void> awaitRunningBackfills() {
        return CompletableFuture.allOf(tasks.stream().map(Task::finished).toArray(CompletableFuture[]::new));
    }

    /** Samples the latest items, so that the first plan after a restart uses the same statistics as the last one before it. */
    private void sampleLatestItems(Evaluator liveEvaluator) {
        SourceTable sources = state.catalog().getSourceTable();
        for (StreamItem item : state.store().readLatestItems(StatisticsCollector.MAX_SAMPLE_SIZE)) {
            if (sources.contains(item.position().sourceId())) {
                liveEvaluator.recordItem(sources.get(item.position().sourceId()), item);
            }
        }
    }

    private void runBackfill(Task task) {
        int[] upstreamIds = LagCoordinator.getUpstreamIds(task.feeds());
        LaggingFeeds laggingFeeds = state.catalog().getLaggingFeeds();
        long startVersion = laggingFeeds.getVersion();
        Runnable checkValid = () -> {
            task.job().checkCancelled();
            if (laggingFeeds.hasLaggedSince(upstreamIds, startVersion)) {
                throw new WorkMeter.AbortedException("an input feed of the backfill is lagging");
            }
        };
        new ResultWithdrawer(state.catalog()).withdrawMissedEdits(task.feeds(), state.store(), task.job()::evaluate);
        BackfillItemReader itemReader = state.itemReader().includeFormerMembers(task.feeds());
        Backfill backfill = new Backfill(
                forkEvaluator(task.feeds()), itemReader, state.store().getEvaluatedUntil());
        BackfillCursor cursor = new BackfillCursor(task.feeds(), itemReader);
        Consumer<List<StreamPosition>> replayInBackground =
                positions -> replayItems(backfill, positions, task.job()::evaluate, checkValid);
        int previousCount = Integer.MAX_VALUE;
        while (true) {
            List<StreamPosition> positions = cursor.next();
            replayInBackground.accept(positions);
            if (positions.size() <= MAX_HANDOFF_ITEMS || positions.size() >= previousCount) {
                Optional<List<StreamPosition>> unfinished = evaluator.call(liveEvaluator -> {
                    checkValid.run();
                    return tryHandOff(
                            backfill, cursor.next(), task.feeds(), itemReader.getMemberships(), liveEvaluator);
                });
                if (unfinished.isEmpty()) {
                    return;
                }
                replayInBackground.accept(unfinished.get());
            }
            previousCount = positions.size();
        }
    }

    /** Replays {@code positions} on the pipeline thread and merges the backfill. Returns them instead if that is costly. */
    private Optional<List<StreamPosition>> tryHandOff(
            Backfill backfill,
            List<StreamPosition> positions,
            List<StandingQuery> feeds,
            ListMemberships memberships,
            Evaluator liveEvaluator) {
        if (positions.size() > 8 * MAX_HANDOFF_ITEMS) {
            return Optional.of(positions);
        }
        if (!WorkMeter.tryWithinLimit(
                LiveEvaluator.MAX_HANDOFF_WORK, () -> replayItems(backfill, positions, Supplier::get, () -> {}))) {
            backfill.discardBatches();
            return Optional.of(positions);
        }
        // Live windows contain only current members, because retention does not keep the items of former ones.
        memberships.findReducedLists().forEach(backfill::unloadWindowsOn);
        backfill.mergeInto(liveEvaluator, feeds);
        return Optional.empty();
    }

    private void replayItems(
            Backfill backfill,
            List<StreamPosition> positions,
            Function<Supplier<ResultBatch>, ResultBatch> scheduler,
            Runnable checkValid) {
        backfill.addItems(positions);
        while (backfill.hasNextBatch()) {
            ResultBatch results = scheduler.apply(backfill::evaluateNextBatch);
            checkValid.run();
            state.resultApplier().commitBackfill(results);
        }
    }

    private void finishTask(Task task, @Nullable Throwable failure) {
        tasks.remove(task);
        FeedLifecycle lifecycle = task.lifecycle();
        try {
            if (failure == null) {
                activateFeeds(task.feeds(), lifecycle);
            } else if (executor.isClosed()) {
                lifecycle.stop();
            } else if (RosesException.unwrapCause(failure) instanceof WorkMeter.AbortedException) {
                lifecycle.restartBackfill(task.feeds());
            } else {
                lifecycle.failBackfill(task.feeds(), RosesException.unwrapCause(failure));
            }
        } finally {
            task.finished().complete(null);
            lifecycle.scheduleAdvance();
        }
    }

    /** {@code feeds} are in the live evaluator. Those that do not become live leave it again. */
    private void activateFeeds(List<StandingQuery> feeds, FeedLifecycle lifecycle) {
        List<StandingQuery> unused = new ArrayList<>(
                feeds.stream().filter(feed -> !lifecycle.isPending(feed)).toList());
        try {
            lifecycle.completeBackfill(feeds);
        } catch (StoreException failure) {
            feeds.stream().filter(lifecycle::isPending).forEach(unused::add);
            lifecycle.failBackfill(feeds, failure);
        }
        if (!unused.isEmpty()) {
            evaluator.run(_ -> lagCoordinator.stopFeeds(unused));
        }
    }

    private Evaluator forkEvaluator(List<StandingQuery> feeds) {
        return evaluator
                .call(liveEvaluator -> liveEvaluator.forkForBackfill(feeds))
                .get();
    }
}
