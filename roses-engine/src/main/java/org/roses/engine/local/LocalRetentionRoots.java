package org.roses.engine.local;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Clock;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.roses.acquisition.identity.ItemFingerprintTable;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.RetentionBounds;
import org.roses.engine.commit.RetentionRoots;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.retrieval.ItemReader;
import org.roses.evaluation.retrieval.WindowRetention;
import org.roses.store.Store;

/** The retention roots of a single process. */
record LocalRetentionRoots(Store store, LiveEvaluator evaluator, LagCoordinator lagCoordinator, Clock clock)
        implements RetentionRoots {
    // A scan blocks statements and lagging feeds.
    private static final long MAX_SCAN_WORK = 500_000_000;

    @Override
    public RetentionBounds computeBounds(List<PlanNode.Window> windows, ItemReader itemReader) {
        return WindowRetention.computeBounds(
                windows, itemReader, evaluator.call(Evaluator::getCountWindowPositions), MAX_SCAN_WORK);
    }

    @Override
    public OptionalLong getWatermark() {
        return OptionalLong.of(clock.millis());
    }

    @Override
    public List<PlanNode.Window> getWindows() {
        return evaluator.call(liveEvaluator -> Stream.concat(
                        liveEvaluator.getWindows().stream(), lagCoordinator.getWindows().stream())
                .toList());
    }

    @Override
    public LongSet getIdHashesSeenSince(int sourceId, long minTimestamp) {
        return new ItemFingerprintTable(store.getFingerprints(sourceId)).getIdHashesSeenSince(minTimestamp);
    }

    /** Runs {@code step} on the pipeline thread, so no window is being loaded concurrently. */
    @Override
    public boolean runExclusively(BooleanSupplier step) {
        return evaluator.getExecutor().call(step::getAsBoolean);
    }
}
