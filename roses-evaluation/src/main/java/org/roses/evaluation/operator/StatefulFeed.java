package org.roses.evaluation.operator;

import java.util.List;
import java.util.Optional;
import org.roses.core.algebra.PlanNode;

/** The operators that a feed applies to the items that pass its filters. */
public record StatefulFeed(PlanNode.FeedOutput output, List<JoinOperator> joins, Optional<DistinctOperator> distinct) {
    /** Returns whether a join has exhausted its account, so that the feed's results of this batch are invalid. */
    public boolean hasExhaustedJoin() {
        for (int index = 0; index < joins.size(); index++) {
            SharedJoin join = joins.get(index).sharedJoin();
            if (join.account.isExhausted() || join.window.account.isExhausted()) {
                return true;
            }
        }
        return false;
    }
}
