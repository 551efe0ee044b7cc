package org.roses.cluster.worker;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.cluster.catalog.CatalogTopicCodec;
import org.roses.cluster.kafka.TopicConsumer;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.operator.OperatorPartitions;
import org.roses.cluster.source.PartitionPoller;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.partition.FilterStage;

/**
 * Buffers catalog records until it has only complete changes and has reached the end of the topic, so that compaction
 * never exposes a partial change.
 */
final class CatalogConsumer implements TopicConsumer.RecordHandler {
    private final Map<String, ConsumerRecord<String, byte[]>> bufferedRecords = new LinkedHashMap<>();
    private final CatalogReplica replica;
    private final FilterStage filterStage;
    private final PartitionPoller partitionPoller;
    private final OperatorPartitions operatorPartitions;
    private boolean isStartup = true;
    private OptionalLong offset = OptionalLong.empty();
    private boolean isComplete = true;

    CatalogConsumer(
            CatalogReplica replica,
            FilterStage filterStage,
            PartitionPoller partitionPoller,
            OperatorPartitions operatorPartitions) {
        this.replica = replica;
        this.filterStage = filterStage;
        this.partitionPoller = partitionPoller;
        this.operatorPartitions = operatorPartitions;
    }

    /** Called once the catalog that existed at start-up has been applied. Feeds in later records are new. */
    void endStartup() {
        replica.getCatalogState().getExecutor().run(() -> isStartup = false);
    }

    @Override
    public OptionalLong getStartOffset() {
        return offset;
    }

    @Override
    public void handleRecords(List<ConsumerRecord<String, byte[]>> records, long nextOffset, boolean atEnd) {
        for (ConsumerRecord<String, byte[]> record : records) {
            bufferedRecords.put(record.key(), record);
            isComplete = record.key().equals(CatalogRecord.VERSION_KEY);
        }
        offset = OptionalLong.of(nextOffset);
        if (atEnd && isComplete && !bufferedRecords.isEmpty()) {
            Map<String, CatalogRecord> decoded = CatalogTopicCodec.decodeRecords(bufferedRecords);
            replica.getCatalogState().getExecutor().run(() -> applyRecords(decoded));
            bufferedRecords.clear();
        }
    }

    @Override
    public String getOffsetLostMessage() {
        return "the catalog in Kafka has been deleted";
    }

    private void applyRecords(Map<String, CatalogRecord> records) {
        CatalogChange change =
                replica.getCatalogState().applyVersion(replica.acceptUpdate(replica.prepareUpdate(records)));
        CatalogRecord.Version version = replica.getVersion();
        filterStage.applyChange(
                change,
                new FilterStage.Version(version.number(), version.resultSetCount(), version.timestamp()),
                replica::findPartition);
        // The sources of an import get their ids in an earlier version.
        partitionPoller.applyChange(
                change,
                key -> records.containsKey(CatalogRecord.SOURCE_PREFIX + key)
                        || records.containsKey(CatalogRecord.INSTALLATION_KEY),
                isStartup);
        operatorPartitions.sendVersionBarriers();
    }
}
