package org.roses.cluster.source;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.roses.acquisition.identity.ItemFingerprintTable;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.core.item.RetentionCutoffs;
import org.roses.core.item.StreamItem;
import org.roses.core.text.Fingerprint;
import org.roses.engine.commit.RetentionService;

/** Deletes the expired items that their sources no longer list, and tells the serving nodes which ones they still do. */
record SourceRetention(SourceStore store, IntPredicate isRegistered, Consumer<ResultLogRecord> resultLog)
        implements RetentionService.Target {
    @Override
    public RetentionService.Sweep startSweep(RetentionCutoffs cutoffs) {
        AtomicInteger lastSourceId = new AtomicInteger();
        return () -> {
            Optional<Integer> sourceId = store.findNextSourceId(lastSourceId.get());
            sourceId.ifPresent(id -> deleteExpiredItems(id, cutoffs));
            sourceId.ifPresent(lastSourceId::set);
            return sourceId.isPresent();
        };
    }

    @Override
    public void onSweepCompleted(long startTime) {
        store.setLastRetentionTime(startTime);
        resultLog.accept(new ResultLogRecord.RetentionCompleted(store.getPartition(), startTime));
    }

    private void deleteExpiredItems(int sourceId, RetentionCutoffs cutoffs) {
        SourceStore.Row row = store.getRow(sourceId);
        boolean isAbandoned = row.state().lastPollTime() < cutoffs.itemCutoff() && !isRegistered.test(sourceId);
        List<StreamItem> expiredItems = store.getItems(sourceId).stream()
                .filter(item -> isAbandoned || cutoffs.isExpired(item))
                .map(StreamItem::withoutContent)
                .toList();
        if (!expiredItems.isEmpty()) {
            LongSet listedHashes = isAbandoned
                    ? LongSet.of()
                    : new ItemFingerprintTable(ByteBuffer.wrap(store.readFingerprints(sourceId)))
                            .getIdHashesSeenSince(cutoffs.itemCutoff());
            LongList retainedHashes = new LongArrayList();
            for (StreamItem item : expiredItems) {
                long idHash = Fingerprint.of(item.item().id());
                if (listedHashes.contains(idHash) || (row.lacksFingerprints() && !isAbandoned)) {
                    retainedHashes.add(idHash);
                } else {
                    store.deleteItem(item);
                }
            }
            resultLog.accept(new ResultLogRecord.RetainedItems(sourceId, retainedHashes.toLongArray()));
        }
        if (isAbandoned) {
            store.deleteSource(sourceId, row);
        }
    }
}
