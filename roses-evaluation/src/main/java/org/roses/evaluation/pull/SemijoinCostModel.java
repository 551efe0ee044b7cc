package org.roses.evaluation.pull;

import org.roses.core.search.SourceCapabilities;

/**
 * Compares fetching all of one side of a join with sending it the other side's join values and fetching only the
 * matches.
 *
 * @param otherSide the transfer that fetches the other side, which is the same in both cases
 */
record SemijoinCostModel(
        SourceCapabilities.RequestCosts requestCosts,
        Transfer otherSide,
        Transfer fullFetch,
        Transfer joinValues,
        Transfer reducedFetch) {
    record Transfer(double requestCount, double itemCount) {}

    double getCostWithoutSemijoin() {
        return getTransferCost(fullFetch) + getTransferCost(otherSide);
    }

    double getCostWithSemijoin() {
        return getTransferCost(joinValues) + getTransferCost(reducedFetch) + getTransferCost(otherSide);
    }

    private double getTransferCost(Transfer transfer) {
        return requestCosts.perRequest() * transfer.requestCount + requestCosts.perItem() * transfer.itemCount;
    }
}
