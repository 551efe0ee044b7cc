package org.roses.core.syntax;

import java.util.List;
import java.util.Optional;

/** The part of a statement after {@code from}. */
public record Query(List<Term> union, List<Join> joins, Optional<Condition> where, Optional<Distinct> distinct) {
    /** One operand of a union: {@code world[category = "science"] as $w}. */
    public record Term(Input input, Optional<Condition> filter, Optional<SyntaxToken> variable) {}

    /** The input of a term. */
    public sealed interface Input {}

    /** A source or a feed, by name. */
    public record NamedInput(SyntaxToken name) implements Input {}

    /** A source, by URL or file path. */
    public record LocationInput(SyntaxToken location) implements Input {}

    /** A union in parentheses. */
    public record Group(List<Term> union) implements Input {}

    /**
     * {@code left join last 3 weeks on friends with $f[title similar window.title] as talk}.
     *
     * @param kind the first keyword: join, left or anti
     */
    public record Join(
            SyntaxToken kind,
            Window window,
            List<Term> union,
            Optional<SyntaxToken> variable,
            Condition condition,
            Optional<SyntaxToken> name) {}

    /** {@code last 20 items} or {@code last 3 weeks}. */
    public record Window(SyntaxToken count, SyntaxToken unit) {}

    /** {@code distinct on similar title last 2 days}. */
    public record Distinct(
            SourcePosition start,
            Optional<Condition.Similar> similar,
            Condition.Operand field,
            Optional<Window> window) {}
}
