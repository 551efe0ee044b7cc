package org.roses.core.language;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.roses.core.Lists;
import org.roses.core.algebra.Field;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.language.grammar.SsdlLexer;
import org.roses.core.search.Grammar;
import org.roses.core.search.GrammarRule;
import org.roses.core.search.Symbol;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.SourcePosition;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.SpellingSuggester;

/** Builds a grammar from SSDL rules and rejects invalid rules. */
final class GrammarBuilder {
    private static final String START_RULE = "<query>";
    private static final int MAX_SYMBOLS = 200;
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]*)}");

    private final DiagnosticCollector diagnostics;
    private final Map<String, RuleDefinition> definitions = new LinkedHashMap<>();
    private final List<String> ruleNames = new ArrayList<>(List.of(START_RULE));
    private final List<GrammarRule> anonymousRules = new ArrayList<>();
    private int placeholderCount;

    private record RuleDefinition(SyntaxToken name, List<List<Lexeme>> alternatives) {}

    GrammarBuilder(DiagnosticCollector diagnostics) {
        this.diagnostics = diagnostics;
    }

    void add(Lexeme name, List<List<Lexeme>> alternatives) {
        if (definitions.putIfAbsent(name.toLowerCase(), new RuleDefinition(name.token(), alternatives)) != null) {
            diagnostics.add(name.token(), name.getText() + " is defined twice. Put '|' between its alternatives.");
        } else if (!name.isKeyword(START_RULE)) {
            ruleNames.add(name.toLowerCase());
        }
    }

    Grammar build(SourcePosition start, Map<SyntaxToken, FieldSet> exports) {
        if (!definitions.containsKey(START_RULE)) {
            diagnostics.add(start, "A description needs the rule <query>, which is where its grammar starts.");
            diagnostics.throwIfAny();
        }
        Map<Integer, FieldSet> exportsByRule = new HashMap<>();
        exports.forEach((name, fields) -> {
            if (exportsByRule.put(getRuleIndex(name), fields) != null) {
                diagnostics.add(name, "The exports of " + name.text() + " are specified twice.");
            }
        });
        List<GrammarRule> rules = new ArrayList<>();
        for (String name : ruleNames) {
            RuleDefinition rule = requireNonNull(definitions.get(name));
            rules.add(new GrammarRule(
                    GrammarRule.Kind.NAMED,
                    Lists.map(rule.alternatives(), alternative -> parseAlternative(rule.name(), alternative)),
                    Optional.ofNullable(exportsByRule.get(rules.size()))));
        }
        rules.addAll(anonymousRules);
        diagnostics.throwIfAny();
        validateRulesTerminate(rules);
        return new Grammar(rules);
    }

    private static List<Lexeme> stripTemplate(List<Lexeme> alternative) {
        int size = alternative.size();
        return size >= 2 && alternative.get(size - 2).isKeyword("=>") ? alternative.subList(0, size - 2) : alternative;
    }

    private GrammarRule.Alternative parseAlternative(SyntaxToken rule, List<Lexeme> lexemes) {
        List<Lexeme> body = stripTemplate(lexemes);
        if (body.size() > MAX_SYMBOLS) {
            diagnostics.add(rule, "An alternative has at most " + MAX_SYMBOLS + " symbols.");
            return new GrammarRule.Alternative(List.of(), "");
        }
        placeholderCount = 0;
        Deque<Lexeme> remaining = new ArrayDeque<>(body);
        List<Symbol> symbols = parseSequence(remaining);
        if (!remaining.isEmpty()) {
            diagnostics.add(remaining.element().token(), "This closing parenthesis has no opening parenthesis.");
        }
        if (body.size() < lexemes.size()) {
            SyntaxToken template = lexemes.getLast().token();
            validatePlaceholders(template);
            return new GrammarRule.Alternative(symbols, template.text());
        }
        boolean isSingleRule = body.size() == 1 && body.get(0).type() == SsdlLexer.RULE;
        if (!isSingleRule && !body.isEmpty() && !symbols.equals(List.of(Symbol.Terminal.TRUE))) {
            diagnostics.add(
                    body.get(0).token(), "This alternative requires a URL template, for example: => \"q={1}\".");
        }
        return new GrammarRule.Alternative(symbols, isSingleRule ? "{1}" : "");
    }

    /**
     * The template must use every value. An omitted condition would be treated as implied although the source never
     * checked it.
     */
    private void validatePlaceholders(SyntaxToken template) {
        Set<String> actual = PLACEHOLDER
                .matcher(template.text())
                .results()
                .map(placeholder -> placeholder.group(1))
                .collect(Collectors.toSet());
        Set<String> expected = IntStream.rangeClosed(1, placeholderCount)
                .mapToObj(Integer::toString)
                .collect(Collectors.toSet());
        if (!actual.equals(expected)) {
            diagnostics.add(
                    template,
                    placeholderCount == 0
                            ? "This alternative has no rule or $ to put in braces."
                            : "The template must contain "
                                    + (placeholderCount == 1 ? "{1}" : "{1} to {" + placeholderCount + "}")
                                    + ", for each rule and $ of the alternative, and no other braces.");
        }
    }

    /**
     * Parses up to a closing parenthesis. If both connectives occur, each sequence of {@code and} becomes one symbol.
     */
    private List<Symbol> parseSequence(Deque<Lexeme> remaining) {
        List<List<Symbol>> conjunctions = new ArrayList<>(List.of(new ArrayList<>()));
        while (!remaining.isEmpty() && !remaining.element().isKeyword(")")) {
            Lexeme lexeme = remaining.remove();
            if (lexeme.isKeyword("or")) {
                conjunctions.add(new ArrayList<>());
            } else {
                conjunctions
                        .getLast()
                        .add(
                                lexeme.isKeyword("and")
                                        ? new Symbol.Connective(SearchCondition.Kind.ALL)
                                        : parseOperand(lexeme, remaining));
            }
        }
        List<Symbol> symbols = new ArrayList<>();
        for (int index = 0; index < conjunctions.size(); index++) {
            List<Symbol> conjunction = conjunctions.get(index);
            if (index > 0) {
                symbols.add(new Symbol.Connective(SearchCondition.Kind.ANY));
            }
            symbols.addAll(
                    conjunctions.size() > 1 && conjunction.size() > 2
                            ? List.of(addAnonymousRule(GrammarRule.Kind.CONJUNCTION, conjunction))
                            : conjunction);
        }
        return symbols;
    }

    private Symbol parseOperand(Lexeme first, Deque<Lexeme> remaining) {
        if (first.type() == SsdlLexer.RULE) {
            placeholderCount++;
            return new Symbol.Call(getRuleIndex(first.token()));
        }
        if (first.isKeyword("(")) {
            List<Symbol> inner = parseSequence(remaining);
            if (remaining.poll() == null) {
                diagnostics.add(first.token(), "This parenthesis is not closed in its alternative.");
            }
            return addAnonymousRule(GrammarRule.Kind.PARENTHESES, inner);
        }
        if (first.isKeyword("not") && !remaining.isEmpty()) {
            return addAnonymousRule(GrammarRule.Kind.NEGATION, List.of(parseOperand(remaining.remove(), remaining)));
        }
        if (first.isKeyword("true")) {
            return Symbol.Terminal.TRUE;
        }
        Optional<Field> field = first.parseField(remaining, diagnostics);
        boolean negated = !remaining.isEmpty()
                && (remaining.element().isKeyword("<>") || remaining.element().isKeyword("!="));
        if (!remaining.isEmpty() && remaining.element().isKeyword("not")) {
            negated = remaining.remove() != null;
        }
        Symbol.Terminal terminal = field.flatMap(
                        testedField -> TerminalReader.readTerminal(first.token(), testedField, remaining, diagnostics))
                .orElse(null);
        if (terminal == null) {
            diagnostics.throwIfAny();
        }
        placeholderCount += requireNonNull(terminal).isPlaceholder() ? 1 : 0;
        return negated ? addAnonymousRule(GrammarRule.Kind.NEGATION, List.of(terminal)) : terminal;
    }

    private Symbol addAnonymousRule(GrammarRule.Kind kind, List<Symbol> symbols) {
        anonymousRules.add(new GrammarRule(kind, List.of(new GrammarRule.Alternative(symbols, "")), Optional.empty()));
        return new Symbol.Call(ruleNames.size() + anonymousRules.size() - 1);
    }

    private int getRuleIndex(SyntaxToken name) {
        int index = ruleNames.indexOf(name.text().toLowerCase(Locale.ROOT));
        if (index < 0) {
            diagnostics.add(
                    name,
                    "No rule is named " + name.text() + "."
                            + SpellingSuggester.formatSuggestion(name.text(), ruleNames.stream()));
        }
        return index;
    }

    private void validateRulesTerminate(List<GrammarRule> rules) {
        BitSet terminatingRules = new BitSet();
        for (int previousCount = -1; previousCount < terminatingRules.cardinality(); ) {
            previousCount = terminatingRules.cardinality();
            for (int index = 0; index < rules.size(); index++) {
                terminatingRules.set(
                        index,
                        rules.get(index).alternatives().stream()
                                .anyMatch(alternative -> alternative.symbols().stream()
                                        .allMatch(symbol -> !(symbol instanceof Symbol.Call call)
                                                || terminatingRules.get(call.ruleIndex()))));
            }
        }
        IntStream.range(0, ruleNames.size())
                .filter(index -> !terminatingRules.get(index))
                .mapToObj(index ->
                        requireNonNull(definitions.get(ruleNames.get(index))).name())
                .forEach(name -> diagnostics.add(
                        name, name.text() + " derives nothing: all of its alternatives recurse infinitely."));
    }
}
