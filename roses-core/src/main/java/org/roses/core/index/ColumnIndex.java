package org.roses.core.index;

import java.util.Arrays;
import java.util.List;
import org.roses.core.text.TokenizedText;

/** Maps the terms of one column to the entries that contain them. Adding a known term does not allocate. Not thread-safe. */
final class ColumnIndex {
    private static final int INITIAL_SLOT_COUNT = 16;
    private static final int NO_ENTRY = 0xFFFF;
    private static final int BYTES_PER_TERM = 130;
    private static final int PREFETCH_WORD_COUNT = 64;

    // Open addressing. A slot is two longs: the term's key, or 0 if the slot is free; then the term's id in 32 bits,
    // and its entry count and its last entry in 16 bits each.
    private long[] slots = new long[2 * INITIAL_SLOT_COUNT];
    private int shift = Hashing.computeShift(INITIAL_SLOT_COUNT);
    // By term id: the text, and the entries in ascending order with space for at least one more.
    private String[] texts = new String[INITIAL_SLOT_COUNT];
    private char[][] entryLists = new char[INITIAL_SLOT_COUNT][];
    private int termCount;
    private long byteCount;

    /** Values of {@code entry} must be ascending and less than 65,535. */
    void addWords(TokenizedText text, int entry) {
        for (int wordIndex = 0; wordIndex < text.getWordCount(); wordIndex++) {
            if (wordIndex % PREFETCH_WORD_COUNT == 0) {
                prefetchWords(text, wordIndex, Math.min(text.getWordCount(), wordIndex + PREFETCH_WORD_COUNT));
            }
            long key = text.getKey(wordIndex);
            int slot = 2 * Hashing.computeSlot(key, shift);
            while (slots[slot] != key && slots[slot] != 0) {
                slot = getNextSlot(slot);
            }
            if (slots[slot] == key && (key > 0 || text.isWordEqualTo(wordIndex, texts[getTermId(slot)]))) {
                addEntry(slot, entry);
            } else {
                addTerm(text.getWord(wordIndex), entry);
            }
        }
    }

    void addTerm(String text, int entry) {
        String term = IndexQuery.truncateTerm(text);
        if (2 * termCount == slots.length / 2) {
            growTable();
        }
        int slot = findSlot(term);
        if (slots[slot] == 0) {
            slots[slot] = computeKey(term);
            slots[slot + 1] = (long) termCount << 32 | NO_ENTRY;
            texts[termCount] = term;
            entryLists[termCount++] = new char[2];
            byteCount += BYTES_PER_TERM;
        }
        addEntry(slot, entry);
    }

    /** Returns the entries that contain {@code term}, in ascending order. */
    char[] getEntries(String term) {
        int slot = findSlot(term);
        return slots[slot] == 0 ? new char[0] : Arrays.copyOf(entryLists[getTermId(slot)], getEntryCount(slot));
    }

    /** Returns the approximate heap size. */
    long getByteCount() {
        return byteCount;
    }

    List<String> getTerms() {
        return Arrays.asList(texts).subList(0, termCount);
    }

    /** A free slot refers to the first term. */
    private void prefetchWords(TokenizedText text, int startIndex, int endIndex) {
        long sum = 0;
        for (int index = startIndex; index < endIndex; index++) {
            sum += slots[2 * Hashing.computeSlot(text.getKey(index), shift)];
        }
        for (int index = startIndex; termCount > 0 && index < endIndex; index++) {
            int slot = 2 * Hashing.computeSlot(text.getKey(index), shift);
            sum += entryLists[getTermId(slot)][getEntryCount(slot)];
        }
        Prefetch.consume(sum);
    }

    private void addEntry(int slot, int entry) {
        int termId = getTermId(slot);
        int count = getEntryCount(slot);
        char[] entries = entryLists[termId];
        entries[count] = (char) entry;
        // Keeps the entry unless it is the last one already. A branch would be mispredicted too often.
        count += -((char) slots[slot + 1] ^ entry) >>> 31;
        slots[slot + 1] = (long) termId << 32 | (long) count << 16 | entry;
        if (count == entries.length) {
            entryLists[termId] = Arrays.copyOf(entries, count + Math.max(6, count / 2));
            byteCount += 2L * (entryLists[termId].length - count);
        }
    }

    /** Returns the slot of {@code term}, or the free slot for it. */
    private int findSlot(String term) {
        long key = computeKey(term);
        int slot = 2 * Hashing.computeSlot(key, shift);
        while (slots[slot] != 0 && !(slots[slot] == key && texts[getTermId(slot)].equals(term))) {
            slot = getNextSlot(slot);
        }
        return slot;
    }

    private void growTable() {
        long[] oldSlots = slots;
        slots = new long[2 * oldSlots.length];
        shift--;
        for (int oldSlot = 0; oldSlot < oldSlots.length; oldSlot += 2) {
            if (oldSlots[oldSlot] != 0) {
                int slot = 2 * Hashing.computeSlot(oldSlots[oldSlot], shift);
                while (slots[slot] != 0) {
                    slot = getNextSlot(slot);
                }
                System.arraycopy(oldSlots, oldSlot, slots, slot, 2);
            }
        }
        texts = Arrays.copyOf(texts, 2 * termCount);
        entryLists = Arrays.copyOf(entryLists, 2 * termCount);
    }

    private static long computeKey(String term) {
        return term.isEmpty() ? Long.MIN_VALUE : TokenizedText.computeKey(term);
    }

    private int getTermId(int slot) {
        return (int) (slots[slot + 1] >>> 32);
    }

    private int getEntryCount(int slot) {
        return (char) (slots[slot + 1] >>> 16);
    }

    private int getNextSlot(int slot) {
        return (slot + 2) & (slots.length - 1);
    }
}
