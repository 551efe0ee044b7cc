package org.roses.evaluation.optimizer;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * The state of one search, and the operations that all strategies share. The search is seeded and has a step budget.
 */
final class SearchContext<P, R> {
    private static final double MIN_WEIGHT = 0.05;
    private static final double WEIGHT_DECAY = 0.7;

    private final SearchSpace<P, R> space;
    private final Random random;
    private final CostedPlan<P> initialPlan;
    private final Map<R, Double> weights = new HashMap<>();
    private CostedPlan<P> bestPlan;
    private long remainingSteps;

    /** An annotated plan and its cost. */
    record CostedPlan<P>(P plan, double cost) {}

    SearchContext(SearchSpace<P, R> space, long seed, long remainingSteps) {
        this.space = space;
        this.random = new Random(seed);
        this.remainingSteps = remainingSteps;
        P annotatedPlan = space.annotatePlan(space.getInitialPlan());
        this.initialPlan = new CostedPlan<>(annotatedPlan, space.calculateCost(annotatedPlan));
        this.bestPlan = initialPlan;
    }

    CostedPlan<P> getInitialPlan() {
        return initialPlan;
    }

    CostedPlan<P> getBestPlan() {
        return bestPlan;
    }

    long getRemainingSteps() {
        return remainingSteps;
    }

    boolean hasRemainingSteps() {
        return remainingSteps > 0;
    }

    Random getRandom() {
        return random;
    }

    List<R> extractRules(CostedPlan<P> plan) {
        return space.extractRules(plan.plan);
    }

    Object getSignature(CostedPlan<P> plan) {
        return space.getSignature(plan.plan);
    }

    /** Applies {@code rule} to {@code inputPlan}, which consumes one step. */
    CostedPlan<P> applyRule(R rule, CostedPlan<P> inputPlan) {
        remainingSteps--;
        P plan = space.annotatePlan(space.applyRule(rule, inputPlan.plan));
        CostedPlan<P> nextPlan = new CostedPlan<>(plan, space.calculateCost(plan));
        bestPlan = nextPlan.cost < bestPlan.cost ? nextPlan : bestPlan;
        return nextPlan;
    }

    /**
     * Applies each rule to {@code plan}, sets the rule's weight from its saving, and returns the rules in descending
     * order of savings.
     */
    List<R> rankRules(CostedPlan<P> plan) {
        List<R> rules = new ArrayList<>(extractRules(plan));
        Map<R, Double> savings = new HashMap<>();
        rules.forEach(rule -> savings.put(rule, plan.cost - applyRule(rule, plan).cost));
        double maxSaving = savings.values().stream().reduce(Double.MIN_NORMAL, Math::max);
        savings.forEach((rule, saving) -> weights.put(rule, Math.max(MIN_WEIGHT, saving / maxSaving)));
        rules.sort(Comparator.comparing(savings::get, Comparator.reverseOrder()));
        return rules;
    }

    /** Moves the weight of {@code rule} towards {@code reward}, which is between 0 and 1. */
    void updateRuleWeight(R rule, double reward) {
        weights.put(rule, Math.max(MIN_WEIGHT, WEIGHT_DECAY * getWeight(rule) + (1 - WEIGHT_DECAY) * reward));
    }

    /** Returns the rules of {@code plan} in a weighted random order (Efraimidis and Spirakis). */
    List<R> shuffleRulesByWeight(CostedPlan<P> plan) {
        return extractRules(plan).stream()
                .map(rule -> Map.entry(rule, -Math.log(1 - random.nextDouble()) / getWeight(rule)))
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .toList();
    }

    R pickRandomRule(CostedPlan<P> plan) {
        List<R> rules = extractRules(plan);
        return rules.get(random.nextInt(rules.size()));
    }

    /** Applies in order each rule that reduces the cost, and adds those rules to {@code appliedRules}. */
    CostedPlan<P> applyImprovingRules(CostedPlan<P> inputPlan, List<R> rules, Collection<R> appliedRules) {
        CostedPlan<P> plan = inputPlan;
        for (R rule : rules) {
            CostedPlan<P> nextPlan = applyRule(rule, plan);
            if (nextPlan.cost < plan.cost) {
                plan = nextPlan;
                appliedRules.add(rule);
            }
        }
        return plan;
    }

    private double getWeight(R rule) {
        return weights.getOrDefault(rule, 1.0);
    }
}
