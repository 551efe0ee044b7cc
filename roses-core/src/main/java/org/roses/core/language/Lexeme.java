package org.roses.core.language;

import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Field.Standard;
import org.roses.core.language.grammar.SsdlLexer;
import org.roses.core.syntax.DiagnosticCollector;
import org.roses.core.syntax.SyntaxToken;
import org.roses.core.text.SpellingSuggester;

/** An SSDL token and its type. */
record Lexeme(int type, SyntaxToken token) {
    String getText() {
        return token.text();
    }

    boolean isString() {
        return type == SsdlLexer.STRING;
    }

    /** Returns whether this lexeme is the keyword or operator {@code keyword}, and not a string literal. */
    boolean isKeyword(String keyword) {
        return !isString() && token.isKeyword(keyword);
    }

    String toLowerCase() {
        return getText().toLowerCase(Locale.ROOT);
    }

    /**
     * Parses the field that starts with this lexeme. For {@code element}, consumes the following string from
     * {@code remaining}. Returns empty after reporting a diagnostic.
     */
    Optional<Field> parseField(Deque<Lexeme> remaining, DiagnosticCollector diagnostics) {
        if (isKeyword("element")) {
            Optional<Field> path = Optional.ofNullable(remaining.poll())
                    .filter(Lexeme::isString)
                    .flatMap(name -> Field.ElementPath.parse(name.getText()));
            if (path.isEmpty()) {
                diagnostics.add(token, "An element is named like: element \"g:price\".");
            }
            return path;
        }
        Optional<Field> field = Stream.<Field>of(Standard.values())
                .filter(standardField -> isKeyword(standardField.toString()))
                .findAny();
        if (field.isEmpty()) {
            diagnostics.add(
                    token,
                    "Expected a field, but found " + (isString() ? "a string." : "'" + getText() + "'.")
                            + SpellingSuggester.formatSuggestion(
                                    getText(), Stream.of(Standard.values()).map(Standard::toString))
                            + SyntaxError.FIELD_LIST_HINT);
        }
        return field;
    }
}
