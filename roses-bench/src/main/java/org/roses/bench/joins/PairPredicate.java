package org.roses.bench.joins;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.text.Similarity;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.UrlEquality;
import org.roses.core.text.WordSet;

/**
 * The inner predicate of a nested loop over pre-analysed items. Words and values are encoded as ints, and the tokens of
 * all items are stored in one array. An item is identified by its index in the stream.
 */
abstract class PairPredicate {
    final int[] tokens;
    final int[] tokenOffsets;
    final int distinctTokenCount;

    PairPredicate(List<StreamItem> streamItems, Function<Item, List<String>> tokenizer, boolean sorted) {
        Object2IntMap<String> ids = new Object2IntOpenHashMap<>();
        IntArrayList allTokens = new IntArrayList();
        this.tokenOffsets = new int[streamItems.size() + 1];
        for (int item = 0; item < streamItems.size(); item++) {
            tokenizer
                    .apply(streamItems.get(item).item())
                    .forEach(token -> allTokens.add(ids.computeIfAbsent(token, key -> ids.size())));
            tokenOffsets[item + 1] = allTokens.size();
            if (sorted) {
                Arrays.sort(allTokens.elements(), tokenOffsets[item], allTokens.size());
            }
        }
        this.tokens = allTokens.toIntArray();
        this.distinctTokenCount = ids.size();
    }

    /**
     * Scans {@code window} backwards from {@code end} to {@code start}. Returns the index of the first match found, or
     * a value less than {@code start} if there is none.
     */
    abstract int findPreviousMatch(int mainItem, int[] window, int start, int end);

    int getTokenCount(int item) {
        return tokenOffsets[item + 1] - tokenOffsets[item];
    }

    /** {@code link = window.link}. */
    static final class SameLink extends PairPredicate {
        SameLink(List<StreamItem> streamItems) {
            super(streamItems, item -> List.of(UrlEquality.computeKey(item.link())), false);
        }

        @Override
        int findPreviousMatch(int mainItem, int[] window, int start, int end) {
            int index = end - 1;
            while (index >= start && tokens[window[index]] != tokens[mainItem]) {
                index--;
            }
            return index;
        }
    }

    /** {@code title contains window.title}, or {@code window.title contains title}. */
    static final class ContainsPhrase extends PairPredicate {
        private final boolean windowContains;

        ContainsPhrase(List<StreamItem> streamItems, boolean windowContains) {
            super(streamItems, item -> TokenizedText.of(item.title()).toList(), false);
            this.windowContains = windowContains;
        }

        @Override
        int findPreviousMatch(int mainItem, int[] window, int start, int end) {
            int index = end - 1;
            while (index >= start
                    && !(windowContains
                            ? containsPhrase(window[index], mainItem)
                            : containsPhrase(mainItem, window[index]))) {
                index--;
            }
            return index;
        }

        private boolean containsPhrase(int text, int phrase) {
            for (int index = tokenOffsets[text];
                    getTokenCount(phrase) > 0 && index + getTokenCount(phrase) <= tokenOffsets[text + 1];
                    index++) {
                if (tokens[index] == tokens[tokenOffsets[phrase]]
                        && Arrays.equals(
                                tokens,
                                index,
                                index + getTokenCount(phrase),
                                tokens,
                                tokenOffsets[phrase],
                                tokenOffsets[phrase + 1])) {
                    return true;
                }
            }
            return false;
        }
    }

    /**
     * {@code title similar window.title}. Marks the main item's words in a table, which is faster than merging two
     * sets.
     */
    static class Similar extends PairPredicate {
        private final byte[] marks = new byte[distinctTokenCount];
        private final double threshold;
        final int[] minSharedBySize;

        Similar(List<StreamItem> streamItems, double threshold) {
            this(streamItems, threshold, item -> WordSet.of(TokenizedText.of(item.title())));
        }

        Similar(List<StreamItem> streamItems, double threshold, Function<Item, WordSet> wordExtractor) {
            super(streamItems, item -> wordExtractor.apply(item).toList(), true);
            this.threshold = threshold;
            this.minSharedBySize = new int
                    [IntStream.range(0, streamItems.size())
                                    .map(this::getTokenCount)
                                    .max()
                                    .orElse(0)
                            + 1];
        }

        @Override
        int findPreviousMatch(int mainItem, int[] window, int start, int end) {
            Arrays.setAll(
                    minSharedBySize,
                    tokenCount -> Similarity.getMinOverlap(getComparedSize(mainItem), tokenCount, threshold));
            markTokens(mainItem, 1);
            int index = end - 1;
            while (index >= start
                    && !(countSharedTokens(mainItem, window[index]) >= minSharedBySize[getComparedSize(window[index])]
                            && confirmMatch(mainItem, window[index]))) {
                index--;
            }
            markTokens(mainItem, 0);
            return index;
        }

        /** Returns a lower bound on the size of the word set that the threshold applies to. */
        int getComparedSize(int item) {
            return getTokenCount(item);
        }

        /** Tests a pair that shares enough words. */
        boolean confirmMatch(int mainItem, int item) {
            return true;
        }

        int countSharedTokens(int mainItem, int item) {
            int sharedCount = 0;
            for (int index = tokenOffsets[item]; index < tokenOffsets[item + 1]; index++) {
                sharedCount += marks[tokens[index]];
            }
            return sharedCount;
        }

        private void markTokens(int item, int mark) {
            for (int index = tokenOffsets[item]; index < tokenOffsets[item + 1]; index++) {
                marks[tokens[index]] = (byte) mark;
            }
        }
    }

    /** {@code distinct on similar title}. The language's rules decide the few pairs that share enough words. */
    static final class SimilarDuplicate extends Similar {
        private static final double THRESHOLD = 0.8;
        private static final Atom CONDITION = new Atom.FieldComparison(
                Field.Standard.TITLE,
                new FieldComparator.Duplicate(new FieldComparator.Similar(THRESHOLD), true),
                new Field.WindowField(Field.Standard.TITLE));

        private final List<StreamItem> streamItems;
        private final int[] comparedSizes;

        SimilarDuplicate(List<StreamItem> streamItems) {
            super(
                    streamItems,
                    THRESHOLD,
                    item -> WordSet.of(TokenizedText.of(item.title())).toStems());
            this.streamItems = streamItems;
            this.comparedSizes = streamItems.stream()
                    .map(streamItem -> new FieldValue(streamItem.item().title(), TokenizedText::of))
                    .map(title -> title.getHeads().isEmpty()
                            ? title
                            : title.getHeads().getLast())
                    .mapToInt(head -> head.getStems().size())
                    .toArray();
        }

        @Override
        int getComparedSize(int item) {
            return comparedSizes[item];
        }

        @Override
        boolean confirmMatch(int mainItem, int item) {
            return CONDITION.test(analyseItem(mainItem).withWindowItem(analyseItem(item)));
        }

        private AnalysedItem analyseItem(int item) {
            StreamItem streamItem = streamItems.get(item);
            String name = streamItem.position().sourceId() == 0 ? "posts" : "news";
            return new AnalysedItem(
                    streamItem,
                    new Source(new Location.File(Path.of(name)), List.of(new Identifier(name)), SourceOptions.NONE));
        }
    }

    /** The textbook algorithm for similarity: merges the two sorted sets, and stops early when too few words remain. */
    static final class SimilarByMerge extends Similar {
        SimilarByMerge(List<StreamItem> streamItems, double threshold) {
            super(streamItems, threshold);
        }

        @Override
        int countSharedTokens(int mainItem, int item) {
            int sharedCount = 0;
            int mainOffset = tokenOffsets[mainItem];
            int itemOffset = tokenOffsets[item];
            int minShared = minSharedBySize[getTokenCount(item)];
            while (sharedCount < minShared
                    && sharedCount
                                    + Math.min(
                                            tokenOffsets[mainItem + 1] - mainOffset,
                                            tokenOffsets[item + 1] - itemOffset)
                            >= minShared) {
                int order = Integer.compare(tokens[mainOffset], tokens[itemOffset]);
                sharedCount += order == 0 ? 1 : 0;
                mainOffset += order <= 0 ? 1 : 0;
                itemOffset += order >= 0 ? 1 : 0;
            }
            return sharedCount;
        }
    }
}
