package org.roses.evaluation.window;

import it.unimi.dsi.fastutil.HashCommon;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.index.InvertedIndex;
import org.roses.core.text.TokenizedText;

/**
 * The index for {@code title contains window.title}. Each value is a phrase, indexed under only one pair of adjacent
 * words: the pair with the fewest phrases so far. A pair that many phrases share therefore has few postings.
 */
final class PhraseIndex implements FieldIndex {
    private final InvertedIndex slotsByKey = new InvertedIndex();

    @Override
    public void add(int slot, FieldValue[] values, AnalysedItem item) {
        for (FieldValue value : values) {
            TokenizedText phrase = TokenizedText.of(value.getText());
            long rarestKey = 0;
            int minCount = Integer.MAX_VALUE;
            for (int pairIndex = 0; pairIndex < countKeys(phrase) && minCount > 0; pairIndex++) {
                int count = slotsByKey.get(computePairKey(phrase, pairIndex)).getCardinality();
                if (count < minCount) {
                    rarestKey = computePairKey(phrase, pairIndex);
                    minCount = count;
                }
            }
            if (phrase.getWordCount() > 0) {
                slotsByKey.add(rarestKey, slot);
            }
        }
    }

    @Override
    public void remove(int slot, FieldValue[] values) {
        for (FieldValue value : values) {
            TokenizedText phrase = TokenizedText.of(value.getText());
            for (int pairIndex = 0; pairIndex < countKeys(phrase); pairIndex++) {
                slotsByKey.remove(computePairKey(phrase, pairIndex), slot);
            }
        }
    }

    @Override
    public int getKeyCount() {
        return slotsByKey.getKeys().size();
    }

    @Override
    public RoaringBitmap findCandidates(
            FieldValue probeValue, AnalysedItem probeItem, FieldComparator relation, JoinCounters counters) {
        TokenizedText text = probeValue.getTokens();
        RoaringBitmap candidates = new RoaringBitmap();
        for (int wordIndex = 0; wordIndex < text.getWordCount(); wordIndex++) {
            candidates.or(counters.lookUpKey(slotsByKey, text.getKey(wordIndex)));
            if (wordIndex + 1 < text.getWordCount()) {
                candidates.or(counters.lookUpKey(slotsByKey, computePairKey(text, wordIndex)));
            }
        }
        return candidates;
    }

    private static int countKeys(TokenizedText phrase) {
        return phrase.getWordCount() < 2 ? phrase.getWordCount() : phrase.getWordCount() - 1;
    }

    /** Returns the key of the word at {@code wordIndex} and its successor, or of the only word. */
    private static long computePairKey(TokenizedText words, int wordIndex) {
        return words.getWordCount() == 1
                ? words.getKey(0)
                : HashCommon.mix(words.getKey(wordIndex)) + words.getKey(wordIndex + 1);
    }
}
