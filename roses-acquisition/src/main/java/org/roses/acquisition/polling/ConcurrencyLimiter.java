package org.roses.acquisition.polling;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Limits the number of concurrent polls, in total and per host. Hosts are served round-robin. Not thread-safe. */
final class ConcurrencyLimiter<T> {
    private final int maxPerHost;
    private final Map<String, HostQueue> queuesByHost = new HashMap<>();
    // The queues that have a pending task and fewer than maxPerHost running tasks.
    private final Set<HostQueue> readyQueues = new LinkedHashSet<>();
    private int availablePermits;

    private final class HostQueue {
        final Deque<T> pendingTasks = new ArrayDeque<>();
        int runningCount;
    }

    ConcurrencyLimiter(int maxTotal, int maxPerHost) {
        this.availablePermits = maxTotal;
        this.maxPerHost = maxPerHost;
    }

    void enqueue(String hostName, T task, boolean urgent) {
        HostQueue queue = queuesByHost.computeIfAbsent(hostName, name -> new HostQueue());
        if (urgent) {
            queue.pendingTasks.addFirst(task);
        } else {
            queue.pendingTasks.addLast(task);
        }
        updateReadiness(queue);
    }

    /** Moves a pending task to the front of its host's queue. */
    void moveToFront(String hostName, T task) {
        if (requireNonNull(queuesByHost.get(hostName)).pendingTasks.remove(task)) {
            enqueue(hostName, task, true);
        }
    }

    /** Returns the next task that may start. The task holds a permit until {@link #releasePermit}. */
    Optional<T> acquireNext() {
        if (availablePermits == 0 || readyQueues.isEmpty()) {
            return Optional.empty();
        }
        HostQueue queue = readyQueues.iterator().next();
        readyQueues.remove(queue);
        availablePermits--;
        queue.runningCount++;
        T task = queue.pendingTasks.remove();
        updateReadiness(queue);
        return Optional.of(task);
    }

    void releasePermit(String hostName) {
        HostQueue queue = requireNonNull(queuesByHost.get(hostName));
        availablePermits++;
        queue.runningCount--;
        updateReadiness(queue);
        if (queue.runningCount == 0 && queue.pendingTasks.isEmpty()) {
            queuesByHost.remove(hostName);
        }
    }

    private void updateReadiness(HostQueue queue) {
        if (!queue.pendingTasks.isEmpty() && queue.runningCount < maxPerHost) {
            readyQueues.add(queue);
        }
    }
}
