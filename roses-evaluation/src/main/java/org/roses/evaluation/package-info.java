/**
 * Finds the feeds that an item belongs to. The entry point is {@link org.roses.evaluation.Evaluator}.
 *
 * <p>Each feed is rewritten to a union of filtered inputs ({@code normalization}). The predicates on one input are
 * converted to clause form ({@code clause}), arranged in a tree that evaluates shared clauses once
 * ({@code factorization}), and compiled to arrays in which an item's words index the few branches that it can match
 * ({@code filter}).
 */
@NullMarked
package org.roses.evaluation;

import org.jspecify.annotations.NullMarked;
