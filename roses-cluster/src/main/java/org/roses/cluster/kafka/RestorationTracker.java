package org.roses.cluster.kafka;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateRestoreListener;

/** Tracks the changelog partitions that this node is restoring. Thread-safe. */
final class RestorationTracker implements StateRestoreListener {
    private final Map<TopicPartition, Long> offsets = new ConcurrentHashMap<>();

    /** Returns the last restored offset, or empty if {@code changelog} is not being restored. */
    Optional<Long> getOffset(TopicPartition changelog) {
        return Optional.ofNullable(offsets.get(changelog));
    }

    @Override
    public void onRestoreStart(TopicPartition changelog, String storeName, long startOffset, long endOffset) {
        offsets.put(changelog, startOffset);
    }

    @Override
    public void onBatchRestored(TopicPartition changelog, String storeName, long batchEndOffset, long recordCount) {
        offsets.put(changelog, batchEndOffset);
    }

    @Override
    public void onRestoreEnd(TopicPartition changelog, String storeName, long recordCount) {
        offsets.remove(changelog);
    }

    @Override
    public void onRestoreSuspended(TopicPartition changelog, String storeName, long recordCount) {
        offsets.remove(changelog);
    }
}
