package org.roses.core.text;

import it.unimi.dsi.fastutil.longs.LongArraySet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The features of a text that distinguish it from a similar text. They are computed lazily. Not thread-safe. */
public final class DuplicateFeatures {
    private static final Map<String, String> NUMBERS_BY_WORD = Lexicon.readCanonicalForms("numbers");
    private static final Set<String> NEGATIONS = Lexicon.readWords("negations");
    private static final List<List<String>> OPPOSITES = Lexicon.readEntries("opposites");
    private static final Pattern NUMERAL_OR_WORD = Pattern.compile("(?<numeral>"
            + "(?:(?<!\\S)[-−])?\\p{Nd}++(?:,\\d{3}(?!\\d)){0,6}"
            + "|[〇零一二两三四五六七八九十百千万萬亿億]|(?:[ivx]{2,}+|[vx])(?![\\p{L}\\p{N}]))|[\\p{L}\\p{M}&&[^\\p{IsHan}]]++");
    private static final Pattern NEGATIVE_AFFIX = Pattern.compile("(?<=\\p{L})n['’]t\\b|\\bn['’]|ない|ません");
    /** A capital letter that is a label, as in "Group A", although it is a stop word. */
    private static final Pattern LETTER_LABEL = Pattern.compile("(?<=[\\p{L}\\p{N}] )[A-Z](?![\\p{L}\\p{N}'’])");

    private final String text;
    private @Nullable Assertions assertions;
    private long @Nullable [][] stemKeysByWord;
    private long @Nullable [] sortedStemKeys;

    /** @param numbers in order, to distinguish season 1, episode 2 from season 2, episode 1 */
    record Assertions(List<String> numbers, long negationCount) {}

    public DuplicateFeatures(String text) {
        this.text = text;
    }

    /** Returns whether both texts have the same numbers in the same order, and equally many negations. */
    public boolean hasSameNumbersAndNegations(DuplicateFeatures other) {
        return getAssertions().equals(other.getAssertions());
    }

    /** Returns whether a significant word of this text occurs in none of {@code otherTexts}, in any inflection. */
    public boolean hasWordMissingFrom(List<DuplicateFeatures> otherTexts) {
        for (long[] stemKeys : getStemKeysByWord()) {
            boolean found = false;
            for (int index = 0; !found && index < otherTexts.size(); index++) {
                found = otherTexts.get(index).containsAnyStem(stemKeys);
            }
            if (!found) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether one text has a word where the other has its opposite, such as "for" and "against". */
    public boolean hasOppositeWord(DuplicateFeatures other) {
        Set<String> words = Set.copyOf(TokenizedText.of(text).toList());
        Set<String> otherWords = Set.copyOf(TokenizedText.of(other.text).toList());
        return OPPOSITES.stream()
                .anyMatch(pair -> words.contains(pair.getFirst()) != words.contains(pair.getLast())
                        && pair.stream().allMatch(word -> words.contains(word) != otherWords.contains(word)));
    }

    /** Returns equal values for two texts that {@link #hasSameNumbersAndNegations}. */
    public long hashAssertions() {
        return Checksum.of(getAssertions().toString());
    }

    Assertions getAssertions() {
        if (assertions == null) {
            TokenizedText tokens = TokenizedText.of(text);
            String normalizedText = tokens.getNormalizedText();
            assertions = new Assertions(
                    extractNumbers(normalizedText),
                    tokens.toList().stream().filter(NEGATIONS::contains).count()
                            + NEGATIVE_AFFIX.matcher(normalizedText).results().count());
        }
        return assertions;
    }

    private static List<String> extractNumbers(String normalizedText) {
        List<String> numbers = new ArrayList<>();
        for (Matcher matcher = NUMERAL_OR_WORD.matcher(normalizedText); matcher.find(); ) {
            String number = matcher.group("numeral") != null
                    ? matcher.group().replace(",", "").replace('−', '-')
                    : NUMBERS_BY_WORD.get(matcher.group());
            if (number != null) {
                numbers.add(number);
            }
        }
        return numbers;
    }

    /**
     * Returns the keys of each word's stems. Omits stop words, and the numbers and negations, which have several
     * spellings and are compared separately. The caller must not modify the arrays.
     */
    public long[][] getStemKeysByWord() {
        if (stemKeysByWord == null) {
            List<String> words = TokenizedText.of(text).toList();
            List<String> significantWords = new ArrayList<>();
            for (int index = 0; index < words.size(); index++) {
                String word = words.get(index);
                boolean isContraction = word.endsWith("n")
                        && index + 1 < words.size()
                        && words.get(index + 1).equals("t");
                if (!isContraction
                        && !Similarity.isStopWord(word)
                        && !NEGATIONS.contains(word)
                        && !NUMBERS_BY_WORD.containsKey(word)
                        && !word.chars().allMatch(Character::isDigit)) {
                    significantWords.add(word);
                }
            }
            LETTER_LABEL
                    .matcher(text)
                    .results()
                    .forEach(label ->
                            significantWords.add(TokenizedText.of(label.group()).getWord(0)));
            stemKeysByWord = significantWords.stream()
                    .distinct()
                    .map(DuplicateFeatures::computeStemKeys)
                    .toArray(long[][]::new);
        }
        return stemKeysByWord;
    }

    /** Returns the keys of the stems of all words. The caller must not modify the array. */
    public long[] getSortedStemKeys() {
        if (sortedStemKeys == null) {
            sortedStemKeys = TokenizedText.of(text).toList().stream()
                    .distinct()
                    .flatMapToLong(word -> Arrays.stream(computeStemKeys(word)))
                    .sorted()
                    .toArray();
        }
        return sortedStemKeys;
    }

    private boolean containsAnyStem(long[] stemKeys) {
        for (long stemKey : stemKeys) {
            if (Arrays.binarySearch(getSortedStemKeys(), stemKey) >= 0) {
                return true;
            }
        }
        return false;
    }

    private static long[] computeStemKeys(String word) {
        LongSet stemKeys = new LongArraySet();
        Stemmer.findStems(word).forEach(stem -> stemKeys.add(TokenizedText.computeKey(stem)));
        return stemKeys.toLongArray();
    }
}
