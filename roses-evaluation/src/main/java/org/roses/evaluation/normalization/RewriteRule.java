package org.roses.evaluation.normalization;

import java.util.Optional;
import org.roses.core.algebra.PlanNode;

/** An algebraic equivalence, applied in one direction. A rule may assume that the operands are in normal form. */
interface RewriteRule {
    /** Returns the rewritten expression, or empty if the rule does not apply. */
    Optional<PlanNode> apply(PlanNode expression);
}
