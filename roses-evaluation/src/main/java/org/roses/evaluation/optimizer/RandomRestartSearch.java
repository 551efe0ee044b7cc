package org.roses.evaluation.optimizer;

import java.util.ArrayList;
import java.util.List;

/** Repeats a greedy descent from the initial plan, each time with the rules in a new random order. */
final class RandomRestartSearch implements SearchStrategy {
    @Override
    public <P, R> void runSearch(SearchContext<P, R> context) {
        do {
            SearchContext.CostedPlan<P> plan = context.getInitialPlan();
            List<R> appliedRules = new ArrayList<>();
            do {
                appliedRules.clear();
                plan = context.applyImprovingRules(plan, context.shuffleRulesByWeight(plan), appliedRules);
            } while (!appliedRules.isEmpty() && context.hasRemainingSteps());
        } while (context.hasRemainingSteps());
    }
}
