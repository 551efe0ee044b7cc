package org.roses.engine.partition;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;

/** Finds the dependencies of feeds. */
public final class FeedDependencies {
    private FeedDependencies() {}

    /**
     * Returns the ids of the other feeds with a join or {@code distinct} that {@code feed} depends on, directly or
     * transitively.
     */
    public static List<Integer> getUpstreamFeedIds(StandingQuery feed) {
        return PlanInputs.ofTransitive(List.of(feed.normalForm())).outputs().stream()
                .map(PlanNode.FeedOutput::getFeedId)
                .filter(feedId -> feedId != feed.getTargetId())
                .toList();
    }

    /** Returns the sources and OPML lists that {@code feeds} depend on, directly or transitively. */
    public static Set<Location> getSources(Collection<StandingQuery> feeds) {
        return PlanInputs.ofTransitive(
                        feeds.stream().map(StandingQuery::normalForm).toList())
                .sources();
    }

    /** Returns, for each search source in the window of a join of {@code feeds}, the inputs of that join's main stream. */
    public static Map<Location, Set<Location>> getMainInputsBySearch(Collection<StandingQuery> feeds) {
        Map<Location, Set<Location>> inputsBySearch = new HashMap<>();
        for (PlanNode operator : feeds.stream()
                .flatMap(feed -> feed.getStatefulOperators().stream())
                .toList()) {
            if (operator instanceof PlanNode.Join join) {
                PlanInputs.ofTransitive(List.of(join.window())).sources().stream()
                        .filter(Location.Search.class::isInstance)
                        .forEach(search -> inputsBySearch
                                .computeIfAbsent(search, _ -> new HashSet<>())
                                .addAll(PlanInputs.ofTransitive(List.of(join.main()))
                                        .sources()));
            }
        }
        return inputsBySearch;
    }
}
