package org.roses.cluster.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.core.Threads;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.DeliveryBatch;
import org.roses.store.ExportDao;
import org.roses.store.ExportedRow;
import org.roses.store.Store;

/** Sends the sources, items and delivery states of another installation to the cluster. Not thread-safe. */
final class ImportSender {
    /** Precedes a subscription's key in the metadata that the import's catalog version consumes. */
    static final String SUBSCRIPTION_PREFIX = "import:";

    private static final int BYTES_PER_BATCH = 4 << 20;

    private final List<ExportedRow> batch = new ArrayList<>();
    private final RequestReplyClient requestClient;
    private final Map<Integer, Integer> partitionsBySourceId;
    private long batchBytes;

    /** {@code partitionsBySourceId} has the sources that the cluster will poll. */
    ImportSender(RequestReplyClient requestClient, Map<Integer, Integer> partitionsBySourceId) {
        this.requestClient = requestClient;
        this.partitionsBySourceId = partitionsBySourceId;
    }

    /** Returns when the source partitions and this node have stored the data of {@code store}. */
    void sendStore(Store store, List<Identifier> subscriptions) {
        long evaluatedUntil = LogCheckpoint.findTimeBeforeUnprocessed(store).orElse(store.getLastTimestamp());
        boolean isSingleEngine = store.read(snapshot -> snapshot.metadata().isEmpty());
        store.read(snapshot -> {
            ExportDao export = new ExportDao(snapshot);
            export.exportRows(this::addRow);
            subscriptions.forEach(name -> export.exportSubscription(name, evaluatedUntil)
                    .ifPresent(state -> addRow(new ExportedRow.MetadataRow(
                            SUBSCRIPTION_PREFIX + name.getKey(), MessageSerde.serialize(state)))));
            return export;
        });
        if (isSingleEngine) {
            subscriptions.forEach(name -> store.findClaimedBatch(name, DeliveryBatch.MAX_BYTES)
                    .ifPresent(claimed -> addRow(new ExportedRow.MetadataRow(
                            ReplicatedOutbox.KEY_PREFIX + ReplicatedOutbox.computeKey(store, name, claimed),
                            claimed.idempotencyKey().getBytes(UTF_8)))));
        }
        flushBatch();
    }

    private void addRow(ExportedRow row) {
        batch.add(row);
        batchBytes += row.estimateBytes();
        if (batchBytes >= BYTES_PER_BATCH) {
            flushBatch();
        }
    }

    /** A partition passes its rows on to the result log. The other rows go there directly. */
    private void flushBatch() {
        batch.stream()
                .collect(Collectors.groupingBy(row -> partitionsBySourceId.getOrDefault(row.sourceId(), -1)))
                .entrySet()
                .stream()
                .map(group -> requestClient.sendRequest(
                        group.getKey() < 0 ? Topic.RESULTS : Topic.POLLS,
                        Math.max(0, group.getKey()),
                        id -> new ResultLogRecord.RowsImported(id, group.getValue()),
                        RequestReplyClient.REQUEST_TIMEOUT))
                .toList()
                .forEach(Threads::joinUnwrapped);
        batch.clear();
        batchBytes = 0;
    }
}
