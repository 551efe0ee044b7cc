package org.roses.evaluation.term;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Map;
import org.roses.core.index.BloomFilter;
import org.roses.core.text.TokenizedText;

/** Finds the terms that are prefixes of a word. Immutable. */
final class PrefixTable {
    private final WordTable table;
    private final int maxPrefixLength;
    // A Bloom filter of every leading substring of every prefix. It rejects most words within a few characters.
    private final BloomFilter partialPrefixFilter;
    private final BloomFilter prefixFilter;

    PrefixTable(Map<String, IntList> termsByPrefix) {
        this.table = new WordTable(termsByPrefix);
        this.maxPrefixLength =
                termsByPrefix.keySet().stream().mapToInt(String::length).max().orElse(0);
        this.partialPrefixFilter = new BloomFilter(
                termsByPrefix.keySet().stream().mapToInt(String::length).sum());
        this.prefixFilter = new BloomFilter(termsByPrefix.size());
        for (String prefix : termsByPrefix.keySet()) {
            prefixFilter.add(prefix.hashCode());
            for (int index = 0, hash = 0; index < prefix.length(); index++) {
                hash = 31 * hash + prefix.charAt(index);
                partialPrefixFilter.add(hash);
            }
        }
    }

    void findTerms(TokenizedText text, int wordIndex, IntArrayList foundTerms) {
        int maxLength = Math.min(text.getWordLength(wordIndex), maxPrefixLength);
        int hash = 0;
        for (int length = 1; length <= maxLength; length++) {
            hash = 31 * hash + text.charAt(wordIndex, length - 1);
            if (!partialPrefixFilter.mightContain(hash)) {
                return;
            }
            if (prefixFilter.mightContain(hash)) {
                table.findTerms(text, wordIndex, length, text.getPrefixKey(wordIndex, length), foundTerms);
            }
        }
    }
}
