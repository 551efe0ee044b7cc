package org.roses.evaluation.filter;

/**
 * The work done by matching, as operation counts instead of time.
 *
 * @param cost the total cost, in the cost model's unit
 * @param edgeCount the number of edges tested
 * @param atomCount the number of atoms that were evaluated because a lookup could not decide them
 */
public record MatchCounters(double cost, long edgeCount, long atomCount) {
    public static final MatchCounters ZERO = new MatchCounters(0, 0, 0);

    public MatchCounters plus(MatchCounters other) {
        return new MatchCounters(cost + other.cost, edgeCount + other.edgeCount, atomCount + other.atomCount);
    }
}
