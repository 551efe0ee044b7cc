package org.roses.evaluation.capability;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequest;

/**
 * Finds the cheapest plan on canonical trees. Instead of rewriting by the associative and copy rules, it plans subsets
 * of each node's children and solves a set cover over them. Not thread-safe.
 */
public final class GenCompact {
    /**
     * The number of children whose subsets are all enumerated. {@code REDUCED_WIDTH} applies after {@code MAX_SUBSETS}
     * subsets.
     */
    private static final int MAX_WIDTH = 8;

    private static final int REDUCED_WIDTH = 2;
    private static final int MAX_SUBSETS = 20_000;

    private final SearchCostModel costModel;
    private final List<SearchRequest> unfilteredRequests;
    private final Set<FieldSet> availableFieldSets = new LinkedHashSet<>();
    private final Map<MemoKey, Optional<SourcePlan>> memo = new HashMap<>();
    private int subsetCount;

    private record MemoKey(SearchCondition condition, Set<String> fields) {}

    public GenCompact(SearchCostModel costModel) {
        this.costModel = costModel;
        this.unfilteredRequests = costModel.capabilities().buildRequests(SearchCondition.TRUE);
        // A union exports only the fields that all of its responses export.
        for (FieldSet exports : costModel.capabilities().getExports()) {
            List.copyOf(availableFieldSets).stream()
                    .limit(64)
                    .map(exports::intersect)
                    .forEach(availableFieldSets::add);
            availableFieldSets.add(exports);
        }
    }

    /** Finds a plan that returns the items satisfying {@code condition}, with {@code fields}. */
    public Optional<SourcePlan> findPlan(SearchCondition condition, Set<String> fields) {
        subsetCount = 0;
        memo.clear();
        return SourcePlan.selectCheapest(DistributiveRewriter.generateForms(condition).stream()
                .flatMap(tree -> findCheapestPlan(tree, fields).stream()));
    }

    private Optional<SourcePlan> findCheapestPlan(SearchCondition node, Set<String> fields) {
        MemoKey key = new MemoKey(node, fields);
        if (!memo.containsKey(key)) {
            memo.put(key, generatePlan(node, fields));
        }
        return requireNonNull(memo.get(key));
    }

    private Optional<SourcePlan> generatePlan(SearchCondition node, Set<String> fields) {
        if (node.equals(SearchCondition.FALSE)) {
            return Optional.of(SourcePlan.Combine.of(SearchCondition.Kind.ANY, List.of()));
        }
        Optional<SourcePlan.Query> purePlan = createPurePlans(node, fields).findFirst();
        // Pruning rule 1: no other plan uses fewer than one request, or fetches fewer items than the matching ones.
        if (purePlan.isPresent()
                && costModel.fitsOnePage(costModel
                        .estimator()
                        .estimateCardinality(purePlan.get().request().condition()))) {
            return Optional.of(purePlan.get());
        }
        int width = subsetCount < MAX_SUBSETS ? MAX_WIDTH : REDUCED_WIDTH;
        Optional<SourcePlan> impurePlan = switch (node.getKind()) {
            case LITERAL -> Optional.empty();
            case ANY -> planUnion(node, fields, width);
            case ALL -> node.equals(SearchCondition.TRUE) ? Optional.empty() : planIntersection(node, fields, width);
        };
        return SourcePlan.selectCheapest(Stream.of(
                        purePlan.stream(),
                        impurePlan.stream(),
                        costModel.createFullScanPlans(node, unfilteredRequests, fields))
                .flatMap(plans -> plans));
    }

    /** Covers the children of {@code node} in chunks of {@code width}. */
    private Optional<SourcePlan> planUnion(SearchCondition node, Set<String> fields, int width) {
        List<SourcePlan> plans = new ArrayList<>();
        for (int from = 0; from < node.getChildren().size(); from += width) {
            int to = Math.min(node.getChildren().size(), from + width);
            Optional<SourcePlan> plan =
                    planUnionChunk(node.getChildren().subList(from, to), fields, subsetCount < MAX_SUBSETS);
            if (plan.isEmpty()) {
                return plan;
            }
            plans.add(plan.get());
        }
        return Optional.of(SourcePlan.Combine.of(SearchCondition.Kind.ANY, plans));
    }

    private Optional<SourcePlan> planUnionChunk(
            List<SearchCondition> children, Set<String> fields, boolean combineChildren) {
        SetCover cover = new SetCover(children.size());
        for (int mask = 1; mask < 1 << children.size(); mask++) {
            int childMask = mask;
            if (Integer.bitCount(mask) == 1) {
                findCheapestPlan(children.get(Integer.numberOfTrailingZeros(mask)), fields)
                        .ifPresent(plan -> cover.addSubplan(childMask, plan));
            } else if (combineChildren) {
                SearchCondition subset = createSubset(SearchCondition.Kind.ANY, children, mask);
                Stream.concat(
                                createPurePlans(subset, fields),
                                costModel.createFullScanPlans(subset, unfilteredRequests, fields))
                        .forEach(plan -> cover.addSubplan(childMask, plan));
            }
        }
        return cover.findCheapestCover(SearchCondition.Kind.ANY);
    }

    /** Pushes down only the {@code width} most selective children of {@code node}. */
    private Optional<SourcePlan> planIntersection(SearchCondition node, Set<String> requiredFields, int width) {
        List<SearchCondition> rankedChildren = node.getChildren().size() <= width
                ? node.getChildren()
                : node.getChildren().stream()
                        .map(child -> Map.entry(
                                child, costModel.estimator().estimateCardinality(child.toPushedDownCondition())))
                        .sorted(Map.Entry.comparingByValue())
                        .map(Map.Entry::getKey)
                        .toList();
        List<SearchCondition> children = rankedChildren.subList(0, Math.min(width, rankedChildren.size()));
        SearchCondition residual =
                SearchCondition.allOf(rankedChildren.subList(children.size(), rankedChildren.size()));
        Set<String> fields = FieldSet.unionNames(requiredFields, residual.getFields());
        SetCover cover = new SetCover(children.size());
        for (int mask = 0; mask < 1 << children.size(); mask++) {
            int sentMask = mask;
            createPurePlans(createSubset(SearchCondition.Kind.ALL, children, mask), fields)
                    .forEach(query -> {
                        int localMask =
                                getTestableMask(children, query.request().exports()) & ~sentMask;
                        cover.addSubplan(
                                sentMask | localMask,
                                SourcePlan.Select.of(
                                        createSubset(SearchCondition.Kind.ALL, children, localMask), query));
                    });
        }
        for (int index = 0; index < children.size(); index++) {
            int child = 1 << index;
            for (FieldSet exportedFields : children.get(index).isLiteral() ? Set.<FieldSet>of() : availableFieldSets) {
                int localMask = getTestableMask(children, exportedFields) & ~child;
                SearchCondition selection = createSubset(SearchCondition.Kind.ALL, children, localMask);
                findCheapestPlan(children.get(index), FieldSet.unionNames(fields, selection.getFields()))
                        .ifPresent(plan -> cover.addSubplan(child | localMask, SourcePlan.Select.of(selection, plan)));
            }
        }
        return cover.findCheapestCover(SearchCondition.Kind.ALL).map(plan -> SourcePlan.Select.of(residual, plan));
    }

    private Stream<SourcePlan.Query> createPurePlans(SearchCondition condition, Set<String> fields) {
        return costModel.createQueryPlans(condition, costModel.capabilities().buildRequests(condition), fields);
    }

    private static int getTestableMask(List<SearchCondition> children, FieldSet exportedFields) {
        int mask = 0;
        for (int index = 0; index < children.size(); index++) {
            mask |= exportedFields.containsAll(children.get(index).getFields()) ? 1 << index : 0;
        }
        return mask;
    }

    private SearchCondition createSubset(SearchCondition.Kind kind, List<SearchCondition> children, int mask) {
        subsetCount++;
        return Subsets.of(kind, children, mask);
    }
}
