package org.roses.cluster.operator;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.cluster.kafka.MessageSender;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.VersionBarrier;
import org.roses.engine.partition.FilterStage;

/** The operator partitions of this node. A barrier makes each of them pick up a new catalog version. Thread-safe. */
public final class OperatorPartitions {
    private final Set<Integer> partitions = ConcurrentHashMap.newKeySet();
    private final MessageSender kafka;
    private final FilterStage filterStage;

    public OperatorPartitions(MessageSender kafka, FilterStage filterStage) {
        this.kafka = kafka;
        this.filterStage = filterStage;
    }

    void addPartition(int partition) {
        partitions.add(partition);
        sendVersionBarrier(partition);
    }

    void removePartition(int partition) {
        partitions.remove(partition);
    }

    public void sendVersionBarriers() {
        partitions.forEach(this::sendVersionBarrier);
    }

    private void sendVersionBarrier(int partition) {
        kafka.sendAndForget(
                Topic.OPERATORS,
                partition,
                new VersionBarrier(filterStage.getVersion().number()));
    }
}
