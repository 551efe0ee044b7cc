package org.roses.core.regex;

import com.google.re2j.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Splits an RE2 pattern into characters, escapes, character classes, quantifiers and group delimiters. */
final class RegexTokenizer {
    private static final Pattern TOKEN_PATTERN = Pattern.compile(String.join(
            "|",
            "(?s)\\\\Q.*?(?:\\\\E|$)",
            "\\\\(?:[pPx]\\{[^}]*\\}|[pP].|x..|[0-7]{1,3}|.)",
            "\\[\\^?\\]?(?:\\[:[^\\]]*:\\]|\\\\.|[^\\]])*\\]",
            "\\(\\?(?:P?<[^>]*>|[-a-zA-Z]*[:)])",
            "\\{(?:0|[1-9]\\d{0,3})(?:,(?:0|[1-9]\\d{0,3})?)?\\}",
            "."));

    private RegexTokenizer() {}

    static List<String> tokenize(String pattern) {
        List<String> tokens = new ArrayList<>();
        for (var matcher = TOKEN_PATTERN.matcher(pattern); matcher.find(); ) {
            tokens.add(matcher.group());
        }
        return tokens;
    }

    static boolean opensGroup(String token) {
        return token.startsWith("(") && !token.endsWith(")");
    }

    static boolean setsFlags(String token) {
        return token.startsWith("(") && token.endsWith(")");
    }

    static boolean isQuantifier(String token) {
        return token.length() == 1 ? "*+?".contains(token) : token.startsWith("{");
    }

    /** Returns the minimum repetition count of {@code quantifier}. */
    static int getMinRepetitions(String quantifier) {
        return quantifier.length() == 1
                ? (quantifier.equals("+") ? 1 : 0)
                : Integer.parseInt(quantifier.substring(1).split("[,}]", 2)[0]);
    }

    /** Returns the maximum repetition count of {@code quantifier}, or empty if it is unbounded. */
    static OptionalInt getMaxRepetitions(String quantifier) {
        if (quantifier.length() == 1 || quantifier.endsWith(",}")) {
            return quantifier.equals("?") ? OptionalInt.of(1) : OptionalInt.empty();
        }
        return OptionalInt.of(Integer.parseInt(
                quantifier.substring(Math.max(1, quantifier.indexOf(',') + 1), quantifier.length() - 1)));
    }

    /** Returns the character that {@code token} matches, if the token is a simple literal. */
    static Optional<Character> toLiteral(String token) {
        char lastChar = token.charAt(token.length() - 1);
        boolean isLiteral = token.length() == 1
                ? ".^$".indexOf(lastChar) < 0
                : token.length() == 2
                        && token.charAt(0) == '\\'
                        && lastChar < 128
                        && !Character.isLetterOrDigit(lastChar);
        return isLiteral ? Optional.of(lastChar) : Optional.empty();
    }
}
