package org.roses.core.language;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.roses.core.language.grammar.RosesLexer;

/**
 * The completion candidates at the end of an unfinished statement.
 *
 * @param prefix the partial token at the end of the text, including the opening quote of a string
 * @param acceptsInputName whether a source or feed name is valid here
 * @param comparedField the field that a string here is compared with, "element" for an element name, or empty
 */
public record Completion(String prefix, List<String> keywords, boolean acceptsInputName, String comparedField) {
    private static final Set<Integer> INPUT_PRECEDING_TOKENS =
            Set.of(RosesLexer.FROM, RosesLexer.RETURN, RosesLexer.ON, RosesLexer.TO);
    private static final Set<Integer> SUGGESTIBLE_FIELD_TOKENS = Set.of(RosesLexer.CATEGORY, RosesLexer.AUTHOR);
    private static final int MAX_TOKENS = 2_000;

    public static Completion of(String text) {
        List<Token> tokens = new ArrayList<>(new RosesLexer(CharStreams.fromString(text)).getAllTokens());
        String prefix = "";
        if (!tokens.isEmpty()) {
            Token lastToken = tokens.getLast();
            if (lastToken.getStopIndex() == text.codePointCount(0, text.length()) - 1
                    && (lastToken.getType() == RosesLexer.OPEN_STRING
                            || lastToken.getText().matches("[\\p{L}\\p{M}\\p{N}_-]+"))) {
                prefix = tokens.removeLast().getText();
            }
        }
        ExpectedTokens expectedTokens = new ExpectedTokens();
        if (tokens.size() > MAX_TOKENS || !tokens.stream().allMatch(token -> expectedTokens.accept(token.getType()))) {
            return new Completion(prefix, List.of(), false, "");
        }
        Set<Integer> nextTypes = expectedTokens.getNextTypes();
        Token previousToken = tokens.isEmpty() ? null : tokens.getLast();
        boolean atInputPosition = previousToken != null
                && (INPUT_PRECEDING_TOKENS.contains(previousToken.getType())
                        || previousToken.getText().matches("[|(]"));
        return new Completion(
                prefix,
                nextTypes.stream().flatMap(Completion::getKeywords).toList(),
                atInputPosition && nextTypes.contains(RosesLexer.NAME),
                nextTypes.contains(RosesLexer.STRING) ? findComparedField(tokens) : "");
    }

    /** Returns all keywords and time units. */
    public static List<String> getAllKeywords() {
        return IntStream.rangeClosed(1, RosesLexer.VOCABULARY.getMaxTokenType())
                .boxed()
                .flatMap(Completion::getKeywords)
                .toList();
    }

    private static Stream<String> getKeywords(int tokenType) {
        return tokenType == RosesLexer.UNIT
                ? Stream.of("seconds", "minutes", "hours", "days", "weeks", "months", "years")
                : Stream.ofNullable(RosesLexer.VOCABULARY.getLiteralName(tokenType))
                        .filter(literal -> literal.matches("'[a-z]+'"))
                        .map(literal -> literal.replace("'", ""));
    }

    /** Returns the field that precedes the operator and any string arguments of {@code any}, or an empty string. */
    private static String findComparedField(List<Token> tokens) {
        for (int index = tokens.size() - 1; index >= 0; index--) {
            Token token = tokens.get(index);
            if (SUGGESTIBLE_FIELD_TOKENS.contains(token.getType())
                    || (token.getType() == RosesLexer.ELEMENT && index == tokens.size() - 1)) {
                return token.getText().toLowerCase(Locale.ROOT);
            }
            if (token.getType() != RosesLexer.STRING && !token.getText().matches("(?i)[=<>!(,]+|contains|any|not")) {
                break;
            }
        }
        return "";
    }
}
