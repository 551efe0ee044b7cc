package org.roses.evaluation.window;

import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;

/** An index on one field of the items in a {@link WindowBuffer}. Items are identified by slot. */
interface FieldIndex {
    /** Adds the {@code values} of {@code item}. */
    void add(int slot, FieldValue[] values, AnalysedItem item);

    /** Without the slot's {@code values}, only an index with a prefix filter removes its postings. */
    void remove(int slot, FieldValue[] values);

    /** Returns the number of distinct words or values in the index. */
    int getKeyCount();

    /**
     * Returns a superset of the slots that have a value in {@code relation} to {@code probeValue}. The caller must not
     * modify the bitmap.
     */
    RoaringBitmap findCandidates(
            FieldValue probeValue, AnalysedItem probeItem, FieldComparator relation, JoinCounters counters);
}
