package org.roses.core.catalog;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roses.core.Lists;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.core.text.Literals;
import org.roses.core.text.Phrase;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.Urls;

/**
 * Computes the digests that data directories of format 1 contain, so that they can be converted. Their text keeps
 * spelling variants, and omits wildcards between words, URL fragments and whether a threshold is written.
 */
public final class LegacyDigests {
    private LegacyDigests() {}

    /** {@code definitions} must be in topological order and include every referenced declaration. */
    public static Map<Identifier, Long> computeDigests(List<Definition> definitions) {
        Map<Identifier, Long> digests = new HashMap<>();
        DigestCalculator calculator = new DigestCalculator(
                name -> requireNonNull(digests.get(name)),
                LegacyDigests::formatPredicate,
                LegacyDigests::formatDistinct);
        for (Definition definition : definitions) {
            digests.put(definition.getName(), calculator.computeDigest(definition.declaration()));
        }
        return digests;
    }

    static String formatPredicate(Predicate predicate) {
        return switch (predicate) {
            case Predicate.And and ->
                String.join(
                        " and ",
                        Lists.map(and.operands(), operand -> formatOperand(operand, operand instanceof Predicate.Or)));
            case Predicate.Or or -> String.join(" or ", Lists.map(or.operands(), LegacyDigests::formatPredicate));
            case Predicate.Not not -> "not " + formatOperand(not.operand(), !(not.operand() instanceof Atom));
            case Atom.Implied implied -> "credited(" + formatPredicate(implied.inner()) + ")";
            case Atom.Contains contains ->
                contains.field() + " contains " + Literals.quoteString(formatPhrase(contains.phrase()));
            case Atom.Equals equals -> {
                String text = equals.field().isUrl()
                        ? Urls.normalize(equals.originalText())
                        : TokenizedText.ofKeepingVariants(equals.originalText()).getNormalizedText();
                yield equals.field() + " = " + Literals.quoteString(text);
            }
            case Atom.Similar similar ->
                similar.field() + " " + new FieldComparator.Similar(similar.threshold()) + " "
                        + Literals.quoteString(String.join(" ", similar.spellings()));
            case Atom atom -> atom.toString();
        };
    }

    private static String formatOperand(Predicate operand, boolean parenthesized) {
        return parenthesized ? "(" + formatPredicate(operand) + ")" : formatPredicate(operand);
    }

    private static String formatPhrase(Phrase phrase) {
        TokenizedText tokens = TokenizedText.ofKeepingVariants(phrase.getOriginalText());
        if (tokens.getWordCount() == 0) {
            return tokens.getNormalizedText();
        }
        String trailing = tokens.getTrailingPunctuation();
        if (trailing.endsWith("*")) {
            trailing = trailing.substring(0, trailing.length() - 1).stripTrailing();
            trailing += trailing.isEmpty() || trailing.endsWith("*") ? "*" : "";
        }
        return tokens.getLeadingPunctuation() + String.join(" ", tokens.toList()) + trailing;
    }

    private static String formatDistinct(PlanNode.Distinct distinct) {
        FieldComparator.Duplicate comparator =
                new FieldComparator.Duplicate(distinct.comparator().delegate(), false);
        return new PlanNode.Distinct(distinct.input(), distinct.field(), comparator, distinct.size()).formatClause();
    }
}
