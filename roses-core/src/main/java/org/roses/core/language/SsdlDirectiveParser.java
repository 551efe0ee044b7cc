package org.roses.core.language;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Field.Standard;
import org.roses.core.algebra.Location;
import org.roses.core.condition.FieldSet;
import org.roses.core.language.grammar.SsdlLexer;
import org.roses.core.regex.Regex;
import org.roses.core.search.SearchEndpoint;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.SourcePosition;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.Durations;
import org.roses.core.text.SpellingSuggester;

/** Parses the SSDL statements that are not grammar rules. */
final class SsdlDirectiveParser {
    /**
     * N is an integer, X a non-negative number, S a string and U a time unit. Plural keywords also match their
     * singular.
     */
    private static final List<String> DIRECTIVE_PATTERNS = List.of(
            "endpoint S",
            "site S",
            "cost X per request , X per item",
            "size N items",
            "page size N items",
            "paging from N",
            "at most N pages",
            "catch up with at most N pages",
            "at most N terms",
            "rate N requests per N U",
            "poll every N U",
            "newest first",
            "revision matches S",
            "matches loosely",
            "matches substrings",
            "errors start with S",
            "not found means empty");

    private static final int MAX_TERMS = 100;
    private static final Pattern UNKNOWN_PLACEHOLDER = Pattern.compile("\\{(?!(?:query|page|start)})[^}]*}?");

    private final DiagnosticCollector diagnostics;
    private final Map<String, List<SyntaxToken>> argumentsByPattern = new HashMap<>();
    private final Map<SyntaxToken, FieldSet> exports = new LinkedHashMap<>();
    private final List<String> categories = new ArrayList<>();
    private List<Standard> coveredFields = Standard.ITEM_FIELDS;

    SsdlDirectiveParser(DiagnosticCollector diagnostics) {
        this.diagnostics = diagnostics;
    }

    void add(List<Lexeme> statement) {
        Lexeme keyword = statement.get(0);
        if (keyword.isKeyword("covers")) {
            List<Field> fields = parseFields(statement.subList(1, statement.size()));
            coveredFields =
                    Standard.ITEM_FIELDS.stream().filter(fields::contains).toList();
            if (fields.isEmpty() || !coveredFields.containsAll(fields)) {
                diagnostics.add(keyword.token(), "A search covers some of: title, description, author, category.");
            }
        } else if (keyword.isKeyword("categories")) {
            List<Lexeme> values = statement.stream()
                    .skip(1)
                    .filter(lexeme -> !lexeme.isKeyword(","))
                    .toList();
            if (values.isEmpty() || !values.stream().allMatch(Lexeme::isString)) {
                diagnostics.add(keyword.token(), "Expected syntax: categories \"cs.AI\", \"cs.CL\";");
            }
            values.forEach(value -> categories.add(value.getText()));
        } else if (keyword.isKeyword("exports")) {
            if (statement.size() < 4
                    || statement.get(1).type() != SsdlLexer.RULE
                    || !statement.get(2).isKeyword(":")) {
                diagnostics.add(keyword.token(), "This is written like: exports <by>: title, link, date;");
                return;
            }
            Set<String> names =
                    Field.getRequiredFieldNames(parseFields(statement.subList(3, statement.size())).stream());
            exports.put(statement.get(1).token(), new FieldSet(false, names));
        } else {
            parseDirective(statement);
        }
    }

    Map<SyntaxToken, FieldSet> getExports() {
        return exports;
    }

    /** Returns empty if the directive is missing, or after reporting that its regular expression is invalid. */
    Optional<Regex> compileRevisionPattern() {
        return findArgument("revision matches S", 0).flatMap(token -> {
            try {
                return Optional.of(Regex.compile(token.text()));
            } catch (RosesException exception) {
                diagnostics.add(token, RosesException.formatMessage(exception));
                return Optional.empty();
            }
        });
    }

    SourceCapabilities.RequestCosts getRequestCosts() {
        String costPattern = "cost X per request , X per item";
        return new SourceCapabilities.RequestCosts(
                getNumber(costPattern, 0, 10), getNumber(costPattern, 1, 1), getNumber("size N items", 0, 100_000));
    }

    SourceCapabilities.MatchOptions getMatchOptions() {
        boolean substrings = argumentsByPattern.containsKey("matches substrings");
        return new SourceCapabilities.MatchOptions(
                substrings || argumentsByPattern.containsKey("matches loosely"),
                substrings,
                coveredFields,
                List.copyOf(categories),
                (int) Math.min(MAX_TERMS, getNumber("at most N terms", 0, 32)));
    }

    /** Returns empty, after reporting a diagnostic, if the {@code endpoint} directive is missing. */
    Optional<SearchEndpoint> buildEndpoint(SourcePosition start, Optional<String> siteOverride) {
        Optional<SyntaxToken> templateToken = findArgument("endpoint S", 0);
        if (templateToken.isEmpty()) {
            diagnostics.add(
                    start,
                    "A description requires an endpoint URL, for example: endpoint \"https://shop.example/search?{query}\";");
            return Optional.empty();
        }
        Optional<String> site = siteOverride.or(() -> findArgument("site S", 0).map(SyntaxToken::text));
        String template = templateToken
                .get()
                .text()
                .replace("{site}", site.orElse("{site}").replaceFirst("/+$", ""))
                .strip();
        Optional<String> error =
                siteOverride.isPresent() && !templateToken.get().text().contains("{site}")
                        ? Optional.of("The endpoint URL has no {site} placeholder to replace.")
                        : validateTemplate(template);
        error.ifPresent(message -> diagnostics.add(templateToken.get(), message));
        int maxPages = (int) getNumber("at most N pages", 0, 10);
        return Optional.of(new SearchEndpoint(
                template,
                (int) getNumber("page size N items", 0, 0),
                (int) getNumber("paging from N", 0, template.contains("{page}") ? 1 : 0),
                maxPages,
                (int) getNumber("catch up with at most N pages", 0, maxPages),
                argumentsByPattern.containsKey("newest first"),
                getMinRequestInterval(),
                findArgument("errors start with S", 0).map(SyntaxToken::text).orElse(""),
                argumentsByPattern.containsKey("not found means empty"),
                findDuration("poll every N U", "poll every 1 day;")));
    }

    private static Optional<String> validateTemplate(String template) {
        Matcher placeholderMatcher = UNKNOWN_PLACEHOLDER.matcher(template);
        if (placeholderMatcher.find()) {
            return Optional.of(
                    placeholderMatcher.group().equals("{site}")
                            ? "This description needs a site after its name, as in \"wordpress https://example.org\"."
                            : "The endpoint URL supports only the placeholders {query}, {page}, {start} and {site}.");
        }
        if (!template.matches("(?is)https?://[^/?#{]+[/?][^#]*")
                || Location.Remote.parse(template).isEmpty()) {
            return Optional.of("The endpoint must be an http or https URL with a fixed host and no fragment.");
        }
        return template.contains("{query}")
                ? Optional.empty()
                : Optional.of("The endpoint URL requires a {query} placeholder for the condition.");
    }

    private Duration getMinRequestInterval() {
        String ratePattern = "rate N requests per N U";
        return findDuration(ratePattern, "rate 1 request per 3 seconds;")
                .orElse(Duration.ZERO)
                .dividedBy((long) getNumber(ratePattern, 0, 1));
    }

    /** Parses the last two arguments of the directive with {@code pattern}. An error message shows {@code example}. */
    private Optional<Duration> findDuration(String pattern, String example) {
        List<SyntaxToken> arguments = argumentsByPattern.get(pattern);
        if (arguments == null) {
            return Optional.empty();
        }
        SyntaxToken unit = arguments.getLast();
        Optional<Duration> duration =
                Durations.parse(arguments.get(arguments.size() - 2).text() + " " + unit.text());
        if (duration.isEmpty()) {
            diagnostics.add(unit, "Expected syntax: " + example);
        }
        return duration;
    }

    private void parseDirective(List<Lexeme> statement) {
        SyntaxToken keyword = statement.get(0).token();
        List<String> patterns = DIRECTIVE_PATTERNS.stream()
                .filter(pattern -> keyword.isKeyword(pattern.split(" ", 2)[0]))
                .toList();
        for (String pattern : patterns) {
            Optional<List<SyntaxToken>> values = matchPattern(pattern, statement);
            if (values.isPresent()) {
                if (argumentsByPattern.put(pattern, values.get()) != null) {
                    diagnostics.add(keyword, "This directive is specified twice.");
                }
                return;
            }
        }
        diagnostics.add(
                keyword,
                patterns.isEmpty()
                        ? "No statement starts with '" + keyword.text() + "'."
                                + SpellingSuggester.formatSuggestion(
                                        keyword.text(),
                                        Stream.concat(
                                                Stream.of("categories", "covers", "exports"),
                                                DIRECTIVE_PATTERNS.stream().map(pattern -> pattern.split(" ", 2)[0])))
                        : "Expected syntax: "
                                + String.join("; or ", patterns)
                                        .replace(" ,", ",")
                                        .replaceAll("[NX]", "10")
                                        .replace("U", "seconds")
                                        .replace("S", "\"…\"")
                                + (statement.stream().anyMatch(lexeme -> lexeme.isKeyword("0"))
                                        ? "; with a number above 0."
                                        : ";"));
    }

    private static Optional<List<SyntaxToken>> matchPattern(String pattern, List<Lexeme> statement) {
        List<String> parts = List.of(pattern.split(" "));
        List<SyntaxToken> values = new ArrayList<>();
        boolean matches = parts.size() == statement.size();
        for (int index = 0; matches && index < parts.size(); index++) {
            String part = parts.get(index);
            Lexeme lexeme = statement.get(index);
            matches = switch (part) {
                case "N" ->
                    !lexeme.isString()
                            && lexeme.getText().matches(pattern.startsWith("paging") ? "\\d{1,9}" : "[1-9]\\d{0,8}");
                case "X" -> !lexeme.isString() && lexeme.getText().matches("\\d{1,9}(\\.\\d+)?");
                case "S" -> lexeme.isString();
                case "U" -> !lexeme.isString();
                default -> lexeme.isKeyword(part) || lexeme.isKeyword(part.replaceFirst("s$", ""));
            };
            if (part.matches("[A-Z]")) {
                values.add(lexeme.token());
            }
        }
        return matches ? Optional.of(values) : Optional.empty();
    }

    private List<Field> parseFields(List<Lexeme> lexemes) {
        List<Field> fields = new ArrayList<>();
        for (Deque<Lexeme> remaining = new ArrayDeque<>(lexemes); !remaining.isEmpty(); ) {
            Lexeme lexeme = remaining.remove();
            if (!lexeme.isKeyword(",")) {
                lexeme.parseField(remaining, diagnostics).ifPresent(fields::add);
            }
        }
        return fields;
    }

    private Optional<SyntaxToken> findArgument(String pattern, int index) {
        return Optional.ofNullable(argumentsByPattern.get(pattern)).map(values -> values.get(index));
    }

    private double getNumber(String pattern, int index, double defaultValue) {
        return findArgument(pattern, index)
                .map(token -> Double.parseDouble(token.text()))
                .orElse(defaultValue);
    }
}
