package org.roses.evaluation.operator;

import org.roses.core.algebra.PlanNode;

/** One join of a feed. Other feeds may use the same {@code sharedJoin}. */
public record JoinOperator(PlanNode.Join plan, SharedJoin sharedJoin) {
    /** Creates a join that has its own window. */
    public static JoinOperator createUnshared(PlanNode.Join plan) {
        return new JoinOperator(plan, new SharedJoin(new SharedWindow(plan.window()), plan));
    }

    public SharedWindow getWindow() {
        return sharedJoin.window;
    }
}
