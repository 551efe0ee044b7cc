package org.roses.engine.local;

import java.util.OptionalInt;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.UnavailableException;
import org.roses.core.settings.Setting;
import org.roses.engine.ConfinedExecutor;
import org.roses.engine.EngineContext;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.cost.CostLedger;

/** The evaluator of new items, and the pipeline thread to which it is confined. */
final class LiveEvaluator implements AutoCloseable {
    /** The work that another evaluator may do on the pipeline thread before it is merged into the live one. */
    static final long MAX_HANDOFF_WORK = 50_000_000;

    private final ExecutorService planExecutor = Executors.newCachedThreadPool(Threads.createThreadFactory("plan"));
    private final ConfinedExecutor executor;
    private final Evaluator evaluator;
    private final int budgetPercent;
    private @Nullable Throwable initializationFailure;

    LiveEvaluator(EngineContext context) {
        this.executor = new ConfinedExecutor("pipeline", context.logger());
        this.evaluator = Evaluator.createAdaptive(context.settings(), planExecutor);
        this.budgetPercent = context.settings().get(Setting.BUDGET_PERCENT);
        evaluator.setBudgetPercent(OptionalInt.of(budgetPercent));
    }

    int getBudgetPercent() {
        return budgetPercent;
    }

    /** May be called on any thread. */
    CostLedger getCostLedger() {
        return evaluator.getCostLedger();
    }

    ConfinedExecutor getExecutor() {
        return executor;
    }

    Evaluator get() {
        executor.checkThread();
        if (initializationFailure != null) {
            throw new UnavailableException("The feeds could not be planned: "
                    + RosesException.formatMessage(initializationFailure) + ". Restart the server.");
        }
        return evaluator;
    }

    /**
     * Runs {@code task} before any later task, without waiting for it. If it fails, the evaluator rejects all work,
     * because an item that it evaluated would be missing from feeds.
     */
    void initialize(Consumer<Evaluator> task) {
        executor.execute(() -> {
            try {
                task.accept(evaluator);
            } catch (RuntimeException | Error failure) {
                initializationFailure = failure;
                throw failure;
            }
        });
    }

    /** Runs {@code task} between two batches of items and waits for its result. */
    <T> T call(Function<Evaluator, T> task) {
        return executor.call(() -> task.apply(get()));
    }

    void run(Consumer<Evaluator> task) {
        executor.run(() -> task.accept(get()));
    }

    @Override
    public void close() {
        executor.close();
        planExecutor.shutdownNow();
    }
}
