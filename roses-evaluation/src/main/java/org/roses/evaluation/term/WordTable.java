package org.roses.evaluation.term;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Map;
import org.roses.core.index.Hashing;
import org.roses.core.index.Prefetch;
import org.roses.core.text.TokenizedText;

/** Finds the terms for a word of an item, without allocating a string for the word. Immutable. */
final class WordTable {
    // Open addressing. A slot is two longs. The first is the word's key, or 0 if the slot is free. The second has the
    // first term in its low half and the word's offset in {@code overflow}, or 0, in its high half.
    private final long[] slots;
    private final int shift;
    // Per word: a count and the additional terms, then the word's length and characters if its key is only a hash.
    private final int[] overflow;

    WordTable(Map<String, IntList> termsByWord) {
        int capacity = Hashing.computeCapacity(termsByWord.size());
        this.slots = new long[2 * capacity];
        this.shift = Hashing.computeShift(capacity);
        IntArrayList overflowBuffer = IntArrayList.of(0);
        termsByWord.forEach((word, terms) -> {
            long key = TokenizedText.computeKey(word);
            int slot = 2 * Hashing.computeSlot(key, shift);
            while (slots[slot] != 0) {
                slot = getNextSlot(slot);
            }
            slots[slot] = key;
            slots[slot + 1] = terms.getInt(0);
            if (key < 0 || terms.size() > 1) {
                slots[slot + 1] |= (long) overflowBuffer.size() << 32;
                overflowBuffer.add(terms.size() - 1);
                overflowBuffer.addAll(terms.subList(1, terms.size()));
            }
            if (key < 0) {
                overflowBuffer.add(word.length());
                word.chars().forEach(overflowBuffer::add);
            }
        });
        this.overflow = overflowBuffer.toIntArray();
    }

    /**
     * Adds the terms for the first {@code length} characters of the word at {@code wordIndex}, whose key is
     * {@code key}. Returns whether any were found.
     */
    boolean findTerms(TokenizedText text, int wordIndex, int length, long key, IntArrayList foundTerms) {
        for (int slot = 2 * Hashing.computeSlot(key, shift); slots[slot] != 0; slot = getNextSlot(slot)) {
            int overflowOffset = (int) (slots[slot + 1] >> 32);
            if (slots[slot] == key
                    && (key > 0
                            || matchesStoredWord(
                                    overflowOffset + 1 + overflow[overflowOffset], text, wordIndex, length))) {
                foundTerms.add((int) slots[slot + 1]);
                for (int index = overflow[overflowOffset]; index > 0; index--) {
                    foundTerms.add(overflow[overflowOffset + index]);
                }
                return true;
            }
        }
        return false;
    }

    /** Prefetches the entries of the words that {@code wordMask} selects. Its lowest bit is the word at {@code startIndex}. */
    void prefetchWords(TokenizedText text, int startIndex, long wordMask) {
        long sum = 0;
        for (long mask = wordMask; mask != 0; mask &= mask - 1) {
            int slot = 2 * Hashing.computeSlot(text.getKey(startIndex + Long.numberOfTrailingZeros(mask)), shift);
            sum += overflow[(int) (slots[slot + 1] >> 32)] + slots[getNextSlot(slot)];
        }
        Prefetch.consume(sum);
    }

    private boolean matchesStoredWord(int wordOffset, TokenizedText text, int wordIndex, int length) {
        boolean equal = overflow[wordOffset] == length;
        for (int index = 0; equal && index < length; index++) {
            equal = overflow[wordOffset + 1 + index] == text.charAt(wordIndex, index);
        }
        return equal;
    }

    private int getNextSlot(int slot) {
        return (slot + 2) & (slots.length - 1);
    }
}
