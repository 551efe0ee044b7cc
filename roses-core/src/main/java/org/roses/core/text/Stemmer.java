package org.roses.core.text;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the possible stems of a word whose language is unknown. Two words are inflections of each other if they have a
 * stem in common.
 */
final class Stemmer {
    private static final int MIN_STEM_LENGTH = 3;
    private static final int MIN_LONG_STEM_LENGTH = 5;
    private static final Map<Character, List<List<String>>> ENDINGS = readEndings("endings");
    private static final Map<Character, List<List<String>>> LONG_WORD_ENDINGS = readEndings("endings.long-words");
    private static final Map<String, String> STEMS_BY_IRREGULAR_FORM = Lexicon.readCanonicalForms("irregular-forms");
    private static final Map<Character, List<String>> REMOVABLE_ENDINGS_BY_LAST_CHARACTER = Stream.concat(
                    ENDINGS.values().stream(), LONG_WORD_ENDINGS.values().stream())
            .flatMap(List::stream)
            .filter(entry -> entry.size() == 1)
            .map(List::getFirst)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .collect(Collectors.groupingBy(ending -> ending.charAt(ending.length() - 1)));

    private Stemmer() {}

    /** Groups the entries of a lexicon section by the last character of their ending. */
    private static Map<Character, List<List<String>>> readEndings(String section) {
        return Lexicon.readEntries(section).stream()
                .collect(Collectors.groupingBy(
                        entry -> entry.getFirst().charAt(entry.getFirst().length() - 1)));
    }

    /** Returns the stems of the normalized {@code word}, including the word itself. */
    static List<String> findStems(String word) {
        List<String> stems = new ArrayList<>(List.of(word, STEMS_BY_IRREGULAR_FORM.getOrDefault(word, word)));
        // In a model name such as "xr500s", the final letters are not an inflection.
        if (word.chars().noneMatch(Character::isDigit)) {
            addStems(word, ENDINGS, MIN_STEM_LENGTH, stems);
            addStems(word, LONG_WORD_ENDINGS, MIN_LONG_STEM_LENGTH, stems);
        }
        return stems;
    }

    /**
     * Returns one stem that the regular inflections of the normalized {@code word} share. Some unrelated words share it
     * too, such as "plan" and "plane".
     */
    static String reduceWord(String word) {
        String stem = STEMS_BY_IRREGULAR_FORM.getOrDefault(word, word);
        int length = stem.length();
        for (int endingLength = findEndingLength(stem, length); endingLength > 0; ) {
            length -= endingLength;
            endingLength = findEndingLength(stem, length);
        }
        return stem.charAt(length - 1) == 'y' ? stem.substring(0, length - 1) + 'i' : stem.substring(0, length);
    }

    /** Returns the length of the longest ending or doubled letter that ends at {@code endIndex}, or 0. */
    private static int findEndingLength(String word, int endIndex) {
        char lastCharacter = word.charAt(endIndex - 1);
        for (String ending : REMOVABLE_ENDINGS_BY_LAST_CHARACTER.getOrDefault(lastCharacter, List.of())) {
            int startIndex = endIndex - ending.length();
            if (startIndex >= MIN_STEM_LENGTH && word.startsWith(ending, startIndex)) {
                return ending.length();
            }
        }
        return endIndex > MIN_STEM_LENGTH
                        && Character.isLetter(lastCharacter)
                        && word.charAt(endIndex - 2) == lastCharacter
                ? 1
                : 0;
    }

    private static void addStems(
            String word, Map<Character, List<List<String>>> endings, int minLength, List<String> stems) {
        for (List<String> ending : endings.getOrDefault(word.charAt(word.length() - 1), List.of())) {
            if (!word.endsWith(ending.getFirst())) {
                continue;
            }
            String stem = word.substring(0, word.length() - ending.getFirst().length())
                    + (ending.size() > 1 ? ending.getLast() : "");
            int length = stem.length();
            if (length >= minLength) {
                stems.add(stem);
            }
            // English doubles a final consonant before an ending: "cutting", "banned".
            if (length > minLength && stem.charAt(length - 1) == stem.charAt(length - 2)) {
                stems.add(stem.substring(0, length - 1));
            }
        }
    }
}
