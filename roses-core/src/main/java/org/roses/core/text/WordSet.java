package org.roses.core.text;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The distinct words of a value, excluding stop words, as used for similarity. Immutable. */
public final class WordSet {
    private static final String[] NO_WORDS = {};
    // A direct-mapped cache. Its entries are immutable, so threads share it without a lock.
    private static final @Nullable CachedStem[] STEM_CACHE = new CachedStem[1 << 15];

    private record CachedStem(long wordKey, long stemKey) {}

    // Most words are encoded in their key. Their keys come first, sorted, and then those of the sorted hashedWords.
    private final long[] keys;
    private final int packedCount;
    private final String[] hashedWords;

    private WordSet(long[] keys, String[] hashedWords) {
        this.keys = keys;
        this.packedCount = keys.length - hashedWords.length;
        this.hashedWords = hashedWords;
    }

    public static WordSet of(TokenizedText words) {
        long[] keys = new long[words.getWordCount()];
        int keyCount = 0;
        SortedSet<String> unpackedWords = new TreeSet<>();
        for (int wordIndex = 0; wordIndex < words.getWordCount(); wordIndex++) {
            if (Similarity.isStopWord(words, wordIndex)) {
                continue;
            }
            if (words.getKey(wordIndex) > 0) {
                keys[keyCount++] = words.getKey(wordIndex);
            } else {
                unpackedWords.add(words.getWord(wordIndex));
            }
        }
        return create(keys, keyCount, unpackedWords);
    }

    /** Returns the set of the words' stems, in which the inflections of a word are one element. */
    public WordSet toStems() {
        long[] stemKeys = new long[size()];
        int keyCount = 0;
        SortedSet<String> unpackedStems = new TreeSet<>();
        for (int index = 0; index < keys.length; index++) {
            long key = index < packedCount ? getStemKey(keys[index]) : 0;
            if (key <= 0) {
                String stem = Stemmer.reduceWord(
                        index < packedCount ? TokenizedText.decodeKey(keys[index]) : hashedWords[index - packedCount]);
                key = TokenizedText.computeKey(stem);
                if (key <= 0) {
                    unpackedStems.add(stem);
                    continue;
                }
            }
            stemKeys[keyCount++] = key;
        }
        return create(stemKeys, keyCount, unpackedStems);
    }

    private static long getStemKey(long packedKey) {
        int index = (int) HashCommon.mix(packedKey) & (STEM_CACHE.length - 1);
        CachedStem cached = STEM_CACHE[index];
        if (cached == null || cached.wordKey() != packedKey) {
            cached = new CachedStem(
                    packedKey, TokenizedText.computeKey(Stemmer.reduceWord(TokenizedText.decodeKey(packedKey))));
            STEM_CACHE[index] = cached;
        }
        return cached.stemKey();
    }

    private static WordSet create(long[] keys, int keyCount, SortedSet<String> unpackedWords) {
        Arrays.sort(keys, 0, keyCount);
        int distinctCount = 0;
        for (int index = 0; index < keyCount; index++) {
            if (distinctCount == 0 || keys[index] != keys[distinctCount - 1]) {
                keys[distinctCount++] = keys[index];
            }
        }
        String[] hashedWords = unpackedWords.isEmpty() ? NO_WORDS : unpackedWords.toArray(NO_WORDS);
        long[] allKeys = Arrays.copyOf(keys, distinctCount + hashedWords.length);
        for (int index = 0; index < hashedWords.length; index++) {
            allKeys[distinctCount + index] = TokenizedText.computeKey(hashedWords[index]);
        }
        return new WordSet(allKeys, hashedWords);
    }

    public int size() {
        return keys.length;
    }

    /** Returns the {@link TokenizedText#computeKey key} of the word at {@code wordIndex}. */
    public long getKey(int wordIndex) {
        return keys[wordIndex];
    }

    int countSharedWords(WordSet other) {
        int sharedCount = 0;
        for (int index = 0, otherIndex = 0; index < packedCount && otherIndex < other.packedCount; ) {
            int comparison = Long.compare(keys[index], other.keys[otherIndex]);
            sharedCount += comparison == 0 ? 1 : 0;
            index += comparison <= 0 ? 1 : 0;
            otherIndex += comparison >= 0 ? 1 : 0;
        }
        for (String word : hashedWords) {
            sharedCount += Arrays.binarySearch(other.hashedWords, word) >= 0 ? 1 : 0;
        }
        return sharedCount;
    }

    /** Returns the words in alphabetical order. */
    public List<String> toList() {
        return Stream.concat(
                        Arrays.stream(keys, 0, packedCount).mapToObj(TokenizedText::decodeKey),
                        Arrays.stream(hashedWords))
                .sorted()
                .toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WordSet set
                && Arrays.equals(keys, set.keys)
                && Arrays.equals(hashedWords, set.hashedWords);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(keys) + Arrays.hashCode(hashedWords);
    }
}
