package org.roses.dissemination.dispatch;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.roses.core.Threads;

/** Discards a task if an earlier one has not started yet, so all its tasks must be equivalent. Thread-safe. */
public final class CoalescingExecutor implements Executor {
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final Executor delegate;

    public CoalescingExecutor(Executor delegate) {
        this.delegate = delegate;
    }

    @Override
    public void execute(Runnable task) {
        if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
            Threads.tryExecute(delegate, () -> {
                scheduled.set(false);
                task.run();
            });
        }
    }
}
