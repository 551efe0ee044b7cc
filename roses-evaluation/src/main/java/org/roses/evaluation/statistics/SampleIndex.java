package org.roses.evaluation.statistics;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Location;
import org.roses.core.index.InvertedIndex;
import org.roses.evaluation.term.TermDictionary;

/** An inverted index of a sample: the indexes of the items for each term and each source. */
final class SampleIndex {
    private static final RoaringBitmap EMPTY_BITMAP = new RoaringBitmap();
    private static final double DEFAULT_TERMS_PER_ITEM = 20;
    private static final int MAX_TEST_ITEMS = 32;
    private static final long MAX_WORK_PER_ATOM = 5_000_000;

    private final InvertedIndex itemsByTerm = new InvertedIndex();
    private final Map<Location, RoaringBitmap> itemsBySource = new HashMap<>();
    private final List<AnalysedItem> testItems = new ArrayList<>();
    private final int size;

    SampleIndex(Sample sample, TermDictionary termDictionary) {
        this.size = sample.items().size();
        IntArrayList terms = new IntArrayList();
        for (int itemIndex = 0; itemIndex < size; itemIndex++) {
            Sample.Entry entry = sample.items().get(itemIndex);
            AnalysedItem item = entry.toAnalysedItem();
            terms.clear();
            termDictionary.findTerms(item, terms);
            for (int index = 0; index < terms.size(); index++) {
                itemsByTerm.add(terms.getInt(index), itemIndex);
            }
            for (Location input : entry.source().getInputLocations()) {
                itemsBySource.computeIfAbsent(input, _ -> new RoaringBitmap()).add(itemIndex);
            }
            if (itemIndex % (size / MAX_TEST_ITEMS + 1) == 0) {
                testItems.add(item);
            }
        }
    }

    /** Combines {@code hitCount / totalCount} with {@code prior}, which has the weight of one hit. */
    static double blendWithPrior(long hitCount, long totalCount, double prior) {
        return totalCount == 0 ? prior : Math.min(1, (hitCount + 1) / (totalCount + 1 / prior));
    }

    int size() {
        return size;
    }

    RoaringBitmap getAllItems() {
        return RoaringBitmap.bitmapOfRange(0, size);
    }

    RoaringBitmap getItemsFromSource(Location source) {
        return itemsBySource.getOrDefault(source, EMPTY_BITMAP);
    }

    /** Returns the items that have any of {@code terms}. */
    RoaringBitmap getItemsWithAnyTerm(int[] terms) {
        if (terms.length == 1 || size == 0) {
            return itemsByTerm.get(terms[0]);
        }
        return RoaringBitmap.or(Arrays.stream(terms).mapToObj(itemsByTerm::get).iterator());
    }

    /** Returns the mean number of the plan's terms per item. */
    double getTermsPerItem() {
        return size == 0
                ? DEFAULT_TERMS_PER_ITEM
                : itemsByTerm
                                .getKeys()
                                .longStream()
                                .map(term -> itemsByTerm.get(term).getLongCardinality())
                                .sum()
                        / (double) size;
    }

    /** Estimates the selectivity of an atom that has no required terms by evaluating it on a few items. */
    double measureSelectivity(Atom atom, double prior) {
        IntSummaryStatistics hits = new IntSummaryStatistics();
        WorkMeter.tryWithinLimit(
                MAX_WORK_PER_ATOM, () -> testItems.forEach(item -> hits.accept(atom.test(item) ? 1 : 0)));
        return blendWithPrior(hits.getSum(), hits.getCount(), prior);
    }
}
