package org.roses.evaluation.plan;

import java.util.Collection;
import java.util.List;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.clause.Check;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.term.TermDictionary;

/**
 * The filter trees for a set of feeds. Immutable.
 *
 * @param packedTrees the nodes of all trees
 */
public record Plan(
        List<StandingQuery> queries,
        List<Check> checks,
        TermDictionary termDictionary,
        PackedFilterTrees packedTrees,
        List<Tree> trees) {
    /**
     * The filters on one input. Costs are estimates, in tests per input item.
     *
     * @param root the index of the root node in {@code packedTrees}
     * @param byMembership whether the input is a set of sources that each item is checked against, instead of receiving
     *     items from those sources' trees
     * @param flatCost the cost with each distinct predicate directly under the root
     * @param note the reason why the configured algorithm was not used, or empty
     */
    public record Tree(PlanNode input, int root, boolean byMembership, double cost, double flatCost, String note) {
        /** Returns the sources whose items enter this tree directly. */
        public Collection<Location> getSources() {
            if (input instanceof PlanNode.Scan scan) {
                return List.of(scan.location());
            }
            return byMembership ? ((PlanNode.SharedStream) input).getUnionSources() : List.of();
        }
    }
}
