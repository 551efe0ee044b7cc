package org.roses.evaluation.capability;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchTerm;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.source.SearchRequestState;

/**
 * Estimates the number of items that a request returns, assuming independent terms. Each term starts from a default
 * selectivity, which is corrected by the observed results for its field and operator, and then for the term itself.
 * Immutable after construction.
 */
public final class CardinalityEstimator {
    private static final int FITTING_ITERATIONS = 6;

    private final Map<SearchCondition, Integer> observedCounts = new HashMap<>();
    private final Map<String, Double> factorsByTest = new HashMap<>();
    private final Map<String, Double> factorsByTerm = new HashMap<>();
    private final double totalItemCount;

    public CardinalityEstimator(SourceCapabilities capabilities, List<SearchRequestState> history) {
        history.stream()
                .filter(SearchRequestState::complete)
                .forEach(requestState ->
                        observedCounts.put(requestState.request().condition(), requestState.itemCount()));
        this.totalItemCount = observedCounts.containsKey(SearchCondition.TRUE)
                ? Math.max(1, requireNonNull(observedCounts.get(SearchCondition.TRUE)))
                : history.stream()
                        .mapToDouble(SearchRequestState::itemCount)
                        .reduce(capabilities.getRequestCosts().sourceSize(), Math::max);
        for (int iteration = 0; iteration < FITTING_ITERATIONS; iteration++) {
            fitCorrectionFactors(history, SearchTerm::fieldAndOperator, factorsByTest);
        }
        for (int iteration = 0; iteration < FITTING_ITERATIONS; iteration++) {
            fitCorrectionFactors(history, SearchTerm::text, factorsByTerm);
        }
    }

    /**
     * The estimate of a conjunction never exceeds that of any operand, and the estimate of a disjunction never exceeds
     * the sum of its operands. The pruning rules depend on this.
     */
    public double estimateCardinality(SearchCondition condition) {
        return totalItemCount * estimateSelectivity(condition);
    }

    /** Returns the observed item count of a request with {@code condition}, or else the estimate. */
    public double getExpectedCardinality(SearchCondition condition) {
        Integer observedCount = observedCounts.get(condition);
        return observedCount != null ? observedCount : estimateCardinality(condition);
    }

    private double estimateSelectivity(SearchCondition condition) {
        return switch (condition.getKind()) {
            case LITERAL -> estimateTermSelectivity(condition.getTerm().orElseThrow());
            case ALL -> multiplyOverChildren(condition, this::estimateSelectivity);
            case ANY -> 1 - multiplyOverChildren(condition, child -> 1 - estimateSelectivity(child));
        };
    }

    private double estimateTermSelectivity(SearchTerm term) {
        double selectivity = Math.min(
                1,
                getDefaultSelectivity(term)
                        * (term.negated() ? 1 : factorsByTest.getOrDefault(term.fieldAndOperator(), 1.0)));
        return Math.min(
                1, (term.negated() ? 1 - selectivity : selectivity) * factorsByTerm.getOrDefault(term.text(), 1.0));
    }

    private static double multiplyOverChildren(SearchCondition condition, ToDoubleFunction<SearchCondition> factor) {
        double product = 1;
        for (SearchCondition child : condition.getChildren()) {
            product *= factor.applyAsDouble(child);
        }
        return product;
    }

    /** Runs one iteration of proportional fitting. The conjuncts of a request share its estimation error. */
    private void fitCorrectionFactors(
            List<SearchRequestState> history, Function<SearchTerm, String> groupKey, Map<String, Double> factors) {
        Map<String, double[]> sums = new HashMap<>();
        for (SearchRequestState requestState : history) {
            SearchCondition condition = requestState.request().condition();
            double estimatedCount = estimateCardinality(condition);
            // The size of a truncated result is only a lower bound.
            double actualCount = requestState.complete()
                    ? requestState.itemCount()
                    : Math.max(estimatedCount, 2.0 * requestState.itemCount());
            condition
                    .getLiterals()
                    .map(literal -> literal.getTerm().orElseThrow())
                    .filter(term -> !term.negated())
                    .map(groupKey)
                    .distinct()
                    .forEach(key -> {
                        double[] sum = sums.computeIfAbsent(key, ignoredKey -> new double[] {0.5, 0.5, 1});
                        sum[0] += actualCount;
                        sum[1] += estimatedCount;
                        sum[2] = Math.max(
                                sum[2],
                                condition.getOperands(SearchCondition.Kind.ALL).size());
                    });
        }
        sums.forEach((key, sum) ->
                factors.merge(key, Math.pow(sum[0] / sum[1], 1 / sum[2]), (factor, correction) -> factor * correction));
    }

    private static double getDefaultSelectivity(SearchTerm term) {
        if (term.isBound() || term.fieldAndOperator().endsWith("exists")) {
            return 0.4;
        }
        if (term.fieldAndOperator().endsWith("=")) {
            return term.fieldAndOperator().matches("(link|links|enclosure|title) =") ? 0.00001 : 0.01;
        }
        return term.value().contains(" ") ? 0.0005 : 0.002;
    }
}
