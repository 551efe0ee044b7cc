package org.roses.evaluation.normalization;

import java.util.Optional;
import java.util.stream.Stream;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.PlanNode.Union;

/** {@code (s | t) | u} becomes {@code s | t | u}. */
final class FlattenUnion implements RewriteRule {
    @Override
    public Optional<PlanNode> apply(PlanNode expression) {
        if (expression instanceof Union union && union.operands().stream().anyMatch(Union.class::isInstance)) {
            return Optional.of(new Union(union.operands().stream()
                    .flatMap(operand -> operand instanceof Union ? operand.operands().stream() : Stream.of(operand))
                    .toList()));
        }
        return Optional.empty();
    }
}
