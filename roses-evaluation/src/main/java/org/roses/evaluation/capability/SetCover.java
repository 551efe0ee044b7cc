package org.roses.evaluation.capability;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roses.core.condition.SearchCondition;

/** Minimum-cost set cover of the children of one node. Sets of children are bit masks. */
final class SetCover {
    private final int childCount;
    private final Map<Integer, SourcePlan> subplans = new LinkedHashMap<>();

    SetCover(int childCount) {
        this.childCount = childCount;
    }

    /** Pruning rule 2: only the cheapest plan for each {@code childMask} is kept. */
    void addSubplan(int childMask, SourcePlan plan) {
        subplans.merge(childMask, plan, (existing, other) -> other.cost() < existing.cost() ? other : existing);
    }

    Optional<SourcePlan> findCheapestCover(SearchCondition.Kind kind) {
        List<Map.Entry<Integer, SourcePlan>> candidates = subplans.entrySet().stream()
                .filter(subplan -> !isDominated(subplan))
                .toList();
        // For each set of children: the minimum cost of covering it, and the index of the first subplan in that cover.
        double[] minCosts = new double[1 << childCount];
        int[] firstCandidates = new int[1 << childCount];
        for (int mask = 1; mask < minCosts.length; mask++) {
            minCosts[mask] = Double.POSITIVE_INFINITY;
            for (int index = 0; index < candidates.size(); index++) {
                int childMask = candidates.get(index).getKey();
                double cost = candidates.get(index).getValue().cost() + minCosts[mask & ~childMask];
                if ((childMask & Integer.lowestOneBit(mask)) != 0 && cost < minCosts[mask]) {
                    minCosts[mask] = cost;
                    firstCandidates[mask] = index;
                }
            }
        }
        if (minCosts[minCosts.length - 1] == Double.POSITIVE_INFINITY) {
            return Optional.empty();
        }
        List<SourcePlan> chosenPlans = new ArrayList<>();
        for (int mask = minCosts.length - 1;
                mask != 0;
                mask &= ~candidates.get(firstCandidates[mask]).getKey()) {
            chosenPlans.add(candidates.get(firstCandidates[mask]).getValue());
        }
        return Optional.of(SourcePlan.Combine.of(kind, chosenPlans));
    }

    /** Pruning rule 3: a subplan is dominated if another covers a superset of its children at no higher cost. */
    private boolean isDominated(Map.Entry<Integer, SourcePlan> subplan) {
        int childMask = subplan.getKey();
        return subplans.entrySet().stream()
                .anyMatch(other -> other.getKey() != childMask
                        && (other.getKey() & childMask) == childMask
                        && other.getValue().cost() <= subplan.getValue().cost());
    }
}
