package org.roses.evaluation.explain;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.filter.TreeStatistics;
import org.roses.evaluation.operator.OperatorSnapshot;
import org.roses.evaluation.plan.Plan;
import org.roses.evaluation.plan.PlanOptions;

/**
 * An immutable snapshot of the running plan.
 *
 * @param parts the main plan, followed by the plans of the feeds added since it was built
 * @param removedOutputIds the output ids that were dropped or replaced but may still occur in the parts
 * @param itemsPerDay the observed rate of each source that has produced items
 * @param costs the work so far, which continues to grow
 * @param rebuildCount the number of times a part was replanned in the background
 */
public record PlanSnapshot(
        PlanOptions options,
        List<Part> parts,
        BitSet removedOutputIds,
        Map<Location, Double> itemsPerDay,
        OperatorSnapshot operators,
        CostLedger costs,
        long rebuildCount) {
    /** A plan, the number of items it has processed, and the statistics of each of its trees. */
    public record Part(Plan plan, long itemCount, List<TreeStatistics> treeStatistics) {}

    /**
     * Describes this snapshot.
     *
     * @param feed the only feed to show, with its paths through the trees
     * @param limit the maximum number of feeds, inputs, and children per node to show
     */
    public Explanation createExplanation(
            Optional<Identifier> feed, int limit, Function<Location, String> sourceLabels) {
        return new Explainer(this, limit, sourceLabels).createExplanation(feed);
    }
}
