package org.roses.evaluation.normalization;

import java.util.Optional;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.PlanNode.Filter;
import org.roses.core.algebra.PlanNode.Union;

/** {@code (s | t)[p]} becomes {@code s[p] | t[p]}. */
final class PushFilterUnderUnion implements RewriteRule {
    @Override
    public Optional<PlanNode> apply(PlanNode expression) {
        if (expression instanceof Filter filter && filter.input() instanceof Union union) {
            return Optional.of(new Union(union.operands().stream()
                    .<PlanNode>map(operand -> new Filter(operand, filter.predicate()))
                    .toList()));
        }
        return Optional.empty();
    }
}
