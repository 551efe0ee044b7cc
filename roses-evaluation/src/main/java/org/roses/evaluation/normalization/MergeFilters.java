package org.roses.evaluation.normalization;

import java.util.List;
import java.util.Optional;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.PlanNode.Filter;
import org.roses.core.algebra.Predicate;

/** {@code s[p][q]} becomes {@code s[p and q]}. */
final class MergeFilters implements RewriteRule {
    @Override
    public Optional<PlanNode> apply(PlanNode expression) {
        if (expression instanceof Filter outer && outer.input() instanceof Filter inner) {
            return Optional.of(new Filter(inner.input(), Predicate.and(List.of(inner.predicate(), outer.predicate()))));
        }
        return Optional.empty();
    }
}
