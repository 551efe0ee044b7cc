package org.roses.evaluation.normalization;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;

/**
 * The planner's view of a feed, or of the input stream of a window.
 *
 * @param outputId the id under which the filter trees report its items: twice the feed or window id, plus one for a
 *     window
 */
public record StandingQuery(int outputId, Identifier name, PlanNode normalForm) {
    static StandingQuery ofFeed(int feedId, Identifier name, PlanNode normalForm) {
        return new StandingQuery(toFeedOutputId(feedId), name, normalForm);
    }

    public static StandingQuery ofWindow(PlanNode.Window window) {
        return new StandingQuery(2 * window.id() + 1, new Identifier("window " + window.id()), window.stream());
    }

    public static int toFeedOutputId(int feedId) {
        return 2 * feedId;
    }

    public static boolean isWindow(int outputId) {
        return (outputId & 1) == 1;
    }

    /** Returns the feed id or window id that {@code outputId} encodes. */
    public static int toTargetId(int outputId) {
        return outputId >> 1;
    }

    public int getTargetId() {
        return toTargetId(outputId);
    }

    /**
     * Returns the feed's output node if the feed has its own join or {@code distinct}. Empty for a stateless feed and
     * for an alias of a stateful feed.
     */
    public Optional<PlanNode.FeedOutput> getOutput() {
        return normalForm instanceof PlanNode.FeedOutput output && toFeedOutputId(output.getFeedId()) == outputId
                ? Optional.of(output)
                : Optional.empty();
    }

    /** Returns the part that the filter trees compute: everything except the joins and {@code distinct}. */
    public PlanNode getStatelessPart() {
        return getOutput().isPresent()
                ? getStatefulOperators().get(0).operands().getFirst()
                : normalForm;
    }

    /** Returns the windows of the feed's joins. */
    public List<PlanNode.Window> getWindows() {
        return getOutput().isPresent()
                ? getStatefulOperators().stream()
                        .filter(PlanNode.Join.class::isInstance)
                        .map(join -> ((PlanNode.Join) join).window())
                        .toList()
                : List.of();
    }

    /** Returns the feed's joins and {@code distinct}, in evaluation order. */
    public List<PlanNode.StatefulOperator> getStatefulOperators() {
        if (getOutput().isEmpty()) {
            return List.of();
        }
        Deque<PlanNode.StatefulOperator> operators = new ArrayDeque<>();
        for (PlanNode stream = getOutput().get().getBody();
                stream instanceof PlanNode.StatefulOperator operator;
                stream = stream.operands().getFirst()) {
            operators.addFirst(operator);
        }
        return List.copyOf(operators);
    }
}
