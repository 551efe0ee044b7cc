package org.roses.engine.commit;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.search.PendingLookup;
import org.roses.core.source.SourceTable;
import org.roses.core.text.Fingerprint;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.catalog.LaggingFeeds;
import org.roses.engine.pipeline.ArticleIds;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.OperatorResult;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.store.BacklogDao;
import org.roses.store.ItemDao;
import org.roses.store.Store;
import org.roses.store.Transaction;

/** The only writer of items and results. Applying the same results twice adds nothing. Thread-safe. */
public final class ResultApplier {
    private final Store store;
    private final SourceTable sources;
    private final ResultWithdrawer withdrawer;
    private final LaggingFeeds laggingFeeds;
    private final Counter resultCounter;

    public ResultApplier(Store store, CatalogState catalog, MeterRegistry meters) {
        this.store = store;
        this.sources = catalog.getSourceTable();
        this.withdrawer = new ResultWithdrawer(catalog);
        this.laggingFeeds = catalog.getLaggingFeeds();
        this.resultCounter = Counter.builder("roses.results")
                .description("Items added to feeds by polls")
                .register(meters);
    }

    /**
     * Stores the items that were evaluated at {@code timestamp}, and their results. If the store has already published
     * that timestamp, the new items get a later one, so that no reader's cursor has passed them.
     */
    public void applyBatch(ResultBatch batch, long timestamp, Transaction transaction) {
        long now = transaction.items().allocateTimestamp(timestamp);
        List<StreamItem> items = new ArrayList<>(batch.entries().size());
        LongSet storedIds = new LongOpenHashSet();
        LongSet rejoinedIds = new LongOpenHashSet();
        for (ResultBatch.Entry entry : batch.entries()) {
            StreamItem item = entry.item();
            Optional<StreamItem> stored = entry.kind() == ChangeKind.NEW
                    ? Optional.empty()
                    : transaction.items().find(item.position().itemId());
            stored.ifPresent(_ -> storedIds.add(item.position().itemId()));
            stored.filter(previous -> !PendingLookup.findAll(previous.item()).isEmpty())
                    .ifPresent(_ -> rejoinedIds.add(item.position().itemId()));
            items.add(
                    switch (entry.kind()) {
                        case NEW -> now == timestamp ? item : withAcquisitionTime(item, now);
                        case EDITED -> applyEdit(stored, item, now, transaction);
                        case REPLAYED, BACKFILLED -> stored.orElse(item);
                    });
        }
        LongSet uniqueIds = transaction.items().put(items, storedIds::contains);
        LongPredicate isInserted = itemId -> !storedIds.contains(itemId);
        LongSet renamedIds = new SuccessorIdAssigner(store, sources).assignIds(items, isInserted, transaction);
        uniqueIds.removeAll(renamedIds);
        separateArticles(
                items,
                itemId -> !uniqueIds.contains(itemId) && isInserted.test(itemId) && !renamedIds.contains(itemId),
                transaction.items());
        new SecretRecorder(sources).recordBatch(batch, transaction);
        transaction.results().setUniqueItemIds(uniqueIds);
        long resultCount = 0;
        for (int index = 0; index < items.size(); index++) {
            ResultBatch.Entry entry = batch.entries().get(index);
            if (entry.kind() == ChangeKind.BACKFILLED) {
                // The item is inherited from a parent source, whose fingerprints refer to its original id.
                transaction.items().copyOriginalId(items.get(index));
            }
            if (!PendingLookup.findAll(items.get(index).item()).isEmpty()) {
                transaction.pendingLookups().add(items.get(index).position());
            } else if (rejoinedIds.contains(entry.item().position().itemId())) {
                transaction.pendingLookups().remove(items.get(index).position());
            }
            // The end of a lookup does not make an item of an initial poll notifiable.
            boolean isInitialRejoin =
                    rejoinedIds.contains(entry.item().position().itemId())
                            && entry.item().getNotificationTime() == 0;
            resultCount += entry.kind() == ChangeKind.REPLAYED || isInitialRejoin
                    ? transaction.results().addReplayed(items.get(index), entry.matches(), now)
                    : transaction.results().add(items.get(index), entry.matches(), getNotificationTime(entry, now));
            if (entry.kind() == ChangeKind.EDITED) {
                completeEdit(items.get(index), entry.matches(), now, transaction);
            }
            if (!laggingFeeds.isEmpty()) {
                ChangeKind kind = isInitialRejoin ? ChangeKind.REPLAYED : entry.kind();
                transaction
                        .backlog()
                        .addEntry(new BacklogDao.Entry(now, items.get(index).position(), kind.name()));
            }
        }
        transaction.results().setUniqueItemIds(LongSet.of());
        resultCounter.increment((double) resultCount);
    }

    /** Records the credentials in the metadata that a poll of {@code sourceId} stores. */
    public void recordSecrets(int sourceId, Optional<FeedMetadata> metadata, Transaction transaction) {
        metadata.ifPresent(value -> new SecretRecorder(sources).recordMetadata(sourceId, value, transaction));
    }

    /** Stores the results of a backfill, whose items are stored already, in a transaction of their own. */
    public void commitBackfill(ResultBatch batch) {
        if (batch.entries().stream().anyMatch(entry -> entry.matches().feedIds().length > 0)) {
            store.update(transaction -> {
                LongSet editedIds = transaction
                        .items()
                        .findEditedItemIds(batch.entries().stream()
                                .mapToLong(entry -> entry.item().position().itemId()));
                for (ResultBatch.Entry entry : batch.entries()) {
                    transaction.results().add(entry.item(), entry.matches(), getNotificationTime(entry, 0));
                    long itemId = entry.item().position().itemId();
                    if (editedIds.contains(itemId)) {
                        transaction
                                .items()
                                .find(itemId)
                                .filter(stored -> !stored.equals(entry.item()))
                                .ifPresent(stored -> withdrawer.withdrawOutdated(stored, entry.matches(), transaction));
                    }
                }
            });
        }
    }

    /** Stores, at the timestamp {@code now}, the results that lagging feeds have for an item of the batch at {@code batchTime}. */
    public void applyDelayed(ResultBatch.Entry entry, long batchTime, long now, Transaction transaction) {
        long arrivalTime = getNotificationTime(entry, batchTime);
        resultCounter.increment(
                entry.kind() == ChangeKind.REPLAYED
                        ? transaction.results().addReplayed(entry.item(), entry.matches(), batchTime)
                        : transaction
                                .results()
                                .addDelayed(
                                        entry.item(),
                                        entry.matches(),
                                        arrivalTime,
                                        arrivalTime == batchTime ? now : arrivalTime));
    }

    /** Stores results that a partition computed after their items were stored. Items that retention has deleted are skipped. */
    public void applyOperatorResults(List<OperatorResult> results, long timestamp, Transaction transaction) {
        if (results.isEmpty()) {
            return;
        }
        long now = transaction.items().allocateTimestamp(timestamp);
        LongSet editedIds =
                transaction.items().findEditedItemIds(results.stream().mapToLong(OperatorResult::itemId));
        for (OperatorResult result : results) {
            transaction.items().find(result.itemId()).ifPresent(item -> {
                MatchResult matches = withStoredPositions(result.matchResult(), transaction.items());
                resultCounter.increment(
                        switch (result.notificationMode()) {
                            case NEVER -> transaction.results().addReplayed(item, matches, now);
                            case NOW -> transaction.results().add(item, matches, now);
                            case AS_STORED -> transaction.results().add(item, matches, item.getNotificationTime());
                        });
                if (editedIds.contains(result.itemId())) {
                    withdrawer.withdrawOutdated(item, matches, transaction);
                }
            });
        }
    }

    /** Returns 0 for an item that is delivered only if its own date is after the subscription's creation. */
    private static long getNotificationTime(ResultBatch.Entry entry, long now) {
        return switch (entry.kind()) {
            case NEW -> entry.item().isFromInitialPoll() ? 0 : now;
            case EDITED -> now;
            case REPLAYED -> 0;
            case BACKFILLED -> entry.item().getNotificationTime();
        };
    }

    /** An item that its partition has deleted comes back under a new id while feeds still serve the old copy, so both are edited. */
    private StreamItem applyEdit(Optional<StreamItem> stored, StreamItem edited, long now, Transaction transaction) {
        transaction
                .items()
                .find(edited.position().sourceId(), Fingerprint.of(edited.item().id()))
                .ifPresent(first -> {
                    transaction.results().markEdited(first);
                    if (first.position().itemId() != edited.position().itemId()) {
                        StreamItem editedCopy = first.applyEdit(edited.item(), now);
                        transaction.items().put(List.of(editedCopy), _ -> true);
                        completeEdit(editedCopy, MatchResult.NONE, now, transaction);
                    }
                });
        return stored.map(item -> item.applyEdit(edited.item(), now)).orElse(edited);
    }

    /** {@code item} is the stored new version, and {@code matches} has feeds that it is known to match. */
    private void completeEdit(StreamItem item, MatchResult matches, long now, Transaction transaction) {
        transaction.items().recordEdit(item.position().itemId(), now);
        withdrawer.withdrawEdited(item, matches, transaction);
    }

    /**
     * Renames, in {@code items} and in the store, each inserted item whose id belongs to a different article.
     *
     * @param hasSharedId tests the numeric id of an item: whether it was inserted, and another item has its string id
     */
    private void separateArticles(List<StreamItem> items, LongPredicate hasSharedId, ItemDao itemDao) {
        LongSet pendingIds = LongOpenHashSet.toSet(
                items.stream().mapToLong(item -> item.position().itemId()).filter(hasSharedId));
        for (int index = 0; index < items.size() && !pendingIds.isEmpty(); index++) {
            StreamItem item = items.get(index);
            if (pendingIds.contains(item.position().itemId())) {
                String id = ArticleIds.selectId(
                        item,
                        sources.get(item.position().sourceId()),
                        itemDao.findItemIds(item.item().id()).stream()
                                .filter(itemId -> !pendingIds.contains(itemId.longValue()))
                                .map(itemId -> itemDao.find(itemId).orElseThrow())
                                .iterator());
                if (!id.equals(item.item().id())) {
                    items.set(index, itemDao.renameItem(item, id));
                }
                pendingIds.remove(item.position().itemId());
            }
        }
    }

    private static StreamItem withAcquisitionTime(StreamItem item, long now) {
        StreamPosition position = item.position();
        if (item.isFromInitialPoll()) {
            return new StreamItem(position, now, item.modifiedAt(), item.item());
        }
        long date = item.item().published().isPresent() ? position.date() : now;
        return new StreamItem(
                new StreamPosition(now, date, position.sourceId(), position.itemId()), now, now, item.item());
    }

    /** Replaces the positions of join matches with the stored ones, whose timestamps may be later. */
    private static MatchResult withStoredPositions(MatchResult result, ItemDao items) {
        Map<JoinMatch, IntList> annotations = new HashMap<>();
        result.feedIdsByJoinMatch().forEach((joinMatch, feedIds) -> {
            List<StreamPosition> positions = joinMatch.matches().stream()
                    .flatMap(match -> items.findPosition(match.itemId()).stream())
                    .toList();
            annotations
                    .computeIfAbsent(new JoinMatch(joinMatch.joinName(), positions), _ -> new IntArrayList())
                    .addAll(feedIds);
        });
        return new MatchResult(result.feedIds(), annotations);
    }
}
