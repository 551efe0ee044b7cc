package org.roses.core.language;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;
import org.roses.core.algebra.Field;
import org.roses.core.language.grammar.RosesLexer;
import org.roses.core.syntax.SourcePosition;
import org.roses.core.text.SpellingSuggester;

/**
 * The first token of a statement that the grammar rejects, with an error message.
 *
 * @param unexpectedEnd whether the error is that the statement ends after {@code token}
 */
record SyntaxError(Token token, boolean unexpectedEnd, String message) {
    static final String UNCLOSED_STRING_MESSAGE =
            "This string is not closed. End it on the same line, with the same kind of quote.";
    static final String UNCLOSED_COMMENT_MESSAGE = "This comment is not closed. End it with */.";

    static final String FIELD_LIST_HINT = " The fields are "
            + Stream.of(Field.Standard.values()).map(Object::toString).collect(Collectors.joining(", "))
            + " and element \"NAME\".";

    private static final String APOSTROPHE_HINT =
            " An apostrophe ends a string in single quotes. Double it, as in 'it''s', or use double quotes.";
    private static final String ANY_HINT = " To match one of several strings, write contains any (\"a\", \"b\").";
    private static final String SINGLE_QUOTES = "'‘’‚";

    private static final Set<Integer> FIELD_TOKENS = Set.of(
            RosesLexer.ITEM,
            RosesLexer.TITLE,
            RosesLexer.DESCRIPTION,
            RosesLexer.AUTHOR,
            RosesLexer.CATEGORY,
            RosesLexer.LINK,
            RosesLexer.LINKS,
            RosesLexer.ENCLOSURE,
            RosesLexer.DATE,
            RosesLexer.SOURCE,
            RosesLexer.ELEMENT,
            RosesLexer.WINDOW);

    private static final Set<Integer> CLAUSE_TOKENS =
            Set.of(RosesLexer.JOIN, RosesLexer.LEFT, RosesLexer.ANTI, RosesLexer.WHERE);

    static SyntaxError find(List<Token> tokens) {
        ExpectedTokens expectedTokens = new ExpectedTokens();
        for (int index = 0; index < tokens.size(); index++) {
            if (!expectedTokens.accept(tokens.get(index).getType())) {
                return new SyntaxError(
                        tokens.get(index), false, formatUnexpectedToken(tokens, index, expectedTokens.getNextTypes()));
            }
        }
        return new SyntaxError(
                tokens.getLast(),
                true,
                "Expected " + describeTokenTypes(expectedTokens.getNextTypes()) + ", but the statement ends here.");
    }

    SourcePosition getPosition(SyntaxBuilder builder) {
        return unexpectedEnd ? builder.getEndPosition(token) : builder.getStartPosition(token);
    }

    private static String formatUnexpectedToken(List<Token> tokens, int index, Set<Integer> expected) {
        Token token = tokens.get(index);
        boolean strayApostrophe = hasStrayApostrophe(tokens, index);
        return switch (token.getType()) {
            case RosesLexer.OPEN_STRING -> UNCLOSED_STRING_MESSAGE + (strayApostrophe ? APOSTROPHE_HINT : "");
            case RosesLexer.OPEN_COMMENT -> UNCLOSED_COMMENT_MESSAGE;
            default ->
                "Expected " + describeTokenTypes(expected) + ", but found " + describeToken(token) + "."
                        + (strayApostrophe ? APOSTROPHE_HINT : formatHint(tokens, index, expected));
        };
    }

    /**
     * Returns whether the error at {@code errorIndex} follows a single-quoted string that an apostrophe has ended
     * early. Then a word is adjacent to that string, or the intended closing quote starts an unclosed string.
     */
    private static boolean hasStrayApostrophe(List<Token> tokens, int errorIndex) {
        int line = tokens.get(errorIndex).getLine();
        int stringIndex = errorIndex - 1;
        while (stringIndex >= 0 && tokens.get(stringIndex).getType() != RosesLexer.STRING) {
            stringIndex--;
        }
        if (stringIndex < 0 || tokens.get(stringIndex).getLine() != line || !isSingleQuoted(tokens.get(stringIndex))) {
            return false;
        }
        for (int index = stringIndex + 1;
                index < tokens.size() && tokens.get(index).getLine() == line;
                index++) {
            Token token = tokens.get(index);
            Token previous = tokens.get(index - 1);
            boolean isEvidence = token.getType() == RosesLexer.OPEN_STRING
                    ? isSingleQuoted(token) && !previous.getText().matches("[=<>!(,]+")
                    : index == stringIndex + 1 && isWord(token);
            if (isEvidence && previous.getStopIndex() + 1 == token.getStartIndex()) {
                return true;
            }
        }
        return false;
    }

    private static boolean isSingleQuoted(Token token) {
        return SINGLE_QUOTES.indexOf(token.getText().charAt(0)) >= 0;
    }

    private static boolean isWord(Token token) {
        return Character.isLetterOrDigit(token.getText().codePointAt(0));
    }

    /** Returns the hint for a list of strings where one string is allowed, or an empty string. */
    private static String formatStringListHint(List<Token> tokens, int index) {
        // The lower-case text of the three preceding tokens and the unexpected token, with S for each string.
        String context = tokens.subList(Math.max(0, index - 3), index + 1).stream()
                .map(token -> token.getType() == RosesLexer.STRING
                        ? "S"
                        : token.getText().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(" "));
        if (context.matches(".*(contains (S or S|S ,|S \\||S S|\\()|any S|any \\( S or)")) {
            return ANY_HINT;
        }
        return context.matches(".*S (and|or) S")
                ? " Each operand of 'and' and 'or' is a complete test, so repeat the field and the operator."
                : "";
    }

    private static String formatHint(List<Token> tokens, int index, Set<Integer> expected) {
        Token token = tokens.get(index);
        Token previous = tokens.get(Math.max(0, index - 1));
        String stringListHint = formatStringListHint(tokens, index);
        if (!stringListHint.isEmpty()) {
            return stringListHint;
        }
        Stream<String> keywords = expected.stream()
                .flatMap(type -> type == RosesLexer.UNIT
                        ? Stream.of("seconds", "minutes", "hours", "days", "weeks", "months", "years")
                        : Stream.ofNullable(RosesLexer.VOCABULARY.getLiteralName(type))
                                .map(quoted -> quoted.replace("'", "")));
        String suggestion = SpellingSuggester.formatSuggestion(token.getText(), keywords);
        if (isWord(token) && expected.contains(RosesLexer.DESCRIPTION) && !expected.contains(RosesLexer.STRING)) {
            return suggestion + FIELD_LIST_HINT;
        }
        if (!suggestion.isEmpty()) {
            return suggestion;
        }
        if (previous.getType() == RosesLexer.WHERE && expected.contains(RosesLexer.WHERE)) {
            return " Is a name missing before 'where'?";
        }
        if (token.getType() == RosesLexer.DECIMAL && expected.contains(RosesLexer.INTEGER)) {
            return " It must be a whole number, without a sign.";
        }
        if (CLAUSE_TOKENS.contains(token.getType()) && expected.contains(Token.EOF)) {
            return " The order is: from, joins, where, distinct.";
        }
        boolean unquotedText = token.getType() == RosesLexer.NAME && expected.contains(RosesLexer.STRING);
        boolean unquotedFile = token.getText().equals(".") || token.getText().equals("/");
        return unquotedText || unquotedFile ? " Text and file names go in quotes." : "";
    }

    private static String describeToken(Token token) {
        return switch (token.getType()) {
            case RosesLexer.STRING -> "a string";
            case RosesLexer.URL -> "a URL";
            default -> "'" + token.getText() + "'";
        };
    }

    private static String describeTokenTypes(Set<Integer> expected) {
        boolean anyField = expected.contains(RosesLexer.DESCRIPTION);
        List<String> choices = expected.stream()
                .map(type -> anyField && FIELD_TOKENS.contains(type) ? "a field" : describeTokenType(type))
                .distinct()
                .toList();
        int lastIndex = choices.size() - 1;
        return lastIndex == 0
                ? choices.get(0)
                : String.join(", ", choices.subList(0, lastIndex)) + " or " + choices.get(lastIndex);
    }

    private static String describeTokenType(int type) {
        return switch (type) {
            case Token.EOF -> "the end of the statement";
            case RosesLexer.NAME -> "a name";
            case RosesLexer.VARIABLE -> "a $variable";
            case RosesLexer.STRING -> "a string";
            case RosesLexer.URL -> "a URL";
            case RosesLexer.INTEGER, RosesLexer.DECIMAL -> "a number";
            case RosesLexer.UNIT -> "a unit of time";
            case RosesLexer.COMPARATOR -> "another comparison";
            default -> RosesLexer.VOCABULARY.getDisplayName(type);
        };
    }
}
