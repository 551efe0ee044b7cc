package org.roses.evaluation.factorization;

/** The selectivity of clauses among the items that reach a node. Clauses are passed as sorted sets. */
public interface Selectivity {
    /** Returns the fraction of the items that satisfy all {@code clauses}. */
    double estimateFraction(int[] clauses);

    /** Returns the selectivity among the items that satisfy {@code clauses}. */
    Selectivity conditionOn(int[] clauses);
}
