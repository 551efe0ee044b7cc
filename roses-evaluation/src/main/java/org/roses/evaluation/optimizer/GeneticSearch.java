package org.roses.evaluation.optimizer;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A genetic algorithm over rule sets. A child applies its parents' rules and a few random rules in random order, and
 * keeps those that reduce the cost.
 */
final class GeneticSearch implements SearchStrategy {
    private static final int POPULATION_SIZE = 8;
    private static final int MUTATION_COUNT = 4;

    private record Individual<R>(Set<R> genes, double cost) {}

    @Override
    public <P, R> void runSearch(SearchContext<P, R> context) {
        List<Individual<R>> population =
                new ArrayList<>(List.of(createIndividual(context, context.rankRules(context.getInitialPlan()))));
        while (population.size() < POPULATION_SIZE && context.hasRemainingSteps()) {
            population.add(createIndividual(context, context.shuffleRulesByWeight(context.getInitialPlan())));
        }
        while (context.hasRemainingSteps()) {
            Set<R> genes = new LinkedHashSet<>();
            for (int parent = 0; parent < 2; parent++) {
                genes.addAll(population.get(context.getRandom().nextInt(population.size())).genes);
            }
            for (int mutation = 0; mutation < MUTATION_COUNT; mutation++) {
                genes.add(context.pickRandomRule(context.getInitialPlan()));
            }
            List<R> shuffledRules = new ArrayList<>(genes);
            Collections.shuffle(shuffledRules, context.getRandom());
            Individual<R> child = createIndividual(context, shuffledRules);
            if (population.stream().noneMatch(other -> other.genes.equals(child.genes))) {
                population.add(child);
                population.remove(Collections.max(population, Comparator.comparingDouble(Individual::cost)));
            }
        }
    }

    private static <P, R> Individual<R> createIndividual(SearchContext<P, R> context, List<R> rules) {
        Set<R> genes = new LinkedHashSet<>();
        return new Individual<>(
                genes,
                context.applyImprovingRules(context.getInitialPlan(), rules, genes)
                        .cost());
    }
}
