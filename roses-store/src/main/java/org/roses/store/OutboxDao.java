package org.roses.store;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.DeadLetter;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.feed.OutboxStatus;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.text.Fingerprint;

/**
 * The items pending delivery to subscriptions. Rows are inserted in the transaction that adds the items to result sets.
 */
public final class OutboxDao {
    private static final String OF_SUBSCRIPTION =
            " WHERE subscription = (SELECT number FROM subscription WHERE name = ?)";
    private static final String OUTBOX_ROWS = " FROM outbox WHERE subscription = ? AND sequence BETWEEN ? AND ?";
    private static final String DEAD_LETTER_ROWS = " FROM dead_letter WHERE subscription = ? AND item BETWEEN ? AND ?";
    private static final String ENQUEUE_ITEM = "INSERT INTO outbox (subscription, arrived, item, list)"
            + " SELECT number, ?1, ?2, list FROM subscription WHERE list = ?3 AND since < ?1 AND made < ?4";
    private static final String ENQUEUE_UNLOGGED_ITEM = ENQUEUE_ITEM
            + " AND NOT EXISTS (SELECT 1 FROM delivery_log AS log WHERE log.subscription = subscription.number AND"
            + " log.item IN (SELECT number FROM item WHERE id_hash = (SELECT id_hash FROM item WHERE number = ?2)))";

    private final Database database;
    private final BitSet subscribedResultSets;

    /** A subscription's id, and the sequence numbers that bound its claimed batch, which are 0 if it has none. */
    private record Row(long id, long firstClaimed, long lastClaimed) {}

    /** What identifies a stored subscription apart from its target. See {@link #findSelection}. */
    public record Selection(long subscriptionId, long hash) {}

    /**
     * {@code subscribedResultSets} contains at least the result set ids of all subscriptions. Only writers access it.
     */
    OutboxDao(Database database, BitSet subscribedResultSets) {
        this.database = database;
        this.subscribedResultSets = subscribedResultSets;
    }

    static BitSet readSubscribedResultSets(Database database) {
        BitSet resultSetIds = new BitSet();
        database.queryList("SELECT list FROM subscription", row -> row.getInt(1))
                .forEach(resultSetIds::set);
        return resultSetIds;
    }

    /**
     * Creates or redefines a subscription. It receives the items that arrive after {@code timestamp}, and those that it
     * missed while soft-deleted or backfilling. Call before {@link FeedDao#put} replaces the subscription's feed row.
     */
    public void declareSubscription(Identifier name, int resultSetId, long now, long timestamp, long selectionHash) {
        database.update(
                "INSERT OR IGNORE INTO delivery_log SELECT item, subscription FROM outbox WHERE subscription ="
                        + " (SELECT number FROM subscription WHERE name = ? AND list <> ?)",
                name.getKey(),
                resultSetId);
        database.update(
                "INSERT INTO subscription (name, list, made, since, selection) VALUES (?1, ?2, ?3, ?4, ?5)"
                        + " ON CONFLICT (name) DO UPDATE SET selection = ?5, list = ?2,"
                        + " since = max(since, coalesce((SELECT iif(filled AND asleep_since IS NULL, coalesce("
                        + FeedDao.LAGGING_TIME + ", ?4), decided_until) FROM feed WHERE feed.name = ?1), 0))",
                name.getKey(),
                resultSetId,
                now,
                timestamp,
                selectionHash);
        subscribedResultSets.set(resultSetId);
    }

    /** Returns the selection hash with which {@code name} was last declared, which is 0 for an earlier format. */
    public Optional<Selection> findSelection(Identifier name) {
        return database.queryFirst(
                "SELECT number, selection FROM subscription WHERE name = ?",
                row -> new Selection(row.getLong(1), row.getLong(2)),
                name.getKey());
    }

    static void dropSubscription(Database database, Identifier name) {
        database.update("DELETE FROM outbox" + OF_SUBSCRIPTION, name.getKey());
        database.update("DELETE FROM dead_letter" + OF_SUBSCRIPTION, name.getKey());
        database.update("DELETE FROM subscription WHERE name = ?", name.getKey());
    }

    /** Deletes a subscription that no longer delivers, and its pending items. */
    public void dropSubscription(Identifier name) {
        dropSubscription(database, name);
    }

    /**
     * Enqueues an item for the subscriptions that were created before {@code publicationTime}, whose result sets have been
     * receiving items since before {@code arrivalTime}, and whose delivery logs have no item with the same string id.
     *
     * @param hasUniqueId whether the item is new and no other item has its string id, so that no log needs to be read
     */
    void add(StreamPosition position, int[] resultSetIds, long publicationTime, long arrivalTime, boolean hasUniqueId) {
        for (int resultSetId : resultSetIds) {
            if (subscribedResultSets.get(resultSetId)) {
                database.update(
                        hasUniqueId ? ENQUEUE_ITEM : ENQUEUE_UNLOGGED_ITEM,
                        arrivalTime,
                        position.itemId(),
                        resultSetId,
                        publicationTime);
            }
        }
    }

    /**
     * Deletes an item from the outbox and the dead letters of the subscription that has {@code resultSetId}. In a
     * claimed batch it is only marked, because the attempt in progress may deliver it. Returns whether the item was
     * undelivered; otherwise it is logged as delivered.
     */
    boolean removeUndelivered(long itemId, int resultSetId) {
        if (!subscribedResultSets.get(resultSetId)) {
            return false;
        }
        long subscriptionId = database.queryLong("SELECT number FROM subscription WHERE list = ?", resultSetId);
        boolean removed = Stream.of(
                        "DELETE FROM dead_letter WHERE subscription = ?1 AND item = ?2 RETURNING item",
                        "DELETE FROM outbox WHERE subscription = ?1 AND item = ?2 AND NOT EXISTS (SELECT 1 FROM"
                                + " subscription WHERE number = ?1 AND sequence BETWEEN claimed_from AND claimed)"
                                + " RETURNING item",
                        "UPDATE outbox SET withdrawn = 1 WHERE subscription = ?1 AND item = ?2 RETURNING item")
                .anyMatch(statement -> !database.queryList(statement, row -> row.getLong(1), subscriptionId, itemId)
                        .isEmpty());
        if (removed) {
            database.update("DELETE FROM delivery_log WHERE item = ? AND subscription = ?", itemId, subscriptionId);
            endIntervalIfEmpty(subscriptionId);
        } else {
            // An earlier format may have delivered the item without logging it.
            database.update("INSERT OR IGNORE INTO delivery_log VALUES (?, ?)", itemId, subscriptionId);
        }
        return removed;
    }

    /** Applies {@code command} to the outbox of {@code name}. Does nothing if that subscription does not exist. */
    public void applyCommand(Identifier name, OutboxCommand command) {
        findRow(database, name).ifPresent(row -> applyCommand(row, command));
    }

    private void applyCommand(Row row, OutboxCommand command) {
        switch (command) {
            case OutboxCommand.Claim claim -> claimBatch(row, claim);
            case OutboxCommand.Acknowledge acknowledge -> acknowledgeBatch(row, acknowledge);
            case OutboxCommand.Release release -> {
                if (isClaimed(row, release.lastItemId())) {
                    deleteWithdrawnRows(row);
                    setClaim(row, 0, 0);
                }
            }
            case OutboxCommand.MoveToDeadLetters move -> moveToDeadLetters(row, move);
            case OutboxCommand.ReplayDeadLetters replay -> {
                database.update(
                        "INSERT INTO outbox (subscription, arrived, item, list) SELECT subscription, ?, item, result_set"
                                + DEAD_LETTER_ROWS + " ORDER BY item",
                        replay.time(),
                        row.id(),
                        replay.itemId().orElse(Long.MIN_VALUE),
                        replay.itemId().orElse(Long.MAX_VALUE));
                deleteDeadLetters(row, replay.itemId());
            }
            case OutboxCommand.DiscardDeadLetters discard -> deleteDeadLetters(row, discard.itemId());
            case OutboxCommand.Disable disable -> setDisabledTarget(row, disable.targetHash());
            case OutboxCommand.Enable _ -> setDisabledTarget(row, 0);
        }
    }

    private void claimBatch(Row row, OutboxCommand.Claim claim) {
        deleteWithdrawnRows(row);
        String selectSequences = "SELECT sequence" + OUTBOX_ROWS + " ORDER BY sequence LIMIT ? OFFSET ?";
        Database.RowReader<Long> sequenceReader = result -> result.getLong(1);
        List<Long> claimed = database.queryList(
                selectSequences,
                sequenceReader,
                row.id(),
                row.firstClaimed(),
                row.lastClaimed(),
                claim.maxItems() + 1L,
                0);
        if (!claimed.isEmpty()) {
            // The bounds determine the idempotency key, so they change only if the batch is split.
            if (claimed.size() > claim.maxItems()) {
                setClaim(row, row.firstClaimed(), claimed.get(claim.maxItems() - 1));
            }
            return;
        }
        List<Long> sequences = database.queryList(
                selectSequences, sequenceReader, row.id(), 0, Long.MAX_VALUE, claim.maxItems(), claim.offset());
        setClaim(row, sequences.isEmpty() ? 0 : sequences.getFirst(), sequences.isEmpty() ? 0 : sequences.getLast());
    }

    private void acknowledgeBatch(Row row, OutboxCommand.Acknowledge command) {
        if (isClaimed(row, command.lastItemId())) {
            database.update(
                    "UPDATE subscription SET delivered = ?1, turn_taken = iif(?2, ?1, turn_taken), interval_item_count ="
                            + " iif(?2, 0, interval_item_count + (SELECT count(*) FROM outbox WHERE subscription = number"
                            + " AND sequence BETWEEN claimed_from AND claimed)) WHERE number = ?3",
                    command.time(),
                    command.intervalCompleted(),
                    row.id());
            // A withdrawn item that this attempt has delivered may have returned and been enqueued again.
            database.update(
                    "DELETE FROM outbox WHERE item IN (SELECT item" + OUTBOX_ROWS
                            + " AND withdrawn) AND subscription = ?1 AND sequence > ?3",
                    row.id(),
                    row.firstClaimed(),
                    row.lastClaimed());
            deleteClaimedRows(row);
        }
    }

    private void moveToDeadLetters(Row row, OutboxCommand.MoveToDeadLetters command) {
        if (isClaimed(row, command.lastItemId())) {
            deleteWithdrawnRows(row);
            database.update(
                    "INSERT OR REPLACE INTO dead_letter SELECT subscription, item, list, ?, ?" + OUTBOX_ROWS,
                    command.time(),
                    command.error(),
                    row.id(),
                    row.firstClaimed(),
                    row.lastClaimed());
            deleteClaimedRows(row);
        }
    }

    private void deleteWithdrawnRows(Row row) {
        if (row.lastClaimed() != 0) {
            database.update("DELETE" + OUTBOX_ROWS + " AND withdrawn", row.id(), row.firstClaimed(), row.lastClaimed());
        }
    }

    private void deleteClaimedRows(Row row) {
        database.update(
                "INSERT OR IGNORE INTO delivery_log SELECT item, subscription" + OUTBOX_ROWS,
                row.id(),
                row.firstClaimed(),
                row.lastClaimed());
        database.update("DELETE" + OUTBOX_ROWS, row.id(), row.firstClaimed(), row.lastClaimed());
        setClaim(row, 0, 0);
        endIntervalIfEmpty(row.id());
    }

    /** An empty outbox ends the delivery interval, because the next item is due in a later one. */
    private void endIntervalIfEmpty(long subscriptionId) {
        database.update(
                "UPDATE subscription SET interval_item_count = 0 WHERE number = ?"
                        + " AND NOT EXISTS (SELECT 1 FROM outbox WHERE subscription = number)",
                subscriptionId);
    }

    private void deleteDeadLetters(Row row, OptionalLong itemId) {
        database.update(
                "DELETE" + DEAD_LETTER_ROWS, row.id(), itemId.orElse(Long.MIN_VALUE), itemId.orElse(Long.MAX_VALUE));
    }

    private void setClaim(Row row, long firstSequence, long lastSequence) {
        database.update(
                "UPDATE subscription SET claimed_from = ?, claimed = ? WHERE number = ?",
                firstSequence,
                lastSequence,
                row.id());
    }

    private void setDisabledTarget(Row row, long targetHash) {
        database.update("UPDATE subscription SET disabled_target = ? WHERE number = ?", targetHash, row.id());
    }

    private boolean isClaimed(Row row, long lastItemId) {
        return database.queryFirst(
                        "SELECT item" + OUTBOX_ROWS + " ORDER BY sequence DESC LIMIT 1",
                        result -> result.getLong(1),
                        row.id(),
                        row.firstClaimed(),
                        row.lastClaimed())
                .equals(Optional.of(lastItemId));
    }

    private static Optional<Row> findRow(Database database, Identifier name) {
        return database.queryFirst(
                "SELECT number, claimed_from, claimed FROM subscription WHERE name = ?",
                row -> new Row(row.getLong(1), row.getLong(2), row.getLong(3)),
                name.getKey());
    }

    public long countDeadLetters(Identifier name) {
        return database.queryLong("SELECT count(*) FROM dead_letter" + OF_SUBSCRIPTION, name.getKey());
    }

    /** Returns up to {@code limit} dead letters without content, in item id order, starting at {@code firstItemId}. */
    public List<DeadLetter> readDeadLetters(Identifier name, long firstItemId, int limit) {
        ItemDao items = new ItemDao(database);
        return database.queryList(
                "SELECT item, rejected_at, error FROM dead_letter" + OF_SUBSCRIPTION
                        + " AND item >= ? ORDER BY item LIMIT ?",
                row -> new DeadLetter(
                        items.find(row.getLong(1)).orElseThrow().withoutContent(), row.getLong(2), row.getString(3)),
                name.getKey(),
                firstItemId,
                limit);
    }

    /**
     * Returns the claimed batch, if any. Its key depends on both of its bounds, so that no part of a split batch has the
     * key of the whole.
     */
    static Optional<DeliveryBatch> findClaimedBatch(
            Database database, ItemCache itemCache, Identifier name, long installationId, int maxBytes) {
        return findRow(database, name)
                .map(row -> {
                    Fingerprint key = new Fingerprint().add(installationId).add(row.lastClaimed());
                    // A batch that an earlier format claimed keeps its key.
                    if (row.firstClaimed() != 0) {
                        key.add(row.firstClaimed());
                    }
                    return readClaimedBatch(
                            database, itemCache, row, key.toUrn().substring("urn:uuid:".length()), maxBytes);
                })
                .filter(batch -> !batch.items().isEmpty());
    }

    static OutboxStatus getStatus(Database database, Identifier name) {
        return database.queryFirst(
                        "SELECT made, (SELECT arrived FROM outbox WHERE subscription = number ORDER BY sequence LIMIT 1), claimed, turn_taken, delivered,"
                                + " interval_item_count, disabled_target FROM subscription WHERE name = ?",
                        row -> new OutboxStatus(
                                row.getLong(1),
                                row.getLong(2),
                                row.getLong(3) != 0,
                                row.getLong(4),
                                row.getLong(5),
                                row.getInt(6),
                                row.getLong(7)),
                        name.getKey())
                .orElse(OutboxStatus.EMPTY);
    }

    static long countPendingItems(Database database, Identifier name) {
        return database.queryLong("SELECT count(*) FROM outbox" + OF_SUBSCRIPTION, name.getKey());
    }

    /** Reads each claimed item with the annotations of the result set that enqueued it. */
    private static DeliveryBatch readClaimedBatch(
            Database database, ItemCache itemCache, Row subscription, String idempotencyKey, int maxBytes) {
        List<Map.Entry<StreamPosition, Integer>> rows = database.queryList(
                "SELECT timestamp, date, source, number, list FROM outbox JOIN item ON item = number"
                        + " WHERE subscription = ? AND sequence BETWEEN ? AND ? ORDER BY sequence",
                row -> Map.entry(ItemDao.mapPosition(row), row.getInt(5)),
                subscription.id(),
                subscription.firstClaimed(),
                subscription.lastClaimed());
        List<StreamItem> items = ItemBatches.readBatch(
                rows,
                row -> new AnnotationDao(database)
                        .createItemReader(row.getValue(), itemCache, UnaryOperator.identity(), () -> {})
                        .apply(row.getKey()),
                maxBytes);
        return new DeliveryBatch(idempotencyKey, items.reversed(), items.size() < rows.size());
    }
}
