package org.roses.evaluation.optimizer;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Ant colony optimization. Each ant runs a greedy descent with the rules in a weighted random order. The weights of the
 * rules on the best trail increase, and the others decay.
 */
final class AntColonySearch implements SearchStrategy {
    @Override
    public <P, R> void runSearch(SearchContext<P, R> context) {
        List<R> rules = context.rankRules(context.getInitialPlan());
        Set<R> bestTrail = new HashSet<>();
        double bestCost = context.applyImprovingRules(context.getInitialPlan(), rules, bestTrail)
                .cost();
        while (context.hasRemainingSteps()) {
            Set<R> trail = new HashSet<>();
            double cost = context.applyImprovingRules(
                            context.getInitialPlan(), context.shuffleRulesByWeight(context.getInitialPlan()), trail)
                    .cost();
            if (cost <= bestCost) {
                bestCost = cost;
                bestTrail = trail;
            }
            for (R rule : rules) {
                context.updateRuleWeight(rule, bestTrail.contains(rule) ? 1 : 0);
            }
        }
    }
}
