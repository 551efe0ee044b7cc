/**
 * Cost accounting and budgets.
 *
 * <p>Feeds share their work, so it is charged to what they share: an atom that the word lookups cannot decide, a window,
 * a join or a {@code distinct}. Each has an {@link org.roses.evaluation.cost.CostAccount} under a key from
 * {@link org.roses.evaluation.cost.CostKeys}. A feed that consists of word lookups has no account, and keys are resolved
 * to feeds only for a report, or after an account has exceeded its limit.
 */
@NullMarked
package org.roses.evaluation.cost;

import org.jspecify.annotations.NullMarked;
