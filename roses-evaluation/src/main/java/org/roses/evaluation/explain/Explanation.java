package org.roses.evaluation.explain;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roses.evaluation.cost.CostLedger;

/**
 * A human-readable description of a plan. Costs are in predicate tests. Each list is sorted by importance and has a
 * count of omitted entries.
 *
 * @param streams the normal forms of feeds, followed by those of the shared streams and windows that they use
 */
public record Explanation(
        Summary summary,
        List<NormalForm> streams,
        int moreStreams,
        List<Tree> trees,
        int moreTrees,
        Operators operators,
        List<Search> searches,
        List<CostLedger.FeedCost> costliestFeeds) {
    public Explanation withSearches(List<Search> newSearches) {
        return new Explanation(summary, streams, moreStreams, trees, moreTrees, operators, newSearches, costliestFeeds);
    }

    public Explanation withCostliestFeeds(List<CostLedger.FeedCost> feeds) {
        return new Explanation(summary, streams, moreStreams, trees, moreTrees, operators, searches, feeds);
    }

    /**
     * The requests that each poll sends to a search source. Costs are in the units of the source's description.
     *
     * @param needs the number of filters and windows that read the source
     * @param unsharedCost the cost if each of them made its own requests
     */
    public record Search(
            String source,
            int needs,
            double unsharedCost,
            double estimatedCost,
            List<Pull> requests,
            int moreRequests,
            List<Lookup> lookups) {}

    /** One request. {@code query} is only the query part of the URL, because the rest may be secret. */
    public record Pull(String condition, String query, String fields, double estimatedItems, double cost) {}

    /**
     * A join that sends the values of its main items to the source. {@code costOfPulling} is the cost of fetching the
     * whole window instead, or null if the source does not support that.
     */
    public record Lookup(
            String condition,
            double estimatedCost,
            @Nullable Double costOfPulling) {}

    /**
     * Totals over all filter trees. Costs are per item, averaged over the sources and weighted by their rates.
     *
     * @param unsharedCost the cost of testing each feed's predicates separately
     * @param flatCost the cost under this cost model without factorization
     * @param observedCost null until an item has been matched
     */
    public record Summary(
            String algorithm,
            String costModel,
            int feeds,
            int sources,
            double itemsPerDay,
            double unsharedCost,
            double flatCost,
            double estimatedCost,
            @Nullable Double observedCost,
            long observedItems,
            long rebuilds) {}

    /**
     * A feed, shared stream or window, as a union of filtered inputs.
     *
     * @param operators the joins and {@code distinct} operators of a feed, in order
     * @param itemsPerDay the output rate; null for a shared stream, whose tree reports it
     */
    public record NormalForm(
            String name,
            List<Filtered> branches,
            int moreBranches,
            List<String> operators,
            @Nullable Double itemsPerDay) {}

    /**
     * The windows, joins and {@code distinct} operators, with their cost per source item.
     *
     * @param unsharedCost the cost of a separate nested loop for each operator of each feed
     */
    public record Operators(
            double unsharedCost,
            double estimatedCost,
            List<Window> windows,
            int moreWindows,
            List<Probe> probes,
            int moreProbes) {}

    /**
     * A window that the joins of some feeds use.
     *
     * @param heldItems the number of items in memory, which is 0 until the window is first used
     * @param estimatedCost the cost of inserting one item
     */
    public record Window(
            String name,
            String extent,
            int feeds,
            double itemsPerDay,
            double estimatedItems,
            int heldItems,
            double estimatedCost) {}

    /**
     * A join condition on a window, or a {@code distinct}, with its cost per input item.
     *
     * @param window null for a {@code distinct}, which has a private window
     * @param chance the probability that an item has a match
     * @param observedCost null until an item has been probed
     * @param turnedAway the number of observed items that the window's domain vector rejected
     */
    public record Probe(
            String text,
            @Nullable String window,
            String method,
            List<String> feeds,
            int moreFeeds,
            double itemsPerDay,
            double chance,
            double estimatedCost,
            @Nullable Double observedCost,
            long observedItems,
            long turnedAway) {}

    /** An input and its predicate, which is empty if the input is unfiltered. */
    public record Filtered(String input, String predicate) {}

    /**
     * The filters on one input, with their cost per item. An input has an additional tree for recently added feeds.
     *
     * @param isSource whether the input is a source rather than a shared stream or a feed
     * @param observedCost null until the tree has processed an item
     */
    public record Tree(
            String input,
            boolean isSource,
            double itemsPerDay,
            double estimatedCost,
            @Nullable Double observedCost,
            String note,
            Node root) {}

    /**
     * One test, which is empty at the root.
     *
     * @param selectivity the fraction of the input's items that pass the test
     * @param targets the feeds and shared streams that receive those items
     */
    public record Node(
            String test,
            double selectivity,
            List<String> targets,
            int moreTargets,
            List<Node> children,
            int moreChildren) {}
}
