package org.roses.core.language;

import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.roses.core.Lists;
import org.roses.core.language.grammar.RosesParser.ComparisonContext;
import org.roses.core.language.grammar.RosesParser.ConjunctContext;
import org.roses.core.language.grammar.RosesParser.ContainsContext;
import org.roses.core.language.grammar.RosesParser.FactorContext;
import org.roses.core.language.grammar.RosesParser.FieldContext;
import org.roses.core.language.grammar.RosesParser.OperandContext;
import org.roses.core.language.grammar.RosesParser.PredicateContext;
import org.roses.core.language.grammar.RosesParser.SimilarContext;
import org.roses.core.language.grammar.RosesParser.SimilarToContext;
import org.roses.core.syntax.Condition;
import org.roses.core.syntax.Condition.Argument;
import org.roses.core.syntax.Condition.Operand;
import org.roses.core.syntax.SourcePosition;
import org.roses.core.syntax.SyntaxToken;

/** Converts the ANTLR parse tree of a predicate to a {@link Condition}. */
final class ConditionBuilder {
    private final SyntaxBuilder syntaxBuilder;

    ConditionBuilder(SyntaxBuilder syntaxBuilder) {
        this.syntaxBuilder = syntaxBuilder;
    }

    Condition buildPredicate(PredicateContext predicate) {
        return predicate.getChildCount() == 1
                ? buildConjunct(predicate.conjunct(0))
                : new Condition.Any(Lists.map(predicate.conjunct(), this::buildConjunct));
    }

    private Condition buildConjunct(ConjunctContext conjunct) {
        return conjunct.getChildCount() == 1
                ? buildFactor(conjunct.factor(0))
                : new Condition.All(Lists.map(conjunct.factor(), this::buildFactor));
    }

    private Condition buildFactor(FactorContext factor) {
        if (factor.operand() != null) {
            Condition test = buildTest(buildOperand(factor.operand()), factor);
            return factor.NOT() == null ? test : new Condition.Negated(test);
        }
        if (factor.factor() != null) {
            return new Condition.Negated(buildFactor(factor.factor()));
        }
        Condition inner = buildPredicate(factor.predicate());
        return factor.VARIABLE() == null
                ? inner
                : new Condition.Scoped(syntaxBuilder.toSyntaxToken(factor.start), inner);
    }

    private Condition buildTest(Operand subject, FactorContext factor) {
        ContainsContext contains = factor.contains();
        if (contains != null) {
            return new Condition.Contains(
                    subject,
                    contains.operand() != null
                            ? List.of(buildOperand(contains.operand()))
                            : Lists.map(contains.STRING(), this::buildText));
        }
        ComparisonContext comparison = factor.comparison();
        if (comparison != null) {
            return new Condition.Comparison(
                    subject, syntaxBuilder.toSyntaxToken(comparison.operator), buildArgument(comparison));
        }
        SimilarToContext similarTo = factor.similarTo();
        if (similarTo != null) {
            Condition.TextArgument argument =
                    similarTo.operand() != null ? buildOperand(similarTo.operand()) : buildText(similarTo.STRING());
            return new Condition.SimilarTo(subject, buildSimilar(similarTo.similar()), argument);
        }
        return factor.matches() != null
                ? new Condition.Matches(subject, syntaxBuilder.toSyntaxToken(factor.matches().stop))
                : new Condition.Exists(subject);
    }

    private Argument buildArgument(ComparisonContext comparison) {
        if (comparison.operand() != null) {
            return buildOperand(comparison.operand());
        }
        if (comparison.duration() != null) {
            return new Condition.RelativeDate(
                    syntaxBuilder.toSyntaxToken(comparison.duration().start),
                    syntaxBuilder.toSyntaxToken(comparison.duration().stop));
        }
        return comparison.number() != null
                ? new Condition.NumberLiteral(syntaxBuilder.toSyntaxToken(comparison.stop))
                : buildText(comparison.STRING());
    }

    private Condition.TextArgument buildText(TerminalNode string) {
        return new Condition.StringLiteral(syntaxBuilder.toSyntaxToken(string.getSymbol()));
    }

    private Operand buildOperand(OperandContext operand) {
        return buildField(
                operand.field(), syntaxBuilder.toOptionalToken(operand.WINDOW()).map(SyntaxToken::position));
    }

    Operand buildField(FieldContext field, Optional<SourcePosition> window) {
        return new Operand(
                window, syntaxBuilder.toSyntaxToken(field.start), syntaxBuilder.toOptionalToken(field.STRING()));
    }

    Condition.Similar buildSimilar(SimilarContext similar) {
        return new Condition.Similar(
                Optional.ofNullable(similar.number()).map(number -> syntaxBuilder.toSyntaxToken(number.start)));
    }
}
