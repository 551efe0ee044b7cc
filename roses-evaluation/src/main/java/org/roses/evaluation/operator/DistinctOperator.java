package org.roses.evaluation.operator;

import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.window.Probe;

/** The {@code distinct} of a feed. Its window contains the items that the operator has emitted. */
public record DistinctOperator(PlanNode.Distinct plan, Probe probe, SharedWindow window) {
    /** Creates an operator whose window loads its earlier results from {@code output}. */
    public static DistinctOperator create(PlanNode.Distinct plan, PlanNode output) {
        Probe probe = Probe.of(plan);
        SharedWindow window = new SharedWindow(new PlanNode.Window(output, plan.size(), PlanNode.Window.UNPLANNED));
        window.window.retainFields(probe.getWindowFields());
        return new DistinctOperator(plan, probe, window);
    }
}
