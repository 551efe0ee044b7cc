package org.roses.core.web;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.roses.core.Threads;

/**
 * Limits the number of tasks that compute or read the store at the same time, across several executors. A task that
 * waits for a future does not count, so slow requests cannot block fast ones. Thread-safe.
 */
public final class ConcurrencyLimiter {
    private final int maxTasks;
    private final Semaphore permits;

    public ConcurrencyLimiter(int maxTasks) {
        this.maxTasks = maxTasks;
        this.permits = new Semaphore(maxTasks, true);
    }

    /** Returns an executor that runs each task on {@code delegate}, while holding a permit. */
    public Executor limitExecutor(Executor delegate) {
        return task -> delegate.execute(() -> {
            permits.acquireUninterruptibly();
            try {
                task.run();
            } finally {
                permits.release();
            }
        });
    }

    /** Joins {@code future} and releases the permit meanwhile. The caller must be a task of a limited executor. */
    public <T> T awaitResult(CompletableFuture<T> future) {
        permits.release();
        try {
            return Threads.joinUnwrapped(future);
        } finally {
            permits.acquireUninterruptibly();
        }
    }

    /** Waits up to {@code timeout} until no task is running. Does not wait for tasks in {@link #awaitResult}. */
    public void awaitIdle(Duration timeout) {
        try {
            if (permits.tryAcquire(maxTasks, timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                permits.release(maxTasks);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
