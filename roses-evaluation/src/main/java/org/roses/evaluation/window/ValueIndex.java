package org.roses.evaluation.window;

import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.index.InvertedIndex;
import org.roses.core.text.TokenizedText;

/** The hash table of a hash join: each item is indexed under its whole values. */
final class ValueIndex implements FieldIndex {
    private final InvertedIndex slotsByValue = new InvertedIndex();

    @Override
    public void add(int slot, FieldValue[] values, AnalysedItem item) {
        for (FieldValue value : values) {
            slotsByValue.add(computeKey(value), slot);
        }
    }

    @Override
    public void remove(int slot, FieldValue[] values) {
        for (FieldValue value : values) {
            slotsByValue.remove(computeKey(value), slot);
        }
    }

    @Override
    public int getKeyCount() {
        return slotsByValue.getKeys().size();
    }

    @Override
    public RoaringBitmap findCandidates(
            FieldValue probeValue, AnalysedItem probeItem, FieldComparator relation, JoinCounters counters) {
        return counters.lookUpKey(slotsByValue, computeKey(probeValue));
    }

    private static long computeKey(FieldValue value) {
        return TokenizedText.computeKey(value.getNormalizedText(false));
    }
}
