package org.roses.core.syntax;

import java.util.List;
import java.util.Optional;

/** The syntax tree of a predicate. */
public sealed interface Condition {
    /** Two or more conditions joined by {@code and}. */
    record All(List<Condition> operands) implements Condition {}

    /** Two or more conditions joined by {@code or}. */
    record Any(List<Condition> operands) implements Condition {}

    /** {@code not} before a condition or before the operator of a test. */
    record Negated(Condition operand) implements Condition {}

    /** {@code $w[…]}. */
    record Scoped(SyntaxToken variable, Condition condition) implements Condition {}

    /** A condition that tests a field. */
    sealed interface FieldTest extends Condition {}

    /** {@code title contains …}, with several arguments for {@code any (…)}. */
    record Contains(Operand subject, List<TextArgument> arguments) implements FieldTest {}

    /** {@code title matches "…"}. */
    record Matches(Operand subject, SyntaxToken pattern) implements FieldTest {}

    /** {@code title similar(0.6) …}. */
    record SimilarTo(Operand subject, Similar similar, TextArgument argument) implements FieldTest {}

    /** {@code date >= …}. */
    record Comparison(Operand subject, SyntaxToken operator, Argument argument) implements FieldTest {}

    /** {@code enclosure exists}. */
    record Exists(Operand subject) implements FieldTest {}

    /** The keyword {@code similar}, with its threshold if one is given. */
    record Similar(Optional<SyntaxToken> threshold) {}

    /** The right-hand side of a test. */
    sealed interface Argument {}

    /** An argument of {@code contains} or {@code similar}. */
    sealed interface TextArgument extends Argument {}

    /**
     * A field. {@code path} is present for {@code element}, and {@code window} is the position of a {@code window.}
     * prefix.
     */
    record Operand(Optional<SourcePosition> window, SyntaxToken field, Optional<SyntaxToken> path)
            implements TextArgument {}

    record StringLiteral(SyntaxToken literal) implements TextArgument {}

    record NumberLiteral(SyntaxToken literal) implements Argument {}

    /** {@code 3 days ago}. */
    record RelativeDate(SyntaxToken count, SyntaxToken unit) implements Argument {}
}
