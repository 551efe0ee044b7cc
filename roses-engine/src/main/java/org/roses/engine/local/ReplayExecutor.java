package org.roses.engine.local;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.roses.core.Threads;
import org.roses.core.WorkMeter;

/**
 * Runs backfills and the catch-up of lagging feeds. A job that proves slow no longer occupies one of the regular
 * threads, so it delays no quick job. Slow jobs evaluate in time slices, on all cores but one. Thread-safe.
 */
final class ReplayExecutor implements Executor, AutoCloseable {
    private static final int CORE_COUNT = Runtime.getRuntime().availableProcessors();
    private static final int REGULAR_THREAD_COUNT = Math.max(4, CORE_COUNT);
    private static final long MAX_QUICK_WORK = 50_000_000;
    private static final long WORK_PER_TIME_SLICE = 10_000_000;

    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            REGULAR_THREAD_COUNT,
            Integer.MAX_VALUE,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Threads.createThreadFactory("backfill"));
    private final Semaphore corePermits = new Semaphore(Math.max(1, CORE_COUNT - 1), true);

    /** The scheduling state of one job. Only {@link #cancel} may be called on another thread than the job's. */
    final class Job extends WorkMeter {
        private volatile boolean cancelled;
        private boolean slow;
        private boolean hasPermit;
        private long sliceWork;

        void cancel() {
            cancelled = true;
        }

        boolean isCancelled() {
            return cancelled || isClosed();
        }

        void checkCancelled() {
            if (isCancelled()) {
                throw new AbortedException("the job was cancelled");
            }
        }

        /** Runs {@code body}, which is the whole job, on a thread of this executor. */
        void run(Runnable body) {
            try {
                body.run();
            } finally {
                if (slow) {
                    addThreads(-1);
                }
            }
        }

        /** Runs {@code task} in time slices, and aborts it on cancellation. It must not wait for another thread. */
        <T> T evaluate(Supplier<T> task) {
            checkCancelled();
            try {
                return measure(task);
            } finally {
                releasePermit();
            }
        }

        void markSlow() {
            if (!slow) {
                slow = true;
                addThreads(1);
            }
        }

        @Override
        protected void addWork(long units) {
            sliceWork += units;
            if (slow ? !hasPermit || sliceWork > WORK_PER_TIME_SLICE : sliceWork > MAX_QUICK_WORK) {
                markSlow();
                releasePermit();
                checkCancelled();
                corePermits.acquireUninterruptibly();
                hasPermit = true;
                sliceWork = 0;
            }
        }

        private void releasePermit() {
            if (hasPermit) {
                hasPermit = false;
                corePermits.release();
            }
        }
    }

    Job createJob() {
        return new Job();
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(task);
    }

    /** Cancels all jobs, without waiting for them. */
    void cancelJobs() {
        pool.shutdown();
    }

    boolean isClosed() {
        return pool.isShutdown();
    }

    private synchronized void addThreads(int count) {
        pool.setCorePoolSize(pool.getCorePoolSize() + count);
    }

    /** Cancels all jobs, and waits for them to end. */
    @Override
    public void close() {
        Threads.shutdownAndAwait(pool);
    }
}
