package org.roses.evaluation.optimizer;

import java.util.Map;

/** An algorithm that searches a {@link SearchSpace}. */
public interface SearchStrategy {
    /** Returns the strategies, keyed by their names in the settings. */
    static Map<String, SearchStrategy> getAllByName() {
        return Map.of(
                "exhaustive", new ExhaustiveSearch(),
                "dynamic", new DynamicProgrammingSearch(),
                "incremental", new GreedySearch(),
                "random", new RandomRestartSearch(),
                "annealing", new SimulatedAnnealingSearch(),
                "genetic", new GeneticSearch(),
                "ants", new AntColonySearch());
    }

    /**
     * The cheapest annotated plan found. {@code finished} is whether the search ended before its step budget was
     * exhausted.
     */
    record Result<P>(P plan, double cost, boolean finished) {}

    <P, R> void runSearch(SearchContext<P, R> context);

    /** Searches {@code space}. May exceed {@code maxSteps} by one pass over the rules. */
    default <P, R> Result<P> getOptimizedPlan(SearchSpace<P, R> space, long seed, long maxSteps) {
        SearchContext<P, R> context = new SearchContext<>(space, seed, maxSteps);
        if (!context.extractRules(context.getInitialPlan()).isEmpty()) {
            runSearch(context);
        }
        return new Result<>(context.getBestPlan().plan(), context.getBestPlan().cost(), context.hasRemainingSteps());
    }
}
