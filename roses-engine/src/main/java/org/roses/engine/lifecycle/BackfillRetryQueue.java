package org.roses.engine.lifecycle;

import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import org.roses.evaluation.normalization.StandingQuery;

/**
 * The feeds whose backfill has failed, and their retry times. A failed group is bisected, so that one failing feed does
 * not delay the other feeds of its group for long. Not thread-safe.
 */
final class BackfillRetryQueue {
    private static final int MAX_BACKOFF_MINUTES = 64;

    private final Int2IntOpenHashMap failureCounts = new Int2IntOpenHashMap();
    private final List<Retry> retries = new ArrayList<>();
    private long currentMinute;

    private record Retry(IntList feedIds, long dueMinute) {}

    /**
     * {@code feeds} must be in dependency order. The second half is not queued, and is backfilled again like new feeds.
     */
    void add(List<StandingQuery> feeds) {
        int half = (feeds.size() + 1) / 2;
        feeds.subList(half, feeds.size()).forEach(feed -> remove(feed.getTargetId()));
        IntList firstHalfIds = IntArrayList.toList(feeds.stream().limit(half).mapToInt(StandingQuery::getTargetId));
        int previousFailureCount = firstHalfIds
                .intStream()
                .map(feed -> failureCounts.addTo(feed, 1))
                .max()
                .orElse(0);
        retries.add(new Retry(
                firstHalfIds,
                currentMinute
                        + (feeds.size() > 1
                                ? 1
                                : Math.min(MAX_BACKOFF_MINUTES, 1L << Math.min(previousFailureCount, 30)))));
    }

    boolean contains(int feedId) {
        return failureCounts.containsKey(feedId);
    }

    void remove(int feedId) {
        failureCounts.remove(feedId);
    }

    /** Advances the time by one minute, and returns the groups of feed ids that are due for a retry. */
    List<IntList> advanceAndGetDue() {
        currentMinute++;
        retries.forEach(retry -> retry.feedIds().removeIf(feedId -> !contains(feedId)));
        List<IntList> dueGroups = retries.stream()
                .filter(retry ->
                        retry.dueMinute() <= currentMinute && !retry.feedIds().isEmpty())
                .map(Retry::feedIds)
                .toList();
        retries.removeIf(
                retry -> retry.dueMinute() <= currentMinute || retry.feedIds().isEmpty());
        return dueGroups;
    }
}
