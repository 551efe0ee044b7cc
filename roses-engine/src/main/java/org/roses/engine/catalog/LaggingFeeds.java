package org.roses.engine.catalog;

import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/**
 * The feeds that are evaluated off the shared path, by result set id. A feed that reads the output of a lagging feed
 * lags too, and is never ahead of it. Thread-safe.
 */
public final class LaggingFeeds {
    private final Int2LongMap evaluatedUntilById = new Int2LongOpenHashMap();
    private final Int2LongMap removalVersionById = new Int2LongOpenHashMap();
    private final List<Runnable> removalListeners = new CopyOnWriteArrayList<>();
    private long version;

    public synchronized boolean contains(int feedId) {
        return evaluatedUntilById.containsKey(feedId);
    }

    public synchronized boolean isEmpty() {
        return evaluatedUntilById.isEmpty();
    }

    public synchronized int[] getIds() {
        return evaluatedUntilById.keySet().toIntArray();
    }

    /** Returns the timestamp up to which all of {@code feedIds} have evaluated the batches. Empty if none of them lags. */
    public synchronized OptionalLong findEvaluatedUntil(int[] feedIds) {
        return IntStream.of(feedIds)
                .filter(this::contains)
                .mapToLong(evaluatedUntilById::get)
                .min();
    }

    /** Returns a value for {@link #hasLaggedSince}. */
    public synchronized long getVersion() {
        return version;
    }

    /** Returns whether any of {@code feedIds} has been lagging at any time since {@code startVersion}. */
    public synchronized boolean hasLaggedSince(int[] feedIds, long startVersion) {
        return IntStream.of(feedIds)
                .anyMatch(feedId -> contains(feedId) || removalVersionById.get(feedId) > startVersion);
    }

    public synchronized void putFeeds(int[] feedIds, long evaluatedUntil) {
        IntStream.of(feedIds).forEach(feedId -> evaluatedUntilById.put(feedId, evaluatedUntil));
    }

    /** Records the progress of those of {@code feedIds} that still lag. */
    public synchronized void advanceFeeds(int[] feedIds, long evaluatedUntil) {
        for (int feedId : feedIds) {
            if (contains(feedId) && evaluatedUntilById.get(feedId) < evaluatedUntil) {
                evaluatedUntilById.put(feedId, evaluatedUntil);
            }
        }
    }

    public void removeFeeds(int[] feedIds) {
        synchronized (this) {
            version++;
            for (int feedId : feedIds) {
                evaluatedUntilById.remove(feedId);
                removalVersionById.put(feedId, version);
            }
        }
        removalListeners.forEach(Runnable::run);
    }

    /** {@code listener} must not block. */
    public void addRemovalListener(Runnable listener) {
        removalListeners.add(listener);
    }
}
