package org.roses.evaluation.term;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.FieldValue;
import org.roses.core.algebra.TermQuery;
import org.roses.core.index.BloomFilter;
import org.roses.core.regex.Regex;
import org.roses.core.text.TokenizedText;

/** The lookup tables for the terms on one field. Immutable. */
final class TermTables {
    // Also has the prefix and fragment terms of each of its words, so that only other words need those lookups.
    private final @Nullable WordTable wordTable;
    private final BloomFilter wordFilter;
    private final @Nullable PrefixTable prefixTable;
    private final @Nullable FragmentTable wordFragmentTable;
    // The length of the shortest prefix or word fragment.
    private final int minPartLength;
    private final @Nullable PhraseTable phraseTable;
    private final @Nullable FragmentTable fragmentTable;
    private final Map<String, IntList> termsByValue;

    /** @param terms for each kind of term, the check ids by term text */
    TermTables(Map<TermQuery.Kind, Map<String, IntList>> terms) {
        Map<String, IntList> termsByPrefix = terms.getOrDefault(TermQuery.Kind.PREFIX, Map.of());
        Map<String, IntList> termsByWordFragment =
                new HashMap<>(terms.getOrDefault(TermQuery.Kind.WORD_FRAGMENT, Map.of()));
        Map<String, IntList> termsByFragment = new HashMap<>();
        // A fragment is only a necessary condition, so one that can only be inside a word is looked up in the words.
        terms.getOrDefault(TermQuery.Kind.FRAGMENT, Map.of())
                .forEach((text, ids) -> (isAsciiWord(text) ? termsByWordFragment : termsByFragment)
                        .merge(Regex.toSearchText(text), ids, TermTables::concatenate));
        this.prefixTable = termsByPrefix.isEmpty() ? null : new PrefixTable(termsByPrefix);
        this.wordFragmentTable = termsByWordFragment.isEmpty() ? null : new FragmentTable(termsByWordFragment);
        this.minPartLength = Stream.concat(termsByPrefix.keySet().stream(), termsByWordFragment.keySet().stream())
                .mapToInt(String::length)
                .min()
                .orElse(Integer.MAX_VALUE);
        Map<String, IntList> termsByWord = addPartTerms(terms.getOrDefault(TermQuery.Kind.WORD, Map.of()));
        this.wordTable = termsByWord.isEmpty() && !hasPartTerms() ? null : new WordTable(termsByWord);
        this.wordFilter = new BloomFilter(termsByWord.size() / 2);
        termsByWord.keySet().forEach(word -> wordFilter.add(TokenizedText.computeKey(word)));
        this.phraseTable =
                terms.containsKey(TermQuery.Kind.PHRASE) ? new PhraseTable(terms.get(TermQuery.Kind.PHRASE)) : null;
        this.fragmentTable = termsByFragment.isEmpty() ? null : new FragmentTable(termsByFragment);
        this.termsByValue = terms.getOrDefault(TermQuery.Kind.VALUE, Map.of());
    }

    private boolean hasPartTerms() {
        return minPartLength != Integer.MAX_VALUE;
    }

    private Map<String, IntList> addPartTerms(Map<String, IntList> termsByWord) {
        if (!hasPartTerms()) {
            return termsByWord;
        }
        Map<String, IntList> combinedByWord = HashMap.newHashMap(termsByWord.size());
        termsByWord.forEach((word, terms) -> {
            IntArrayList combinedTerms = new IntArrayList(terms);
            findPartTerms(TokenizedText.of(word), 0, combinedTerms);
            combinedByWord.put(word, combinedTerms);
        });
        return combinedByWord;
    }

    void findTerms(FieldValue value, boolean isUrl, IntArrayList foundTerms) {
        if (wordTable != null) {
            findWordTerms(wordTable, value.getTokens(), foundTerms);
        }
        if (phraseTable != null) {
            phraseTable.findTerms(value.getTokens(), foundTerms);
        }
        if (fragmentTable != null) {
            fragmentTable.findTerms(value.getSearchText(), foundTerms);
        }
        if (!termsByValue.isEmpty()) {
            foundTerms.addAll(termsByValue.getOrDefault(value.getNormalizedText(isUrl), IntList.of()));
        }
    }

    /** Classifies 64 words at a time into bit masks, because a branch for each word would often be mispredicted. */
    private void findWordTerms(WordTable table, TokenizedText text, IntArrayList foundTerms) {
        for (int blockStart = 0; blockStart < text.getWordCount(); blockStart += Long.SIZE) {
            long candidateMask = 0;
            long partMask = 0;
            for (int index = Math.min(text.getWordCount(), blockStart + Long.SIZE) - 1; index >= blockStart; index--) {
                candidateMask = candidateMask << 1 | wordFilter.getBit(text.getKey(index));
                partMask = partMask << 1 | (minPartLength - 1 - text.getWordLength(index)) >>> 31;
            }
            table.prefetchWords(text, blockStart, candidateMask);
            for (; candidateMask != 0; candidateMask &= candidateMask - 1) {
                int index = blockStart + Long.numberOfTrailingZeros(candidateMask);
                if (table.findTerms(text, index, text.getWordLength(index), text.getKey(index), foundTerms)) {
                    partMask &= ~Long.lowestOneBit(candidateMask);
                }
            }
            for (; partMask != 0; partMask &= partMask - 1) {
                findPartTerms(text, blockStart + Long.numberOfTrailingZeros(partMask), foundTerms);
            }
        }
    }

    private void findPartTerms(TokenizedText text, int wordIndex, IntArrayList foundTerms) {
        if (prefixTable != null) {
            prefixTable.findTerms(text, wordIndex, foundTerms);
        }
        if (wordFragmentTable != null) {
            wordFragmentTable.findTerms(text.getWord(wordIndex), foundTerms);
        }
    }

    private static boolean isAsciiWord(String text) {
        return text.chars().allMatch(character -> character < 128 && Character.isLetterOrDigit(character));
    }

    private static IntList concatenate(IntList first, IntList second) {
        IntList terms = new IntArrayList(first);
        terms.addAll(second);
        return terms;
    }
}
