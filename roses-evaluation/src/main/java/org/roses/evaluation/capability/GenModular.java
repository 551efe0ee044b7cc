package org.roses.evaluation.capability;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequest;
import org.roses.evaluation.factorization.GraphTooLargeException;

/**
 * The exhaustive planner, in four modules: rewrite the condition in every way, mark the subtrees that the source
 * supports, generate all plans, and cost them. The capability check covers the commutative rule, because it accepts
 * operands in any order.
 */
public final class GenModular {
    private final SearchCostModel costModel;
    private final List<SearchRequest> unfilteredRequests;

    private record MarkedNode(AssociativeRewriter.Tree tree, List<SearchRequest> requests, List<MarkedNode> children) {}

    /** A choice between complete plans and combinations of further choices. */
    private record Choice(List<SourcePlan> completePlans, List<Combination> combinations) {}

    private record Combination(SearchCondition selection, SearchCondition.Kind kind, List<Choice> inputs) {}

    public GenModular(SearchCostModel costModel) {
        this.costModel = costModel;
        this.unfilteredRequests = costModel.capabilities().buildRequests(SearchCondition.TRUE);
    }

    /**
     * Finds the cheapest plan. A rewritten form of {@code condition} that has too many trees is skipped.
     *
     * @throws GraphTooLargeException if {@code condition} itself has too many trees
     */
    public Optional<SourcePlan> findPlan(SearchCondition condition, Set<String> fields) {
        List<AssociativeRewriter.Tree> trees = new ArrayList<>();
        for (SearchCondition form : DistributiveRewriter.generateForms(condition)) {
            try {
                trees.addAll(AssociativeRewriter.generateTrees(form));
            } catch (GraphTooLargeException exception) {
                if (form.equals(condition)) {
                    throw exception;
                }
            }
        }
        return SourcePlan.selectCheapest(trees.stream()
                .map(this::markTree)
                .map(tree -> generatePlans(tree, fields))
                .flatMap(choice -> selectCheapestPlan(choice).stream()));
    }

    private MarkedNode markTree(AssociativeRewriter.Tree tree) {
        return new MarkedNode(
                tree,
                costModel.capabilities().buildRequests(tree.condition()),
                Lists.map(tree.children(), this::markTree));
    }

    private Choice generatePlans(MarkedNode node, Set<String> fields) {
        SearchCondition condition = node.tree.condition();
        List<SourcePlan> completePlans = Stream.concat(
                        costModel.createQueryPlans(condition, node.requests, fields),
                        costModel.createFullScanPlans(condition, unfilteredRequests, fields))
                .toList();
        List<Combination> combinations = new ArrayList<>();
        int fullMask = (1 << node.children.size()) - 1;
        for (int sentMask = node.tree.kind() == SearchCondition.Kind.ANY ? fullMask : 1;
                sentMask <= fullMask;
                sentMask++) {
            SearchCondition localCondition = SearchCondition.allOf(Lists.map(
                    Subsets.selectByMask(node.children, fullMask & ~sentMask), child -> child.tree.condition()));
            Set<String> requiredFields = FieldSet.unionNames(fields, localCondition.getFields());
            combinations.add(new Combination(
                    localCondition,
                    node.tree.kind(),
                    Lists.map(
                            Subsets.selectByMask(node.children, sentMask),
                            child -> generatePlans(child, requiredFields))));
        }
        return new Choice(completePlans, combinations);
    }

    private static Optional<SourcePlan> selectCheapestPlan(Choice choice) {
        return SourcePlan.selectCheapest(Stream.concat(
                choice.completePlans.stream(), choice.combinations.stream().flatMap(combination -> {
                    List<SourcePlan> inputs = combination.inputs.stream()
                            .flatMap(input -> selectCheapestPlan(input).stream())
                            .toList();
                    return inputs.size() < combination.inputs.size()
                            ? Stream.empty()
                            : Stream.of(SourcePlan.Select.of(
                                    combination.selection, SourcePlan.Combine.of(combination.kind, inputs)));
                })));
    }
}
