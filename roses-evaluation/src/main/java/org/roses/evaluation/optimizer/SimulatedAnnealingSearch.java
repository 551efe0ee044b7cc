package org.roses.evaluation.optimizer;

import java.util.ArrayList;
import java.util.List;

/** A random walk that accepts cost increases with decreasing probability. */
final class SimulatedAnnealingSearch implements SearchStrategy {
    private static final double FINAL_TEMPERATURE_RATIO = 0.02;

    @Override
    public <P, R> void runSearch(SearchContext<P, R> context) {
        List<R> rules = context.rankRules(context.getInitialPlan());
        SearchContext.CostedPlan<P> plan =
                context.applyImprovingRules(context.getInitialPlan(), rules, new ArrayList<>());
        // Initially, an increase of the average cost per rule is accepted with a probability of about one third.
        double initialTemperature = plan.cost() / rules.size();
        double totalSteps = (double) context.getRemainingSteps();
        while (context.hasRemainingSteps()) {
            double temperature = initialTemperature
                    * Math.pow(FINAL_TEMPERATURE_RATIO, 1 - context.getRemainingSteps() / totalSteps);
            SearchContext.CostedPlan<P> nextPlan = context.applyRule(context.pickRandomRule(plan), plan);
            if (context.getRandom().nextDouble() < Math.exp((plan.cost() - nextPlan.cost()) / temperature)) {
                plan = nextPlan;
            }
        }
    }
}
