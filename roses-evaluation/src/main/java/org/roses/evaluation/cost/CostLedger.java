package org.roses.evaluation.cost;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.roses.evaluation.normalization.StandingQuery;

/** The total work of each account key, over an evaluator and its forks. Thread-safe. */
public final class CostLedger {
    private static final int MIN_PRUNED_SIZE = 1_000;

    private final Map<Object, Long> workByKey = new ConcurrentHashMap<>();
    private volatile int retainedSize;

    /**
     * The cost of one feed.
     *
     * @param workSeconds the counted work, as an estimate of CPU time. Shared work counts for each feed that needs it.
     * @param lagging whether the feed is evaluated off the shared path
     */
    public record FeedCost(String feed, double workSeconds, boolean lagging) {}

    void addWork(Object key, long work) {
        workByKey.merge(key, work, Long::sum);
    }

    /** Returns up to {@code limit} of {@code feeds} that lag or have any work: the lagging ones first, then by work. */
    public List<FeedCost> findCostliestFeeds(Collection<StandingQuery> feeds, IntPredicate isLagging, int limit) {
        return feeds.stream()
                .map(feed ->
                        new FeedCost(feed.name().toString(), sumWork(feed) / 1e9, isLagging.test(feed.getTargetId())))
                .filter(cost -> cost.lagging() || cost.workSeconds() > 0)
                .sorted(Comparator.comparing((FeedCost cost) -> !cost.lagging())
                        .thenComparingDouble(cost -> -cost.workSeconds())
                        .thenComparing(FeedCost::feed))
                .limit(limit)
                .toList();
    }

    /** Removes the keys that none of {@code feeds} has, if the ledger has doubled since it last did. */
    public void pruneKeys(Supplier<Collection<StandingQuery>> feeds) {
        if (workByKey.size() > 2 * retainedSize + MIN_PRUNED_SIZE) {
            Set<Object> unusedKeys = new HashSet<>(workByKey.keySet());
            feeds.get().forEach(feed -> CostKeys.collectKeys(feed).forEach(unusedKeys::remove));
            unusedKeys.forEach(workByKey::remove);
            retainedSize = workByKey.size();
        }
    }

    private long sumWork(StandingQuery feed) {
        long work = 0;
        for (Object key : workByKey.isEmpty() ? Set.of() : CostKeys.collectKeys(feed)) {
            work += workByKey.getOrDefault(key, 0L);
        }
        return work;
    }
}
