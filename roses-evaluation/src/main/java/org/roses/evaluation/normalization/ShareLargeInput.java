package org.roses.evaluation.normalization;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntSupplier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.PlanNode.Filter;
import org.roses.core.algebra.PlanNode.SharedStream;

/**
 * {@code large[p]} becomes {@code #1[p]}, so that the filter is not copied into each branch. Equal streams share one
 * id.
 */
final class ShareLargeInput implements RewriteRule {
    /** The maximum total of branches and atoms in a stream that is inlined at each reference. */
    static final int MAX_INLINED_SIZE = 24;

    private final Map<Object, SharedStream> sharedByBranches = WeakInterner.createMap();
    private final IntSupplier idGenerator;

    ShareLargeInput(IntSupplier idGenerator) {
        this.idGenerator = idGenerator;
    }

    @Override
    public Optional<PlanNode> apply(PlanNode expression) {
        if (expression instanceof Filter filter && isLarge(filter.input())) {
            return Optional.of(new Filter(shareIfLarge(filter.input()), filter.predicate()));
        }
        return Optional.empty();
    }

    PlanNode shareIfLarge(PlanNode normalForm) {
        return isLarge(normalForm)
                ? sharedByBranches.computeIfAbsent(
                        Set.copyOf(Branch.of(normalForm)),
                        branches -> new SharedStream(idGenerator.getAsInt(), normalForm))
                : normalForm;
    }

    private static boolean isLarge(PlanNode normalForm) {
        return !normalForm.operands().isEmpty()
                && Branch.of(normalForm).stream().mapToInt(Branch::size).sum() > MAX_INLINED_SIZE;
    }
}
