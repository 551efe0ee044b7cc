package org.roses.evaluation.preview;

/** The time limit of a preview. */
public interface TimeBudget {
    /** Returns the fraction of the budget that has elapsed: 0 at the start and 1 at the limit. */
    double getElapsedFraction();
}
