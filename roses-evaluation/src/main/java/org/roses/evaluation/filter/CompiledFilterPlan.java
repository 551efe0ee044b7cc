package org.roses.evaluation.filter;

import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.List;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.plan.Plan;
import org.roses.evaluation.plan.PlanOptions;
import org.roses.evaluation.plan.Planner;
import org.roses.evaluation.statistics.Sample;
import org.roses.evaluation.statistics.SelectivityEstimates;

/**
 * The executable form of a plan. Immutable, so it can be built on one thread and run on others.
 *
 * <pre>
 * node  = blockCount  targetCount target…  list  block…  listOffset…  list…
 * list  = length edge…                          the first list applies to every item, each other list to one key
 * edge  = length literalCount literal… target…  the literals are in evaluation order
 * block = id lowBits highBits firstListOffset   which of 64 keys have a list, and where their offsets start
 * </pre>
 *
 * <p>A key is a term's rank by frequency. Children are indexed under their rarest term, so the keys of a non-root node
 * are all more frequent than its own key: they fall into few blocks, and one AND with the items' term mask tests 64
 * keys. A target is an output id or, if negative, the bitwise complement of a node index.
 */
public final class CompiledFilterPlan {
    static final int BLOCK_LENGTH = 4;

    final int[] code;
    final int[] nodeOffsets;
    final CompiledChecks checks;
    final boolean indexed;
    final double termsPerItem;
    // The trees that an item enters first: the tree of its source, and the trees of the source sets that contain its
    // source.
    final Object2IntMap<Location> treeIndexBySource = new Object2IntOpenHashMap<>();
    final IntList membershipTreeIndexes = new IntArrayList();

    // The tree index of each feed whose output is an input of this plan.
    final Int2IntOpenHashMap treeIndexByFeed = new Int2IntOpenHashMap();
    private final Plan plan;

    private CompiledFilterPlan(Plan plan, SelectivityEstimates estimates, boolean indexed) {
        this.plan = plan;
        this.checks = new CompiledChecks(plan.checks(), estimates);
        FilterPlanWriter writer = new FilterPlanWriter(plan, checks, estimates, indexed);
        this.code = writer.getCode();
        this.nodeOffsets = writer.getNodeOffsets();
        this.indexed = indexed;
        this.termsPerItem = estimates.getTermsPerItem();
        for (int index = 0; index < plan.trees().size(); index++) {
            Plan.Tree tree = plan.trees().get(index);
            switch (tree.input()) {
                case PlanNode.Scan scan -> treeIndexBySource.put(scan.location(), index);
                case PlanNode.FeedOutput output -> treeIndexByFeed.put(output.getFeedId(), index);
                case PlanNode.SharedStream _ when tree.byMembership() -> membershipTreeIndexes.add(index);
                case PlanNode.SharedStream _ -> {}
                case PlanNode.Reference _,
                        PlanNode.Filter _,
                        PlanNode.Union _,
                        PlanNode.Window _,
                        PlanNode.StatefulOperator _ ->
                    throw new IllegalArgumentException("Not an input of a normal form: " + tree.input());
            }
        }
    }

    /** Plans {@code queries} and compiles the plan. Under the scan cost model, no edge is indexed under a term. */
    public static CompiledFilterPlan compile(List<StandingQuery> queries, PlanOptions options, Sample sample) {
        Planner.Result plannerResult = Planner.createPlan(queries, options, sample);
        return new CompiledFilterPlan(plannerResult.plan(), plannerResult.estimates(), options.indexed());
    }

    /** Returns the ids of the feeds whose output this plan reads. */
    public IntSet getInputFeedIds() {
        return treeIndexByFeed.keySet();
    }

    public Plan getPlan() {
        return plan;
    }
}
