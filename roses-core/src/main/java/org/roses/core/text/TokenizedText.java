package org.roses.core.text;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One field value, normalized and split into words. Accessing a word by index does not allocate. */
public final class TokenizedText {
    static final int MAX_PACKED_LENGTH = 9;

    private char[] normalized = {};
    private int textLength;
    // Two longs per word: its start and end offsets in `normalized`, and its key.
    private long[] spans = new long[2];
    private int wordCount;

    private TokenizedText() {}

    public static TokenizedText of(String text) {
        return new TokenizedText().reset(text);
    }

    /** Like {@link #of}, but keeps spelling variants such as {@code ё} and {@code œ}. */
    public static TokenizedText ofKeepingVariants(String text) {
        TokenizedText result = new TokenizedText();
        result.normalized = TextNormalizer.normalizeKeepingVariants(text).toCharArray();
        result.textLength = result.normalized.length;
        result.tokenize();
        return result;
    }

    /** Replaces the content with {@code text}, reusing the buffers if they are large enough. */
    TokenizedText reset(String text) {
        // A few characters, such as the ellipsis, normalize to several.
        int capacity = text.length() + text.length() / 32;
        do {
            normalized = normalized.length < capacity ? new char[capacity] : normalized;
            textLength = TextNormalizer.normalizeInto(text, normalized);
            capacity = 2 * normalized.length;
        } while (textLength < 0);
        tokenize();
        return this;
    }

    /** Splits the text into runs at ASCII separators. Most runs are one word with a positive key. */
    private void tokenize() {
        CharacterBlock block = new CharacterBlock();
        wordCount = 0;
        for (int blockStart = 0; blockStart < textLength; ) {
            long mask = block.load(normalized, blockStart, Math.min(CharacterBlock.LENGTH, textLength - blockStart));
            if (mask == -1) {
                blockStart = addWords(blockStart, blockStart + CharacterBlock.LENGTH);
                continue;
            }
            long startMask = mask & ~(mask << 1);
            for (long endMask = ~mask & (mask << 1); endMask != 0; endMask &= endMask - 1) {
                int start = Long.numberOfTrailingZeros(startMask);
                int end = Long.numberOfTrailingZeros(endMask);
                long key = block.packKey(start, end - start);
                if (key != 0) {
                    addWord(blockStart + start, blockStart + end, key);
                } else {
                    addWords(blockStart + start, blockStart + end);
                }
                startMask &= startMask - 1;
            }
            // A run that reaches the end of the block starts the next block.
            blockStart += Long.numberOfTrailingZeros(startMask);
        }
    }

    /** Adds the words that start in a range, and returns the offset to continue at, which is at least {@code end}. */
    private int addWords(int start, int end) {
        int index = start;
        while (index < end) {
            int wordEnd = findWordEnd(index);
            if (wordEnd > index) {
                addWord(index, wordEnd, computeKey(normalized, index, wordEnd));
                index = wordEnd;
            } else {
                index += Character.charCount(Character.codePointAt(normalized, index, textLength));
            }
        }
        return index;
    }

    private void addWord(int start, int end, long key) {
        int spanOffset = 2 * wordCount++;
        if (spanOffset == spans.length) {
            spans = Arrays.copyOf(spans, Math.max(2 * spanOffset, 2 * (textLength / 5)));
        }
        spans[spanOffset] = (long) start << 32 | end;
        spans[spanOffset + 1] = key;
    }

    /**
     * Returns the non-zero key of a normalized word. A positive key packs the characters in seven bits each and is
     * unique. A negative key is a hash, used for long or non-ASCII words.
     */
    public static long computeKey(String word) {
        return computeKey(word.toCharArray(), 0, word.length());
    }

    /** Returns the word that a positive {@code key} encodes. */
    public static String decodeKey(long key) {
        char[] chars = new char[MAX_PACKED_LENGTH];
        int start = chars.length;
        for (long remainingBits = key; remainingBits != 0; remainingBits >>>= 7) {
            chars[--start] = (char) (remainingBits & 127);
        }
        return new String(chars, start, chars.length - start);
    }

    private static long computeKey(char[] chars, int start, int end) {
        long packedKey = 0;
        long hash = 0;
        int allBits = 0;
        for (int index = start; index < end; index++) {
            packedKey = packedKey << 7 | chars[index];
            hash = (hash + chars[index]) * 0x100000001B3L;
            allBits |= chars[index];
        }
        return allBits < 128 && end - start <= MAX_PACKED_LENGTH ? packedKey : hash | Long.MIN_VALUE;
    }

    /** Returns the end offset of the word at {@code start}, or {@code start} if no word begins there. */
    private int findWordEnd(int start) {
        int firstCodePoint = Character.codePointAt(normalized, start, textLength);
        byte firstCategory = Characters.getCategory(firstCodePoint);
        if (firstCategory == Characters.SEPARATOR) {
            return start;
        }
        int index = start + Character.charCount(firstCodePoint);
        while (index < textLength) {
            int codePoint = Character.codePointAt(normalized, index, textLength);
            byte category = Characters.getCategory(codePoint);
            if (category != Characters.MARK
                    && (firstCategory == Characters.SINGLE_CHARACTER_WORD || category != Characters.LETTER_OR_DIGIT)) {
                break;
            }
            index += Character.charCount(codePoint);
        }
        return index;
    }

    public int getWordCount() {
        return wordCount;
    }

    public int getWordLength(int wordIndex) {
        return getWordEnd(wordIndex) - getWordStart(wordIndex);
    }

    public char charAt(int wordIndex, int offset) {
        return normalized[getWordStart(wordIndex) + offset];
    }

    /** Returns the same value as {@link #computeKey(String)} for the word at {@code wordIndex}. */
    public long getKey(int wordIndex) {
        return spans[2 * wordIndex + 1];
    }

    /** Returns the key of the first {@code length} characters of a word. */
    public long getPrefixKey(int wordIndex, int length) {
        return computeKey(normalized, getWordStart(wordIndex), getWordStart(wordIndex) + length);
    }

    public String getWord(int wordIndex) {
        return new String(normalized, getWordStart(wordIndex), getWordLength(wordIndex));
    }

    public boolean isWordEqualTo(int wordIndex, String word) {
        return getWordLength(wordIndex) == word.length() && hasTextAt(getWordStart(wordIndex), word);
    }

    public List<String> toList() {
        return IntStream.range(0, wordCount).mapToObj(this::getWord).toList();
    }

    /** Returns the entire normalized value, including punctuation. */
    public String getNormalizedText() {
        return new String(normalized, 0, textLength);
    }

    /** Returns the normalized text before the first word, which must exist. */
    public String getLeadingPunctuation() {
        return new String(normalized, 0, getWordStart(0));
    }

    /** Returns the normalized text after the last word, which must exist. */
    public String getTrailingPunctuation() {
        return new String(normalized, getWordEnd(wordCount - 1), textLength - getWordEnd(wordCount - 1));
    }

    int getWordStart(int wordIndex) {
        return (int) (spans[2 * wordIndex] >> 32);
    }

    int getWordEnd(int wordIndex) {
        return (int) spans[2 * wordIndex];
    }

    /** Returns whether the word at {@code wordIndex} is one character of a script that is written without spaces. */
    boolean isSingleCharacterWord(int wordIndex) {
        return getKey(wordIndex) < 0
                && Characters.getCategory(Character.codePointAt(normalized, getWordStart(wordIndex), textLength))
                        == Characters.SINGLE_CHARACTER_WORD;
    }

    /** Returns whether this word and the previous one are single-character words with nothing between them. */
    boolean isJoinedToPrevious(int wordIndex) {
        return wordIndex > 0
                && getWordEnd(wordIndex - 1) == getWordStart(wordIndex)
                && isSingleCharacterWord(wordIndex)
                && isSingleCharacterWord(wordIndex - 1);
    }

    /** Returns whether the word at {@code wordIndex} has a word of {@code other} at {@code offset}. */
    boolean hasWordAt(int wordIndex, int offset, TokenizedText other, int otherWordIndex) {
        int length = other.getWordLength(otherWordIndex);
        return offset >= 0
                && offset + length <= getWordLength(wordIndex)
                && Arrays.equals(
                        normalized,
                        getWordStart(wordIndex) + offset,
                        getWordStart(wordIndex) + offset + length,
                        other.normalized,
                        other.getWordStart(otherWordIndex),
                        other.getWordEnd(otherWordIndex));
    }

    boolean hasTextAt(int offset, String text) {
        if (offset < 0 || offset + text.length() > textLength) {
            return false;
        }
        for (int index = 0; index < text.length(); index++) {
            if (normalized[offset + index] != text.charAt(index)) {
                return false;
            }
        }
        return true;
    }
}
