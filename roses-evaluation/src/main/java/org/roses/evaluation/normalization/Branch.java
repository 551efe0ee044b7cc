package org.roses.evaluation.normalization;

import java.util.List;
import java.util.Optional;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;

/** One operand of a normal form: a source or a shared stream, and its optional filter. */
public record Branch(PlanNode input, Optional<Predicate> predicate) {
    public static List<Branch> of(PlanNode normalForm) {
        return normalForm instanceof PlanNode.Union union
                ? union.operands().stream().map(Branch::fromOperand).toList()
                : List.of(fromOperand(normalForm));
    }

    /** Returns 1 plus the number of atoms in the predicate. */
    public int size() {
        return 1 + predicate.map(Predicate::size).orElse(0);
    }

    private static Branch fromOperand(PlanNode operand) {
        return operand instanceof PlanNode.Filter filter
                ? new Branch(filter.input(), Optional.of(filter.predicate()))
                : new Branch(operand, Optional.empty());
    }
}
