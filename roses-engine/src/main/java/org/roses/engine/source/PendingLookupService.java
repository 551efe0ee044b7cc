package org.roses.engine.source;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.roses.acquisition.polling.Poller;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.StreamItem;
import org.roses.core.search.PendingLookup;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceStatus;
import org.roses.core.text.Fingerprint;
import org.roses.engine.partition.FeedDependencies;
import org.roses.evaluation.normalization.StandingQuery;
import org.slf4j.Logger;

/**
 * Completes the joins of stored items that have a {@link PendingLookup}: when the lookup has succeeded, it submits each
 * item again without the marker. The markers are the only durable state. For each search source, memory holds the
 * overdue lookups up to {@code MAX_BYTES}, and one batch of a scan for the other marked items. Thread-safe.
 */
final class PendingLookupService {
    private static final Duration RESCAN_DELAY = Duration.ofMinutes(1);
    private static final long MAX_BYTES = ItemBatches.MAX_BYTES;
    /** The estimated size of the plan and the futures of one poll's lookups. */
    private static final long OVERHEAD_BYTES = 16 << 10;

    private final Map<Location, SearchState> statesBySearch = new ConcurrentHashMap<>();
    private final Poller poller;
    private final LookupBackend backend;
    private final Executor executor;
    private final Logger logger;

    /** @param inputs the main inputs of the joins, including dropped joins and those that use no lookups */
    private record SearchState(
            Set<Location> inputs, Set<Location> sourcesToScan, AtomicBoolean isScanning, AtomicLong overdueBytes) {}

    private record ItemKey(Location source, long idHash) {}

    /** The marker of some items of one poll of {@code source}. */
    record MarkedPoll(Location search, Location source, PendingLookup lookup) {}

    /** Sends the lookups of some items to a search source. */
    interface LookupSender {
        CompletableFuture<Void> sendLookups(Location search, List<StreamItem> mainItems);
    }

    PendingLookupService(Poller poller, LookupBackend backend, Executor executor, Logger logger) {
        this.poller = poller;
        this.backend = backend;
        this.executor = executor;
        this.logger = logger;
    }

    private SearchState getState(Location search) {
        return statesBySearch.computeIfAbsent(
                search,
                _ -> new SearchState(
                        ConcurrentHashMap.newKeySet(),
                        ConcurrentHashMap.newKeySet(),
                        new AtomicBoolean(),
                        new AtomicLong()));
    }

    /** Requests a scan of the polled sources that {@code feeds} join with a search source. */
    void addFeeds(Collection<StandingQuery> feeds) {
        FeedDependencies.getMainInputsBySearch(feeds).forEach((search, inputs) -> {
            getState(search).inputs.addAll(inputs);
            poller.getStatuses().stream()
                    .map(SourceStatus::source)
                    .filter(source -> !source.isList() && source.isIncludedIn(inputs))
                    .forEach(source -> requestScan(search, source.location()));
        });
    }

    /** Requests a scan of {@code source}, which another process may have polled until now. */
    void addSource(Source source) {
        statesBySearch.forEach((search, state) -> {
            if (!source.isList() && source.isIncludedIn(state.inputs)) {
                requestScan(search, source.location());
            }
        });
    }

    void requestScan(Location search, Location source) {
        getState(search).sourcesToScan.add(source);
    }

    /** Returns whether further items must be marked without sending their lookups, and left to a scan. */
    boolean isFull(Location search) {
        return getState(search).overdueBytes.get() >= MAX_BYTES;
    }

    /** Counts {@code mainItems} against the budget of {@code search} until {@code response} completes. */
    void trackOverdue(Location search, CompletableFuture<Void> response, List<StreamItem> mainItems) {
        long byteCount = OVERHEAD_BYTES + ItemBatches.estimateBytes(mainItems);
        AtomicLong overdueBytes = getState(search).overdueBytes;
        overdueBytes.addAndGet(byteCount);
        var _ = response.whenComplete((_, _) -> overdueBytes.addAndGet(-byteCount));
    }

    /** Runs the requested scans in the background, and repeats the lookups of the marked items that they find. */
    void scanSources(LookupSender sender) {
        statesBySearch.forEach((search, state) -> {
            if (!state.sourcesToScan.isEmpty() && state.isScanning.compareAndSet(false, true)) {
                List<Location> sources = List.copyOf(state.sourcesToScan);
                sources.forEach(state.sourcesToScan::remove);
                var _ = CompletableFuture.supplyAsync(() -> findMarkedItems(sources), executor)
                        .thenComposeAsync(keys -> rejoinBatches(search, keys, sender), executor)
                        .whenComplete((_, failure) -> {
                            state.isScanning.set(false);
                            if (failure != null) {
                                sources.forEach(source -> scheduleRescan(search, source, failure));
                            }
                        });
            }
        });
    }

    private Iterator<ItemKey> findMarkedItems(List<Location> sources) {
        return sources.stream()
                .flatMap(source ->
                        backend.findPendingIdHashes(source).stream().map(idHash -> new ItemKey(source, idHash)))
                .toList()
                .iterator();
    }

    /** Reads, looks up and joins one batch of items at a time. */
    private CompletableFuture<Void> rejoinBatches(Location search, Iterator<ItemKey> keys, LookupSender sender) {
        if (!keys.hasNext()) {
            return CompletableFuture.completedFuture(null);
        }
        Map<MarkedPoll, List<StreamItem>> itemsByPoll = new LinkedHashMap<>();
        long byteCount = 0;
        while (keys.hasNext() && byteCount + itemsByPoll.size() * OVERHEAD_BYTES < MAX_BYTES) {
            ItemKey key = keys.next();
            StreamItem item = backend.findItem(key.source, key.idHash).orElse(null);
            if (item == null) {
                continue;
            }
            for (PendingLookup lookup : PendingLookup.findAll(item.item())) {
                if (lookup.isFor(search)) {
                    byteCount += item.estimateBytes();
                    itemsByPoll
                            .computeIfAbsent(new MarkedPoll(search, key.source, lookup), _ -> new ArrayList<>())
                            .add(new StreamItem(item.position(), lookup.requestTime(), item.modifiedAt(), item.item()));
                }
            }
        }
        return CompletableFuture.allOf(itemsByPoll.entrySet().stream()
                        .map(entry -> rejoinAfter(
                                sender.sendLookups(search, entry.getValue()),
                                entry.getKey(),
                                Lists.map(
                                        entry.getValue(),
                                        item -> Fingerprint.of(item.item().id()))))
                        .toArray(CompletableFuture[]::new))
                .thenComposeAsync(_ -> rejoinBatches(search, keys, sender), executor);
    }

    /**
     * Removes the marker of {@code poll} from the stored items with {@code idHashes}, after {@code response}. A failure
     * schedules a scan instead of failing the returned future.
     */
    CompletableFuture<?> rejoinAfter(CompletableFuture<Void> response, MarkedPoll poll, List<Long> idHashes) {
        // An item that was edited in the meantime has the marker of its own lookup, or none.
        Supplier<List<PollResult.Edit>> edits = () -> idHashes.stream()
                .flatMap(idHash -> backend.findItem(poll.source, idHash).stream()
                        .map(StreamItem::item)
                        .filter(item -> PendingLookup.findAll(item).contains(poll.lookup))
                        .map(item -> new PollResult.Edit(idHash, poll.lookup.removeFrom(item))))
                .toList();
        return response.thenCompose(_ -> poller.resubmitItems(poll.source, edits))
                .thenApply(result -> result.orElseThrow(() -> new RosesException("the items were not submitted")))
                .handle((result, failure) -> {
                    if (failure != null) {
                        scheduleRescan(poll.search, poll.source, failure);
                    }
                    return failure == null;
                });
    }

    private void scheduleRescan(Location search, Location source, Throwable failure) {
        if (poller.findStatus(source).isPresent()) {
            logger.debug("Joining items of {} again failed: {}", source, RosesException.formatMessage(failure));
            var _ = poller.awaitDelay(RESCAN_DELAY).thenRun(() -> requestScan(search, source));
        }
    }
}
