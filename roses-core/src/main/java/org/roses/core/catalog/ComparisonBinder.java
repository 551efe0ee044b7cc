package org.roses.core.catalog;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Comparison;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Field.ElementPath;
import org.roses.core.algebra.Field.Standard;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.Predicate;
import org.roses.core.syntax.Condition;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.Durations;

/**
 * Binds one comparison operator according to its operand types. An empty result means that a diagnostic was reported.
 */
final class ComparisonBinder {
    private static final Pattern ISO_DATE = Pattern.compile(
            "(?i)(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?))? ?(Z|[-+]\\d\\d(?::?\\d\\d)?)?");

    private final SyntaxToken operator;
    private final DiagnosticCollector diagnostics;
    private final boolean negated;
    private final Comparison comparison;

    ComparisonBinder(SyntaxToken operator, DiagnosticCollector diagnostics) {
        this.operator = operator;
        this.diagnostics = diagnostics;
        this.negated = operator.isKeyword("<>") || operator.isKeyword("!=");
        this.comparison = negated ? Comparison.EQUAL : Comparison.of(operator.text());
    }

    Optional<Predicate> bindFields(Field left, Field right) {
        if (isDate(left) != isDate(right) || (isDate(left) && left.equals(right))) {
            return rejectDateComparison(operator);
        }
        if (comparison == Comparison.EQUAL) {
            return applyNegation(
                    new Atom.FieldComparison(left, new FieldComparator.Equality(left.isUrl() || right.isUrl()), right));
        }
        if (isDate(left)) {
            return applyNegation(new Atom.DateComparison(left, comparison, right));
        }
        return isElement(left) && isElement(right)
                ? applyNegation(new Atom.FieldComparison(left, new FieldComparator.NumericOrder(comparison), right))
                : rejectOrdering(isElement(left) ? right : left);
    }

    Optional<Predicate> bindString(Field field, SyntaxToken literal) {
        if (isDate(field)) {
            return bindDate(field, literal);
        }
        if (comparison == Comparison.EQUAL) {
            return applyNegation(Atom.Equals.of(field, literal.text()));
        }
        return isElement(field)
                ? rejectComparison(
                        literal,
                        "'" + operator.text() + "' compares an element with a number, which is written without quotes.")
                : rejectOrdering(field);
    }

    Optional<Predicate> bindNumber(Field field, SyntaxToken literal) {
        if (isElement(field)) {
            double number = Double.parseDouble(literal.text());
            return Double.isFinite(number)
                    ? applyNegation(new Atom.NumericComparison(field, comparison, number))
                    : rejectComparison(literal, "This number is too large.");
        }
        if (isDate(field)) {
            return rejectDateComparison(literal);
        }
        return comparison == Comparison.EQUAL
                ? rejectComparison(literal, "'" + field + "' is text, not a number. Put the value in quotes.")
                : rejectOrdering(field);
    }

    Optional<Predicate> bindAge(Field field, Condition.RelativeDate ago) {
        if (!isDate(field)) {
            return rejectComparison(ago.count(), "Only 'date' can be compared with a time ago.");
        }
        if (comparison == Comparison.EQUAL) {
            return rejectComparison(
                    operator, "A time ago is one instant. Write >= for what is newer, or < for what is older.");
        }
        return Durations.parse(ago.count().text() + " " + ago.unit().text())
                .<Predicate>map(age -> new Atom.AgeComparison(field, comparison, age))
                .or(() -> rejectComparison(ago.count(), "A time ago is at most 1000 years."));
    }

    /**
     * The literal denotes an interval of one day or one second. The item's date is compared with the bounds of that
     * interval.
     */
    private Optional<Predicate> bindDate(Field field, SyntaxToken literal) {
        Matcher matcher = ISO_DATE.matcher(literal.text().strip());
        if (!matcher.matches()) {
            return rejectComparison(literal, "A date is written like \"2026-11-01\" or \"2026-11-01T09:30:00+01:00\".");
        }
        Instant start;
        try {
            start = LocalDate.parse(matcher.group(1))
                    .atTime(LocalTime.parse(requireNonNullElse(matcher.group(2), "00:00")))
                    .toInstant(ZoneOffset.of(
                            requireNonNullElse(matcher.group(3), "Z").toUpperCase(Locale.ROOT)))
                    .truncatedTo(ChronoUnit.SECONDS);
        } catch (DateTimeException exception) {
            return rejectComparison(literal, "There is no such date or time.");
        }
        Predicate beforeStart = new Atom.Before(field, start);
        Predicate beforeEnd =
                new Atom.Before(field, start.plus(1, matcher.group(2) == null ? ChronoUnit.DAYS : ChronoUnit.SECONDS));
        return applyNegation(
                switch (comparison) {
                    case LESS -> beforeStart;
                    case LESS_OR_EQUAL -> beforeEnd;
                    case EQUAL -> Predicate.and(List.of(Predicate.not(beforeStart), beforeEnd));
                    case GREATER_OR_EQUAL -> Predicate.not(beforeStart);
                    case GREATER -> Predicate.not(beforeEnd);
                });
    }

    private static boolean isDate(Field field) {
        return field.baseField() == Standard.DATE;
    }

    private static boolean isElement(Field field) {
        return field.baseField() instanceof ElementPath;
    }

    private Optional<Predicate> applyNegation(Predicate predicate) {
        return Optional.of(negated ? Predicate.not(predicate) : predicate);
    }

    private Optional<Predicate> rejectDateComparison(SyntaxToken token) {
        return rejectComparison(
                token,
                "'date' is compared with a date in quotes, like \"2026-11-01\", with a time ago, like 3 days ago, or in a join with window.date.");
    }

    private Optional<Predicate> rejectOrdering(Field field) {
        return rejectComparison(
                operator,
                "'" + field + "' is text, so '" + operator.text()
                        + "' cannot be applied to it. Only dates and elements have an order.");
    }

    private Optional<Predicate> rejectComparison(SyntaxToken token, String message) {
        diagnostics.add(token, message);
        return Optional.empty();
    }
}
