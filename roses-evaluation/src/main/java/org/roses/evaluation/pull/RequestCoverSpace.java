package org.roses.evaluation.pull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.roses.core.Lists;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequest;
import org.roses.evaluation.capability.SearchCostModel;
import org.roses.evaluation.capability.Subsets;
import org.roses.evaluation.optimizer.SearchSpace;

/**
 * The search space of request sets that cover a list of conjunctions. A plan is a set of selected shared requests, and
 * each conjunction that they do not cover uses its own cheapest request. A rule selects or deselects one request.
 */
public final class RequestCoverSpace implements SearchSpace<RequestCoverSpace.Cover, Integer> {
    /** The number of a conjunction's most selective operands whose subsets become candidates. */
    private static final int MAX_SUBSET_WIDTH = 5;

    // Indexed by candidate, in descending order of cost: the request, its cost, and the conjunctions that it covers.
    // Indexed by conjunction: its cheapest candidate.
    private final List<SearchRequest> requests;
    private final double[] costs;
    private final int[][] coveredConjunctions;
    private final int[] cheapestCandidates;
    private final List<Integer> rules;

    /**
     * {@code lastRule} is the rule that produced this plan. After annotation, {@code covered} contains the conjunctions
     * that the selected requests cover.
     */
    public record Cover(BitSet selected, int lastRule, BitSet covered) {}

    private RequestCoverSpace(
            ConjunctionIndex conjunctions, Collection<SearchRequest> candidates, SearchCostModel costModel) {
        this.requests = candidates.stream()
                .map(request -> Map.entry(request, -costModel.getExpectedCost(request)))
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .toList();
        this.costs = requests.stream().mapToDouble(costModel::getExpectedCost).toArray();
        this.coveredConjunctions = requests.stream()
                .map(request -> conjunctions.findCoveredBy(request).toArray())
                .toArray(int[][]::new);
        this.cheapestCandidates = new int[conjunctions.getConjunctions().size()];
        for (int candidate = 0; candidate < coveredConjunctions.length; candidate++) {
            for (int conjunction : coveredConjunctions[candidate]) {
                cheapestCandidates[conjunction] = candidate;
            }
        }
        this.rules = IntStream.range(0, coveredConjunctions.length)
                .filter(candidate -> costs[candidate]
                        < Arrays.stream(coveredConjunctions[candidate])
                                .map(conjunction -> cheapestCandidates[conjunction])
                                .distinct()
                                .mapToDouble(cheapestCandidate -> costs[cheapestCandidate])
                                .sum())
                .boxed()
                .toList();
    }

    /**
     * The candidates are the conjunctions' default requests, the requests for subsets of each conjunction's operands,
     * and their batched combinations.
     */
    static RequestCoverSpace of(ConjunctionIndex conjunctions, SearchCostModel costModel) {
        Set<SearchRequest> candidates =
                new LinkedHashSet<>(Lists.map(conjunctions.getConjunctions(), Conjunction::defaultRequest));
        Set<SearchCondition> visited = new HashSet<>();
        for (Conjunction conjunction : conjunctions.getConjunctions()) {
            List<SearchCondition> operands =
                    conjunction.condition().toPushedDownCondition().getOperands(SearchCondition.Kind.ALL).stream()
                            .sorted(Comparator.comparingDouble(costModel.estimator()::estimateCardinality))
                            .limit(MAX_SUBSET_WIDTH)
                            .toList();
            IntStream.range(0, 1 << operands.size())
                    .mapToObj(mask -> Subsets.of(SearchCondition.Kind.ALL, operands, mask))
                    .filter(visited::add)
                    .forEachOrdered(broaderCondition ->
                            candidates.addAll(costModel.capabilities().buildRequests(broaderCondition)));
        }
        RequestCoverSpace unbatchedSpace = new RequestCoverSpace(conjunctions, candidates, costModel);
        if (candidates.addAll(RequestBatcher.batchRequests(
                unbatchedSpace.getRequests(unbatchedSpace.annotatePlan(unbatchedSpace.getInitialPlan())),
                costModel,
                conjunctions))) {
            return new RequestCoverSpace(conjunctions, candidates, costModel);
        }
        return unbatchedSpace;
    }

    @Override
    public Cover getInitialPlan() {
        return new Cover(new BitSet(), -1, new BitSet());
    }

    /** Deselects the requests that the others make redundant, in descending order of cost. */
    @Override
    public Cover annotatePlan(Cover plan) {
        int[] coverCounts = new int[cheapestCandidates.length];
        BitSet selected = (BitSet) plan.selected.clone();
        BitSet covered = new BitSet(cheapestCandidates.length);
        for (int candidate = selected.nextSetBit(0); candidate >= 0; candidate = selected.nextSetBit(candidate + 1)) {
            for (int conjunction : coveredConjunctions[candidate]) {
                coverCounts[conjunction]++;
                covered.set(conjunction);
            }
        }
        for (int candidate = selected.nextSetBit(0); candidate >= 0; candidate = selected.nextSetBit(candidate + 1)) {
            if (candidate != plan.lastRule && isRedundant(coveredConjunctions[candidate], coverCounts)) {
                selected.clear(candidate);
                for (int conjunction : coveredConjunctions[candidate]) {
                    coverCounts[conjunction]--;
                }
            }
        }
        return new Cover(selected, plan.lastRule, covered);
    }

    @Override
    public double calculateCost(Cover plan) {
        BitSet issued = getIssuedRequests(plan);
        double cost = 0;
        for (int candidate = issued.nextSetBit(0); candidate >= 0; candidate = issued.nextSetBit(candidate + 1)) {
            cost += costs[candidate];
        }
        return cost;
    }

    /** Returns the requests that cost less than the requests they could replace. */
    @Override
    public List<Integer> extractRules(Cover plan) {
        return rules;
    }

    @Override
    public Cover applyRule(Integer rule, Cover plan) {
        BitSet selected = (BitSet) plan.selected.clone();
        selected.flip(rule);
        return new Cover(selected, rule, plan.covered);
    }

    @Override
    public Object getSignature(Cover plan) {
        return plan.covered;
    }

    List<SearchRequest> getRequests(Cover plan) {
        return getIssuedRequests(plan).stream().mapToObj(requests::get).toList();
    }

    private BitSet getIssuedRequests(Cover plan) {
        BitSet issued = (BitSet) plan.selected.clone();
        for (int conjunction = plan.covered.nextClearBit(0);
                conjunction < cheapestCandidates.length;
                conjunction = plan.covered.nextClearBit(conjunction + 1)) {
            issued.set(cheapestCandidates[conjunction]);
        }
        return issued;
    }

    private static boolean isRedundant(int[] conjunctionIndexes, int[] coverCounts) {
        for (int conjunction : conjunctionIndexes) {
            if (coverCounts[conjunction] < 2) {
                return false;
            }
        }
        return true;
    }
}
