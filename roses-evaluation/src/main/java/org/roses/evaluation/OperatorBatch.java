package org.roses.evaluation;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BiConsumer;
import org.roses.core.Lists;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.evaluation.filter.FilterPlanWalker;
import org.roses.evaluation.filter.MatchCollector;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.operator.FeedCandidate;
import org.roses.evaluation.operator.OperatorExecutor;
import org.roses.evaluation.operator.OperatorRegistry;
import org.roses.evaluation.operator.SharedWindow;
import org.roses.evaluation.operator.StatefulFeed;
import org.roses.evaluation.retrieval.ItemReader;
import org.roses.evaluation.retrieval.WindowLoader;

/**
 * Routes a batch of items to windows and through the operators of each feed, after the filter trees have assigned their
 * output ids.
 *
 * <p>Processing is per feed, not per item, in dependency order. All items are therefore in a window before any is
 * joined, as items with equal timestamps require, and a probe ignores window items that are later than its main item.
 */
final class OperatorBatch {
    private final SegmentedPlan segmentedPlan;
    private final OperatorRegistry operators;
    private final ItemReader itemReader;
    private final OperatorExecutor executor;
    private final List<ItemContext> itemContexts = new ArrayList<>();

    // The pending items by feed id, and the feeds with pending items, ordered by output id.
    private final Int2ObjectMap<List<RoutedItem>> pendingItemsByFeed = new Int2ObjectOpenHashMap<>();
    private final Queue<StatefulFeed> pendingFeeds =
            new PriorityQueue<>(Comparator.comparingInt(feed -> feed.output().getId()));

    /**
     * An item that reached a feed by one path, with its join matches.
     */
    private record RoutedItem(ItemContext itemContext, List<JoinMatch> joinMatches) {}

    /** @param streamItems the items, in stream order */
    OperatorBatch(
            SegmentedPlan segmentedPlan,
            OperatorRegistry operators,
            ItemReader itemReader,
            List<StreamItem> streamItems) {
        this.segmentedPlan = segmentedPlan;
        this.operators = operators;
        this.itemReader = itemReader;
        LongSet storedItemIds = new LongOpenHashSet();
        this.executor = new OperatorExecutor(stream -> new WindowLoader(itemReader, stream, storedItemIds));
        for (StreamItem streamItem : streamItems) {
            itemContexts.add(new ItemContext(itemContexts.size(), streamItem, itemReader));
        }
        List<ItemContext> storedItems = itemContexts.stream()
                .filter(itemContext -> itemReader.isStored(itemContext.streamItem.position()))
                .toList();
        storedItems.forEach(itemContext ->
                storedItemIds.add(itemContext.streamItem.position().itemId()));
        if (!storedItems.isEmpty()) {
            removeFromWindows(storedItems);
            replayStoredResults(storedItems);
        }
    }

    /** Routes the item at {@code index} to the output ids that it reached directly from its source. */
    void routeFromSource(int index, int[] outputIds) {
        routeItem(itemContexts.get(index), outputIds, List.of());
    }

    void runOperators(BiConsumer<StreamItem, MatchResult> resultConsumer) {
        while (!pendingFeeds.isEmpty()) {
            StatefulFeed feed = pendingFeeds.remove();
            emitOutput(
                    feed.output().getFeedId(),
                    applyOperators(feed, pendingItemsByFeed.remove(feed.output().getFeedId())));
        }
        evictExpired();
        itemContexts.forEach(itemContext -> resultConsumer.accept(itemContext.streamItem, itemContext.toMatchResult()));
    }

    void evictExpired() {
        executor.evictExpired(itemContexts.getLast().streamItem.position().timestamp());
    }

    /**
     * Removes edited items from the windows. An item is added again only if its new version passes the window's filter.
     */
    private void removeFromWindows(List<ItemContext> storedItems) {
        for (SharedWindow sharedWindow : operators.getJoinWindows()) {
            for (int index = 0;
                    index < storedItems.size()
                            && sharedWindow
                                    .getWindow()
                                    .mayHaveItemsFrom(
                                            storedItems.get(index).streamItem.position());
                    index++) {
                sharedWindow
                        .getWindow()
                        .remove(storedItems.get(index).streamItem.position());
            }
        }
    }

    /**
     * Restores the stored results. A result of a feed in this evaluator remains only if the item reaches the feed
     * again. A result of any other feed is emitted to the feeds that read it.
     */
    private void replayStoredResults(List<ItemContext> storedItems) {
        Int2ObjectMap<List<RoutedItem>> itemsByExternalFeed = new Int2ObjectOpenHashMap<>();
        for (ItemContext itemContext : storedItems) {
            MatchResult storedResult = itemReader.readMatchResult(itemContext.streamItem);
            Int2ObjectMap<List<JoinMatch>> joinMatches = storedResult.getJoinMatchesByFeed();
            for (int feedId : storedResult.feedIds()) {
                Optional<StatefulFeed> feed = operators.findFeed(feedId);
                if (feed.isPresent()) {
                    itemContext.addStoredResult(feedId, joinMatches.getOrDefault(feedId, List.of()));
                    feed.get()
                            .distinct()
                            .ifPresent(distinct ->
                                    distinct.window().getWindow().remove(itemContext.streamItem.position()));
                } else if (segmentedPlan.readsOutputOf(feedId)) {
                    itemsByExternalFeed
                            .computeIfAbsent(feedId, _ -> new ArrayList<>())
                            .add(new RoutedItem(itemContext, joinMatches.getOrDefault(feedId, List.of())));
                }
            }
        }
        itemsByExternalFeed.forEach(this::emitOutput);
    }

    private void routeItem(ItemContext itemContext, int[] outputIds, List<JoinMatch> joinMatches) {
        for (int outputId : outputIds) {
            int targetId = StandingQuery.toTargetId(outputId);
            if (StandingQuery.isWindow(outputId)) {
                executor.addToWindow(operators.getWindow(targetId), itemContext.getAnalysedItem());
                continue;
            }
            Optional<StatefulFeed> feed = operators.findFeed(targetId);
            if (feed.isPresent()) {
                enqueueItem(feed.get(), new RoutedItem(itemContext, joinMatches));
            } else {
                itemContext.addMatchedFeed(targetId, joinMatches);
            }
        }
    }

    private void enqueueItem(StatefulFeed feed, RoutedItem routedItem) {
        pendingItemsByFeed
                .computeIfAbsent(feed.output().getFeedId(), _ -> {
                    pendingFeeds.add(feed);
                    return new ArrayList<>();
                })
                .add(routedItem);
    }

    /** Applies the feed's joins and {@code distinct}, and returns the items that are now its results. */
    private List<RoutedItem> applyOperators(StatefulFeed feed, List<RoutedItem> routedItems) {
        int feedId = feed.output().getFeedId();
        List<RoutedItem> resultItems = new ArrayList<>();
        List<RoutedItem> mergedItems = mergeDuplicates(routedItems);
        for (RoutedItem routedItem : mergedItems) {
            ItemContext itemContext = routedItem.itemContext();
            List<JoinMatch> storedMatches = itemContext.findStoredMatches(feedId);
            if (storedMatches != null) {
                feed.distinct()
                        .ifPresent(distinct -> executor.addToWindow(distinct.window(), itemContext.getAnalysedItem()));
                itemContext.addMatchedFeed(feedId, storedMatches);
                resultItems.add(new RoutedItem(itemContext, storedMatches));
            }
        }
        for (RoutedItem routedItem : mergedItems) {
            if (feed.hasExhaustedJoin()) {
                return new ArrayList<>();
            }
            ItemContext itemContext = routedItem.itemContext();
            if (itemContext.findStoredMatches(feedId) != null
                    || operators.hasProcessed(feedId, itemContext.streamItem)) {
                continue;
            }
            FeedCandidate candidate = FeedCandidate.create(itemContext.getProbeCache(), routedItem.joinMatches());
            executor.applyJoins(feed.joins(), candidate);
            feed.distinct().ifPresent(distinct -> executor.applyDistinct(distinct, candidate));
            if (candidate.isKept()) {
                itemContext.addMatchedFeed(feedId, candidate.getJoinMatches());
                resultItems.add(new RoutedItem(itemContext, candidate.getJoinMatches()));
            }
        }
        return resultItems;
    }

    /** Returns one entry per item, in stream order, with the join matches of all its paths. */
    private static List<RoutedItem> mergeDuplicates(List<RoutedItem> routedItems) {
        routedItems.sort(Comparator.comparingInt(routedItem -> routedItem.itemContext().index));
        List<RoutedItem> mergedItems = new ArrayList<>(routedItems.size());
        for (RoutedItem routedItem : routedItems) {
            RoutedItem previous = mergedItems.isEmpty() ? null : mergedItems.getLast();
            if (previous == null || previous.itemContext().index != routedItem.itemContext().index) {
                mergedItems.add(routedItem);
            } else {
                mergedItems.set(
                        mergedItems.size() - 1,
                        new RoutedItem(
                                previous.itemContext(),
                                JoinMatch.merge(previous.joinMatches(), routedItem.joinMatches())));
            }
        }
        return mergedItems;
    }

    private void emitOutput(int feedId, List<RoutedItem> routedItems) {
        for (int startIndex = 0;
                startIndex < routedItems.size() && segmentedPlan.readsOutputOf(feedId);
                startIndex += FilterPlanWalker.MAX_BATCH_SIZE) {
            List<RoutedItem> batch = routedItems.subList(
                    startIndex, Math.min(routedItems.size(), startIndex + FilterPlanWalker.MAX_BATCH_SIZE));
            MatchCollector matchCollector = segmentedPlan.matchOutput(
                    feedId,
                    Lists.map(batch, routedItem -> routedItem.itemContext().getAnalysedItem()));
            for (int index = 0; index < batch.size(); index++) {
                batch.get(index).itemContext().markRoutedThroughOutput();
                routeItem(
                        batch.get(index).itemContext(),
                        matchCollector.getOutputIds(index),
                        batch.get(index).joinMatches());
            }
        }
    }
}
