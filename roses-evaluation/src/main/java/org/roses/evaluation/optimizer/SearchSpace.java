package org.roses.evaluation.optimizer;

import java.util.List;

/**
 * A set of plans and the rules that transform them. Every plan is feasible, and every rule is applicable to every plan.
 */
public interface SearchSpace<P, R> {
    P getInitialPlan();

    /** Returns {@code plan} with all derived data that its cost depends on. */
    P annotatePlan(P plan);

    double calculateCost(P annotatedPlan);

    List<R> extractRules(P annotatedPlan);

    P applyRule(R rule, P annotatedPlan);

    /** Returns a key that is equal for two plans if the rules applied to neither would change their costs equally. */
    Object getSignature(P annotatedPlan);
}
