package org.roses.evaluation;

import java.util.List;
import org.roses.core.Lists;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.cost.CostMeter;
import org.roses.evaluation.filter.CompiledFilterPlan;
import org.roses.evaluation.filter.FilterPlanWalker;
import org.roses.evaluation.filter.MatchCollector;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.plan.PlanOptions;
import org.roses.evaluation.statistics.Sample;

/**
 * One compiled part of the running plan.
 *
 * @param sampleSize the number of items in the sample at planning time
 * @param heldOutCost the cost per item on the sample items that were held out of planning; NaN if there were too few
 */
record PlanSegment(CompiledFilterPlan compiledPlan, FilterPlanWalker walker, int sampleSize, double heldOutCost) {
    private static final int MIN_HELD_OUT_ITEMS = 64;

    /**
     * Plans and compiles {@code queries}. May run on any thread: {@code matchCollector} is only passed to the walker,
     * not accessed.
     */
    static PlanSegment build(
            List<StandingQuery> queries, PlanOptions options, Sample sample, MatchCollector matchCollector) {
        CompiledFilterPlan compiledPlan = CompiledFilterPlan.compile(queries, options, sample.selectSplit(false));
        List<Sample.Entry> heldOutItems = sample.selectSplit(true).items();
        double cost = Double.NaN;
        if (heldOutItems.size() >= MIN_HELD_OUT_ITEMS) {
            MatchCollector discardedMatches = new MatchCollector();
            FilterPlanWalker validationWalker = new FilterPlanWalker(compiledPlan, discardedMatches);
            long budget = CostMeter.computeBudget(Lists.map(heldOutItems, Sample.Entry::streamItem));
            new CostMeter(new CostLedger()).measureBatch(budget, () -> {
                for (Sample.Entry sampleEntry : heldOutItems) {
                    validationWalker.walkBatch(List.of(sampleEntry.toAnalysedItem()));
                    discardedMatches.clear();
                }
            });
            cost = validationWalker.getMatchCounters().cost() / heldOutItems.size();
        }
        return new PlanSegment(
                compiledPlan,
                new FilterPlanWalker(compiledPlan, matchCollector),
                sample.items().size(),
                cost);
    }

    PlanSegment withMatchCollector(MatchCollector matchCollector) {
        return new PlanSegment(
                compiledPlan, new FilterPlanWalker(compiledPlan, matchCollector), sampleSize, heldOutCost);
    }

    /**
     * Returns an estimate of the planning effort: the query count, or a quarter of the tree count if that is larger.
     */
    int size() {
        return Math.max(getQueries().size(), compiledPlan.getPlan().trees().size() / 4);
    }

    List<StandingQuery> getQueries() {
        return compiledPlan.getPlan().queries();
    }
}
