package org.roses.engine.lifecycle;

import it.unimi.dsi.fastutil.ints.Int2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.log.Failures;
import org.roses.core.source.Source;
import org.roses.engine.ConfinedExecutor;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.source.InitialPollTracker;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.store.StoreException;
import org.slf4j.Logger;

/**
 * Tracks the {@link FeedState} of every result set, and starts each backfill when its inputs are ready. Confined to the
 * catalog thread, unless a method says otherwise.
 */
public final class FeedLifecycle {
    private static final int FEEDS_PER_TRANSACTION = 5_000;

    private final FeedRunner runner;
    private final FeedPublisher publisher;
    private final InitialPollTracker initialPolls;
    private final ConfinedExecutor executor;
    private final Logger logger;
    private final AtomicBoolean advanceScheduled = new AtomicBoolean();
    private final BackfillRetryQueue retryQueue = new BackfillRetryQueue();
    private final List<Waiter> waiters = new ArrayList<>();
    // Nearly all feeds are live, and those take one bit each. The others are in dependency order.
    private final BitSet liveIds = new BitSet();
    private final Int2ObjectMap<PendingFeed> pendingFeeds = new Int2ObjectLinkedOpenHashMap<>();
    private volatile Set<Location> awaitedSources = Set.of();
    private boolean hasRetiredResultSets = true;

    /** A feed that is neither live nor suspended. It is {@code deferred} if its statement has returned. */
    private static final class PendingFeed {
        private final StandingQuery query;
        private FeedState state = FeedState.SUSPENDED;
        private boolean deferred;

        PendingFeed(StandingQuery query) {
            this.query = query;
        }
    }

    private record Waiter(IntList feedIds, CompletableFuture<Void> future) {}

    public FeedLifecycle(
            FeedRunner runner,
            FeedPublisher publisher,
            InitialPollTracker initialPolls,
            ConfinedExecutor executor,
            Logger logger) {
        this.runner = runner;
        this.publisher = publisher;
        this.initialPolls = initialPolls;
        this.executor = executor;
        this.logger = logger;
    }

    public FeedState getState(int resultSetId) {
        if (liveIds.get(resultSetId)) {
            return FeedState.LIVE;
        }
        PendingFeed feed = pendingFeeds.get(resultSetId);
        return feed == null ? FeedState.SUSPENDED : feed.state;
    }

    /** Returns whether every feed is live, so that none is being backfilled or serves a retired result set. */
    public boolean isIdle() {
        executor.checkThread();
        return pendingFeeds.isEmpty() && runner.isIdle();
    }

    /** Returns whether a deferred feed reads {@code source}. May be called on any thread. */
    public boolean isAwaited(Source source) {
        return source.isIncludedIn(awaitedSources);
    }

    /** Suspends the removed feeds and queues the added ones. {@link #publishChange} must follow. */
    public void applyChange(CatalogChange change) {
        executor.checkThread();
        List<StandingQuery> stopped = change.feeds().removed().stream()
                .filter(feed -> liveIds.get(feed.getTargetId()))
                .toList();
        change.feeds().removed().forEach(feed -> setState(feed, FeedState.SUSPENDED));
        List<StandingQuery> resumed = new ArrayList<>();
        for (StandingQuery feed : change.feeds().added()) {
            if (change.version().getAssignment(feed.name()).backfilled()) {
                resumed.add(feed);
                setState(feed, FeedState.LIVE);
            } else {
                setState(feed, FeedState.QUEUED);
            }
        }
        runner.applyChange(change, resumed, stopped);
    }

    /** Starts the backfills that can start, and serves the feeds of {@code change}. Its initial polls must have begun. */
    public void publishChange(CatalogChange change) {
        advanceFeeds();
        publisher.publishVersion(change.version(), this::getState);
        purgeRetiredResultSets();
    }

    /** Completes when each of the feeds is live, suspended or waiting. Fails if the backfill of one of them fails. */
    public CompletableFuture<Void> awaitActivation(IntStream feedIds) {
        executor.checkThread();
        Waiter waiter = new Waiter(IntArrayList.toList(feedIds), new CompletableFuture<>());
        waiters.add(waiter);
        releaseWaiters();
        return waiter.future();
    }

    /** Like {@link #awaitActivation}, for the deferred feeds. */
    public CompletableFuture<Void> awaitDeferredFeeds() {
        advanceFeeds();
        return awaitActivation(streamDeferredFeeds().mapToInt(StandingQuery::getTargetId));
    }

    /** Defers all pending feeds. At start-up, no statement waits for them. */
    public void deferPendingFeeds() {
        executor.checkThread();
        pendingFeeds.values().forEach(feed -> feed.deferred = true);
    }

    /** Returns whether {@code feed} is in the catalog and not live yet. */
    @SuppressWarnings(
            "ReferenceEquality") // A feed that was suspended and restored has the same id, but is another query.
    public boolean isPending(StandingQuery feed) {
        PendingFeed pending = pendingFeeds.get(feed.getTargetId());
        return pending != null && pending.query == feed;
    }

    /** Makes the pending ones among {@code feeds} live. If the store cannot be written, throws and leaves the rest pending. */
    public void completeBackfill(List<StandingQuery> feeds) {
        executor.checkThread();
        scheduleAdvance();
        for (List<StandingQuery> chunk : feeds.stream()
                .filter(this::isPending)
                .gather(Gatherers.windowFixed(FEEDS_PER_TRANSACTION))
                .toList()) {
            publisher.publishBackfilled(chunk, runner.checksMissedEdits());
            for (StandingQuery feed : chunk) {
                // In a cluster, another node may have started the backfill.
                setState(feed, FeedState.BACKFILLING);
                setState(feed, FeedState.LIVE);
            }
        }
    }

    /** Schedules a retry for the pending ones among {@code feeds}, and fails the statements that wait for them. */
    public void failBackfill(List<StandingQuery> feeds, Throwable failure) {
        executor.checkThread();
        List<StandingQuery> failed = feeds.stream().filter(this::isPending).toList();
        if (failed.isEmpty()) {
            return;
        }
        Failures.logFailure(
                logger,
                "Backfill of feed '" + failed.getFirst().name() + "' (feeds in group: " + failed.size()
                        + ") failed and will be retried",
                failure);
        failed.forEach(feed -> setState(feed, FeedState.FAILED));
        retryQueue.add(failed);
        failed.stream()
                .filter(feed -> !retryQueue.contains(feed.getTargetId()))
                .forEach(feed -> setState(feed, FeedState.QUEUED));
        waiters.removeIf(waiter -> waiter.feedIds().intStream().anyMatch(feedId -> getState(feedId) == FeedState.FAILED)
                && waiter.future().completeExceptionally(failure));
        scheduleAdvance();
    }

    /** Queues the pending ones among {@code feeds} again, because a feed that they read has been lagging. */
    public void restartBackfill(List<StandingQuery> feeds) {
        executor.checkThread();
        feeds.stream().filter(this::isPending).forEach(feed -> setState(feed, FeedState.QUEUED));
        scheduleAdvance();
    }

    /** Must be called once per minute. */
    public void retryFailedBackfills() {
        executor.checkThread();
        retryQueue
                .advanceAndGetDue()
                .forEach(feedIds -> startBackfill(feedIds.intStream()
                        .mapToObj(feedId -> pendingFeeds.get(feedId).query)
                        .toList()));
        advanceFeeds();
    }

    /** Queues the failed feeds without waiting for their backoff. Call it when the cause of failures has ended. */
    public void requeueFailedFeeds() {
        executor.checkThread();
        for (PendingFeed feed : pendingFeeds.values()) {
            if (feed.state == FeedState.FAILED) {
                retryQueue.remove(feed.query.getTargetId());
                setState(feed.query, FeedState.QUEUED);
            }
        }
        advanceFeeds();
    }

    /** Examines the pending feeds soon. Calls are coalesced, because many polls end together. May be called on any thread. */
    public void scheduleAdvance() {
        if (advanceScheduled.compareAndSet(false, true)) {
            executor.tryExecute(() -> {
                advanceScheduled.set(false);
                advanceFeeds();
                purgeRetiredResultSets();
            });
        }
    }

    /** Notes that the store has result sets that no feed uses, which are deleted once every feed is live. */
    public void markResultSetsRetired() {
        hasRetiredResultSets = true;
        purgeRetiredResultSets();
    }

    /** Fails all waiting statements at shutdown. May also be called after the catalog thread has stopped. */
    public void stop() {
        waiters.forEach(waiter -> waiter.future().completeExceptionally(new RosesException("the engine is stopping")));
    }

    /** Moves each queued or waiting feed to the state that its inputs allow. */
    private void advanceFeeds() {
        executor.checkThread();
        PlanInputs inputs = getInputs(pendingFeeds.values().stream().map(feed -> feed.query));
        Set<PlanNode> unpolled = inputs.findDependents(
                pendingFeeds.isEmpty()
                        ? Set.of()
                        : initialPolls
                                .getPendingLocations()
                                .map(PlanNode.Scan::new)
                                .collect(Collectors.toSet()));
        Set<PlanNode> waiting = findDependents(
                inputs,
                output -> unpolled.contains(output)
                        || getState(output.getFeedId()) == FeedState.FAILED
                        || runner.isLagging(output.getFeedId()));
        Set<PlanNode> queued = findDependents(inputs, output -> getState(output.getFeedId()) == FeedState.BACKFILLING);
        List<StandingQuery> ready = new ArrayList<>();
        for (PendingFeed feed : pendingFeeds.values()) {
            if (feed.state == FeedState.QUEUED || feed.state == FeedState.WAITING) {
                setState(
                        feed.query, feed.query.normalForm().hasAnyLeaf(waiting) ? FeedState.WAITING : FeedState.QUEUED);
                if (feed.state == FeedState.QUEUED && !feed.query.normalForm().hasAnyLeaf(queued)) {
                    ready.add(feed.query);
                }
            }
            feed.deferred |= !feed.state.blocksStatement();
        }
        awaitedSources = (pendingFeeds.values().stream().allMatch(feed -> feed.deferred)
                        ? inputs
                        : getInputs(streamDeferredFeeds()))
                .sources();
        if (!ready.isEmpty()) {
            startBackfill(ready);
        }
        releaseWaiters();
    }

    private void startBackfill(List<StandingQuery> feeds) {
        feeds.forEach(feed -> setState(feed, FeedState.BACKFILLING));
        runner.startBackfill(feeds, this);
    }

    private void setState(StandingQuery feed, FeedState next) {
        int feedId = feed.getTargetId();
        FeedState current = getState(feedId);
        if (current != next && !current.canTransitionTo(next)) {
            throw new IllegalStateException("Feed '" + feed.name() + "' cannot change from " + current + " to " + next);
        }
        liveIds.set(feedId, next == FeedState.LIVE);
        hasRetiredResultSets |= next == FeedState.SUSPENDED || next == FeedState.QUEUED;
        if (next == FeedState.LIVE || next == FeedState.SUSPENDED) {
            pendingFeeds.remove(feedId);
            retryQueue.remove(feedId);
        } else {
            pendingFeeds.computeIfAbsent(feedId, (int _) -> new PendingFeed(feed)).state = next;
        }
    }

    private void releaseWaiters() {
        waiters.removeIf(waiter -> {
            waiter.feedIds().removeIf(feedId -> !getState(feedId).blocksStatement());
            return waiter.feedIds().isEmpty() && waiter.future().complete(null);
        });
    }

    private void purgeRetiredResultSets() {
        if (hasRetiredResultSets && isIdle()) {
            try {
                publisher.store().purgeRetiredResultSets();
                hasRetiredResultSets = false;
            } catch (StoreException exception) {
                exception.throwUnlessDiskFull();
            }
        }
    }

    private Stream<StandingQuery> streamDeferredFeeds() {
        return pendingFeeds.values().stream().filter(feed -> feed.deferred).map(feed -> feed.query);
    }

    private static Set<PlanNode> findDependents(PlanInputs inputs, Predicate<PlanNode.FeedOutput> filter) {
        return inputs.findDependents(inputs.outputs().stream().filter(filter).collect(Collectors.toSet()));
    }

    private static PlanInputs getInputs(Stream<StandingQuery> feeds) {
        return PlanInputs.ofTransitive(feeds.map(StandingQuery::normalForm).toList());
    }
}
