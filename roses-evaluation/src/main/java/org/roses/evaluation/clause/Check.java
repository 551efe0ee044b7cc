package org.roses.evaluation.clause;

import it.unimi.dsi.fastutil.ints.IntList;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.TermQuery;

/** A boolean test on an item. Lists of literals are sorted. */
public sealed interface Check {
    /** A {@link TermQuery.Term} without its spelling, so that equal terms share one check. */
    record Term(Field field, TermQuery.Kind kind, String text) implements Check {}

    /** An atom that must be evaluated, but only on items that satisfy the cheaper {@code requiredLiterals}. */
    record Exact(Atom atom, IntList requiredLiterals) implements Check {}

    /** A clause (a disjunction of literals). An empty clause is false. */
    record AnyOf(IntList literals) implements Check {}

    /** A conjunction inside a clause, used where distributing it would produce too many clauses. */
    record AllOf(IntList literals) implements Check {}
}
