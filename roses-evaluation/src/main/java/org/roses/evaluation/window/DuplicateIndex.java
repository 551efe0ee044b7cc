package org.roses.evaluation.window;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;

/**
 * The index for {@code distinct on similar}. Whether a suffix is a publisher's name depends on both items, so each value
 * is indexed and probed with and without its suffixes.
 *
 * <p>Values from one template are all similar, although none is a duplicate. If probes keep finding
 * many candidates, they therefore build a {@link DuplicateFeatureIndex}, which costs too much for other windows. It is
 * dropped after as many probes as the window has items found few candidates.
 */
final class DuplicateIndex implements FieldIndex {
    private static final int MAX_CANDIDATE_COUNT = 32;
    /** The number of excess candidates per slot that justifies building the feature index. */
    private static final int BUILD_COST_PER_SLOT = 8;

    private final boolean strict;
    private final SimilarityIndex similarityIndex;
    private final Field field;
    private final IntFunction<AnalysedItem> itemReader;
    private final RoaringBitmap slots = new RoaringBitmap();
    private @Nullable DuplicateFeatureIndex featureIndex;
    // A leaky bucket: each probe adds its candidates and removes MAX_CANDIDATE_COUNT.
    private long excessCandidateCount;
    // The number of consecutive probes after which the bucket was empty.
    private long cheapProbeCount;

    DuplicateIndex(boolean strict, Field field, IntFunction<AnalysedItem> itemReader) {
        this.field = field;
        this.itemReader = itemReader;
        this.strict = strict;
        this.similarityIndex = new SimilarityIndex(strict ? FieldValue::getStems : FieldValue::getSignificantWords);
    }

    @Override
    public void add(int slot, FieldValue[] values, AnalysedItem item) {
        similarityIndex.add(slot, appendHeads(values), item);
        slots.add(slot);
        if (featureIndex != null) {
            featureIndex.add(slot, List.of(values), item);
        }
    }

    @Override
    public void remove(int slot, FieldValue[] values) {
        similarityIndex.remove(slot, values);
        slots.remove(slot);
        if (featureIndex != null) {
            featureIndex.remove(slot);
        }
    }

    @Override
    public int getKeyCount() {
        return similarityIndex.getKeyCount();
    }

    @Override
    public RoaringBitmap findCandidates(
            FieldValue probeValue, AnalysedItem probeItem, FieldComparator relation, JoinCounters counters) {
        RoaringBitmap compatibleSlots =
                featureIndex == null ? null : featureIndex.findCandidates(probeValue, probeItem, counters);
        // With an empty bucket, the similarity index is probed too, to measure whether the feature index is needed.
        if (compatibleSlots != null
                && compatibleSlots.getCardinality() <= MAX_CANDIDATE_COUNT
                && excessCandidateCount > 0) {
            excessCandidateCount = Math.max(0, excessCandidateCount - MAX_CANDIDATE_COUNT);
            return compatibleSlots;
        }
        FieldComparator similar = ((FieldComparator.Duplicate) relation).delegate();
        RoaringBitmap candidates = similarityIndex.findCandidates(probeValue, probeItem, similar, counters);
        for (FieldValue head : probeValue.getHeads()) {
            candidates =
                    RoaringBitmap.or(candidates, similarityIndex.findCandidates(head, probeItem, similar, counters));
        }
        updateFeatureIndex(candidates.getCardinality());
        return compatibleSlots == null ? candidates : RoaringBitmap.and(candidates, compatibleSlots);
    }

    /** Builds or drops the feature index after a probe of the similarity index that found {@code candidateCount}. */
    private void updateFeatureIndex(int candidateCount) {
        long buildCost = BUILD_COST_PER_SLOT * (slots.getCardinality() + 1L);
        excessCandidateCount = Math.clamp(excessCandidateCount + candidateCount - MAX_CANDIDATE_COUNT, 0, buildCost);
        cheapProbeCount = excessCandidateCount == 0 ? cheapProbeCount + 1 : 0;
        if (featureIndex == null && excessCandidateCount == buildCost) {
            featureIndex = buildFeatureIndex();
        } else if (cheapProbeCount > slots.getCardinality()) {
            featureIndex = null;
        }
    }

    boolean hasFeatureIndex() {
        return featureIndex != null;
    }

    private DuplicateFeatureIndex buildFeatureIndex() {
        DuplicateFeatureIndex index = new DuplicateFeatureIndex(strict);
        slots.forEach((int slot) -> {
            AnalysedItem item = itemReader.apply(slot);
            index.add(slot, List.of(item.getValues(field)), item);
        });
        return index;
    }

    private static FieldValue[] appendHeads(FieldValue[] values) {
        if (values.length == 1 && values[0].getHeads().isEmpty()) {
            return values;
        }
        List<FieldValue> allValues = new ArrayList<>(values.length);
        for (FieldValue value : values) {
            allValues.add(value);
            allValues.addAll(value.getHeads());
        }
        return allValues.toArray(FieldValue[]::new);
    }
}
