package org.roses.core.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The argument of {@code contains}: consecutive words, each with optional wildcards, and any required leading and
 * trailing punctuation.
 */
public final class Phrase {
    private static final Pattern ORIGINAL_WORD = Pattern.compile("[\\p{L}\\p{N}\\p{M}][\\p{L}\\p{N}\\p{M}\\p{Cf}]*");
    private static final WordMatch[] NO_WILDCARDS = {};

    private final TokenizedText words;
    // One element per word, or none if every word is WHOLE.
    private final WordMatch[] wordMatches;
    private final String leadingPunctuation;
    private final String trailingPunctuation;
    private final String literal;
    private final String originalText;

    /** The part of a word of the text that a word of the phrase must equal. */
    public enum WordMatch {
        WHOLE,
        PREFIX,
        SUFFIX,
        INFIX;

        private static WordMatch of(boolean wildcardBefore, boolean wildcardAfter) {
            return wildcardBefore ? (wildcardAfter ? INFIX : SUFFIX) : (wildcardAfter ? PREFIX : WHOLE);
        }

        private boolean hasWildcardBefore() {
            return this == SUFFIX || this == INFIX;
        }

        private boolean hasWildcardAfter() {
            return this == PREFIX || this == INFIX;
        }
    }

    /**
     * One word with a wildcard, or a maximal sequence of words without one.
     *
     * @param text the normalized words, without wildcards
     * @param spelling the same words in the original text
     */
    public record Part(WordMatch match, int wordCount, String text, String spelling) {}

    private Phrase(
            String originalText,
            TokenizedText words,
            WordMatch[] wordMatches,
            String leadingPunctuation,
            String trailingPunctuation) {
        this.words = words;
        this.wordMatches = wordMatches;
        this.leadingPunctuation = leadingPunctuation;
        this.trailingPunctuation = trailingPunctuation;
        this.literal = formatLiteral();
        this.originalText = originalText.equals(literal) ? literal : originalText;
    }

    /** Parses {@code literal}. Returns empty if it has no visible characters. */
    public static Optional<Phrase> parse(String literal) {
        TokenizedText words = TokenizedText.of(literal);
        String normalized = words.getNormalizedText();
        if (words.getWordCount() == 0) {
            // Tatweel and the ignored marks are visible, so a literal that has nothing else is not an error.
            String symbols = normalized.isEmpty() ? TextNormalizer.normalizeKeepingVariants(literal) : normalized;
            return symbols.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Phrase(literal, words, NO_WILDCARDS, symbols, ""));
        }
        int lastIndex = words.getWordCount() - 1;
        String leading = words.getLeadingPunctuation();
        String trailing = words.getTrailingPunctuation();
        if (normalized.indexOf('*') < 0) {
            return Optional.of(new Phrase(literal, words, NO_WILDCARDS, leading, trailing));
        }
        // At either end of the literal, two asterisks are one asterisk of punctuation.
        boolean startsInWildcard = leading.endsWith("*") && !leading.endsWith("**");
        leading = leading.endsWith("*") ? leading.substring(0, leading.length() - 1) : leading;
        boolean endsInWildcard = trailing.startsWith("*");
        if (trailing.endsWith("*")) {
            trailing = trailing.substring(0, trailing.length() - 1).stripTrailing();
            endsInWildcard = trailing.isEmpty();
        } else if (endsInWildcard) {
            trailing = trailing.substring(1);
        }
        WordMatch[] matches = new WordMatch[words.getWordCount()];
        for (int index = 0; index <= lastIndex; index++) {
            matches[index] = words.isSingleCharacterWord(index)
                    ? WordMatch.WHOLE
                    : WordMatch.of(
                            index == 0 ? startsInWildcard : words.hasTextAt(words.getWordStart(index) - 1, "*"),
                            index == lastIndex ? endsInWildcard : words.hasTextAt(words.getWordEnd(index), "*"));
        }
        boolean hasWildcard = Arrays.stream(matches).anyMatch(match -> match != WordMatch.WHOLE);
        return Optional.of(new Phrase(literal, words, hasWildcard ? matches : NO_WILDCARDS, leading, trailing));
    }

    /** Returns whether {@code phrase} has at least one word and its words occur consecutively in {@code text}. */
    public static boolean containsSequence(TokenizedText phrase, TokenizedText text) {
        for (int startIndex = 0;
                phrase.getWordCount() > 0 && startIndex + phrase.getWordCount() <= text.getWordCount();
                startIndex++) {
            if (wordsMatchAt(phrase, NO_WILDCARDS, text, startIndex)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the literal before normalization, with its accents and case. */
    public String getOriginalText() {
        return originalText;
    }

    public List<String> getWords() {
        return words.toList();
    }

    /** Splits the words at the wildcards. */
    public List<Part> getParts() {
        List<Part> parts = new ArrayList<>(1);
        int[] offsets = hasWildcard() ? findOriginalOffsets() : null;
        for (int start = 0; start < words.getWordCount(); ) {
            WordMatch match = getWordMatch(start);
            int end = start + 1;
            while (match == WordMatch.WHOLE && end < words.getWordCount() && getWordMatch(end) == match) {
                end++;
            }
            String text = formatWords(start, end, false);
            String spelling = offsets == null
                    ? originalText
                    : offsets[start] < 0 || offsets[end] < 0
                            ? text
                            : originalText.substring(offsets[start], offsets[end]);
            boolean sameWords = offsets == null
                    || TokenizedText.of(spelling)
                            .toList()
                            .equals(TokenizedText.of(text).toList());
            parts.add(new Part(match, end - start, text, sameWords ? spelling : text));
            start = end;
        }
        return parts;
    }

    public boolean hasWildcard() {
        return wordMatches.length > 0;
    }

    /** Returns whether the phrase requires leading or trailing punctuation. */
    public boolean hasPunctuation() {
        return !leadingPunctuation.isEmpty() || !trailingPunctuation.isEmpty();
    }

    public boolean occursIn(TokenizedText text) {
        if (words.getWordCount() == 0) {
            return text.getNormalizedText().contains(leadingPunctuation);
        }
        for (int startIndex = 0; startIndex + words.getWordCount() <= text.getWordCount(); startIndex++) {
            if (occursAt(text, startIndex)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the phrase starts at word {@code startIndex} of {@code text}. */
    public boolean occursAt(TokenizedText text, int startIndex) {
        return startIndex + words.getWordCount() <= text.getWordCount()
                && wordsMatchAt(words, wordMatches, text, startIndex)
                && text.hasTextAt(text.getWordStart(startIndex) - leadingPunctuation.length(), leadingPunctuation)
                && text.hasTextAt(text.getWordEnd(startIndex + words.getWordCount() - 1), trailingPunctuation);
    }

    private static boolean wordsMatchAt(TokenizedText words, WordMatch[] matches, TokenizedText text, int startIndex) {
        for (int wordIndex = 0; wordIndex < words.getWordCount(); wordIndex++) {
            int textIndex = startIndex + wordIndex;
            boolean matched = (matches.length == 0 || matches[wordIndex] == WordMatch.WHOLE)
                    ? text.getKey(textIndex) == words.getKey(wordIndex)
                            && text.getWordLength(textIndex) == words.getWordLength(wordIndex)
                            && text.hasWordAt(textIndex, 0, words, wordIndex)
                            && (!words.isJoinedToPrevious(wordIndex) || text.isJoinedToPrevious(textIndex))
                    : wildcardMatchesAt(words, wordIndex, matches[wordIndex], text, textIndex);
            if (!matched) {
                return false;
            }
        }
        return true;
    }

    private static boolean wildcardMatchesAt(
            TokenizedText words, int wordIndex, WordMatch match, TokenizedText text, int textIndex) {
        int extraLength = text.getWordLength(textIndex) - words.getWordLength(wordIndex);
        int maxOffset = match.hasWildcardBefore() ? extraLength : 0;
        for (int offset = match.hasWildcardAfter() ? 0 : extraLength; offset <= maxOffset; offset++) {
            if (text.hasWordAt(textIndex, offset, words, wordIndex)) {
                return true;
            }
        }
        return false;
    }

    private WordMatch getWordMatch(int wordIndex) {
        return hasWildcard() ? wordMatches[wordIndex] : WordMatch.WHOLE;
    }

    /** Returns each word's start offset in the original text, or -1 if unknown, followed by the text's length. */
    private int[] findOriginalOffsets() {
        int[] offsets = new int[words.getWordCount() + 1];
        Arrays.fill(offsets, -1);
        Matcher matcher = ORIGINAL_WORD.matcher(originalText);
        for (int wordIndex = 0; wordIndex < words.getWordCount() && matcher.find(); ) {
            offsets[wordIndex] = matcher.start();
            wordIndex += TokenizedText.of(matcher.group()).getWordCount();
        }
        offsets[words.getWordCount()] = originalText.length();
        return offsets;
    }

    private String formatLiteral() {
        if (words.getWordCount() == 0) {
            return leadingPunctuation;
        }
        boolean escapeTrailing = !getWordMatch(words.getWordCount() - 1).hasWildcardAfter()
                && (trailingPunctuation.startsWith("*") || trailingPunctuation.endsWith("*"));
        return leadingPunctuation
                + (leadingPunctuation.endsWith("*") ? "*" : "")
                + formatWords(0, words.getWordCount(), true)
                + trailingPunctuation
                + (escapeTrailing ? "*" : "");
    }

    private String formatWords(int start, int end, boolean withWildcards) {
        StringBuilder text = new StringBuilder();
        for (int index = start; index < end; index++) {
            text.append(index == start || words.isJoinedToPrevious(index) ? "" : " ")
                    .append(withWildcards && getWordMatch(index).hasWildcardBefore() ? "*" : "")
                    .append(words.getWord(index))
                    .append(withWildcards && getWordMatch(index).hasWildcardAfter() ? "*" : "");
        }
        return text.toString();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Phrase phrase && literal.equals(phrase.literal);
    }

    @Override
    public int hashCode() {
        return literal.hashCode();
    }

    /** Returns the canonical literal of this phrase. */
    @Override
    public String toString() {
        return literal;
    }
}
