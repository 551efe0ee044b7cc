package org.roses.evaluation.window;

import it.unimi.dsi.fastutil.longs.LongList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.DuplicateCandidate;
import org.roses.core.algebra.FieldValue;
import org.roses.core.index.InvertedIndex;

/**
 * Indexes what two duplicates need besides similarity: the same numbers and negations and, without a written threshold,
 * that every word of one value occurs in the other item. In particular, its rarest word occurs there.
 */
final class DuplicateFeatureIndex {
    /** Stands for the rarest word of a value without words. No word has this key. */
    private static final long NO_WORD_KEY = 0;

    private final boolean strict;
    private final InvertedIndex slotsByAssertions = new InvertedIndex();
    private final InvertedIndex slotsByItemStem = new InvertedIndex();
    private final InvertedIndex slotsByRarestWordStem = new InvertedIndex();
    private final RingBufferMap<List<Postings>> postingsBySlot = new RingBufferMap<>();

    /** The keys of one slot in one index. */
    private record Postings(InvertedIndex index, LongList keys) {}

    DuplicateFeatureIndex(boolean strict) {
        this.strict = strict;
    }

    void add(int slot, List<FieldValue> values, AnalysedItem item) {
        List<Postings> postings = new ArrayList<>();
        for (FieldValue value : values) {
            DuplicateCandidate candidate = value.getDuplicateCandidate(item);
            postings.add(addPostings(slotsByAssertions, candidate.streamAssertionKeys(), slot));
            if (strict) {
                LongStream rarestWordKeys =
                        findRarestWord(candidate).map(Arrays::stream).orElseGet(() -> LongStream.of(NO_WORD_KEY));
                postings.add(addPostings(slotsByRarestWordStem, rarestWordKeys, slot));
                postings.add(addPostings(slotsByItemStem, candidate.streamItemStemKeys(), slot));
            }
        }
        postingsBySlot.put(slot, postings);
    }

    void remove(int slot) {
        for (Postings postings : postingsBySlot.remove(slot)) {
            postings.keys().forEach((long key) -> postings.index().remove(key, slot));
        }
    }

    /** Returns a superset of the slots that {@code probeValue} duplicates. */
    RoaringBitmap findCandidates(FieldValue probeValue, AnalysedItem probeItem, JoinCounters counters) {
        DuplicateCandidate probe = probeValue.getDuplicateCandidate(probeItem);
        RoaringBitmap candidates = findSlots(slotsByAssertions, probe.streamAssertionKeys(), counters);
        Optional<long[]> rarestWord = strict ? findRarestWord(probe) : Optional.empty();
        if (rarestWord.isPresent()) {
            LongStream itemKeys = LongStream.concat(probe.streamItemStemKeys(), LongStream.of(NO_WORD_KEY));
            candidates.and(RoaringBitmap.or(
                    findSlots(slotsByItemStem, Arrays.stream(rarestWord.get()), counters),
                    findSlots(slotsByRarestWordStem, itemKeys, counters)));
        }
        return candidates;
    }

    /** Returns the stem keys of the word that occurs in the fewest items. */
    private Optional<long[]> findRarestWord(DuplicateCandidate candidate) {
        return candidate
                .streamRequiredWords()
                .min(Comparator.comparingInt(stemKeys -> Arrays.stream(stemKeys)
                        .mapToInt(key -> slotsByItemStem.get(key).getCardinality())
                        .sum()));
    }

    private static Postings addPostings(InvertedIndex index, LongStream keys, int slot) {
        long[] keyArray = keys.toArray();
        for (long key : keyArray) {
            index.add(key, slot);
        }
        return new Postings(index, LongList.of(keyArray));
    }

    private static RoaringBitmap findSlots(InvertedIndex index, LongStream keys, JoinCounters counters) {
        RoaringBitmap slots = new RoaringBitmap();
        keys.forEach(key -> slots.or(counters.lookUpKey(index, key)));
        return slots;
    }
}
