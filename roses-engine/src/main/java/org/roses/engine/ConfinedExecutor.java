package org.roses.engine;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roses.core.Threads;
import org.roses.core.log.Failures;
import org.slf4j.Logger;

/** One thread that owns some state. Code that uses the state calls {@link #checkThread}. */
public final class ConfinedExecutor implements Executor, AutoCloseable {
    private final String name;
    private final Logger logger;
    private final AtomicReference<@Nullable Thread> thread = new AtomicReference<>();
    private final TaskTimingExecutor executor;

    private static final class TaskTimingExecutor extends ScheduledThreadPoolExecutor {
        private volatile OptionalLong taskStartNanos = OptionalLong.empty();

        TaskTimingExecutor(ThreadFactory threadFactory) {
            super(1, threadFactory);
        }

        @Override
        protected void beforeExecute(Thread thread, Runnable task) {
            taskStartNanos = OptionalLong.of(System.nanoTime());
        }

        @Override
        protected void afterExecute(Runnable task, @Nullable Throwable failure) {
            taskStartNanos = OptionalLong.empty();
        }
    }

    public ConfinedExecutor(String name, Logger logger) {
        this.name = name;
        this.logger = logger;
        ThreadFactory factory = Threads.createThreadFactory(name);
        AtomicReference<@Nullable Thread> owner = thread;
        this.executor = new TaskTimingExecutor(task -> {
            Thread created = factory.newThread(task);
            owner.set(created);
            return created;
        });
    }

    /** Throws an {@link IllegalStateException} unless the caller runs on this executor's thread. */
    public void checkThread() {
        if (!Thread.currentThread().equals(thread.get())) {
            throw new IllegalStateException("Thread '" + Thread.currentThread().getName()
                    + "' accessed state that is confined to the " + name + " thread");
        }
    }

    /** Runs {@code task} later, and logs its failure. */
    @Override
    public void execute(Runnable task) {
        executor.execute(logFailures(task));
    }

    /** Like {@link #execute}, but discards {@code task} once this executor is closed. */
    public void tryExecute(Runnable task) {
        Threads.tryExecute(this, task);
    }

    public void scheduleRepeating(Duration delay, Runnable task) {
        Threads.scheduleRepeating(executor, delay, logFailures(task));
    }

    /** Runs {@code task} later, and completes when the future that it returns does. */
    public <T> CompletableFuture<T> submitAsync(Supplier<CompletableFuture<T>> task) {
        return CompletableFuture.completedFuture(task).thenComposeAsync(Supplier::get, executor);
    }

    /** Runs {@code task} and waits for its result. Must be called on another thread. */
    public <T> T call(Supplier<T> task) {
        return Threads.joinUnwrapped(CompletableFuture.supplyAsync(task, executor));
    }

    /** Like {@link #call}, for a task without a result. */
    public void run(Runnable task) {
        Threads.joinUnwrapped(CompletableFuture.runAsync(task, executor));
    }

    /** Returns a message if the current task has been running for {@code timeout}. May be called on any thread. */
    public Optional<String> findStall(Duration timeout) {
        OptionalLong startNanos = executor.taskStartNanos;
        return startNanos.isPresent() && System.nanoTime() - startNanos.getAsLong() >= timeout.toNanos()
                ? Optional.of("The engine is stalled: its " + name + " thread has been running one task for "
                        + Duration.ofNanos(System.nanoTime() - startNanos.getAsLong())
                                .toSeconds() + " s.")
                : Optional.empty();
    }

    public boolean isClosed() {
        return executor.isShutdown();
    }

    /** Waits for the submitted tasks. */
    @Override
    public void close() {
        Threads.shutdownAndAwait(executor);
    }

    private Runnable logFailures(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | Error failure) {
                Failures.logFailure(logger, "A task on the " + name + " thread failed", failure);
            }
        };
    }
}
