package org.roses.core.language;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Field.Standard;
import org.roses.core.condition.FieldSet;
import org.roses.core.language.grammar.SsdlLexer;
import org.roses.core.search.Symbol;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.TokenizedText;

/** Parses the operator and the value of one field test in an SSDL rule. */
final class TerminalReader {
    private static final Set<String> TEXT_OPERATORS = Set.of("contains", "matches", "similar", "=", "exists");
    private static final Set<String> NUMBER_OPERATORS = Set.of("<", "<=", ">", ">=");
    private static final Set<String> DATE_OPERATORS = Set.of("<", ">=");

    private TerminalReader() {}

    /** Returns empty after reporting a diagnostic. */
    static Optional<Symbol.Terminal> readTerminal(
            SyntaxToken start, Field field, Deque<Lexeme> remaining, DiagnosticCollector diagnostics) {
        Lexeme operatorLexeme = remaining.poll();
        String operator = operatorLexeme == null || operatorLexeme.isString()
                ? ""
                : operatorLexeme.toLowerCase().replaceFirst("^(<>|!=)$", "=");
        Set<String> allowedOperators = field == Standard.DATE
                ? DATE_OPERATORS
                : field instanceof Field.ElementPath
                        ? FieldSet.unionNames(TEXT_OPERATORS, NUMBER_OPERATORS)
                        : TEXT_OPERATORS;
        if (!allowedOperators.contains(operator)) {
            diagnostics.add(
                    operatorLexeme == null ? start : operatorLexeme.token(),
                    "'" + field + "' supports only these operators: "
                            + String.join(", ", new TreeSet<>(allowedOperators)) + ".");
            return Optional.empty();
        }
        if ((field + " " + operator).equals("category contains")
                && !remaining.isEmpty()
                && remaining.element().isKeyword("$prefix")) {
            remaining.remove();
            return Optional.of(Symbol.Terminal.CATEGORY_PREFIX);
        }
        Optional<String> value = operator.equals("exists")
                ? Optional.of("")
                : Optional.ofNullable(remaining.poll()).flatMap(TerminalReader::parseValue);
        if (value.isEmpty()) {
            diagnostics.add(
                    requireNonNull(operatorLexeme).token(),
                    "Expected $, $word, $tag, a string or a number after this. ");
        }
        return value.map(parsedValue -> new Symbol.Terminal(field + " " + operator, parsedValue));
    }

    private static Optional<String> parseValue(Lexeme value) {
        if (value.isKeyword("$") || value.isKeyword("$word")) {
            return Optional.of(value.isKeyword("$") ? Symbol.Terminal.ANY : Symbol.Terminal.WORD);
        }
        if (value.isKeyword("$tag")) {
            return Optional.of(Symbol.Terminal.TAG);
        }
        if (value.type() == SsdlLexer.NUMBER) {
            return Optional.of(
                    new BigDecimal(value.getText()).stripTrailingZeros().toPlainString());
        }
        return Optional.of(TokenizedText.of(value.getText()).getNormalizedText())
                .filter(text -> value.isString());
    }
}
