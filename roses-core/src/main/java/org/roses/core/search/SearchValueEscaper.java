package org.roses.core.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.roses.core.Lists;

/**
 * Escapes values for the query syntax of one source. The operators are those common to search engines, plus any in the
 * source's templates.
 */
final class SearchValueEscaper {
    private static final Set<String> DEFAULT_OPERATOR_WORDS = Set.of("AND", "OR", "NOT", "ANDNOT", "XOR", "NEAR", "TO");
    private static final String DEFAULT_OPERATOR_CHARS = "\"\\()[]{}*|^~";
    private static final Pattern OPERATOR_WORD = Pattern.compile("(?<= )\\p{L}+(?= )");
    private static final Pattern PLACEHOLDER_OR_SAFE_TEXT =
            Pattern.compile("\\{\\d+}|[&?][\\w.\\[\\]-]*=|^[\\w.\\[\\]-]+=|[\\p{L}\\p{N} &=/?]");
    private static final Pattern PERCENT_ESCAPE = Pattern.compile("%\\p{XDigit}{2}");
    private static final Pattern WORD_SEPARATOR = Pattern.compile("[^\\p{L}\\p{N}\\p{M}]+");

    // Besides the underscore, hashtags allow the middle dots of Catalan and Japanese, and the non-joiner of Persian.
    private static final Pattern TAG_SEPARATOR = Pattern.compile("[^\\p{L}\\p{N}\\p{M}_\\u00B7\\u30FB\\u200C]+");

    private final Set<String> operatorWords = new HashSet<>(DEFAULT_OPERATOR_WORDS);
    private final String operatorChars;

    SearchValueEscaper(Grammar grammar) {
        StringBuilder collectedChars = new StringBuilder(DEFAULT_OPERATOR_CHARS);
        grammar.getAlternatives().forEach(alternative -> {
            String template = PERCENT_ESCAPE
                    .matcher(alternative.template().replace('+', ' '))
                    .replaceAll(escape -> Matcher.quoteReplacement(URLDecoder.decode(escape.group(), UTF_8)));
            OPERATOR_WORD.matcher(" " + template).results().forEach(word -> operatorWords.add(word.group()));
            // A character that only precedes a value or ends a field name is safe inside a word.
            collectedChars.append(PLACEHOLDER_OR_SAFE_TEXT
                    .matcher(template.replaceAll("(?<!})[-.]", ""))
                    .replaceAll(""));
        });
        this.operatorChars = collectedChars.toString();
    }

    static boolean isWordCharacter(int character) {
        return Character.isLetterOrDigit(character)
                || !WORD_SEPARATOR.matcher(Character.toString(character)).matches();
    }

    static boolean isTag(String value) {
        return !TAG_SEPARATOR.matcher(value).find();
    }

    static String urlEncode(String value) {
        return URLEncoder.encode(value, UTF_8).replace("+", "%20");
    }

    /**
     * Escapes a value in which every character is significant. Returns empty if the source could parse part of
     * {@code value} as an operator.
     */
    Optional<String> escapeExact(String value) {
        List<String> tokens = Lists.map(
                List.of(value.strip().split("\\s+")),
                token -> operatorWords.contains(token) ? token.toLowerCase(Locale.ROOT) : token);
        boolean safe = tokens.stream().noneMatch(token -> operatorWords.contains(token) || token.matches("[-+!].*|&&"))
                && value.codePoints().anyMatch(Character::isLetterOrDigit)
                && value.codePoints()
                        .noneMatch(character ->
                                Character.isISOControl(character) || operatorChars.indexOf(character) >= 0);
        return Optional.of(String.join(" ", tokens)).filter(text -> safe);
    }

    /**
     * Escapes the words of {@code value}. Only a single period, hyphen, underscore or apostrophe is kept between two
     * words.
     */
    Optional<String> escapeWords(String value) {
        return escapeExact(WORD_SEPARATOR
                .matcher(value)
                .replaceAll(separator -> separator.group().matches("[-.'’_]")
                                && separator.start() > 0
                                && separator.end() < value.length()
                                && !operatorChars.contains(separator.group())
                        ? separator.group()
                        : " "));
    }

    /** Escapes {@code value} as one hashtag, in which an underscore replaces any other separator of two words. */
    Optional<String> escapeTag(String value) {
        return escapeExact(TAG_SEPARATOR.matcher(value).replaceAll(" ").strip().replace(' ', '_'));
    }
}
