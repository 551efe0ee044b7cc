package org.roses.evaluation.pull;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.Lists;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequest;
import org.roses.evaluation.capability.DistributiveRewriter;
import org.roses.evaluation.capability.SearchCostModel;

/** Merges requests with {@code or} where the source supports it and the cost decreases. */
final class RequestBatcher {
    /** A request is tried against this many of the latest batches, and as many for each of its conjuncts. */
    private static final int MAX_MERGE_CANDIDATES = 4;

    private final SearchCostModel costModel;
    private final ConjunctionIndex conjunctions;
    private final List<Batch> batches = new ArrayList<>();
    private final Map<SearchCondition, IntList> batchesByConjunct = new HashMap<>();

    /** A request and the conjunctions that depend on it. */
    private record Batch(SearchRequest request, RoaringBitmap conjunctions, double cost) {}

    private RequestBatcher(SearchCostModel costModel, ConjunctionIndex conjunctions) {
        this.costModel = costModel;
        this.conjunctions = conjunctions;
    }

    /** Returns requests that cover the same conjunctions as {@code requests}. Redundant requests are omitted. */
    static List<SearchRequest> batchRequests(
            Collection<SearchRequest> requests, SearchCostModel costModel, ConjunctionIndex conjunctions) {
        List<SearchRequest> batched = List.copyOf(requests);
        for (int previousSize = Integer.MAX_VALUE; batched.size() < previousSize; ) {
            previousSize = batched.size();
            RequestBatcher batcher = new RequestBatcher(costModel, conjunctions);
            batcher.removeRedundantRequests(batched).forEach(batcher::add);
            batched = Lists.map(batcher.batches, Batch::request);
        }
        return batched;
    }

    /** Removes the most expensive redundant requests first. */
    private List<Batch> removeRedundantRequests(List<SearchRequest> requests) {
        int[] coverCounts = new int[conjunctions.getConjunctions().size()];
        requests.forEach(request ->
                conjunctions.findCoveredBy(request).forEach((int conjunction) -> coverCounts[conjunction]++));
        List<Batch> required = new ArrayList<>();
        for (SearchRequest request : requests.stream()
                .sorted(Comparator.comparingDouble(costModel::getExpectedCost).reversed())
                .toList()) {
            RoaringBitmap covered = conjunctions.findCoveredBy(request);
            if (covered.stream().allMatch(conjunction -> coverCounts[conjunction] > 1)) {
                covered.forEach((int conjunction) -> coverCounts[conjunction]--);
            } else {
                required.add(new Batch(request, covered, costModel.getExpectedCost(request)));
            }
        }
        required.sort(Comparator.comparing(batch -> batch.request.condition()));
        return required;
    }

    private void add(Batch batch) {
        List<SearchCondition> conjuncts = batch.request.condition().getOperands(SearchCondition.Kind.ALL);
        int[] candidateIndexes = IntStream.concat(
                        conjuncts.stream()
                                .map(conjunct -> batchesByConjunct.getOrDefault(conjunct, IntList.of()))
                                .flatMapToInt(batchIndexes -> batchIndexes
                                        .subList(
                                                Math.max(0, batchIndexes.size() - MAX_MERGE_CANDIDATES),
                                                batchIndexes.size())
                                        .intStream()),
                        IntStream.range(Math.max(0, batches.size() - MAX_MERGE_CANDIDATES), batches.size()))
                .distinct()
                .toArray();
        for (int index : candidateIndexes) {
            Optional<Batch> merged = mergeBatches(batches.get(index), batch);
            if (merged.isPresent()) {
                batches.set(index, merged.get());
                return;
            }
        }
        conjuncts.forEach(conjunct -> batchesByConjunct
                .computeIfAbsent(conjunct, ignoredKey -> new IntArrayList())
                .add(batches.size()));
        batches.add(batch);
    }

    private Optional<Batch> mergeBatches(Batch left, Batch right) {
        List<SearchCondition> conditions = List.of(left.request.condition(), right.request.condition());
        RoaringBitmap dependents = RoaringBitmap.or(left.conjunctions, right.conjunctions);
        return Stream.of(DistributiveRewriter.factorCommonOperands(conditions), SearchCondition.anyOf(conditions))
                .distinct()
                .flatMap(condition -> costModel.capabilities().buildRequests(condition).stream())
                .map(request -> new Batch(request, dependents, costModel.getExpectedCost(request)))
                .filter(batch -> batch.cost < left.cost + right.cost)
                .filter(batch -> dependents.stream()
                        .allMatch(conjunction ->
                                conjunctions.getConjunctions().get(conjunction).isCoveredBy(batch.request)))
                .findFirst();
    }
}
