package org.roses.querybuilder.form;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.roses.core.text.Literals;
import org.roses.core.text.QuantityParser;
import org.roses.querybuilder.form.FeedForm.Field;
import org.roses.querybuilder.form.FeedForm.Predicate;
import org.roses.querybuilder.form.FeedForm.Value;

/** Prints a form as a statement. Incomplete parts are omitted so that the rest can be previewed. */
public final class FormPrinter {
    private static final int MAX_LINE_LENGTH = 60;
    private static final String INDENT = "\n  ";

    /** The text of a condition and its top-level connective, which is empty if there is none. */
    private record PrintedCondition(String text, String connective) {
        String parenthesizeFor(String outerConnective) {
            return connective.isEmpty() || (connective.equals("and") && outerConnective.equals("or"))
                    ? text
                    : "(" + text + ")";
        }
    }

    private FormPrinter() {}

    public static String printForm(FeedForm form) {
        StringBuilder text = new StringBuilder("create ")
                .append(form.replacing() ? "or replace " : "")
                .append(form.isPublic() ? "public " : "")
                .append("feed ")
                .append(form.name().replaceAll("^-+|-+$", ""))
                .append(form.title().isBlank() ? "" : " titled " + quote(form.title()))
                .append(INDENT)
                .append("from ")
                .append(printUnion(form.union()));
        form.joins()
                .forEach(join ->
                        printJoin(join).ifPresent(clause -> text.append(INDENT).append(clause)));
        printCondition(form.where(), true)
                .ifPresent(where -> text.append(INDENT).append("where ").append(where.text));
        FeedForm.Distinct distinct = form.distinct();
        if (distinct != null) {
            text.append(INDENT)
                    .append("distinct on ")
                    .append(distinct.similar() ? printSimilarOperator(distinct.threshold()) + " " : "")
                    .append(printField(distinct.field()))
                    .append(distinct.window() == null ? "" : " " + printWindow(distinct.window()));
        }
        return text.toString();
    }

    /** Quotes {@code text} and replaces line breaks, because a string literal cannot span lines. */
    public static String quote(String text) {
        return Literals.quoteString(text.replaceAll("[\r\n]+", " "));
    }

    private static String printUnion(List<FeedForm.UnionTerm> terms) {
        return terms.stream()
                .filter(term -> !term.kind().equals("group")
                        || !printUnion(term.union()).isEmpty())
                .map(term -> switch (term.kind()) {
                            case "group" -> "(" + printUnion(term.union()) + ")";
                            case "location" -> quote(term.text());
                            default -> term.text();
                        }
                        + printCondition(term.filter(), false)
                                .map(filter -> "[" + filter.text + "]")
                                .orElse("")
                        + (term.variable().isEmpty() ? "" : " as " + term.variable()))
                .collect(joining(" | "));
    }

    private static Optional<String> printJoin(FeedForm.Join join) {
        String union = printUnion(join.union());
        return printCondition(join.condition(), false)
                .filter(_ -> !union.isEmpty())
                .map(condition -> (join.kind().equals("join") ? "" : join.kind() + " ") + "join "
                        + printWindow(join.window()) + " on " + union + INDENT + "  with " + join.variable() + "["
                        + condition.text + "]" + (join.name().isEmpty() ? "" : " as " + join.name()));
    }

    private static String printWindow(FeedForm.Window window) {
        return "last " + printQuantity(window.count(), window.unit());
    }

    private static String printQuantity(String count, String unit) {
        return count + " " + (count.equals("1") ? unit.replaceFirst("s$", "") : unit);
    }

    /** If {@code topLevel} is set and the condition is long, prints each operand on its own line. */
    private static Optional<PrintedCondition> printCondition(Predicate predicate, boolean topLevel) {
        if (predicate.field() != null) {
            return printFieldPredicate(predicate, predicate.field()).map(text -> new PrintedCondition(text, ""));
        }
        List<PrintedCondition> parts = predicate.parts().stream()
                .flatMap(part -> printCondition(part, false).stream())
                .toList();
        if (parts.isEmpty()) {
            return Optional.empty();
        }
        String connective = predicate.operator().matches("any|none") ? "or" : "and";
        String separator =
                topLevel && parts.stream().mapToInt(part -> part.text.length()).sum() > MAX_LINE_LENGTH
                        ? INDENT + "  "
                        : " ";
        PrintedCondition joined = parts.size() == 1
                ? parts.get(0)
                : new PrintedCondition(
                        parts.stream()
                                .map(part -> part.parenthesizeFor(connective))
                                .collect(joining(separator + connective + " ")),
                        connective);
        return Optional.of(
                switch (predicate.operator()) {
                    case "all", "any" -> joined;
                    case "none" -> new PrintedCondition("not " + joined.parenthesizeFor("not"), "");
                    default -> new PrintedCondition(predicate.operator() + "[" + joined.text + "]", "");
                });
    }

    private static Optional<String> printFieldPredicate(Predicate predicate, Field field) {
        String subject = printField(field) + " "
                + predicate.operator().replace("similar", printSimilarOperator(predicate.threshold()));
        if (field.name().equals("element") && field.path().isEmpty()) {
            return Optional.empty();
        }
        if (predicate.operator().endsWith("exists")) {
            return Optional.of(subject);
        }
        List<String> values = predicate.values().stream()
                .filter(value -> value.field() != null
                        || !value.text().isEmpty()
                        || value.kind().equals("empty"))
                .map(FormPrinter::printValue)
                .toList();
        return values.stream()
                .findFirst()
                .map(first -> subject + " " + (values.size() == 1 ? first : "any (" + String.join(", ", values) + ")"));
    }

    private static String printValue(Value value) {
        return value.field() != null
                ? printField(value.field())
                : switch (value.kind()) {
                    case "number" -> printNumber(value.text());
                    case "ago" -> printQuantity(value.text(), value.unit()) + " ago";
                    default -> quote(value.text());
                };
    }

    /** Also accepts the formats of element values, such as the duration "1:00:00". */
    private static String printNumber(String input) {
        OptionalDouble parsed =
                input.matches("[-+]?[\\d.]+") ? OptionalDouble.empty() : QuantityParser.parse(input.strip());
        return parsed.isPresent() ? Literals.formatNumber(parsed.getAsDouble()) : input;
    }

    private static String printSimilarOperator(String threshold) {
        return threshold.isEmpty() ? "similar" : "similar(" + threshold + ")";
    }

    private static String printField(Field field) {
        return (field.inWindow() ? "window." : "")
                + field.name()
                + (field.name().equals("element") ? " " + quote(field.path()) : "");
    }
}
