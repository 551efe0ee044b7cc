package org.roses.engine.local;

import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.engine.api.EngineState;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.ItemBatch;
import org.roses.store.BacklogDao;

/**
 * Consecutive batches of the backlog, which lagging feeds evaluate and commit together.
 *
 * @param batchTimes the timestamp of each item's batch, by item id
 * @param endTime the timestamp up to which this step covers the backlog
 * @param isLast whether it covers all batches that were available
 */
record BacklogStep(ItemBatch items, Long2LongMap batchTimes, long endTime, boolean isLast) {
    private static final int MAX_MERGED_ITEMS = 1_024;
    private static final long MAX_MERGED_BYTES = 4 << 20;

    /**
     * Reads the items of {@code sources} after {@code afterTime}, up to {@code untilTime} at most. A batch is merged with
     * the previous one only if all its items are later, so that the feeds get the items in the order of their arrival.
     */
    static BacklogStep read(EngineState state, Set<Location> sources, long afterTime, long untilTime) {
        BitSet sourceIds = state.itemReader().getSourceIds(sources);
        List<List<BacklogDao.Entry>> batches = state.store()
                .read(snapshot -> snapshot.backlog().readBatches(afterTime, untilTime, sourceIds, MAX_MERGED_ITEMS));
        List<ItemBatch.Entry> entries = new ArrayList<>();
        Long2LongMap batchTimes = new Long2LongOpenHashMap();
        StreamPosition newestPosition = StreamPosition.START;
        long byteCount = 0;
        long endTime = afterTime;
        for (List<BacklogDao.Entry> batch : batches) {
            StreamPosition oldestPosition = Collections.min(Lists.map(batch, BacklogDao.Entry::position));
            if (!entries.isEmpty() && (byteCount > MAX_MERGED_BYTES || oldestPosition.compareTo(newestPosition) <= 0)) {
                return new BacklogStep(new ItemBatch(entries), batchTimes, endTime, false);
            }
            for (BacklogDao.Entry entry : batch) {
                StreamItem item = state.itemReader().readMeteredItem(entry.position());
                entries.add(new ItemBatch.Entry(item, ChangeKind.valueOf(entry.kind())));
                batchTimes.put(entry.position().itemId(), entry.batchTime());
                newestPosition = StreamPosition.max(newestPosition, entry.position());
                byteCount += item.estimateBytes();
                endTime = entry.batchTime();
            }
        }
        boolean isLast = entries.size() < MAX_MERGED_ITEMS;
        return new BacklogStep(new ItemBatch(entries), batchTimes, isLast ? untilTime : endTime, isLast);
    }

    boolean isEmpty() {
        return items.entries().isEmpty();
    }
}
