package org.roses.evaluation.window;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.index.Hashing;
import org.roses.core.text.Similarity;
import org.roses.core.text.WordSet;

/** The values of a {@link SimilarityIndex}, by id. Ids are reused, so the arrays are not much larger than the window. */
final class WordSetTable {
    // Removed values are purged together, when there is one for this many others.
    private static final int VALUES_PER_REMOVED_VALUE = 4;
    // Up to this size, signatures have few false positives, and a join tests only its newest candidates anyway.
    private static final int MAX_UNVERIFIED_SIZE = 12;
    private static final int FIRST_HASH_SHIFT = 53;
    private static final int SECOND_HASH_SHIFT = 47;
    private static final int SUMMARY_LENGTH = 3;

    private @Nullable WordSet[] wordSets = new WordSet[16];
    // For each value, two signatures and then its size (high half; 0 if removed) and its slot (low half).
    private long[] summaries = new long[SUMMARY_LENGTH * 16];
    // Zero between probes.
    private int[] hitCounts = new int[16];
    private int allocatedIdCount;
    private final IntArrayList freeIds = new IntArrayList();
    private final BitSet removedIds = new BitSet();
    private int removedIdCount;

    /** Adds a value and returns its id. */
    int addValue(int slot, WordSet words) {
        int valueId = freeIds.isEmpty() ? allocatedIdCount++ : freeIds.popInt();
        if (valueId == wordSets.length) {
            wordSets = Arrays.copyOf(wordSets, 2 * valueId);
            summaries = Arrays.copyOf(summaries, SUMMARY_LENGTH * 2 * valueId);
            hitCounts = Arrays.copyOf(hitCounts, 2 * valueId);
        }
        wordSets[valueId] = words;
        summaries[SUMMARY_LENGTH * valueId] = computeSignature(words, FIRST_HASH_SHIFT);
        summaries[SUMMARY_LENGTH * valueId + 1] = computeSignature(words, SECOND_HASH_SHIFT);
        summaries[SUMMARY_LENGTH * valueId + 2] = (long) words.size() << Integer.SIZE | slot;
        return valueId;
    }

    /** The value no longer matches, but its id stays reserved until {@link #purgeIfDue} has reported it. */
    void removeValue(int valueId) {
        wordSets[valueId] = null;
        summaries[SUMMARY_LENGTH * valueId + 2] = 0;
        removedIds.set(valueId);
        removedIdCount++;
    }

    /** Returns the ids of the removed values that have not been purged. The caller must not modify the set. */
    BitSet getRemovedIds() {
        return removedIds;
    }

    /** If enough values were removed, passes their ids to {@code postingRemover} and then frees the ids. */
    void purgeIfDue(Consumer<BitSet> postingRemover) {
        if ((long) VALUES_PER_REMOVED_VALUE * removedIdCount > allocatedIdCount - freeIds.size() - removedIdCount) {
            postingRemover.accept(removedIds);
            removedIds.stream().forEach(freeIds::add);
            removedIds.clear();
            removedIdCount = 0;
        }
    }

    /** Returns one bit for each word. {@code hashShift} selects 6 bits of the hash that no other signature uses. */
    private static long computeSignature(WordSet words, int hashShift) {
        long signature = 0;
        for (int index = 0; index < words.size(); index++) {
            signature |= 1L << Hashing.computeSlot(words.getKey(index), hashShift);
        }
        return signature;
    }

    /** Collects the slots of the values that are similar to one probe value, with few false positives. */
    final class Verifier {
        private final WordSet words;
        private final double threshold;
        private final long firstSignature;
        private final long secondSignature;
        private final IntArrayList candidateSlots = new IntArrayList();

        Verifier(WordSet words, double threshold) {
            this.words = words;
            this.threshold = threshold;
            this.firstSignature = computeSignature(words, FIRST_HASH_SHIFT);
            this.secondSignature = computeSignature(words, SECOND_HASH_SHIFT);
        }

        RoaringBitmap getCandidateSlots() {
            Arrays.sort(candidateSlots.elements(), 0, candidateSlots.size());
            RoaringBitmap slots = new RoaringBitmap();
            slots.addN(candidateSlots.elements(), 0, candidateSlots.size());
            return slots;
        }

        /** Tests each value that occurs at least {@code minHitCount} times in {@code hits}, which is overwritten. */
        void verifyHits(IntArrayList hits, int minOverlap, int minHitCount) {
            int[] valueIds = hits.elements();
            int remainingCount = 0;
            // This loop has no unpredictable branch, so its cache misses overlap.
            for (int index = 0; index < hits.size(); index++) {
                int valueId = valueIds[index];
                valueIds[remainingCount] = valueId;
                remainingCount += (minOverlap - 1 - getMaxOverlap(valueId)) >>> (Integer.SIZE - 1);
            }
            for (int index = 0; index < remainingCount; index++) {
                int valueId = valueIds[index];
                if (++hitCounts[valueId] == minHitCount && isCandidate(valueId)) {
                    candidateSlots.add((int) summaries[SUMMARY_LENGTH * valueId + 2]);
                }
            }
            for (int index = 0; index < remainingCount; index++) {
                hitCounts[valueIds[index]] = 0;
            }
        }

        /** Each bit of a probe signature that the value lacks is at least one word that the value lacks. */
        private int getMaxOverlap(int valueId) {
            return words.size()
                    - Math.max(
                            Long.bitCount(firstSignature & ~summaries[SUMMARY_LENGTH * valueId]),
                            Long.bitCount(secondSignature & ~summaries[SUMMARY_LENGTH * valueId + 1]));
        }

        private boolean isCandidate(int valueId) {
            int size = (int) (summaries[SUMMARY_LENGTH * valueId + 2] >> Integer.SIZE);
            if (size == 0 || getMaxOverlap(valueId) < Similarity.getMinOverlap(words.size(), size, threshold)) {
                return false;
            }
            return Math.max(size, words.size()) <= MAX_UNVERIFIED_SIZE
                    || Similarity.meetsThreshold(words, requireNonNull(wordSets[valueId]), threshold);
        }
    }
}
