package org.roses.evaluation.operator;

import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.evaluation.cost.CostAccount;
import org.roses.evaluation.cost.CostKeys;
import org.roses.evaluation.window.Probe;

/** A reference-counted join condition on a window. Each item is probed once, however many feeds share the join. */
public final class SharedJoin {
    final SharedWindow window;
    final CostAccount account;
    Probe probe;
    int referenceCount;

    /** Identifies equivalent probes. An inner join and a left join have the same key. */
    public record Key(int windowId, Predicate condition, int maxMatches) {
        public static Key of(PlanNode.Join join) {
            return new Key(join.window().id(), join.condition(), join.getMaxMatches());
        }
    }

    SharedJoin(SharedWindow window, PlanNode.Join plan) {
        this.window = window;
        this.account = new CostAccount(CostKeys.ofJoin(plan));
        this.probe = Probe.of(plan);
        window.window.retainFields(probe.getWindowFields());
    }
}
