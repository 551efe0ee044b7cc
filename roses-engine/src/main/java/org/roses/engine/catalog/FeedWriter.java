package org.roses.engine.catalog;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Definition;
import org.roses.core.catalog.LegacyDigests;
import org.roses.core.catalog.Subscription;
import org.roses.core.item.MatchResult;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;
import org.roses.store.FeedDao;
import org.roses.store.Store;
import org.roses.store.Transaction;

/** Stores the feeds and subscriptions of one catalog diff, in a transaction of its caller. */
public record FeedWriter(Store store, Transaction transaction, long now, long timestamp) {
    /** Supplies the key and result set of a feed, given its stored row. */
    public interface Assigner {
        FeedAssignment assignFeed(Definition feed, Optional<FeedDao.Row> stored);
    }

    /**
     * Converts the digests of format 1 once, so that an upgrade redefines no feed. {@code diff} must declare the whole
     * catalog.
     */
    public static void convertLegacyDigests(CatalogDiff diff, FeedDao feeds) {
        if (!feeds.hasLegacyDigests()) {
            return;
        }
        Map<Identifier, FeedDao.Row> rows = feeds.findAll();
        Map<Identifier, Long> legacyDigests =
                rows.isEmpty() ? Map.of() : LegacyDigests.computeDigests(diff.definitions());
        Map<Identifier, Long> digests = new HashMap<>();
        for (Definition feed : diff.definitions()) {
            FeedDao.Row row = rows.get(feed.getName());
            if (row != null
                    && row.digest() != feed.digest()
                    && Long.valueOf(row.digest()).equals(legacyDigests.get(feed.getName()))) {
                digests.put(feed.getName(), feed.digest());
            }
        }
        feeds.replaceLegacyDigests(digests);
    }

    /**
     * Writes the feeds among the definitions of {@code diff}.
     *
     * @param evaluatedUntil returns the time up to which a stored feed has evaluated all items, if that is before {@code timestamp}
     * @return the assignments, each with whether its stored result set is complete
     */
    public Map<Identifier, FeedAssignment> writeFeeds(
            CatalogDiff diff, Assigner assigner, Function<Identifier, OptionalLong> evaluatedUntil) {
        Map<Identifier, FeedAssignment> assignments =
                HashMap.newHashMap(diff.definitions().size());
        for (Definition feed : diff.definitions()) {
            if (feed.isFeed()) {
                Identifier name = feed.getName();
                Optional<FeedDao.Row> stored = transaction.feeds().find(name);
                FeedAssignment assignment = assigner.assignFeed(feed, stored);
                Optional<Subscription> subscription = feed.declaration().subscription();
                if (subscription.flatMap(Subscription::getOutputFile).isPresent()) {
                    transaction.outbox().dropSubscription(name);
                } else if (subscription.isPresent()) {
                    writeSubscription(feed, stored, assignment.resultSetId(), evaluatedUntil);
                }
                boolean backfilled = transaction
                        .feeds()
                        .put(name, stored, assignment.key(), assignment.resultSetId(), feed.digest());
                assignments.put(name, new FeedAssignment(assignment.key(), assignment.resultSetId(), backfilled));
            }
        }
        return assignments;
    }

    /**
     * A redefined subscription takes over the items that its old result set has not evaluated yet. Its new result set
     * starts with the items that were enqueued since then, so that the backfill does not enqueue them again.
     */
    private void writeSubscription(
            Definition subscription,
            Optional<FeedDao.Row> stored,
            int resultSetId,
            Function<Identifier, OptionalLong> evaluatedUntil) {
        Identifier name = subscription.getName();
        Optional<FeedDao.Row> replaced = stored.filter(row -> row.resultSetId() != resultSetId);
        long since = replaced.isPresent() ? evaluatedUntil.apply(name).orElse(timestamp) : timestamp;
        long selectionHash = SubscriptionTransfer.computeSelectionHash(subscription);
        replaced.ifPresent(row -> {
            // A subscription is evaluated for a short time after its soft deletion, and may enqueue items in that time.
            PositionRange enqueued = row.backfilled() && !row.softDeleted()
                    ? PositionRange.ALL.withLowerBound(StreamPosition.startOf(since + 1))
                    : PositionRange.ALL;
            for (StreamPosition position : store.readPositions(row.resultSetId(), enqueued)) {
                transaction
                        .results()
                        .add(store.readItem(position), new MatchResult(new int[] {resultSetId}, Map.of()), 0);
            }
        });
        transaction.outbox().declareSubscription(name, resultSetId, now, since, selectionHash);
    }
}
