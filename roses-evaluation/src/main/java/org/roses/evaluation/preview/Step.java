package org.roses.evaluation.preview;

import java.util.List;
import org.roses.core.Lists;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;

/**
 * One operator of a feed, as written in its definition.
 *
 * @param index the index of this step in the feed's steps
 * @param inputs earlier steps; for a join, the main stream and then the window
 * @param expression for an input, its normal form; for a filter, the filter with only this step's predicate; otherwise
 *     the operator
 * @param onMainStream true on the main stream, false on the input of a window
 */
record Step(int index, Preview.Kind kind, String text, List<Step> inputs, PlanNode expression, boolean onMainStream) {
    /** Returns whether the step's result depends only on the item itself. */
    boolean isStateless() {
        return switch (kind) {
            case INPUT, FILTER, UNION -> true;
            case WINDOW, JOIN, DISTINCT -> false;
        };
    }

    Step getFirstInput() {
        return inputs.get(0);
    }

    /** Returns the predicate of a filter, join or {@code distinct} step. */
    Predicate getPredicate() {
        return switch (expression) {
            case PlanNode.Filter filter -> filter.predicate();
            case PlanNode.StatefulOperator operator -> operator.condition();
            case PlanNode.Scan _,
                    PlanNode.Reference _,
                    PlanNode.MaterializedStream _,
                    PlanNode.Union _,
                    PlanNode.Window _ -> throw new IllegalStateException("A " + kind + " step has no predicate");
        };
    }

    Preview.StepCount toStepCount(long keptCount, long droppedCount) {
        return new Preview.StepCount(index, kind, text, Lists.map(inputs, Step::index), keptCount, droppedCount);
    }
}
