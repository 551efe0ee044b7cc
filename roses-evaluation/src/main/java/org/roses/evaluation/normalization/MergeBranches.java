package org.roses.evaluation.normalization;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.PlanNode.Filter;
import org.roses.core.algebra.PlanNode.Union;
import org.roses.core.algebra.Predicate;

/** {@code s[p] | s[q]} becomes {@code s[p or q]}, and {@code s | s[p]} becomes {@code s}. */
final class MergeBranches implements RewriteRule {
    @Override
    public Optional<PlanNode> apply(PlanNode expression) {
        if (!(expression instanceof Union union)) {
            return Optional.empty();
        }
        Map<PlanNode, List<Branch>> branchesByInput = Branch.of(union).stream()
                .collect(Collectors.groupingBy(Branch::input, LinkedHashMap::new, Collectors.toList()));
        if (branchesByInput.size() == union.operands().size()) {
            return Optional.empty();
        }
        List<PlanNode> merged = branchesByInput.values().stream()
                .map(MergeBranches::mergeSameInput)
                .toList();
        return Optional.of(merged.size() == 1 ? merged.get(0) : new Union(merged));
    }

    private static PlanNode mergeSameInput(List<Branch> branches) {
        List<Predicate> predicates =
                branches.stream().flatMap(branch -> branch.predicate().stream()).toList();
        PlanNode input = branches.get(0).input();
        return predicates.size() < branches.size() ? input : new Filter(input, Predicate.or(predicates));
    }
}
