package org.roses.evaluation.window;

import java.util.Arrays;
import java.util.Comparator;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.index.InvertedIndex;
import org.roses.core.text.TokenizedText;

/**
 * The index for {@code window.title contains title}. Each item is indexed under all its words, and a phrase lookup
 * intersects only its rarest words.
 */
final class TextIndex implements FieldIndex {
    /** Testing up to this many candidates is faster than another intersection. */
    private static final int MAX_SCAN_SIZE = 2;

    private final InvertedIndex slotsByWord = new InvertedIndex();

    @Override
    public void add(int slot, FieldValue[] values, AnalysedItem item) {
        forEachWord(values, key -> slotsByWord.add(key, slot));
    }

    @Override
    public void remove(int slot, FieldValue[] values) {
        forEachWord(values, key -> slotsByWord.remove(key, slot));
    }

    @Override
    public int getKeyCount() {
        return slotsByWord.getKeys().size();
    }

    @Override
    public RoaringBitmap findCandidates(
            FieldValue probeValue, AnalysedItem probeItem, FieldComparator relation, JoinCounters counters) {
        TokenizedText phrase = probeValue.getTokens();
        if (phrase.getWordCount() == 0
                || !IntStream.range(0, phrase.getWordCount())
                        .allMatch(wordIndex -> slotsByWord.mightContain(phrase.getKey(wordIndex)))) {
            return new RoaringBitmap();
        }
        RoaringBitmap[] postings = new RoaringBitmap[phrase.getWordCount()];
        Arrays.setAll(postings, wordIndex -> counters.lookUpKey(slotsByWord, phrase.getKey(wordIndex)));
        Arrays.sort(postings, Comparator.comparingInt(RoaringBitmap::getCardinality));
        RoaringBitmap candidates = postings[0];
        for (int wordIndex = 1;
                wordIndex < postings.length && candidates.cardinalityExceeds(MAX_SCAN_SIZE);
                wordIndex++) {
            candidates = RoaringBitmap.and(candidates, postings[wordIndex]);
        }
        return candidates;
    }

    /** Tokenizes the values again, because retaining the tokens would take ten times the memory of the text. */
    private static void forEachWord(FieldValue[] values, LongConsumer action) {
        for (FieldValue value : values) {
            TokenizedText words = TokenizedText.of(value.getText());
            for (int wordIndex = 0; wordIndex < words.getWordCount(); wordIndex++) {
                action.accept(words.getKey(wordIndex));
            }
        }
    }
}
