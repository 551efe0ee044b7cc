package org.roses.cluster.serving;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.MessageSerde;
import org.roses.core.algebra.Identifier;
import org.roses.engine.api.Engine;
import org.roses.engine.catalog.FeedAssignment;
import org.roses.engine.catalog.FeedWriter;
import org.roses.engine.catalog.SubscriptionTransfer;
import org.roses.store.ExportDao;
import org.roses.store.ExportedSubscription;
import org.roses.store.Store;
import org.roses.store.Transaction;

/** Applies the catalog versions in the log: first to the store and, once that has committed, to the engine. */
record CatalogVersionApplier(
        Engine engine, CatalogReplica replica, SourceStatusRegistry statuses, LogCheckpoint checkpoint) {
    private static final String METADATA_PREFIX = "catalog:";

    static Map<String, CatalogRecord> loadRecords(Store store) {
        Map<String, CatalogRecord> records = new LinkedHashMap<>();
        store.read(snapshot -> snapshot.metadata().findByPrefix(METADATA_PREFIX))
                .forEach((key, bytes) -> records.put(key, MessageSerde.deserialize(bytes, CatalogRecord.class)));
        return records;
    }

    /** Loads the catalog that the store has. */
    void restoreCatalog() {
        Store store = engine.getState().store();
        Map<Identifier, FeedAssignment> assignments = new HashMap<>();
        store.read(snapshot -> snapshot.feeds().findAll())
                .forEach((name, row) ->
                        assignments.put(name, new FeedAssignment(row.key(), row.resultSetId(), row.backfilled())));
        engine.applyVersion(
                replica.acceptUpdate(replica.prepareUpdate(loadRecords(store))).withAssignments(assignments),
                true,
                statuses::applyChange);
    }

    void applyVersion(Map<String, CatalogRecord> records, long nextOffset) {
        Store store = engine.getState().store();
        CatalogReplica.PreparedUpdate update = replica.prepareUpdate(records);
        if (records.get(CatalogRecord.INSTALLATION_KEY) instanceof CatalogRecord.Content content) {
            store.setInstallationId(Long.parseLong(new String(content.bytes(), UTF_8)));
        }
        CatalogReplica.filterByPrefix(CatalogRecord.MEMBERS_PREFIX, records)
                .forEach((key, record) -> replica.findList(key)
                        .ifPresent(list -> engine.getMemberRecorder()
                                .recordLeavingMembers(
                                        list, ByteBuffer.wrap(((CatalogRecord.Content) record).bytes()))));
        store.update(transaction -> {
            writeRecords(records, transaction);
            writeFeeds(update, transaction);
            if (records.containsKey(CatalogRecord.INSTALLATION_KEY)) {
                importSubscriptions(transaction);
            }
            checkpoint.saveOffset(nextOffset, transaction);
        });
        engine.applyVersion(replica.acceptUpdate(update), false, statuses::applyChange);
    }

    private static void importSubscriptions(Transaction transaction) {
        ExportDao exportDao = new ExportDao(transaction);
        transaction.metadata().findByPrefix(ImportSender.SUBSCRIPTION_PREFIX).forEach((key, bytes) -> {
            exportDao.importSubscription(
                    Identifier.ofKey(key), MessageSerde.deserialize(bytes, ExportedSubscription.class));
            transaction.metadata().remove(ImportSender.SUBSCRIPTION_PREFIX + key);
        });
    }

    private static void writeRecords(Map<String, CatalogRecord> records, Transaction transaction) {
        records.forEach((key, record) -> {
            if (record instanceof CatalogRecord.Tombstone) {
                transaction.metadata().remove(METADATA_PREFIX + key);
            } else {
                transaction.metadata().put(METADATA_PREFIX + key, MessageSerde.serialize(record));
            }
        });
        CatalogReplica.filterByPrefix(CatalogRecord.SOURCE_PREFIX, records)
                .forEach((key, record) ->
                        transaction.sources().importSource(key, ((CatalogRecord.SourceId) record).id()));
    }

    private void writeFeeds(CatalogReplica.PreparedUpdate update, Transaction transaction) {
        CatalogRecord.Version version =
                (CatalogRecord.Version) requireNonNull(update.records().get(CatalogRecord.VERSION_KEY));
        Map<Identifier, Identifier> oldNames =
                SubscriptionTransfer.transferSubscriptions(update.diff(), false, transaction);
        // Only a feed that was dropped, and perhaps declared again, keeps neither its result set nor its key.
        update.placements()
                .forEach((name, placement) -> replica.findPlacement(name)
                        .filter(old -> placement
                                .filter(next -> next.resultSetId() == old.resultSetId()
                                        || next.key().equals(old.key()))
                                .isEmpty())
                        .ifPresent(_ -> transaction.feeds().dropFeed(name)));
        long timestamp = transaction.items().allocateTimestamp(version.timestamp());
        new FeedWriter(engine.getState().store(), transaction, version.timestamp(), timestamp)
                .writeFeeds(
                        update.diff(),
                        (feed, _) -> replica.getAssignment(update, feed.getName()),
                        feed -> replica.findPartition(oldNames.getOrDefault(feed, feed)).stream()
                                .mapToObj(checkpoint::findTimeBeforeUnprocessed)
                                .findAny()
                                .orElse(OptionalLong.empty()));
        transaction.feeds().setResultSetCount(version.resultSetCount());
    }
}
