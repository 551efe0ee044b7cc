/**
 * A framework for search spaces that are too large to enumerate, after Liu, Laurent and Dang Ngoc (2012). A
 * {@link org.roses.evaluation.optimizer.SearchSpace} defines the plans and rules,
 * {@link org.roses.evaluation.optimizer.SearchContext} tracks the step budget, the rule weights and the best plan, and
 * a {@link org.roses.evaluation.optimizer.SearchStrategy} only chooses rules.
 */
@NullMarked
package org.roses.evaluation.optimizer;

import org.jspecify.annotations.NullMarked;
