package org.roses.evaluation.window;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Arrays;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.index.Hashing;
import org.roses.core.text.Similarity;
import org.roses.core.text.WordSet;

/**
 * The index for {@code similar}: each value is indexed under its significant words.
 *
 * <p>A probe orders its words from rarest to most frequent. A value that shares n words shares n - 1 words that follow
 * the first shared one. The postings of the last n - 1 words are therefore not read (prefix filtering), and a posting
 * is rejected unless its signature admits n - 1 of the following words. Smaller values need fewer words, so this is
 * done for each size class. The remaining postings are hits, which a {@link WordSetTable.Verifier} tests.
 *
 * <p>The signatures of long values are saturated. For those, a probe reads more words and requires several hits.
 */
final class SimilarityIndex implements FieldIndex {
    private static final int SHARED_WORDS_PER_EXTRA_HIT = 6;

    private final Function<FieldValue, WordSet> wordExtractor;
    private final Long2ObjectOpenHashMap<SignaturePostings> postingsByWord = new Long2ObjectOpenHashMap<>(4);
    private final RingBufferMap<int[]> valueIdsBySlot = new RingBufferMap<>();
    private final WordSetTable valueTable = new WordSetTable();
    private final IntArrayList hits = new IntArrayList();
    private int maxSizeClass;

    /** A word of the probe value that occurs in the window. */
    private record ProbeWord(SignaturePostings postings, int signatureBit) {}

    SimilarityIndex(Function<FieldValue, WordSet> wordExtractor) {
        this.wordExtractor = wordExtractor;
    }

    @Override
    public void add(int slot, FieldValue[] values, AnalysedItem item) {
        int[] valueIds = new int[values.length];
        for (int index = 0; index < values.length; index++) {
            WordSet words = wordExtractor.apply(values[index]);
            valueIds[index] = valueTable.addValue(slot, words);
            addPostings(valueIds[index], words);
        }
        valueIdsBySlot.put(slot, valueIds);
    }

    private void addPostings(int valueId, WordSet words) {
        int signature = 0;
        int collidingBits = 0;
        SignaturePostings[] postings = new SignaturePostings[words.size()];
        for (int index = 0; index < words.size(); index++) {
            postings[index] = postingsByWord.computeIfAbsent(words.getKey(index), _ -> new SignaturePostings());
            int bit = toSignatureBit(words.getKey(index));
            collidingBits |= signature & bit;
            signature |= bit;
        }
        int sizeClass = SignaturePostings.getSizeClass(words.size());
        maxSizeClass = Math.max(maxSizeClass, sizeClass);
        for (int index = 0; index < words.size(); index++) {
            int otherBits = (signature & ~toSignatureBit(words.getKey(index))) | collidingBits;
            postings[index].addPosting(sizeClass, valueId, otherBits);
        }
    }

    @Override
    public void remove(int slot, FieldValue[] values) {
        for (int valueId : valueIdsBySlot.remove(slot)) {
            valueTable.removeValue(valueId);
        }
        valueTable.purgeIfDue(valueIds -> {
            postingsByWord.values().removeIf(postings -> postings.removeValues(valueIds));
            postingsByWord.trim(2 * postingsByWord.size());
        });
    }

    @Override
    public int getKeyCount() {
        return (int) postingsByWord.values().stream()
                .filter(postings -> postings.hasValueOtherThan(valueTable.getRemovedIds()))
                .count();
    }

    @Override
    public RoaringBitmap findCandidates(
            FieldValue probeValue, AnalysedItem probeItem, FieldComparator relation, JoinCounters counters) {
        WordSet words = wordExtractor.apply(probeValue);
        double threshold = ((FieldComparator.Similar) relation).threshold();
        ProbeWord[] rarestFirst = findProbeWords(words);
        int minSize = Similarity.getMinMatchSize(words.size(), threshold);
        if (rarestFirst.length < Similarity.getMinOverlap(words.size(), minSize, threshold)) {
            return new RoaringBitmap();
        }
        counters.lookupCount += rarestFirst.length;
        WordSetTable.Verifier verifier = valueTable.new Verifier(words, threshold);
        for (int sizeClass = SignaturePostings.getSizeClass(minSize); sizeClass <= maxSizeClass; sizeClass++) {
            int size = Math.max(minSize, SignaturePostings.getMinSize(sizeClass));
            int minOverlap = Similarity.getMinOverlap(words.size(), size, threshold);
            if (minOverlap > rarestFirst.length) {
                break;
            }
            int minHitCount = 1 + minOverlap / SHARED_WORDS_PER_EXTRA_HIT;
            counters.postingCount += collectHits(rarestFirst, sizeClass, minOverlap - minHitCount);
            verifier.verifyHits(hits, minOverlap, minHitCount);
        }
        return verifier.getCandidateSlots();
    }

    /** Returns the words that occur in the window, rarest first. */
    private ProbeWord[] findProbeWords(WordSet words) {
        ProbeWord[] probeWords = new ProbeWord[words.size()];
        int wordCount = 0;
        for (int index = 0; index < words.size(); index++) {
            long key = words.getKey(index);
            SignaturePostings postings = postingsByWord.get(key);
            if (postings != null) {
                probeWords[wordCount++] = new ProbeWord(postings, toSignatureBit(key));
            }
        }
        // The posting count in the high half, and the index in the low half.
        long[] sortKeys = new long[wordCount];
        for (int index = 0; index < wordCount; index++) {
            sortKeys[index] = (long) probeWords[index].postings().countPostings() << Integer.SIZE | index;
        }
        Arrays.sort(sortKeys);
        ProbeWord[] rarestFirst = new ProbeWord[wordCount];
        for (int rank = 0; rank < wordCount; rank++) {
            rarestFirst[rank] = probeWords[(int) sortKeys[rank]];
        }
        return rarestFirst;
    }

    /**
     * Sets {@code hits} to the postings whose values may contain {@code minFollowingCount} of the following words, and
     * returns the number of postings read.
     */
    private int collectHits(ProbeWord[] rarestFirst, int sizeClass, int minFollowingCount) {
        hits.clear();
        int readCount = 0;
        int followingMask = 0;
        for (int followingCount = 0; followingCount < rarestFirst.length; followingCount++) {
            ProbeWord word = rarestFirst[rarestFirst.length - 1 - followingCount];
            if (followingCount >= minFollowingCount) {
                int collisionCount = followingCount - Integer.bitCount(followingMask);
                readCount += word.postings()
                        .collectValues(sizeClass, followingMask, minFollowingCount - collisionCount, hits);
            }
            followingMask |= word.signatureBit();
        }
        return readCount;
    }

    private static int toSignatureBit(long key) {
        return 1 << Hashing.computeSlot(key, Long.SIZE - 5);
    }
}
