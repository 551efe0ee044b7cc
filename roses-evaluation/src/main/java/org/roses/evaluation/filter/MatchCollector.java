package org.roses.evaluation.filter;

import java.util.Arrays;
import java.util.BitSet;

/** Collects the output ids that each of up to 64 items has reached. Not thread-safe. */
public final class MatchCollector {
    private final int[][] outputIdsByItem = new int[FilterPlanWalker.MAX_BATCH_SIZE][16];
    private final int[] counts = new int[FilterPlanWalker.MAX_BATCH_SIZE];
    // One bit for each disabled output id and, during {@code getOutputIds}, for each output id already seen.
    private long[] excludedBits = new long[1];

    /** Enables or disables an output id. Each output id must be enabled before an item reaches it. */
    public void setOutputEnabled(int outputId, boolean enabled) {
        if (outputId >> 6 >= excludedBits.length) {
            excludedBits = Arrays.copyOf(excludedBits, Math.max(2 * excludedBits.length, (outputId >> 6) + 1));
        }
        excludedBits[outputId >> 6] = enabled
                ? excludedBits[outputId >> 6] & ~(1L << outputId)
                : excludedBits[outputId >> 6] | 1L << outputId;
    }

    /** Returns the output ids that are currently disabled. */
    public BitSet getDisabledOutputIds() {
        return BitSet.valueOf(excludedBits);
    }

    /** Returns the enabled output ids of the item at {@code itemIndex}, without duplicates. */
    public int[] getOutputIds(int itemIndex) {
        int[] outputIds = outputIdsByItem[itemIndex];
        int distinctCount = 0;
        for (int index = 0; index < counts[itemIndex]; index++) {
            int outputId = outputIds[index];
            long word = excludedBits[outputId >> 6];
            excludedBits[outputId >> 6] = word | 1L << outputId;
            outputIds[distinctCount] = outputId;
            distinctCount += (int) (~word >>> outputId) & 1;
        }
        for (int index = 0; index < distinctCount; index++) {
            excludedBits[outputIds[index] >> 6] &= ~(1L << outputIds[index]);
        }
        counts[itemIndex] = distinctCount;
        return Arrays.copyOf(outputIds, distinctCount);
    }

    public void clear() {
        Arrays.fill(counts, 0);
    }

    void add(int outputId, long itemMask) {
        for (long remainingMask = itemMask; remainingMask != 0; remainingMask &= remainingMask - 1) {
            int itemIndex = Long.numberOfTrailingZeros(remainingMask);
            if (counts[itemIndex] == outputIdsByItem[itemIndex].length) {
                outputIdsByItem[itemIndex] = Arrays.copyOf(outputIdsByItem[itemIndex], 2 * counts[itemIndex]);
            }
            outputIdsByItem[itemIndex][counts[itemIndex]++] = outputId;
        }
    }
}
