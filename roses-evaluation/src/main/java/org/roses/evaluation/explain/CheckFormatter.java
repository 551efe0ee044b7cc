package org.roses.evaluation.explain;

import java.util.List;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Predicate;
import org.roses.core.text.Phrase;
import org.roses.evaluation.clause.Check;
import org.roses.evaluation.clause.Check.Term;
import org.roses.evaluation.clause.Literal;

/** Formats checks in the syntax of the query language. */
final class CheckFormatter {
    private CheckFormatter() {}

    static String formatLiteral(int literal, List<Check> checks) {
        Predicate predicate = toPredicate(literal, checks);
        return predicate instanceof Predicate.Or ? "(" + predicate + ")" : predicate.toString();
    }

    private static Predicate toPredicate(int literal, List<Check> checks) {
        Check check = checks.get(Literal.getCheckId(literal));
        Predicate positive = switch (check) {
            case Term term -> toAtom(term);
            case Check.AnyOf anyOf ->
                Predicate.or(anyOf.literals()
                        .intStream()
                        .mapToObj(operand -> toPredicate(operand, checks))
                        .toList());
            case Check.AllOf allOf ->
                Predicate.and(allOf.literals()
                        .intStream()
                        .mapToObj(operand -> toPredicate(operand, checks))
                        .toList());
            case Check.Exact exact -> exact.atom();
        };
        return Literal.isNegated(literal) ? Predicate.not(positive) : positive;
    }

    private static Atom toAtom(Term term) {
        return switch (term.kind()) {
            case VALUE -> new Atom.Equals(term.field(), term.text(), term.text());
            case WORD, PHRASE ->
                new Atom.Contains(term.field(), Phrase.parse(term.text()).orElseThrow());
            case PREFIX ->
                new Atom.Contains(term.field(), Phrase.parse(term.text() + "*").orElseThrow());
            case WORD_FRAGMENT, FRAGMENT ->
                throw new IllegalArgumentException(
                        "A " + term.kind() + " term is valid only as a guard: " + term.text());
        };
    }
}
