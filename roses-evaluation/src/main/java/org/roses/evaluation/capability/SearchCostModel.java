package org.roses.evaluation.capability;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchEndpoint;
import org.roses.core.search.SearchRequest;
import org.roses.core.search.SourceCapabilities;

/** The cost model for search sources: k1 per request plus k2 per item. */
public record SearchCostModel(SourceCapabilities capabilities, CardinalityEstimator estimator) {
    /**
     * Returns the cost of fetching {@code itemCount} items. Each page is one request. Items beyond the paging capacity
     * count twice, so that such a request is split where possible.
     */
    public double computeCost(double itemCount) {
        SearchEndpoint endpoint = capabilities.getEndpoint();
        double pageCount = fitsOnePage(itemCount) ? 1 : Math.ceil(itemCount / endpoint.pageSize());
        return capabilities.getRequestCosts().perRequest() * pageCount
                + capabilities.getRequestCosts().perItem()
                        * (itemCount + Math.max(0, itemCount - endpoint.getMaxItemCount()));
    }

    /** Returns the cost of {@code request}, using its last observed result size if there is one. */
    public double getExpectedCost(SearchRequest request) {
        return computeCost(estimator.getExpectedCardinality(request.condition()));
    }

    boolean fitsOnePage(double itemCount) {
        return capabilities.getEndpoint().pageSize() == 0
                || itemCount <= capabilities.getEndpoint().pageSize();
    }

    /**
     * Returns the pure plans for {@code condition}: those {@code requests} whose responses export {@code fields} and
     * the fields needed to recheck the condition.
     */
    Stream<SourcePlan.Query> createQueryPlans(
            SearchCondition condition, List<SearchRequest> requests, Set<String> fields) {
        if (requests.isEmpty()) {
            return Stream.empty();
        }
        Set<String> requiredFields = condition.getOperands(SearchCondition.Kind.ALL).stream()
                .filter(operand -> !operand.isExact())
                .map(SearchCondition::getFields)
                .reduce(fields, FieldSet::unionNames);
        return requests.stream()
                .filter(request -> request.exports().containsAll(requiredFields))
                .map(request -> new SourcePlan.Query(
                        request,
                        condition,
                        requiredFields,
                        computeCost(estimator.estimateCardinality(request.condition()))));
    }

    /** Returns the plans that fetch all items and filter them locally. */
    Stream<SourcePlan> createFullScanPlans(
            SearchCondition condition, List<SearchRequest> unfilteredRequests, Set<String> fields) {
        return createQueryPlans(
                        SearchCondition.TRUE, unfilteredRequests, FieldSet.unionNames(fields, condition.getFields()))
                .map(fullScan -> SourcePlan.Select.of(condition, fullScan));
    }
}
