package org.roses.core.language;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.roses.core.language.grammar.RosesLexer;
import org.roses.core.syntax.Diagnostic;
import org.roses.core.syntax.Script;

/** Finds the search operators of other query languages inside string literals, where they are ordinary words. */
public final class ScriptWarnings {
    private static final Pattern SEARCH_OPERATOR =
            Pattern.compile("(?<=\\S\\s)(?:OR|AND|NOT|ANDNOT|NEAR|(?i:o?near/\\d+|around\\(\\d+\\)))(?=\\s+\\S)");

    private ScriptWarnings() {}

    /** Returns the warnings for {@code script}, which must have no syntax errors, in source order. */
    public static List<Diagnostic> findWarnings(Script script) {
        SyntaxBuilder builder = new SyntaxBuilder(script);
        List<? extends Token> tokens = new RosesLexer(CharStreams.fromString(script.getText())).getAllTokens();
        List<Diagnostic> warnings = new ArrayList<>();
        for (int index = 3; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            if (token.getType() == RosesLexer.STRING && isSearchedText(tokens, index)) {
                Matcher operator = SEARCH_OPERATOR.matcher(token.getText());
                if (operator.find()) {
                    warnings.add(new Diagnostic(builder.getStartPosition(token), formatWarning(operator.group())));
                }
            }
        }
        return warnings;
    }

    /** Returns whether the string at {@code index} is an argument of {@code contains}, {@code similar} or {@code =}. */
    private static boolean isSearchedText(List<? extends Token> tokens, int index) {
        Token previous = tokens.get(index - 1);
        return switch (previous.getType()) {
            case RosesLexer.CONTAINS, RosesLexer.SIMILAR, RosesLexer.COMPARATOR -> true;
            case RosesLexer.EQUALS -> tokens.get(index - 3).getType() != RosesLexer.HEADER;
            default ->
                previous.getText().equals(",")
                        || (previous.getText().equals("(")
                                && tokens.get(index - 2).getType() == RosesLexer.ANY);
        };
    }

    private static String formatWarning(String operator) {
        String advice = switch (operator) {
            case "OR" -> "To match either string, write contains any (\"a\", \"b\").";
            case "AND" -> "To require both strings, write item contains \"a\" and item contains \"b\".";
            case "NOT", "ANDNOT" -> "To exclude a string, write item contains \"a\" and item not contains \"b\".";
            default -> "To match nearby words, write item matches \"(?i)\\ba(\\W+\\w+){0,5}\\W+b\\b\".";
        };
        return operator + " inside a string is matched as text and is not an operator. " + advice;
    }
}
