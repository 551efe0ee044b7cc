package org.roses.core.regex;

import com.ibm.icu.text.UnicodeSet;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The word characters of every script. In RE2/J, word classes and word boundaries cover only ASCII.
 *
 * <p>A class that lists all word characters takes milliseconds to compile. Word classes are therefore rewritten to
 * capturing groups, each of which {@link Re2Program} turns into an assertion on the next character.
 */
final class WordCharacters {
    private static final UnicodeSet CHARACTERS = new UnicodeSet("[[:L:][:M:][:Nd:]_]").freeze();
    private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\.");

    /** What a capturing group requires of the next character. */
    enum Guard {
        NONE,
        WORD,
        NON_WORD
    }

    /** {@code guards} is indexed by group number. */
    record RewrittenPattern(String text, List<Guard> guards) {}

    private WordCharacters() {}

    static boolean contains(int codePoint) {
        return CHARACTERS.contains(codePoint);
    }

    /** Rewrites {@code \w} and {@code \W} in the valid {@code pattern}. */
    static RewrittenPattern rewriteClasses(String pattern) {
        StringBuilder text = new StringBuilder();
        // Group 0 is the whole match.
        List<Guard> guards = new ArrayList<>(List.of(Guard.NONE));
        for (String token : RegexTokenizer.tokenize(pattern)) {
            String wordClass = token.startsWith("[") ? specializeForWordCharacters(token) : token;
            if (token.equals("\\w") || token.equals("\\W")) {
                text.append("((?s:.))");
                guards.add(token.equals("\\w") ? Guard.WORD : Guard.NON_WORD);
            } else if (!wordClass.equals(token)) {
                // The class as written is correct for non-word characters.
                text.append("(?:(" + wordClass + ")|(" + token + "))");
                guards.addAll(List.of(Guard.WORD, Guard.NON_WORD));
            } else {
                text.append(token);
                if (RegexTokenizer.opensGroup(token) && !token.endsWith(":")) {
                    guards.add(Guard.NONE);
                }
            }
        }
        return new RewrittenPattern(text.toString(), guards);
    }

    /** Replaces {@code \w} by all characters, and {@code \W} by a class without word characters. */
    private static String specializeForWordCharacters(String characterClass) {
        return ESCAPE.matcher(characterClass)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        switch (escape.group()) {
                            case "\\w" -> "\\d\\D";
                            case "\\W" -> "\\s";
                            default -> escape.group();
                        }));
    }
}
