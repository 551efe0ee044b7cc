/**
 * The logical algebra: the semantics of a feed, independent of its syntax and execution.
 *
 * <p>A {@link org.roses.core.algebra.PlanNode} describes a stream, and a {@link org.roses.core.algebra.Predicate} a
 * condition on one item. Both are immutable, compare by value, and print in the query language. Each
 * {@link org.roses.core.algebra.Atom} implements the exact test that every index must agree with. The
 * indexes look up the terms that {@link org.roses.core.algebra.TermExtractor} derives from the atom.
 */
@NullMarked
package org.roses.core.algebra;

import org.jspecify.annotations.NullMarked;
