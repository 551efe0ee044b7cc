package org.roses.engine.commit;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.RetentionBounds;
import org.roses.core.item.RetentionCutoffs;
import org.roses.engine.read.SqliteItemReader;
import org.roses.store.RetentionSweep;
import org.roses.store.Store;

/** The SQLite store as a target of retention. Not thread-safe. */
public final class StoreRetention implements RetentionService.Target {
    private final Store store;
    private final SqliteItemReader itemReader;
    private final RetentionRoots roots;
    private @Nullable RetentionBounds windowBounds;
    private List<PlanNode.Window> boundedWindows = List.of();

    public StoreRetention(Store store, SqliteItemReader itemReader, RetentionRoots roots) {
        this.store = store;
        this.itemReader = itemReader;
        this.roots = roots;
    }

    @Override
    public RetentionService.Sweep startSweep(RetentionCutoffs cutoffs) {
        windowBounds = null;
        store.update(transaction -> transaction.sources().resetUnregisteredBefore(cutoffs.itemCutoff()));
        RetentionSweep sweep = new RetentionSweep(store, cutoffs);
        return () -> {
            RetentionSweep.RetentionRoots sweepRoots = collectRoots(cutoffs.itemCutoff());
            return roots.runExclusively(() -> sweep.runStep(sweepRoots));
        };
    }

    private RetentionSweep.RetentionRoots collectRoots(long cutoffTime) {
        List<PlanNode.Window> windows = roots.getWindows();
        if (windowBounds == null || !windows.equals(boundedWindows)) {
            RetentionBounds bounds = roots.computeBounds(windows, itemReader);
            windowBounds = store.write(transaction ->
                    transaction.retentionBounds().replaceActiveBounds(bounds, itemReader.getCurrentTimeMillis()));
            boundedWindows = windows;
        }
        Map<Integer, LongSet> idHashesBySource = new HashMap<>();
        return new RetentionSweep.RetentionRoots(
                windowBounds,
                sourceId -> idHashesBySource.computeIfAbsent(
                        sourceId, _ -> roots.getIdHashesSeenSince(sourceId, cutoffTime)));
    }
}
