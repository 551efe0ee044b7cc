package org.roses.evaluation.optimizer;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Processes the rules in sequence, and keeps the cheapest plan for each signature. Exact if the step budget allows
 * keeping all signatures.
 */
final class DynamicProgrammingSearch implements SearchStrategy {
    @Override
    public <P, R> void runSearch(SearchContext<P, R> context) {
        List<R> rules = context.rankRules(context.getInitialPlan());
        long beamWidth = Math.max(1, context.getRemainingSteps() / rules.size());
        Map<Object, SearchContext.CostedPlan<P>> plansBySignature = new LinkedHashMap<>();
        plansBySignature.put(context.getSignature(context.getInitialPlan()), context.getInitialPlan());
        for (R rule : rules) {
            List<SearchContext.CostedPlan<P>> plans = new ArrayList<>(plansBySignature.values());
            if (plans.size() > beamWidth) {
                plans.sort(Comparator.comparingDouble(SearchContext.CostedPlan::cost));
                List<SearchContext.CostedPlan<P>> prunedPlans = plans.subList((int) beamWidth, plans.size());
                prunedPlans.forEach(plan -> plansBySignature.remove(context.getSignature(plan)));
                prunedPlans.clear();
            }
            for (SearchContext.CostedPlan<P> plan : plans) {
                SearchContext.CostedPlan<P> nextPlan = context.applyRule(rule, plan);
                plansBySignature.merge(
                        context.getSignature(nextPlan),
                        nextPlan,
                        (existing, other) -> other.cost() < existing.cost() ? other : existing);
            }
        }
    }
}
