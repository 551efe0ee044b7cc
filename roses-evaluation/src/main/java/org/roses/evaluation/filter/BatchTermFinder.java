package org.roses.evaluation.filter;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.roses.core.algebra.AnalysedItem;

/**
 * Finds the terms of the items of a batch. That includes tokenizing, and is most of the work of filtering long items, so
 * a large batch is divided among all cores. Not thread-safe.
 */
final class BatchTermFinder {
    // Below these sizes, waking another thread takes longer than the work that it would do.
    private static final int MIN_PARALLEL_BYTES = 256 << 10;
    private static final int MIN_PARALLEL_TERM_COUNT = 1_000;

    private final CompiledFilterPlan compiledPlan;
    private final List<IntArrayList> keysByItem = new ArrayList<>();

    BatchTermFinder(CompiledFilterPlan compiledPlan) {
        this.compiledPlan = compiledPlan;
    }

    /** Finds the terms of the items that {@code itemMask} selects. The items must not share tokenization buffers. */
    void findTerms(List<AnalysedItem> batch, long itemMask) {
        while (keysByItem.size() < batch.size()) {
            keysByItem.add(new IntArrayList());
        }
        if (isWorthParallelizing(batch)) {
            IntStream.range(0, batch.size()).parallel().forEach(index -> findItemTerms(batch, itemMask, index));
        } else {
            for (int index = 0; index < batch.size(); index++) {
                findItemTerms(batch, itemMask, index);
            }
        }
    }

    /** Returns the {@link CompiledFilterPlan keys} of an item's terms, possibly with duplicates. */
    IntArrayList getKeys(int itemIndex) {
        return keysByItem.get(itemIndex);
    }

    private boolean isWorthParallelizing(List<AnalysedItem> batch) {
        if (compiledPlan.checks.termCount < MIN_PARALLEL_TERM_COUNT || batch.size() == 1) {
            return false;
        }
        long byteCount = 0;
        for (AnalysedItem item : batch) {
            byteCount += item.getStreamItem().item().getBody().estimateBytes();
        }
        return byteCount >= MIN_PARALLEL_BYTES;
    }

    private void findItemTerms(List<AnalysedItem> batch, long itemMask, int itemIndex) {
        IntArrayList found = keysByItem.get(itemIndex);
        found.clear();
        if ((itemMask >>> itemIndex & 1) != 0) {
            compiledPlan.getPlan().termDictionary().findTerms(batch.get(itemIndex), found);
            int[] terms = found.elements();
            for (int index = 0; index < found.size(); index++) {
                terms[index] = compiledPlan.checks.keys[terms[index]];
            }
        }
    }
}
