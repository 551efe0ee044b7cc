package org.roses.evaluation.operator;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.cost.CostMeter;
import org.roses.evaluation.window.Window;
import org.roses.evaluation.window.WindowSource;

/**
 * Applies joins and {@code distinct} to items, for both live evaluation and previews. The caller chooses the items and
 * their order. An instance serves one batch. An operator whose account is exhausted finds no matches. Not thread-safe.
 */
public final class OperatorExecutor {
    private final Function<PlanNode, WindowSource> windowSourceFactory;
    private final IdentityHashMap<Window, WindowSource> windowSources = new IdentityHashMap<>();

    /** @param windowSourceFactory creates the source of the stored items of a window's stream */
    public OperatorExecutor(Function<PlanNode, WindowSource> windowSourceFactory) {
        this.windowSourceFactory = windowSourceFactory;
    }

    public void addToWindow(SharedWindow window, AnalysedItem item) {
        CostMeter.runWithAccount(window.account, () -> window.window.put(item, getWindowSource(window)));
    }

    /** Applies {@code joins} in order until one drops the item. Items may be passed in any order. */
    public void applyJoins(List<JoinOperator> joins, FeedCandidate candidate) {
        for (int index = 0; index < joins.size() && candidate.isKept(); index++) {
            JoinOperator join = joins.get(index);
            candidate.applyMatches(join.plan(), findMatches(join.sharedJoin(), candidate.probeCache));
        }
    }

    /**
     * Drops a kept item if it is a duplicate, and otherwise adds it to the window. Items must be passed oldest first.
     */
    public void applyDistinct(DistinctOperator distinct, FeedCandidate candidate) {
        if (candidate.isKept()) {
            SharedWindow window = distinct.window();
            List<AnalysedItem> originals = new ArrayList<>(1);
            CostMeter.runWithAccount(
                    window.account,
                    () -> distinct.probe()
                            .findDuplicateOrAdd(candidate.getItem(), window.window, getWindowSource(window))
                            .ifPresent(originals::add));
            candidate.applyMatches(distinct.plan(), ProbeCache.Matches.of(originals));
        }
    }

    /** Ends the batch in each window that this executor used. See {@link Window#evictExpired}. */
    public void evictExpired(long timestamp) {
        windowSources.keySet().forEach(window -> window.evictExpired(timestamp));
    }

    private ProbeCache.Matches findMatches(SharedJoin join, ProbeCache probeCache) {
        return probeCache.matchesByJoin.computeIfAbsent(join, _ -> {
            Window window = join.window.window;
            WindowSource source = getWindowSource(join.window);
            List<AnalysedItem> matches = new ArrayList<>(0);
            if (window.isLoaded() || CostMeter.runWithAccount(join.window.account, () -> window.loadItems(source))) {
                CostMeter.runWithAccount(
                        join.account,
                        () -> matches.addAll(join.probe.findMatches(probeCache.getItem(), window, source)));
            }
            return ProbeCache.Matches.of(matches);
        });
    }

    private WindowSource getWindowSource(SharedWindow window) {
        return windowSources.computeIfAbsent(window.window, _ -> windowSourceFactory.apply(window.getStream()));
    }
}
