/**
 * Joins and {@code distinct}s. Each partition runs an ordinary evaluator, whose item reader is a changelogged store of
 * the items that its windows need. Items are buffered for a grace period and evaluated in acquisition order.
 */
@NullMarked
package org.roses.cluster.operator;

import org.jspecify.annotations.NullMarked;
