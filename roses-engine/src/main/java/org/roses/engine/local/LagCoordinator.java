package org.roses.engine.local;

import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.Threads;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.WindowSize;
import org.roses.core.source.Source;
import org.roses.engine.api.EngineState;
import org.roses.engine.catalog.LaggingFeeds;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.store.StoreException;
import org.slf4j.Logger;

/**
 * Moves the feeds that exceed the budget of a batch off the shared path. Each group of them has a {@link CatchUp},
 * which evaluates the batches that they miss. Confined to the pipeline thread, unless a method says otherwise.
 */
final class LagCoordinator {
    private static final Duration REFRESH_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);
    private static final Duration UNBOUNDED_WINDOW = Duration.ofDays(100 * 365);

    private final List<CatchUp> catchUps = new CopyOnWriteArrayList<>();
    private final EngineState state;
    private final LaggingFeeds laggingFeeds;
    private final LiveEvaluator evaluator;
    private final ReplayExecutor executor;
    private final Logger logger;

    LagCoordinator(EngineState state, LiveEvaluator evaluator, ReplayExecutor executor, Logger logger) {
        this.state = state;
        this.laggingFeeds = state.catalog().getLaggingFeeds();
        this.evaluator = evaluator;
        this.executor = executor;
        this.logger = logger;
    }

    static int[] getIds(List<StandingQuery> feeds) {
        return feeds.stream().mapToInt(StandingQuery::getTargetId).toArray();
    }

    /** Returns the ids of the other feeds whose output {@code feeds} read, directly or not. */
    static int[] getUpstreamIds(List<StandingQuery> feeds) {
        IntSet upstreamIds = IntOpenHashSet.toSet(
                PlanInputs.ofTransitive(Lists.map(feeds, StandingQuery::normalForm)).outputs().stream()
                        .mapToInt(PlanNode.FeedOutput::getFeedId));
        feeds.forEach(feed -> upstreamIds.remove(feed.getTargetId()));
        return upstreamIds.toIntArray();
    }

    /** Must follow the evaluation of each batch. Returns {@code results} without those of the feeds that now lag. */
    ResultBatch removeCostlyFeeds(ResultBatch results) {
        List<StandingQuery> feeds = evaluator.get().findCostlyFeeds(findCostlyEditChecks(results));
        if (feeds.isEmpty()) {
            evaluator.get().removeCostlyFeeds(feeds);
            return results;
        }
        int[] feedIds = getIds(feeds);
        long evaluatedUntil = state.store().getLastTimestamp();
        state.store().update(transaction -> transaction.backlog().putLaggingFeeds(feedIds, evaluatedUntil));
        evaluator.get().removeCostlyFeeds(feeds);
        laggingFeeds.putFeeds(feedIds, evaluatedUntil);
        startGroup(new CatchUp.Group(feeds), OptionalLong.of(System.nanoTime()));
        logger.info(
                "Feed '{}' (feeds in group: {}) exceeded its budget, and is lagging until it has caught up.",
                feeds.getFirst().name(),
                feeds.size());
        IntSet costlyIds = new IntOpenHashSet(feedIds);
        return new ResultBatch(Lists.map(
                results.entries(),
                entry -> new ResultBatch.Entry(
                        entry.item(), entry.kind(), entry.matches().filterFeeds(id -> !costlyIds.contains(id)))));
    }

    /**
     * Starts the catch-up of those of {@code feeds} that were lagging when the engine stopped, and returns the others.
     * The feeds are in dependency order, so groups of consecutive feeds cannot wait for each other.
     */
    List<StandingQuery> resumeFeeds(List<StandingQuery> feeds) {
        Map<Integer, Long> timesById =
                state.store().read(snapshot -> snapshot.backlog().findLaggingFeeds());
        List<StandingQuery> otherFeeds = new ArrayList<>();
        List<List<StandingQuery>> groups = new ArrayList<>();
        long groupTime = Long.MIN_VALUE;
        for (StandingQuery feed : feeds) {
            Long evaluatedUntil = timesById.get(feed.getTargetId());
            if (evaluatedUntil == null) {
                otherFeeds.add(feed);
                continue;
            }
            if (evaluatedUntil != groupTime) {
                groupTime = evaluatedUntil;
                groups.add(new ArrayList<>());
            }
            groups.getLast().add(feed);
            laggingFeeds.putFeeds(new int[] {feed.getTargetId()}, evaluatedUntil);
        }
        groups.forEach(group -> startGroup(new CatchUp.Group(group), OptionalLong.of(System.nanoTime())));
        return otherFeeds;
    }

    /** Stops evaluating {@code feeds}, whether they are on the shared path or lagging. */
    void stopFeeds(List<StandingQuery> feeds) {
        Map<Boolean, List<StandingQuery>> feedsByLagging =
                feeds.stream().collect(Collectors.partitioningBy(feed -> laggingFeeds.contains(feed.getTargetId())));
        evaluator.get().updateQueries(List.of(), feedsByLagging.getOrDefault(false, List.of()));
        int[] stoppedIds = getIds(feedsByLagging.getOrDefault(true, List.of()));
        if (stoppedIds.length > 0) {
            IntSet stoppedIdSet = new IntOpenHashSet(stoppedIds);
            for (CatchUp catchUp : catchUps) {
                CatchUp.Group group = catchUp.getGroup();
                List<StandingQuery> remaining = removeFeeds(group.feeds(), stoppedIdSet);
                if (remaining.size() < group.feeds().size()) {
                    replaceGroup(catchUp, new CatchUp.Group(remaining, group.budgetFactor()));
                }
            }
            laggingFeeds.removeFeeds(stoppedIds);
        }
    }

    /** Makes the groups that read the OPML list at {@code list} reload their windows. */
    void unloadWindowsOn(Location list) {
        for (CatchUp catchUp : catchUps) {
            if (catchUp.getSources().contains(list)) {
                replaceGroup(catchUp, catchUp.getGroup());
            }
        }
    }

    /** Moves {@code costlyGroup} out of {@code catchUp}, so that its other feeds do not wait for it. */
    void splitGroup(CatchUp catchUp, CatchUp.Group costlyGroup) {
        if (catchUps.contains(catchUp)) {
            CatchUp.Group group = catchUp.getGroup();
            List<StandingQuery> others = removeFeeds(group.feeds(), new IntOpenHashSet(getIds(costlyGroup.feeds())));
            replaceGroup(catchUp, new CatchUp.Group(others, group.budgetFactor()), costlyGroup);
        }
    }

    /** Records that the feeds of {@code catchUp} are on the shared path again. */
    void finishGroup(CatchUp catchUp) {
        List<StandingQuery> feeds = catchUp.getGroup().feeds();
        replaceGroup(catchUp);
        laggingFeeds.removeFeeds(getIds(feeds));
        logger.info(
                "Feed '{}' (feeds in group: {}) has caught up.",
                feeds.getFirst().name(),
                feeds.size());
    }

    /** Deletes the batches that no feed needs. */
    void trimBacklog() {
        int[] feedIds = laggingFeeds.getIds();
        long evaluatedUntil = laggingFeeds.findEvaluatedUntil(feedIds).orElse(Long.MAX_VALUE);
        try {
            state.store().update(transaction -> transaction.backlog().deleteObsoleteRows(feedIds, evaluatedUntil));
        } catch (StoreException exception) {
            // The next call deletes them.
            exception.throwUnlessDiskFull();
        }
    }

    /** Returns, for retention, time windows that contain the windows of the lagging feeds as of their oldest backlog. */
    List<PlanNode.Window> getWindows() {
        List<PlanNode.Window> windows = new ArrayList<>();
        for (CatchUp catchUp : catchUps) {
            long lagMillis = state.itemReader().getCurrentTimeMillis() - catchUp.getEvaluatedUntil();
            Duration lag = Duration.ofDays(Duration.ofMillis(lagMillis).toDays() + 1);
            BiConsumer<PlanNode, WindowSize> addWindow = (stream, size) -> windows.add(new PlanNode.Window(
                    stream,
                    new WindowSize.Time(
                            size instanceof WindowSize.Time(Duration duration) ? duration.plus(lag) : UNBOUNDED_WINDOW),
                    PlanNode.Window.UNPLANNED));
            for (StandingQuery feed : catchUp.getGroup().feeds()) {
                for (PlanNode.StatefulOperator operator : feed.getStatefulOperators()) {
                    switch (operator) {
                        case PlanNode.Join join ->
                            addWindow.accept(
                                    join.window().stream(), join.window().size());
                        case PlanNode.Distinct distinct -> addWindow.accept(feed.normalForm(), distinct.size());
                    }
                }
            }
        }
        return windows;
    }

    /**
     * Completes when the lagging feeds that read {@code source} have evaluated the committed batches, or after a timeout.
     * It does not wait for a feed that has been behind since before {@code startNanos}. May be called on any thread.
     */
    CompletableFuture<Void> awaitCatchUp(Source source, long startNanos) {
        long timestamp = state.store().getLastTimestamp();
        long deadlineNanos = System.nanoTime() + REFRESH_TIMEOUT.toNanos();
        BooleanSupplier isPending = () -> catchUps.stream()
                .anyMatch(catchUp -> catchUp.getBehindSinceNanos().orElse(startNanos) - startNanos >= 0
                        && source.isIncludedIn(catchUp.getSources())
                        && catchUp.getEvaluatedUntil() < timestamp);
        if (!isPending.getAsBoolean()) {
            return CompletableFuture.completedFuture(null);
        }
        return CompletableFuture.runAsync(
                () -> {
                    while (isPending.getAsBoolean() && System.nanoTime() - deadlineNanos < 0 && !executor.isClosed()) {
                        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
                    }
                },
                Thread.ofVirtual()::start);
    }

    /** Returns the ids of the feeds for which the commit of {@code results} would take too long to check an edit. */
    private IntSet findCostlyEditChecks(ResultBatch results) {
        IntSet costlyIds = new IntOpenHashSet();
        for (ResultBatch.Entry entry : results.entries()) {
            if (entry.kind() == ChangeKind.EDITED) {
                EditCheck check = EditCheck.read(entry, state.itemReader());
                List<StandingQuery> feeds = state.catalog()
                        .findQueries(check.unmatchedIds()
                                .intStream()
                                .filter(feedId -> !laggingFeeds.contains(feedId) && !costlyIds.contains(feedId)));
                check.findCostlyFeeds(feeds, evaluator.getBudgetPercent())
                        .forEach(feed -> costlyIds.add(feed.getTargetId()));
            }
        }
        return costlyIds;
    }

    private void replaceGroup(CatchUp catchUp, CatchUp.Group... replacements) {
        catchUp.cancel();
        Stream.of(replacements)
                .filter(group -> !group.feeds().isEmpty())
                .forEach(group -> startGroup(group, catchUp.getBehindSinceNanos()));
        catchUps.remove(catchUp);
    }

    private void startGroup(CatchUp.Group group, OptionalLong behindSinceNanos) {
        ReplayExecutor.Job job = executor.createJob();
        CatchUp catchUp = new CatchUp(this, state, evaluator, job, group, behindSinceNanos);
        catchUps.add(catchUp);
        Threads.tryExecute(executor, () -> job.run(() -> catchUp.run(logger)));
    }

    private static List<StandingQuery> removeFeeds(List<StandingQuery> feeds, IntSet removedIds) {
        return feeds.stream()
                .filter(feed -> !removedIds.contains(feed.getTargetId()))
                .toList();
    }
}
