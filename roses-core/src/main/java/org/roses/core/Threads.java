package org.roses.core;

import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Utilities for threads, executors and futures. */
public final class Threads {
    private static final long SHUTDOWN_TIMEOUT_SECONDS = 30;

    private Threads() {}

    /** Returns a factory of daemon threads named {@code roses-<namePrefix>-<n>}. */
    public static ThreadFactory createThreadFactory(String namePrefix) {
        AtomicInteger threadCount = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(task, "roses-" + namePrefix + "-" + threadCount.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        };
    }

    /**
     * Runs {@code task} with a fixed {@code delay}. An exception goes to the uncaught exception handler and does not
     * cancel later runs.
     */
    public static void scheduleRepeating(ScheduledExecutorService executor, Duration delay, Runnable task) {
        Runnable guardedTask = () -> {
            try {
                task.run();
            } catch (RuntimeException | Error exception) {
                Thread.currentThread()
                        .getUncaughtExceptionHandler()
                        .uncaughtException(Thread.currentThread(), exception);
            }
        };
        var _ = executor.scheduleWithFixedDelay(guardedTask, delay.toMillis(), delay.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Submits {@code task}, or discards it if {@code executor} is shut down. */
    public static void tryExecute(Executor executor, Runnable task) {
        try {
            executor.execute(task);
        } catch (RejectedExecutionException exception) {
            // No caller waits for the task, so it can be discarded.
        }
    }

    /** Waits until all {@code futures} complete, normally or exceptionally, or until {@code timeout} elapses. */
    public static void awaitAll(Collection<? extends CompletableFuture<?>> futures, Duration timeout) {
        CompletableFuture.allOf(futures.toArray(CompletableFuture[]::new))
                .exceptionally(exception -> null)
                .completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Joins {@code future}, and rethrows a runtime exception without its {@link CompletionException} wrapper. */
    public static <T> T joinUnwrapped(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException completionException) {
            throw RosesException.unwrapCause(completionException) instanceof RuntimeException exception
                    ? exception
                    : completionException;
        }
    }

    /** Rejects new tasks and waits for submitted tasks. Interrupts them after the shutdown timeout. */
    public static void shutdownAndAwait(ExecutorService executor) {
        executor.shutdown();
        try {
            if (!executor.awaitTermination(SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                executor.shutdownNow();
            }
        } catch (InterruptedException exception) {
            Thread.currentThread().interrupt();
        }
    }
}
