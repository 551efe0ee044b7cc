package org.roses.core.condition;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.Locale;
import org.roses.core.text.Literals;

/**
 * An atomic condition that can be pushed down to a search source.
 *
 * @param text the predicate that the term represents
 * @param fieldAndOperator for example {@code title contains}
 * @param value the URL parameter value before encoding; empty for {@code exists}
 */
public record SearchTerm(String text, String fieldAndOperator, String value, boolean negated) {
    /** Returns whether this term is an upper or lower bound. */
    public boolean isBound() {
        return !negated
                && (fieldAndOperator.endsWith("<")
                        || fieldAndOperator.endsWith("<=")
                        || fieldAndOperator.endsWith(">")
                        || fieldAndOperator.endsWith(">="));
    }

    /**
     * Returns the spelling by which a source may distinguish values of the same predicate. Word searches are
     * case-insensitive.
     */
    private String getSignificantSpelling() {
        return fieldAndOperator.endsWith("contains")
                ? value.toLowerCase(Locale.ROOT)
                : fieldAndOperator.endsWith(" =") ? value : "";
    }

    /** Returns {@code text}, followed by the spelling if it differs from the normalized value. */
    String getTextWithSpelling() {
        String spelling = getSignificantSpelling();
        return spelling.isEmpty() || text.endsWith(" " + spelling) || text.endsWith(Literals.quoteString(spelling))
                ? text
                : text + " as " + Literals.quoteString(spelling);
    }

    boolean implies(SearchTerm other) {
        if (text.equals(other.text)) {
            return getTextWithSpelling().equals(other.getTextWithSpelling());
        }
        if (!isBound() || !other.isBound() || !fieldAndOperator.equals(other.fieldAndOperator)) {
            return false;
        }
        int order = fieldAndOperator.startsWith("date")
                ? Instant.parse(value).compareTo(Instant.parse(other.value))
                : new BigDecimal(value).compareTo(new BigDecimal(other.value));
        return (fieldAndOperator.endsWith("<") || fieldAndOperator.endsWith("<=")) ? order < 0 : order > 0;
    }
}
