package org.roses.evaluation.filter;

import it.unimi.dsi.fastutil.ints.IntArrayList;

/** A FIFO queue of the trees or nodes that items have reached. An item is enqueued at most once per tree or node. */
final class VisitQueue {
    private final long[] enqueuedMasks;
    private final long[] pendingMasks;
    private final IntArrayList queue = new IntArrayList();
    private int headIndex;

    VisitQueue(int nodeCount) {
        this.enqueuedMasks = new long[nodeCount];
        this.pendingMasks = new long[nodeCount];
    }

    void add(int nodeIndex, long itemMask) {
        long newItemMask = itemMask & ~enqueuedMasks[nodeIndex];
        if (newItemMask != 0 && pendingMasks[nodeIndex] == 0) {
            queue.add(nodeIndex);
        }
        enqueuedMasks[nodeIndex] |= newItemMask;
        pendingMasks[nodeIndex] |= newItemMask;
    }

    /** Returns the number of pending trees or nodes. */
    int size() {
        return queue.size() - headIndex;
    }

    int peek() {
        return peek(0);
    }

    /** Returns the pending tree or node at {@code offset} from the head. */
    int peek(int offset) {
        return queue.getInt(headIndex + offset);
    }

    /** Removes the head of the queue and returns the bitmask of its pending items. */
    long removeFirst() {
        int nodeIndex = queue.getInt(headIndex++);
        long itemMask = pendingMasks[nodeIndex];
        pendingMasks[nodeIndex] = 0;
        return itemMask;
    }

    void clear() {
        for (int queueIndex = 0; queueIndex < queue.size(); queueIndex++) {
            enqueuedMasks[queue.getInt(queueIndex)] = 0;
            pendingMasks[queue.getInt(queueIndex)] = 0;
        }
        queue.clear();
        headIndex = 0;
    }
}
