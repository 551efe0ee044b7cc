/**
 * Arranges the predicates on one input in a tree, so that shared clauses are tested once.
 *
 * <p>A predicate is a set of clauses, extended with the weaker clauses that they imply
 * ({@link org.roses.evaluation.factorization.Subsumption}). A predicate then subsumes every superset. The cheapest plan
 * is a minimal Steiner tree in the graph of that relation, which is NP-hard to find. Each
 * {@link org.roses.evaluation.factorization.Factorizer} approximates it for a given
 * {@link org.roses.evaluation.factorization.CostModel}.
 */
@NullMarked
package org.roses.evaluation.factorization;

import org.jspecify.annotations.NullMarked;
