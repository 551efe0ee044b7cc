package org.roses.evaluation.optimizer;

import java.util.ArrayList;
import java.util.List;

/** Applies each rule that reduces the cost, in descending order of savings, until no rule does. */
final class GreedySearch implements SearchStrategy {
    @Override
    public <P, R> void runSearch(SearchContext<P, R> context) {
        SearchContext.CostedPlan<P> plan = context.getInitialPlan();
        List<R> appliedRules = new ArrayList<>();
        do {
            appliedRules.clear();
            plan = context.applyImprovingRules(plan, context.rankRules(plan), appliedRules);
        } while (!appliedRules.isEmpty() && context.hasRemainingSteps());
    }
}
