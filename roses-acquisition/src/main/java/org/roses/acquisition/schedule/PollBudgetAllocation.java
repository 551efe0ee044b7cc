package org.roses.acquisition.schedule;

import java.util.List;
import java.util.function.DoublePredicate;

/** The two factors that make the combined poll intervals fit a request rate. */
record PollBudgetAllocation(double scale, double safeIntervalFactor) {
    /**
     * The share of the request rate that is reserved for the other sources, however many sources are about to saturate.
     */
    private static final double MIN_LATENCY_SHARE = 0.25;

    private static final double MAX_FACTOR = 1e15;
    private static final double PRECISION = 1.0001;

    /**
     * {@code maxRequestRate} is in requests per millisecond. Only a {@code strict} budget is enforced when that loses
     * items.
     */
    static PollBudgetAllocation fitToBudget(List<PollDemand> demands, double maxRequestRate, boolean strict) {
        double scale = Math.min(
                findMinimum(candidate -> computeRequestRate(demands, candidate, 1) <= maxRequestRate),
                findMinimum(candidate -> computeRequestRate(demands, candidate, Double.POSITIVE_INFINITY)
                        <= MIN_LATENCY_SHARE * maxRequestRate));
        return new PollBudgetAllocation(
                scale,
                strict ? findMinimum(candidate -> computeRequestRate(demands, scale, candidate) <= maxRequestRate) : 1);
    }

    /** Returns whether the intervals computed with {@code other} are accurate enough to keep. */
    boolean isCloseTo(PollBudgetAllocation other) {
        return Math.abs(Math.log(scale / other.scale))
                        + Math.abs(Math.log(safeIntervalFactor / other.safeIntervalFactor))
                < 0.05;
    }

    private static double computeRequestRate(List<PollDemand> demands, double scale, double safeIntervalFactor) {
        double requestRate = 0;
        for (PollDemand demand : demands) {
            requestRate += 1 / demand.computeInterval(scale, safeIntervalFactor);
        }
        return requestRate;
    }

    /** Returns the smallest value of at least 1 that satisfies {@code condition}, by bisection. */
    private static double findMinimum(DoublePredicate condition) {
        double low = 1;
        double high = condition.test(low) ? low : MAX_FACTOR;
        while (high > low * PRECISION) {
            double middle = Math.sqrt(low * high);
            if (condition.test(middle)) {
                high = middle;
            } else {
                low = middle;
            }
        }
        return high;
    }
}
