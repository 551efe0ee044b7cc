package org.roses.evaluation.optimizer;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Tries every set of rules in which each rule changes the signature, depth first and in descending order of savings.
 */
final class ExhaustiveSearch implements SearchStrategy {
    private record Branch<P>(SearchContext.CostedPlan<P> plan, int nextRuleIndex) {}

    @Override
    public <P, R> void runSearch(SearchContext<P, R> context) {
        List<R> rules = context.rankRules(context.getInitialPlan());
        Deque<Branch<P>> stack = new ArrayDeque<>(List.of(new Branch<>(context.getInitialPlan(), 0)));
        while (!stack.isEmpty() && context.hasRemainingSteps()) {
            Branch<P> branch = stack.pop();
            if (branch.nextRuleIndex < rules.size()) {
                SearchContext.CostedPlan<P> nextPlan = context.applyRule(rules.get(branch.nextRuleIndex), branch.plan);
                stack.push(new Branch<>(branch.plan, branch.nextRuleIndex + 1));
                if (!context.getSignature(nextPlan).equals(context.getSignature(branch.plan))) {
                    stack.push(new Branch<>(nextPlan, branch.nextRuleIndex + 1));
                }
            }
        }
    }
}
