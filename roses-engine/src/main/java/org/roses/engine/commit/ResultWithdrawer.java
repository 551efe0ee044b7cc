package org.roses.engine.commit;

import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.engine.catalog.CatalogState;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.retrieval.Interpreter;
import org.roses.store.Store;
import org.roses.store.Transaction;

/**
 * Removes edited items from the feeds whose filters they now fail. It interprets only the filters of feeds that contain
 * the item, against the stored version. It therefore does not depend on which evaluator runs a feed, or on how late
 * that evaluator's results are.
 */
public record ResultWithdrawer(CatalogState catalog) {
    /** Checks the feeds that contain an item that was just edited, except those in {@code matches} and lagging ones. */
    void withdrawEdited(StreamItem item, MatchResult matches, Transaction transaction) {
        IntSet resultSetIds =
                transaction.results().findResultSetIds(item.position().itemId());
        IntSet uncheckedIds = new IntOpenHashSet(resultSetIds);
        IntStream.of(matches.feedIds()).forEach(uncheckedIds::remove);
        uncheckedIds.removeIf(catalog.getLaggingFeeds()::contains);
        withdrawFailing(item, uncheckedIds.intStream(), resultSetIds::contains, transaction);
    }

    /** Checks results that were just added, and may have been computed from an earlier version of {@code item}. */
    void withdrawOutdated(StreamItem item, MatchResult matches, Transaction transaction) {
        // In a cluster, the result of a feed can arrive after those of the feeds that read it.
        withdrawFailing(item, IntStream.of(matches.feedIds()), _ -> true, transaction);
    }

    /** Checks the items that were edited while any of {@code feeds} was soft-deleted. Call before they become live. */
    public void withdrawMissedEdits(List<StandingQuery> feeds, Transaction transaction) {
        findMissedEdits(feeds, transaction)
                .forEach((itemId, feedIds) -> withdrawFailing(
                        transaction.items().find(itemId).orElseThrow(), feedIds.intStream(), _ -> true, transaction));
    }

    /**
     * Like {@link #withdrawMissedEdits(List, Transaction)}, but evaluates the filters outside any transaction, through
     * {@code scheduler}. The commit of a concurrent edit checks its item itself.
     */
    public void withdrawMissedEdits(
            List<StandingQuery> feeds, Store store, Function<Supplier<IntSet>, IntSet> scheduler) {
        store.read(snapshot -> findMissedEdits(feeds, snapshot)).forEach((itemId, feedIds) -> {
            Optional<StreamItem> stored =
                    store.read(snapshot -> snapshot.items().find(itemId));
            stored.ifPresent(item -> {
                IntSet failingIds = scheduler.apply(() -> findFailingFeeds(item, feedIds.intStream(), _ -> true));
                if (!failingIds.isEmpty()) {
                    store.update(transaction -> {
                        if (transaction.items().find(itemId).equals(stored)) {
                            transaction.results().withdraw(item, failingIds);
                        }
                    });
                }
            });
        });
    }

    /** Returns, by the id of each missed edit's item, those of {@code feeds} that contain the item. */
    private static Map<Long, IntSet> findMissedEdits(List<StandingQuery> feeds, Transaction transaction) {
        IntSet feedIds = IntOpenHashSet.toSet(feeds.stream().mapToInt(StandingQuery::getTargetId));
        Map<Long, IntSet> feedIdsByItem = new LinkedHashMap<>();
        for (long itemId : transaction
                .feeds()
                .findMinEvaluatedUntil(feedIds.toIntArray())
                .map(transaction.items()::findItemIdsEditedAfter)
                .orElse(List.of())) {
            IntSet resultSetIds = transaction.results().findResultSetIds(itemId);
            resultSetIds.retainAll(feedIds);
            if (!resultSetIds.isEmpty()) {
                feedIdsByItem.put(itemId, resultSetIds);
            }
        }
        return feedIdsByItem;
    }

    private void withdrawFailing(
            StreamItem item, IntStream resultSetIds, IntPredicate mayContainItem, Transaction transaction) {
        IntSet failingIds = findFailingFeeds(item, resultSetIds, mayContainItem);
        if (!failingIds.isEmpty()) {
            transaction.results().withdraw(item, failingIds);
        }
    }

    private IntSet findFailingFeeds(StreamItem item, IntStream resultSetIds, IntPredicate mayContainItem) {
        List<StandingQuery> feeds = catalog.findQueries(resultSetIds);
        return feeds.isEmpty()
                ? IntSet.of()
                : Interpreter.findFailingFeeds(
                        item, catalog.getSourceTable().get(item.position().sourceId()), feeds, mayContainItem);
    }
}
