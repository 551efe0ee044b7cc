package org.roses.core.search;

import java.util.List;
import java.util.Optional;
import org.roses.core.condition.FieldSet;

/**
 * A grammar rule. Parentheses, {@code not}, and a sequence of {@code and} next to an {@code or} become anonymous rules,
 * which pass their values to the enclosing alternative.
 *
 * @param exports the fields of a response whose entire condition this rule derives, if declared
 */
public record GrammarRule(Kind kind, List<Alternative> alternatives, Optional<FieldSet> exports) {
    public enum Kind {
        NAMED,
        PARENTHESES,
        NEGATION,
        CONJUNCTION
    }

    /**
     * {@code template} contains {@code {1}}, {@code {2}} and so on for the values of the named rules and placeholders
     * in {@code symbols}.
     */
    public record Alternative(List<Symbol> symbols, String template) {}
}
