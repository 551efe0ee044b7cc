package org.roses.evaluation.pull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.roses.core.search.SearchRequest;
import org.roses.core.search.SearchRequirement;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.source.SearchRequestState;
import org.roses.evaluation.capability.SearchCostModel;
import org.roses.evaluation.capability.SourcePlan;

/**
 * The inputs of the last full optimization of one source's requests. While they remain valid, the plan is only updated
 * incrementally.
 */
final class PlanBaseline {
    private static final double TOLERANCE = 0.05;

    final Map<List<Object>, Optional<SourcePlan>> planCache = new HashMap<>();
    List<SearchRequest> requests = List.of();

    private final SearchCostModel costModel;
    private final Set<SearchRequirement> requirements;

    private final Set<SearchRequest> truncatedRequests;

    PlanBaseline(SearchCostModel costModel, List<SearchRequirement> requirements, List<SearchRequestState> history) {
        this.costModel = costModel;
        this.requirements = new HashSet<>(requirements);
        this.truncatedRequests = SearchRequestState.getTruncatedRequests(history);
    }

    boolean isValidFor(
            SourceCapabilities capabilities,
            List<SearchRequirement> currentRequirements,
            List<SearchRequestState> history) {
        long addedCount = currentRequirements.stream()
                .distinct()
                .filter(requirement -> !requirements.contains(requirement))
                .count();
        long droppedCount = requirements.size()
                + addedCount
                - currentRequirements.stream().distinct().count();
        List<SearchRequestState> activeStates =
                history.stream().filter(SearchRequestState::active).toList();
        double expectedCost = 0;
        double costError = 0;
        for (SearchRequestState requestState : activeStates) {
            double cost = costModel.getExpectedCost(requestState.request());
            expectedCost += cost;
            costError += requestState.complete()
                    ? Math.abs(costModel.computeCost(requestState.itemCount()) - cost)
                    : Math.max(0, costModel.computeCost(requestState.itemCount()) - cost);
        }
        return capabilities.equals(costModel.capabilities())
                && addedCount + droppedCount <= TOLERANCE * requirements.size()
                && costError <= TOLERANCE * expectedCost
                && truncatedRequests.containsAll(SearchRequestState.getTruncatedRequests(activeStates));
    }
}
