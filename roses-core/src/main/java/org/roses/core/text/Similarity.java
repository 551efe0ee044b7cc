package org.roses.core.text;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.roses.core.Resources;

/** The semantics of {@code similar}: the cosine similarity of two word sets, excluding stop words. */
public final class Similarity {
    private static final Set<String> STOP_WORDS = loadStopWords();
    private static final LongSet STOP_WORD_KEYS =
            LongOpenHashSet.toSet(STOP_WORDS.stream().mapToLong(TokenizedText::computeKey));

    private Similarity() {}

    public static boolean isStopWord(String word) {
        return STOP_WORDS.contains(word);
    }

    static boolean isStopWord(TokenizedText words, int word) {
        return STOP_WORD_KEYS.contains(words.getKey(word))
                && (words.getKey(word) > 0 || isStopWord(words.getWord(word)));
    }

    public static boolean meetsThreshold(WordSet left, WordSet right, double threshold) {
        return left.countSharedWords(right) >= getMinOverlap(left.size(), right.size(), threshold);
    }

    /**
     * Returns the number of words that two sets of these sizes must share to reach {@code threshold}, which is at least
     * 1.
     */
    public static int getMinOverlap(int size, int otherSize, double threshold) {
        // The epsilon keeps an exact tie true: in floating point, 0.28 × 25 is greater than 7.
        return Math.max(1, (int) Math.ceil(threshold * Math.sqrt((double) size * otherSize) - 1e-9));
    }

    /** Returns the size of the smallest set that can be similar to a set of {@code size} words. */
    public static int getMinMatchSize(int size, double threshold) {
        int minSize = 1;
        while (getMinOverlap(size, minSize, threshold) > minSize) {
            minSize++;
        }
        return minSize;
    }

    private static Set<String> loadStopWords() {
        return Resources.readString(Similarity.class, "stopwords.txt").lines().collect(Collectors.toUnmodifiableSet());
    }
}
