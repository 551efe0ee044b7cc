package org.roses.evaluation.term;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.roses.core.index.BloomFilter;
import org.roses.core.index.Hashing;
import org.roses.core.index.Prefetch;
import org.roses.core.text.Phrase;
import org.roses.core.text.TokenizedText;

/** Finds the terms that are sequences of several words. Immutable. */
final class PhraseTable {
    private static final int NONE = 0;
    private static final int HEADER_LENGTH = 3;

    // A Bloom filter of each phrase's prefixes of two or more words. It rejects most word pairs in a text.
    private final BloomFilter prefixFilter;
    // A hash table with chaining: the offset in `entries` of the first phrase of each slot, or NONE.
    private final int[] firstOffsets;
    private final int shift;
    // For each phrase: the offset of the next phrase of its slot, or NONE; its word count, or the complement of
    // its index in `hashedPhrases`; its term count; its terms; and the keys of its words, unless it is in that list.
    private final long[] entries;
    // The phrases that their keys do not identify.
    private final List<Phrase> hashedPhrases = new ArrayList<>();
    private final int maxWordCount;

    PhraseTable(Map<String, IntList> termsByPhrase) {
        this.prefixFilter = new BloomFilter(termsByPhrase.size());
        this.firstOffsets = new int[Hashing.computeCapacity(termsByPhrase.size())];
        this.shift = Hashing.computeShift(firstOffsets.length);
        LongArrayList buffer = LongArrayList.of(NONE);
        int maxLength = 0;
        for (Map.Entry<String, IntList> phraseEntry : termsByPhrase.entrySet()) {
            TokenizedText words = TokenizedText.of(phraseEntry.getKey());
            long hash = words.getKey(0);
            boolean isHashed = hash < 0;
            for (int wordIndex = 1; wordIndex < words.getWordCount(); wordIndex++) {
                hash = extendHash(hash, words.getKey(wordIndex));
                prefixFilter.add(hash);
                isHashed |= words.getKey(wordIndex) < 0;
            }
            buffer.add(firstOffsets[Hashing.computeSlot(hash, shift)]);
            firstOffsets[Hashing.computeSlot(hash, shift)] = buffer.size() - 1;
            buffer.add(isHashed ? ~hashedPhrases.size() : words.getWordCount());
            buffer.add(phraseEntry.getValue().size());
            phraseEntry.getValue().forEach((int term) -> buffer.add(term));
            if (isHashed) {
                hashedPhrases.add(Phrase.parse(phraseEntry.getKey()).orElseThrow());
            }
            for (int wordIndex = 0; !isHashed && wordIndex < words.getWordCount(); wordIndex++) {
                buffer.add(words.getKey(wordIndex));
            }
            maxLength = Math.max(maxLength, words.getWordCount());
        }
        this.entries = buffer.toLongArray();
        this.maxWordCount = maxLength;
    }

    void findTerms(TokenizedText text, IntArrayList foundTerms) {
        // The filter is tested for 64 words without a branch, so that the CPU overlaps the memory loads.
        for (int blockStart = 0; blockStart < text.getWordCount() - 1; blockStart += Long.SIZE) {
            long startMask = 0;
            for (int index = Math.min(text.getWordCount() - 1, blockStart + Long.SIZE) - 1;
                    index >= blockStart;
                    index--) {
                startMask = startMask << 1 | prefixFilter.getBit(hashPair(text, index));
            }
            long sum = 0;
            for (long mask = startMask; mask != 0; mask &= mask - 1) {
                sum += entries[getFirstOffset(hashPair(text, blockStart + Long.numberOfTrailingZeros(mask)))];
            }
            Prefetch.consume(sum);
            for (; startMask != 0; startMask &= startMask - 1) {
                findTermsAt(text, blockStart + Long.numberOfTrailingZeros(startMask), foundTerms);
            }
        }
    }

    private void findTermsAt(TokenizedText text, int startIndex, IntArrayList foundTerms) {
        long hash = text.getKey(startIndex);
        for (int index = startIndex + 1; index < Math.min(text.getWordCount(), startIndex + maxWordCount); index++) {
            hash = extendHash(hash, text.getKey(index));
            if (!prefixFilter.mightContain(hash)) {
                return;
            }
            for (int offset = getFirstOffset(hash); offset != NONE; offset = (int) entries[offset]) {
                int termCount = occursAt(offset, text, startIndex, index + 1) ? (int) entries[offset + 2] : 0;
                for (int termIndex = 0; termIndex < termCount; termIndex++) {
                    foundTerms.add((int) entries[offset + HEADER_LENGTH + termIndex]);
                }
            }
        }
    }

    private boolean occursAt(int offset, TokenizedText text, int startIndex, int endIndex) {
        int wordCount = (int) entries[offset + 1];
        if (wordCount < 0) {
            return hashedPhrases.get(~wordCount).occursAt(text, startIndex);
        }
        int keysOffset = offset + HEADER_LENGTH + (int) entries[offset + 2];
        boolean isEqual = startIndex + wordCount == endIndex;
        for (int index = 0; isEqual && index < wordCount; index++) {
            isEqual = entries[keysOffset + index] == text.getKey(startIndex + index);
        }
        return isEqual;
    }

    private int getFirstOffset(long hash) {
        return firstOffsets[Hashing.computeSlot(hash, shift)];
    }

    private static long hashPair(TokenizedText text, int startIndex) {
        return extendHash(text.getKey(startIndex), text.getKey(startIndex + 1));
    }

    private static long extendHash(long hash, long key) {
        return Long.rotateLeft(hash * 0xD6E8FEB86659FD93L, 29) + key;
    }
}
