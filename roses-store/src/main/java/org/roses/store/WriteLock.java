package org.roses.store;

import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Serializes the use of the write connection. Fair and reentrant. */
final class WriteLock {
    private final ReentrantLock lock = new ReentrantLock(true);

    <T> T runExclusively(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    boolean isHeldByCurrentThread() {
        return lock.isHeldByCurrentThread();
    }
}
