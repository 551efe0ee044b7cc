package org.roses.evaluation.normalization;

import java.util.Optional;
import java.util.function.Function;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;

/** Replaces a name with the stream that it denotes. */
record ExpandReference(Function<Identifier, PlanNode> streamByName) implements RewriteRule {
    @Override
    public Optional<PlanNode> apply(PlanNode expression) {
        return expression instanceof PlanNode.Reference reference
                ? Optional.of(streamByName.apply(reference.name()))
                : Optional.empty();
    }
}
