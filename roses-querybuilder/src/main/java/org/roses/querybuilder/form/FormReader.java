package org.roses.querybuilder.form;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.roses.core.Lists;
import org.roses.core.language.ScriptParser;
import org.roses.core.syntax.Condition;
import org.roses.core.syntax.Query;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.core.syntax.Statement;
import org.roses.core.syntax.SyntaxToken;
import org.roses.querybuilder.form.FeedForm.Field;
import org.roses.querybuilder.form.FeedForm.Predicate;
import org.roses.querybuilder.form.FeedForm.Value;

/** Converts a statement to a form. */
public final class FormReader {
    private FormReader() {}

    /**
     * Throws a {@link ScriptException} unless {@code text} is exactly one {@code create feed} statement. Only the
     * syntax is checked.
     */
    public static FeedForm parse(String text) {
        Statement.Create create =
                ScriptParser.parseSingleFeed(new Script("request", text, Path.of(""), Script.Owner.API));
        Query query = create.query();
        return new FeedForm(
                create.name().text(),
                getTextOrEmpty(create.title()),
                create.isPublic(),
                create.orReplace(),
                convertUnion(query.union()),
                Lists.map(query.joins(), FormReader::convertJoin),
                convertToGroup(query.where()),
                query.distinct().map(FormReader::convertDistinct).orElse(null));
    }

    private static List<FeedForm.UnionTerm> convertUnion(List<Query.Term> terms) {
        return Lists.map(terms, term -> {
            Predicate filter = convertToGroup(term.filter());
            String variable = getTextOrEmpty(term.variable());
            return switch (term.input()) {
                case Query.NamedInput(SyntaxToken name) ->
                    new FeedForm.UnionTerm("name", name.text(), List.of(), filter, variable);
                case Query.LocationInput(SyntaxToken location) ->
                    new FeedForm.UnionTerm("location", location.text(), List.of(), filter, variable);
                case Query.Group group ->
                    new FeedForm.UnionTerm("group", "", convertUnion(group.union()), filter, variable);
            };
        });
    }

    private static FeedForm.Join convertJoin(Query.Join join) {
        return new FeedForm.Join(
                toLowerCase(join.kind()),
                convertWindow(join.window()),
                convertUnion(join.union()),
                getTextOrEmpty(join.variable()),
                convertToGroup(Optional.of(join.condition())),
                getTextOrEmpty(join.name()));
    }

    private static FeedForm.Distinct convertDistinct(Query.Distinct distinct) {
        return new FeedForm.Distinct(
                convertField(distinct.field()),
                distinct.similar().isPresent(),
                getTextOrEmpty(distinct.similar().flatMap(Condition.Similar::threshold)),
                distinct.window().map(FormReader::convertWindow).orElse(null));
    }

    private static FeedForm.Window convertWindow(Query.Window window) {
        return new FeedForm.Window(window.count().text(), toPlural(window.unit()));
    }

    private static Predicate convertToGroup(Optional<Condition> condition) {
        Predicate predicate = condition.map(FormReader::convertCondition).orElse(Predicate.group("all", List.of()));
        return predicate.field() == null && !predicate.operator().startsWith("$")
                ? predicate
                : Predicate.group("all", List.of(predicate));
    }

    private static Predicate convertCondition(Condition condition) {
        return switch (condition) {
            case Condition.All all -> Predicate.group("all", Lists.map(all.operands(), FormReader::convertCondition));
            case Condition.Any any -> Predicate.group("any", Lists.map(any.operands(), FormReader::convertCondition));
            case Condition.Scoped scoped -> {
                Predicate inner = convertCondition(scoped.condition());
                yield Predicate.group(
                        scoped.variable().text(), inner.operator().equals("all") ? inner.parts() : List.of(inner));
            }
            case Condition.Negated negated -> negatePredicate(convertCondition(negated.operand()));
            case Condition.FieldTest test -> convertFieldCondition(test);
        };
    }

    private static Predicate negatePredicate(Predicate inner) {
        return inner.operator().matches("contains|matches|similar|exists")
                ? new Predicate("not " + inner.operator(), List.of(), inner.field(), inner.values(), inner.threshold())
                : Predicate.group("none", inner.operator().equals("any") ? inner.parts() : List.of(inner));
    }

    private static Predicate convertFieldCondition(Condition.FieldTest condition) {
        return switch (condition) {
            case Condition.Contains contains ->
                createFieldPredicate(contains.subject(), "contains", contains.arguments(), "");
            case Condition.Matches matches ->
                createFieldPredicate(
                        matches.subject(), "matches", List.of(new Condition.StringLiteral(matches.pattern())), "");
            case Condition.SimilarTo similar ->
                createFieldPredicate(
                        similar.subject(),
                        "similar",
                        List.of(similar.argument()),
                        getTextOrEmpty(similar.similar().threshold()));
            case Condition.Comparison compares ->
                createFieldPredicate(
                        compares.subject(),
                        compares.operator().text().replace("!=", "<>"),
                        List.of(compares.argument()),
                        "");
            case Condition.Exists exists -> createFieldPredicate(exists.subject(), "exists", List.of(), "");
        };
    }

    private static Predicate createFieldPredicate(
            Condition.Operand subject,
            String operator,
            List<? extends Condition.Argument> arguments,
            String threshold) {
        return new Predicate(
                operator, List.of(), convertField(subject), Lists.map(arguments, FormReader::convertValue), threshold);
    }

    private static Value convertValue(Condition.Argument argument) {
        return switch (argument) {
            case Condition.Operand operand -> new Value("field", "", "", convertField(operand));
            case Condition.RelativeDate ago -> new Value("ago", ago.count().text(), toPlural(ago.unit()), null);
            case Condition.NumberLiteral number ->
                new Value("number", number.literal().text(), "", null);
            case Condition.StringLiteral text ->
                createStringValue(text.literal().text());
        };
    }

    private static Value createStringValue(String text) {
        return new Value(text.isEmpty() ? "empty" : "text", text, "", null);
    }

    private static Field convertField(Condition.Operand operand) {
        return new Field(
                toLowerCase(operand.field()),
                getTextOrEmpty(operand.path()),
                operand.window().isPresent());
    }

    private static String toPlural(SyntaxToken unit) {
        return toLowerCase(unit).replaceFirst("s?$", "s");
    }

    private static String toLowerCase(SyntaxToken keyword) {
        return keyword.text().toLowerCase(Locale.ROOT);
    }

    private static String getTextOrEmpty(Optional<SyntaxToken> token) {
        return token.map(SyntaxToken::text).orElse("");
    }
}
