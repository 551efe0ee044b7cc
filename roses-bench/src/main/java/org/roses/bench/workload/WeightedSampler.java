package org.roses.bench.workload;

import java.util.Arrays;
import java.util.Random;

/** Samples indexes in proportion to their weights. */
public final class WeightedSampler {
    private final double[] cumulativeWeights;

    public WeightedSampler(double[] weights) {
        this.cumulativeWeights = weights.clone();
        Arrays.parallelPrefix(cumulativeWeights, Double::sum);
    }

    public int sampleIndex(Random random) {
        int index = Arrays.binarySearch(
                cumulativeWeights, random.nextDouble() * cumulativeWeights[cumulativeWeights.length - 1]);
        return index >= 0 ? index : -index - 1;
    }
}
