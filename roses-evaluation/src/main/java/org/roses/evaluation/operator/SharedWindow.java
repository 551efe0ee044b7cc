package org.roses.evaluation.operator;

import org.roses.core.MemoryLimits;
import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.cost.CostAccount;
import org.roses.evaluation.cost.CostKeys;
import org.roses.evaluation.window.Window;

/** A window, its plan, and the number of joins that use it. */
public final class SharedWindow {
    final PlanNode.Window plan;
    final CostAccount account;
    Window window;
    int referenceCount;

    SharedWindow(PlanNode.Window plan) {
        this.plan = plan;
        this.account = new CostAccount(CostKeys.ofWindow(plan));
        this.window = new Window(plan.size(), MemoryLimits.WINDOW_BYTES);
    }

    public PlanNode.Window getPlan() {
        return plan;
    }

    public PlanNode getStream() {
        return plan.stream();
    }

    public Window getWindow() {
        return window;
    }
}
