package org.roses.evaluation.window;

import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.index.InvertedIndex;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.UrlEquality;

/** The hash table of a hash join on URLs. A fragment counts only if both URLs have one. */
final class UrlIndex implements FieldIndex {
    private final InvertedIndex slotsWithoutFragment = new InvertedIndex();
    // Each URL with a fragment is indexed under its page, and under its page and fragment.
    private final InvertedIndex slotsWithFragment = new InvertedIndex();

    private record Keys(long pageKey, long fullKey, boolean hasFragment) {
        static Keys of(FieldValue url) {
            String page = url.getNormalizedText(true);
            String fragment = UrlEquality.extractFragment(url.getText());
            long pageKey = TokenizedText.computeKey(page);
            return fragment.isEmpty()
                    ? new Keys(pageKey, pageKey, false)
                    : new Keys(pageKey, TokenizedText.computeKey(page + "#" + fragment), true);
        }
    }

    @Override
    public void add(int slot, FieldValue[] values, AnalysedItem item) {
        for (FieldValue value : values) {
            Keys keys = Keys.of(value);
            if (keys.hasFragment()) {
                slotsWithFragment.add(keys.pageKey(), slot);
                slotsWithFragment.add(keys.fullKey(), slot);
            } else {
                slotsWithoutFragment.add(keys.pageKey(), slot);
            }
        }
    }

    @Override
    public void remove(int slot, FieldValue[] values) {
        for (FieldValue value : values) {
            Keys keys = Keys.of(value);
            if (keys.hasFragment()) {
                slotsWithFragment.remove(keys.pageKey(), slot);
                slotsWithFragment.remove(keys.fullKey(), slot);
            } else {
                slotsWithoutFragment.remove(keys.pageKey(), slot);
            }
        }
    }

    @Override
    public int getKeyCount() {
        return slotsWithoutFragment.getKeys().size()
                + slotsWithFragment.getKeys().size();
    }

    @Override
    public RoaringBitmap findCandidates(
            FieldValue probeValue, AnalysedItem probeItem, FieldComparator relation, JoinCounters counters) {
        Keys keys = Keys.of(probeValue);
        RoaringBitmap slots = counters.lookUpKey(slotsWithoutFragment, keys.pageKey());
        RoaringBitmap fragmentSlots = counters.lookUpKey(slotsWithFragment, keys.fullKey());
        return fragmentSlots.isEmpty() ? slots : RoaringBitmap.or(slots, fragmentSlots);
    }
}
