package org.roses.engine.local;

import it.unimi.dsi.fastutil.ints.IntSet;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.roses.core.Lists;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.log.Failures;
import org.roses.engine.api.EngineState;
import org.roses.engine.catalog.LaggingFeeds;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.EvaluationStage;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.cost.CostMeter;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;
import org.slf4j.Logger;

/**
 * Evaluates the backlog for one group of lagging feeds, in an evaluator and on a thread of its own. Results are
 * committed on the pipeline thread, together with the group's progress. The group returns to the shared path when it has
 * caught up and its last step was cheap, or when its sources have been quiet for a while.
 */
final class CatchUp {
    private static final int MAX_BUDGET_FACTOR = 128;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
    private static final Duration QUIET_PERIOD = Duration.ofSeconds(5);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(10);

    private final LagCoordinator coordinator;
    private final EngineState state;
    private final LiveEvaluator evaluator;
    private final ReplayExecutor.Job job;
    private final Group group;
    private final int[] feedIds;
    private final int[] upstreamIds;
    private final Set<Location> sources;
    private volatile OptionalLong behindSinceNanos;
    private volatile long evaluatedUntil;

    /**
     * Feeds that have evaluated the same batches.
     *
     * @param budgetFactor the feeds that exceed this multiple of the budget move to another group; 0 for no limit
     */
    record Group(List<StandingQuery> feeds, int budgetFactor) {
        Group(List<StandingQuery> feeds) {
            this(feeds, 8);
        }
    }

    /** The results of a step, and by item the feeds that contain an edited item and whose filters it now fails. */
    private record Outcome(BacklogStep step, ResultBatch results, Map<StreamItem, IntSet> withdrawals) {}

    CatchUp(
            LagCoordinator coordinator,
            EngineState state,
            LiveEvaluator evaluator,
            ReplayExecutor.Job job,
            Group group,
            OptionalLong behindSinceNanos) {
        this.coordinator = coordinator;
        this.state = state;
        this.evaluator = evaluator;
        this.job = job;
        this.group = group;
        this.behindSinceNanos = behindSinceNanos;
        this.feedIds = LagCoordinator.getIds(group.feeds());
        this.evaluatedUntil =
                state.catalog().getLaggingFeeds().findEvaluatedUntil(feedIds).orElseThrow();
        this.upstreamIds = LagCoordinator.getUpstreamIds(group.feeds());
        this.sources = PlanInputs.ofTransitive(Lists.map(group.feeds(), StandingQuery::normalForm))
                .sources();
    }

    Group getGroup() {
        return group;
    }

    Set<Location> getSources() {
        return sources;
    }

    /** Returns the {@link System#nanoTime} since which the group has had a backlog, if it has one. */
    OptionalLong getBehindSinceNanos() {
        return behindSinceNanos;
    }

    long getEvaluatedUntil() {
        return evaluatedUntil;
    }

    /** Called on the pipeline thread, so nothing is committed afterwards. */
    void cancel() {
        job.cancel();
    }

    /** Returns when the group has returned to the shared path, or was cancelled or split. */
    void run(Logger logger) {
        job.markSlow();
        while (!job.isCancelled()) {
            try {
                evaluateBacklog();
            } catch (RuntimeException | Error failure) {
                if (!job.isCancelled()) {
                    String name = group.feeds().getFirst().name().toString();
                    Failures.logFailure(logger, "Lagging feed '" + name + "' failed and will be retried", failure);
                    sleep(RETRY_DELAY);
                }
            }
        }
    }

    private void evaluateBacklog() {
        Evaluator fork = evaluator
                .call(liveEvaluator -> liveEvaluator.forkForBackfill(group.feeds()))
                .get();
        OptionalInt budgetPercent = group.budgetFactor() > 0 && feedIds.length > 1
                ? OptionalInt.of(group.budgetFactor() * evaluator.getBudgetPercent())
                : OptionalInt.empty();
        boolean isCheap = true;
        long lastStepNanos = System.nanoTime();
        while (!job.isCancelled()) {
            fork.setBudgetPercent(budgetPercent);
            Outcome outcome = job.evaluate(() -> state.itemReader().withReadLock(() -> {
                BacklogStep step = readStep();
                fork.loadWindows(state.itemReader());
                return evaluateStep(step, fork);
            }));
            BacklogStep step = outcome.step();
            List<StandingQuery> costlyFeeds = fork.findCostlyFeeds();
            if (!costlyFeeds.isEmpty()) {
                boolean isSplittable = fork.countExhaustedAccounts() > 1 && group.budgetFactor() < MAX_BUDGET_FACTOR;
                Group costlyGroup = new Group(costlyFeeds, isSplittable ? 4 * group.budgetFactor() : 0);
                evaluator.run(_ -> coordinator.splitGroup(this, costlyGroup));
                return;
            }
            if (step.isEmpty()) {
                recordProgress(step);
            } else {
                evaluator.run(_ -> commitOutcome(outcome));
                isCheap = fork.getBatchWork()
                        < CostMeter.computeBudget(step.items().getItems()) / 2;
                lastStepNanos = System.nanoTime();
            }
            if (step.isLast()
                    && (isCheap || System.nanoTime() - lastStepNanos > QUIET_PERIOD.toNanos())
                    && getLaggingFeeds().findEvaluatedUntil(upstreamIds).isEmpty()) {
                evaluator.run(liveEvaluator -> tryReturn(fork, liveEvaluator));
            } else if (step.isEmpty()) {
                sleep(POLL_INTERVAL);
            }
        }
    }

    private BacklogStep readStep() {
        // A feed becomes lagging before the commit of the first batch that it misses, so the order matters.
        long lastTimestamp = state.store().getLastTimestamp();
        long upstreamTime = getLaggingFeeds().findEvaluatedUntil(upstreamIds).orElse(Long.MAX_VALUE);
        long untilTime = Math.max(evaluatedUntil, Math.min(lastTimestamp, upstreamTime));
        BacklogStep step = BacklogStep.read(state, sources, evaluatedUntil, untilTime);
        if (!step.isEmpty() && behindSinceNanos.isEmpty()) {
            behindSinceNanos = OptionalLong.of(System.nanoTime());
        }
        return step;
    }

    private Outcome evaluateStep(BacklogStep step, Evaluator fork) {
        ResultBatch results = EvaluationStage.evaluateBatch(fork, step.items(), state.itemReader());
        Map<StreamItem, IntSet> withdrawals = new LinkedHashMap<>();
        for (ResultBatch.Entry entry : results.entries()) {
            if (entry.kind() == ChangeKind.EDITED || entry.kind() == ChangeKind.REPLAYED) {
                EditCheck check = EditCheck.read(entry, state.itemReader());
                List<StandingQuery> uncheckedFeeds = group.feeds().stream()
                        .filter(feed -> check.unmatchedIds().contains(feed.getTargetId()))
                        .toList();
                withdrawals.put(entry.item(), check.findFailingFeeds(uncheckedFeeds));
            }
        }
        withdrawals.values().removeIf(IntSet::isEmpty);
        return new Outcome(step, results, withdrawals);
    }

    /** Runs on the pipeline thread, so that its timestamp does not overtake a batch that is being evaluated. */
    private void commitOutcome(Outcome outcome) {
        job.checkCancelled();
        BacklogStep step = outcome.step();
        state.store().update(transaction -> {
            long now = transaction.items().allocateTimestamp(state.itemReader().getCurrentTimeMillis());
            for (ResultBatch.Entry entry : outcome.results().entries()) {
                long batchTime = step.batchTimes().get(entry.item().position().itemId());
                state.resultApplier().applyDelayed(entry, batchTime, now, transaction);
            }
            outcome.withdrawals().forEach(transaction.results()::withdraw);
            transaction.backlog().putLaggingFeeds(feedIds, step.endTime());
        });
        recordProgress(step);
    }

    private void recordProgress(BacklogStep step) {
        if (step.isLast()) {
            behindSinceNanos = OptionalLong.empty();
        }
        if (step.endTime() > evaluatedUntil) {
            getLaggingFeeds().advanceFeeds(feedIds, step.endTime());
            evaluatedUntil = step.endTime();
        }
    }

    /** Evaluates what has arrived since the last step on the pipeline thread, unless that is costly too. */
    private void tryReturn(Evaluator fork, Evaluator liveEvaluator) {
        job.checkCancelled();
        if (getLaggingFeeds().findEvaluatedUntil(upstreamIds).isPresent()) {
            return;
        }
        fork.setBudgetPercent(OptionalInt.empty());
        if (WorkMeter.tryWithinLimit(LiveEvaluator.MAX_HANDOFF_WORK, () -> {
            for (BacklogStep step = readStep(); !step.isEmpty(); step = readStep()) {
                commitOutcome(evaluateStep(step, fork));
            }
        })) {
            state.store().update(transaction -> transaction.backlog().removeLaggingFeeds(feedIds));
            liveEvaluator.mergeBackfill(group.feeds(), fork);
            coordinator.finishGroup(this);
        } else {
            fork.unloadWindows();
        }
    }

    private void sleep(Duration duration) {
        for (long count = duration.dividedBy(POLL_INTERVAL); count > 0 && !job.isCancelled(); count--) {
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    private LaggingFeeds getLaggingFeeds() {
        return state.catalog().getLaggingFeeds();
    }
}
