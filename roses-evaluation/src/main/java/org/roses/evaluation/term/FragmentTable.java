package org.roses.evaluation.term;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.roses.core.index.BloomFilter;

/** Finds the terms that are substrings of three or more characters. Immutable. */
final class FragmentTable {
    private static final long TRIGRAM_MASK = (1L << 48) - 1;

    // Each fragment is indexed under its least used 4-gram, or its trigram if it has three characters, packed at 16
    // bits per character.
    private final Long2ObjectMap<List<Fragment>> fragmentsByNgram = new Long2ObjectOpenHashMap<>();
    private final BloomFilter ngramFilter;
    private final boolean hasTrigrams;

    /** {@code ngramEnd} is the end index in {@code text} of the n-gram that the fragment is indexed under. */
    private record Fragment(String text, int ngramEnd, IntList terms) {}

    FragmentTable(Map<String, IntList> termsByFragment) {
        this.ngramFilter = new BloomFilter(termsByFragment.size());
        this.hasTrigrams = termsByFragment.keySet().stream().anyMatch(fragment -> fragment.length() == 3);
        termsByFragment.forEach((text, terms) -> {
            int endIndex = IntStream.rangeClosed(Math.min(4, text.length()), text.length())
                    .boxed()
                    .min(Comparator.comparingInt(index -> fragmentsByNgram
                            .getOrDefault(packNgram(text, index), List.of())
                            .size()))
                    .orElseThrow();
            fragmentsByNgram
                    .computeIfAbsent(packNgram(text, endIndex), _ -> new ArrayList<>(1))
                    .add(new Fragment(text, endIndex, terms));
            ngramFilter.add(packNgram(text, endIndex));
        });
    }

    private static long packNgram(String text, int endIndex) {
        return text.substring(Math.max(0, endIndex - 4), endIndex)
                .chars()
                .asLongStream()
                .reduce(0, (packed, character) -> packed << 16 | character);
    }

    void findTerms(String text, IntArrayList foundTerms) {
        long lastFourChars = 0;
        for (int index = 0; index < text.length(); index++) {
            lastFourChars = lastFourChars << 16 | text.charAt(index);
            if (ngramFilter.mightContain(lastFourChars)) {
                matchFragments(lastFourChars, text, index + 1, foundTerms);
            }
            if (hasTrigrams && ngramFilter.mightContain(lastFourChars & TRIGRAM_MASK)) {
                matchFragments(lastFourChars & TRIGRAM_MASK, text, index + 1, foundTerms);
            }
        }
    }

    private void matchFragments(long ngram, String text, int endIndex, IntArrayList foundTerms) {
        for (Fragment fragment : fragmentsByNgram.getOrDefault(ngram, List.of())) {
            if (text.startsWith(fragment.text(), endIndex - fragment.ngramEnd())) {
                foundTerms.addAll(fragment.terms());
            }
        }
    }
}
