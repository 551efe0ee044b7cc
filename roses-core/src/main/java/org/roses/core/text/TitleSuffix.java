package org.roses.core.text;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The last part of a value, after a separator or in brackets, which may be a publisher's name.
 *
 * @param head the text before the separator or bracket
 */
public record TitleSuffix(String head, String name) {
    private static final int MAX_NAME_LENGTH = 50;
    private static final String SEPARATORS = "-–—|·•»";
    private static final Set<List<String>> PUBLISHER_ENDINGS = Set.copyOf(Lexicon.readEntries("publisher.endings"));
    private static final Set<List<String>> PUBLISHER_BEGINNINGS =
            Set.copyOf(Lexicon.readEntries("publisher.beginnings"));
    private static final Set<List<String>> PUBLISHER_NAMES = Set.copyOf(Lexicon.readEntries("publisher.names"));
    private static final Set<List<String>> CHANNEL_NAMES = Set.copyOf(Lexicon.readEntries("publisher.channels"));
    private static final Set<String> INSTALMENT_WORDS = Lexicon.readWords("instalments");
    private static final Pattern DOMAIN_NAME =
            Pattern.compile("(?i)[a-z0-9.-]+\\.(?:com|org|net|info|news|tv|uk|de|fr|es|it|nl|ch|at|ca|au|ie|in|jp|ru)");
    private static final Pattern DIGITS = Pattern.compile("\\d+");

    /** Splits {@code text} at its last separator, or else before the brackets that it ends with. */
    public static Optional<TitleSuffix> parse(String text) {
        int lastIndex = text.length() - 1;
        int minIndex = Math.max(1, lastIndex - MAX_NAME_LENGTH);
        char openingBracket = text.endsWith(")") ? '(' : text.endsWith("]") ? '[' : 0;
        for (int index = lastIndex - 1; index >= minIndex; index--) {
            char character = text.charAt(index);
            if (character == openingBracket && openingBracket != 0) {
                return Optional.of(splitText(text, index, lastIndex));
            }
            if (character == '｜'
                    || (text.charAt(index + 1) == ' '
                            && text.charAt(index - 1) == ' '
                            && SEPARATORS.indexOf(character) >= 0)) {
                return Optional.of(splitText(text, index, text.length()));
            }
        }
        return Optional.empty();
    }

    private static TitleSuffix splitText(String text, int separatorIndex, int endIndex) {
        return new TitleSuffix(
                text.substring(0, separatorIndex).stripTrailing(),
                text.substring(separatorIndex + 1, endIndex).strip());
    }

    /** Returns whether the name alone identifies a publisher: "Northern Post", "AP", "Channel 7" or "example.com". */
    public boolean isPublisherName() {
        if (DOMAIN_NAME.matcher(name).matches()) {
            return true;
        }
        List<String> words = splitName(name);
        if (isProperName()) {
            return PUBLISHER_NAMES.contains(words)
                    || IntStream.rangeClosed(1, words.size())
                            .anyMatch(count -> PUBLISHER_BEGINNINGS.contains(words.subList(0, count))
                                    || PUBLISHER_ENDINGS.contains(words.subList(words.size() - count, words.size())));
        }
        return DIGITS.matcher(name).results().count() == 1
                && CHANNEL_NAMES.contains(splitName(DIGITS.matcher(name).replaceAll(" ")));
    }

    /** Returns whether the name is capitalized and has no number, negation, date or instalment. */
    public boolean isProperName() {
        DuplicateFeatures.Assertions assertions = new DuplicateFeatures(name).getAssertions();
        return assertions.numbers().isEmpty()
                && assertions.negationCount() == 0
                && Collections.disjoint(INSTALMENT_WORDS, splitName(name))
                && Arrays.stream(name.split(" "))
                        .noneMatch(word -> !word.isEmpty()
                                && word.chars().allMatch(Character::isLowerCase)
                                && !Similarity.isStopWord(word));
    }

    /** Returns whether the name equals {@code otherName}, apart from spaces, punctuation and a leading "the". */
    public boolean matchesName(String otherName) {
        String letters = String.join("", splitName(name));
        String otherLetters = String.join("", splitName(otherName));
        return !letters.isEmpty() && (otherLetters.equals(letters) || otherLetters.equals("the" + letters));
    }

    private static List<String> splitName(String name) {
        List<String> words = TokenizedText.of(name).toList();
        return words.size() > 1 && words.getFirst().equals("the") ? words.subList(1, words.size()) : words;
    }
}
