package org.roses.core.catalog;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Field.Standard;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.Predicate;
import org.roses.core.regex.Regex;
import org.roses.core.syntax.Condition;
import org.roses.core.syntax.Condition.Operand;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.Phrase;

/** Converts parsed conditions to predicates and rejects invalid conditions. Identically spelled atoms are interned. */
final class PredicateBinder {

    // A placeholder for a condition that failed to bind, so that the rest of the predicate is still validated.
    private static final Predicate INVALID = new Atom.Exists(Standard.ITEM);

    private final DiagnosticCollector diagnostics;
    private final boolean allowWindowFields;
    private final Map<Object, Predicate> atoms = new HashMap<>();

    private final Map<Field, Map<String, Predicate>> containsAtoms = new HashMap<>();
    private final Map<String, Regex> patterns = new HashMap<>();

    /** {@code allowWindowFields} is true for join conditions, where the {@code window.} qualifier is valid. */
    PredicateBinder(DiagnosticCollector diagnostics, boolean allowWindowFields) {
        this.diagnostics = diagnostics;
        this.allowWindowFields = allowWindowFields;
    }

    Predicate bindCondition(Condition condition) {
        return switch (condition) {
            case Condition.All all -> Predicate.and(Lists.map(all.operands(), this::bindCondition));
            case Condition.Any any -> Predicate.or(Lists.map(any.operands(), this::bindCondition));
            case Condition.Negated negated -> Predicate.not(bindCondition(negated.operand()));
            case Condition.Scoped scoped -> {
                bindCondition(scoped.condition());
                yield reportInvalid(
                        scoped.variable(),
                        scoped.variable().text()
                                + "[…] filters one term, so it is allowed only in the top-level 'and' list of 'where'.");
            }
            case Condition.Contains contains -> {
                Field field = bindTextField(contains.subject());
                yield Predicate.or(Lists.map(contains.arguments(), argument -> bindContains(field, argument)));
            }
            case Condition.Comparison comparison -> internAtom(bindComparison(comparison));
            case Condition.Matches matches -> internAtom(bindMatches(matches));
            case Condition.SimilarTo similarity -> internAtom(bindSimilar(similarity));
            case Condition.Exists exists -> internAtom(new Atom.Exists(bindField(exists.subject())));
        };
    }

    private Predicate internAtom(Predicate atom) {
        return atoms.computeIfAbsent(atom.getSpellingKey(), key -> atom);
    }

    private Predicate bindComparison(Condition.Comparison comparison) {
        ComparisonBinder binder = new ComparisonBinder(comparison.operator(), diagnostics);
        Field field = bindField(comparison.subject());
        Optional<Predicate> predicate = switch (comparison.argument()) {
            case Operand otherOperand -> binder.bindFields(field, bindField(otherOperand));
            case Condition.StringLiteral(SyntaxToken literal) -> binder.bindString(field, literal);
            case Condition.NumberLiteral(SyntaxToken literal) -> binder.bindNumber(field, literal);
            case Condition.RelativeDate ago -> binder.bindAge(field, ago);
        };
        return predicate.orElse(INVALID);
    }

    private Predicate bindMatches(Condition.Matches matches) {
        Field field = bindTextField(matches.subject());
        try {
            return new Atom.Matches(
                    field, patterns.computeIfAbsent(matches.pattern().text(), Regex::compile));
        } catch (RosesException exception) {
            return reportInvalid(matches.pattern(), RosesException.formatMessage(exception));
        }
    }

    private Predicate bindContains(Field field, Condition.TextArgument argument) {
        return switch (argument) {
            case Operand otherOperand ->
                new Atom.FieldComparison(field, new FieldComparator.Containment(), bindTextField(otherOperand));
            case Condition.StringLiteral(SyntaxToken literal) -> bindPhrase(field, literal);
        };
    }

    private Predicate bindPhrase(Field field, SyntaxToken literal) {
        Predicate atom = containsAtoms
                .computeIfAbsent(field, key -> new HashMap<>())
                .computeIfAbsent(
                        literal.text(),
                        text -> Phrase.parse(text)
                                .map(phrase -> internAtom(new Atom.Contains(field, phrase)))
                                .orElse(null));
        return atom != null
                ? atom
                : reportInvalid(literal, "'contains' requires a search phrase, but this string is empty.");
    }

    private Predicate bindSimilar(Condition.SimilarTo similarity) {
        Field field = bindTextField(similarity.subject());
        double threshold = bindThreshold(similarity.similar(), Atom.Similar.DEFAULT_THRESHOLD);
        return switch (similarity.argument()) {
            case Operand otherOperand ->
                new Atom.FieldComparison(field, new FieldComparator.Similar(threshold), bindTextField(otherOperand));
            case Condition.StringLiteral(SyntaxToken literal) -> Atom.Similar.of(field, literal.text(), threshold);
        };
    }

    double bindThreshold(Condition.Similar similar, double defaultThreshold) {
        double threshold = similar.threshold()
                .map(token -> Double.parseDouble(token.text()))
                .orElse(defaultThreshold);
        if (threshold <= 0 || threshold > 1) {
            diagnostics.add(similar.threshold().orElseThrow(), "A similarity is a number above 0 and at most 1.");
            return defaultThreshold;
        }
        return threshold;
    }

    Field bindTextField(Operand operand) {
        Field field = bindField(operand);
        if (field.baseField() == Standard.DATE) {
            diagnostics.add(
                    operand.field(),
                    "'date' is not text. Compare it, as in date >= \"2026-11-01\" or date >= 3 days ago.");
        }
        return field;
    }

    Field bindField(Operand operand) {
        if (operand.window().isPresent() && !allowWindowFields) {
            diagnostics.add(operand.window().get(), "'window.' is allowed only in the condition of a join.");
        }
        return operand.window().isPresent() ? new Field.WindowField(bindBaseField(operand)) : bindBaseField(operand);
    }

    private Field bindBaseField(Operand operand) {
        if (operand.path().isEmpty()) {
            return Standard.valueOf(operand.field().text().toUpperCase(Locale.ROOT));
        }
        SyntaxToken path = operand.path().get();
        return Field.ElementPath.parse(path.text()).orElseGet(() -> {
            diagnostics.add(
                    path, "An element is named like \"g:price\", or an attribute like \"media:content/@medium\".");
            return new Field.ElementPath(List.of(path.text()), "");
        });
    }

    private Predicate reportInvalid(SyntaxToken token, String message) {
        diagnostics.add(token, message);
        return INVALID;
    }
}
