package org.roses.evaluation.preview;

import java.util.BitSet;
import java.util.List;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.item.JoinMatch;
import org.roses.evaluation.retrieval.Interpreter;

/** Records which stateless steps keep one stored item. */
final class ItemTrace {
    private final AnalysedItem item;
    private final Interpreter.ItemMatcher matcher;
    private final BitSet keepingSteps = new BitSet();

    ItemTrace(PreviewPlan previewPlan, AnalysedItem item, Interpreter interpreter) {
        this.item = item;
        this.matcher = interpreter.createMatcher(item);
        for (Step step : previewPlan.getSteps()) {
            keepingSteps.set(
                    step.index(),
                    switch (step.kind()) {
                        case INPUT -> matcher.isInStream(step.expression());
                        case FILTER ->
                            isKeptBy(step.getFirstInput())
                                    && step.getPredicate().test(item);
                        case UNION -> step.inputs().stream().anyMatch(this::isKeptBy);
                        case WINDOW, JOIN, DISTINCT -> false;
                    });
        }
    }

    AnalysedItem getItem() {
        return item;
    }

    boolean isKeptBy(Step step) {
        return keepingSteps.get(step.index());
    }

    /** Returns the join matches that the item has after {@code step}, inherited from its input feeds. */
    List<JoinMatch> getJoinMatchesAfter(Step step) {
        if (!isKeptBy(step)) {
            return List.of();
        }
        return step.kind() == Preview.Kind.INPUT
                ? matcher.getJoinMatches(step.expression())
                : JoinMatch.merge(step.inputs().stream()
                        .flatMap(input -> getJoinMatchesAfter(input).stream())
                        .toList());
    }
}
