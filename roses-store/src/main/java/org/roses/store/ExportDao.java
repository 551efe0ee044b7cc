package org.roses.store;

import static java.util.stream.Collectors.groupingBy;

import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.OutboxStatus;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Secret;
import org.roses.core.source.SourceState;
import org.roses.store.ExportedRow.ItemRow;
import org.roses.store.ExportedRow.MetadataRow;
import org.roses.store.ExportedRow.SourceRow;
import org.roses.store.ExportedSubscription.Entry;
import org.roses.store.SourceDao.FormerMember;

/** Copies sources, items and delivery state between stores that use the same source ids and item ids. */
public final class ExportDao {
    private final Map<Long, LongList> loggedItemIds = new HashMap<>();
    private final Transaction transaction;
    private final Database database;

    public ExportDao(Transaction transaction) {
        this.transaction = transaction;
        this.database = transaction.items().getDatabase();
    }

    /** Returns the id of each source by its location key, in id order. */
    public Map<String, Integer> getSourceIds() {
        Map<String, Integer> sourceIds = new LinkedHashMap<>();
        database.scanRows(
                "SELECT location, number FROM source ORDER BY number",
                row -> sourceIds.put(row.getString(1), row.getInt(2)) == null);
        return sourceIds;
    }

    /** Passes all sources and then all items to {@code rowConsumer}. */
    public void exportRows(Consumer<ExportedRow> rowConsumer) {
        SourceDao sources = transaction.sources();
        Map<Integer, List<Secret>> secrets = sources.getSecrets();
        Map<Integer, List<FormerMember>> memberships =
                sources.getFormerMembers().stream().collect(groupingBy(FormerMember::sourceId));
        database.scanRows("SELECT number, state FROM source", row -> {
            int sourceId = row.getInt(1);
            SourceState state = Optional.ofNullable(row.getBytes(2))
                    .map(SourceStateCodec::read)
                    .orElse(SourceState.INITIAL);
            byte[] fingerprints = sources.getFingerprints(sourceId).array();
            rowConsumer.accept(new SourceRow(
                    sourceId,
                    // Only a complete poll can restore missing fingerprints.
                    fingerprints.length == 0 ? state.toOutdated() : state,
                    fingerprints,
                    sources.getMetadata(sourceId),
                    secrets.getOrDefault(sourceId, List.of()),
                    memberships.getOrDefault(sourceId, List.of())));
            return true;
        });
        database.scanRows(
                "SELECT number, original_id_hash, coalesce((SELECT other.number FROM item AS other"
                        + " WHERE other.id_hash = original_id_hash), number)"
                        + " FROM item LEFT JOIN renamed_item ON item = number ORDER BY number",
                row -> {
                    StreamItem item = getItem(row.getLong(1));
                    StreamItem idOwner = row.getLong(3) == row.getLong(1) ? item : getItem(row.getLong(3));
                    rowConsumer.accept(
                            new ItemRow(item, row.getLong(2), idOwner.item().id()));
                    return true;
                });
    }

    /** Stores {@code rows}, replacing those of an earlier call. The sources must have their ids already. */
    public void importRows(List<ExportedRow> rows) {
        SourceDao sources = transaction.sources();
        ItemDao itemDao = transaction.items();
        List<StreamItem> items = new ArrayList<>();
        for (ExportedRow row : rows) {
            switch (row) {
                case SourceRow source -> {
                    sources.saveState(source.sourceId(), source.state(), Optional.of(source.metadata()));
                    source.secrets().forEach(secret -> sources.addSecret(source.sourceId(), secret));
                    source.formerMemberships().forEach(sources::addFormerMember);
                }
                case ItemRow(StreamItem item, long originalIdHash, var _) -> {
                    items.add(item);
                    if (originalIdHash != 0) {
                        database.update(
                                "INSERT OR REPLACE INTO renamed_item VALUES (?, ?)",
                                item.position().itemId(),
                                originalIdHash);
                    }
                }
                case MetadataRow(String name, byte[] value) ->
                    transaction.metadata().put(name, value);
            }
        }
        itemDao.put(items, itemId -> itemDao.findPosition(itemId).isPresent());
        items.stream()
                .mapToLong(item -> Math.max(item.acquiredAt(), item.modifiedAt()))
                .max()
                .ifPresent(itemDao::allocateTimestamp);
    }

    /**
     * Returns empty unless {@code name} delivers from an outbox.
     *
     * @param evaluatedUntil the time up to which the live feeds have evaluated all items
     */
    public Optional<ExportedSubscription> exportSubscription(Identifier name, long evaluatedUntil) {
        return database.queryFirst(
                "SELECT number, max(since, coalesce(iif(filled AND asleep_since IS NULL, coalesce("
                        + FeedDao.LAGGING_TIME + ", ?), decided_until), 0))"
                        + " FROM subscription JOIN feed USING (name) WHERE name = ?",
                row -> new ExportedSubscription(
                        OutboxDao.getStatus(database, name),
                        row.getLong(2),
                        readEntries(
                                "SELECT item, arrived, sequence BETWEEN claimed_from AND claimed, '', outbox.list"
                                        + " FROM outbox JOIN subscription ON subscription = number"
                                        + " WHERE subscription = ? AND NOT withdrawn ORDER BY sequence",
                                row.getLong(1)),
                        readEntries(
                                "SELECT item, rejected_at, 0, error, result_set FROM dead_letter"
                                        + " WHERE subscription = ?",
                                row.getLong(1)),
                        getLoggedItemIds()
                                .getOrDefault(row.getLong(1), LongList.of())
                                .toLongArray()),
                evaluatedUntil,
                name.getKey());
    }

    /** Restores the state of a subscription that this transaction has declared, and whose items are imported. */
    public void importSubscription(Identifier name, ExportedSubscription state) {
        long subscriptionId = database.queryLong("SELECT number FROM subscription WHERE name = ?", name.getKey());
        if (subscriptionId == 0) {
            return;
        }
        int resultSetId = transaction.feeds().find(name).orElseThrow().resultSetId();
        // A delivery may precede the backfill, so the undelivered items bring their join matches along.
        for (Entry entry : Stream.concat(state.outbox().stream(), state.deadLetters().stream())
                .toList()) {
            Map<JoinMatch, IntList> annotations = new HashMap<>();
            entry.joinMatches().forEach(match -> annotations.put(match, IntList.of(resultSetId)));
            transaction
                    .results()
                    .add(getItem(entry.itemId()), new MatchResult(new int[] {resultSetId}, annotations), 0);
        }
        for (Entry entry : state.outbox()) {
            database.update(
                    "INSERT INTO outbox (subscription, arrived, item, list) VALUES (?, ?, ?, ?)",
                    subscriptionId,
                    entry.time(),
                    entry.itemId(),
                    resultSetId);
            if (entry.claimed()) {
                database.update(
                        "UPDATE subscription SET claimed = last_insert_rowid(),"
                                + " claimed_from = iif(claimed, claimed_from, last_insert_rowid()) WHERE number = ?",
                        subscriptionId);
            }
        }
        for (Entry entry : state.deadLetters()) {
            database.update(
                    "INSERT INTO dead_letter VALUES (?, ?, ?, ?, ?)",
                    subscriptionId,
                    entry.itemId(),
                    resultSetId,
                    entry.time(),
                    entry.error());
        }
        database.update(
                "INSERT INTO delivery_log SELECT value, ? FROM json_each(?)",
                subscriptionId,
                Arrays.toString(state.loggedItemIds()));
        OutboxStatus status = state.status();
        database.update(
                "UPDATE subscription SET made = ?, since = ?, turn_taken = ?, delivered = ?, interval_item_count = ?,"
                        + " disabled_target = ? WHERE number = ?",
                status.createdAt(),
                Math.min(state.evaluatedUntil(), StoreCounter.CLOCK.get(database)),
                status.intervalCompletedAt(),
                status.lastDeliveredAt(),
                status.intervalItemCount(),
                status.disabledTargetHash(),
                subscriptionId);
    }

    /** Reads the delivery log once, because it has no index by subscription. */
    private Map<Long, LongList> getLoggedItemIds() {
        if (loggedItemIds.isEmpty()) {
            database.scanRows(
                    "SELECT subscription, item FROM delivery_log",
                    row -> loggedItemIds
                            .computeIfAbsent(row.getLong(1), _ -> new LongArrayList())
                            .add(row.getLong(2)));
        }
        return loggedItemIds;
    }

    private List<Entry> readEntries(String sql, long subscriptionId) {
        return database.queryList(
                sql,
                row -> new Entry(
                        row.getLong(1),
                        row.getLong(2),
                        row.getBoolean(3),
                        row.getString(4),
                        MatchResult.getJoinMatches(
                                new AnnotationDao(database)
                                        .findByItem(transaction
                                                .items()
                                                .findPosition(row.getLong(1))
                                                .orElseThrow()),
                                row.getInt(5))),
                subscriptionId);
    }

    private StreamItem getItem(long itemId) {
        return transaction.items().find(itemId).orElseThrow();
    }
}
