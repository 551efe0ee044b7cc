package org.roses.engine.source;

import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import org.roses.acquisition.polling.PollResultSink;
import org.roses.acquisition.polling.Poller;
import org.roses.acquisition.reading.FeedParseException;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.item.StreamItem;
import org.roses.core.search.SearchRequirement;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceStatus;
import org.roses.engine.EngineContext;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.read.SourceMonitor;
import org.roses.evaluation.explain.Explanation;

/** Polls the sources that a runtime gives it, and passes each result to that runtime's sink. Thread-safe. */
public final class AcquisitionService implements SourceMonitor, AutoCloseable {
    /** With more sources than this, the poll schedule learns which are in use only once per second. */
    private static final int MAX_SOURCES_FOR_EAGER_COUNT = 100;

    private final List<CommitHook> hooks = new CopyOnWriteArrayList<>();
    private final CatalogState catalog;
    private final InitialPollTracker initialPolls;
    private final Poller poller;
    private final LookupService lookups;
    private final SearchPlanCoordinator searches;
    private boolean referenceCountsChanged;

    public AcquisitionService(
            CatalogState catalog,
            PollResultSink sink,
            LookupBackend lookupBackend,
            InitialPollTracker initialPolls,
            EngineContext context,
            MeterRegistry meters) {
        this.catalog = catalog;
        this.initialPolls = initialPolls;
        this.poller = new Poller(
                context.settings(),
                context.environment(),
                context.clock(),
                new HookedSink(sink, hooks),
                meters,
                context.logger());
        this.lookups = new LookupService(poller, catalog.getSourceTable(), lookupBackend, context);
        this.searches = new SearchPlanCoordinator(context.settings(), poller, lookups, initialPolls);
        hooks.addAll(List.of(
                new SourceStatusLogger(context.logger()),
                lookups,
                new ReplanningHook(searches, catalog.getExecutor())));
    }

    /** Plans the next poll of a search source from the results of the last one. */
    private record ReplanningHook(SearchPlanCoordinator searches, Executor catalogExecutor) implements CommitHook {
        @Override
        public CompletableFuture<Void> afterCommit(PollResult poll) {
            return poll.source().isSearch()
                    ? CompletableFuture.runAsync(
                            () -> searches.replanSearch(poll.source().location(), poll.state()), catalogExecutor)
                    : CompletableFuture.completedFuture(null);
        }
    }

    public void addHook(CommitHook hook) {
        hooks.add(hook);
    }

    /** Starts scheduled polling. Before this call, a source is polled only when it is refreshed. */
    public void start() {
        poller.start();
        catalog.getExecutor().scheduleRepeating(Duration.ofSeconds(1), this::updateReferenceCounts);
        catalog.getExecutor().scheduleRepeating(Duration.ofSeconds(1), lookups::resumePendingLookups);
    }

    /**
     * Plans the requests to search sources after a change of the catalog. Runs on the catalog thread.
     *
     * @param isNewFeed whether a feed still has to be backfilled
     * @param updatePolledSources calls {@link #stopPolling} and {@link #startPolling} for the sources of the change
     */
    public void applyChange(
            CatalogChange change,
            Function<Source, SourceState> storedStates,
            Predicate<Identifier> isNewFeed,
            Runnable updatePolledSources) {
        Catalog declarations = catalog.getCatalog();
        referenceCountsChanged |= !change.getDiff().equals(CatalogDiff.EMPTY);
        if (poller.getStatuses().size() <= MAX_SOURCES_FOR_EAGER_COUNT) {
            updateReferenceCounts();
        }
        Runnable sendNewRequests = searches.applyDiff(
                change.getDiff(),
                storedStates,
                source -> declarations.findSource(source).orElseThrow(),
                isNewFeed,
                change.version().timestamp());
        if (searches.hasPlans()) {
            lookups.getPendingLookups().addFeeds(change.feeds().added());
        }
        updatePolledSources.run();
        sendNewRequests.run();
    }

    /** Plans the requests of a search source whose last poll another process made. Runs on the catalog thread. */
    public void adoptSearchState(Location search, SourceState state) {
        catalog.getExecutor().checkThread();
        searches.replanSearch(search, state);
    }

    /**
     * Adds a source to the poller, or updates its names and options.
     *
     * @param resumed whether the source keeps its stored schedule
     * @param requestTime the timestamp for the undated items of its initial poll
     */
    public CompletableFuture<Void> startPolling(Source source, SourceState state, boolean resumed, long requestTime) {
        if (state.lastPollTime() != 0) {
            lookups.getPendingLookups().addSource(source);
            return poller.addSource(source, state, resumed);
        }
        initialPolls.beginPoll(source, requestTime);
        CompletableFuture<Void> added = poller.addSource(source, state, resumed);
        var _ = poller.awaitInitialPoll(source.location()).thenRun(() -> initialPolls.endPoll(source.location()));
        return added;
    }

    public CompletableFuture<Void> stopPolling(Location source) {
        return poller.removeSource(source);
    }

    /**
     * Processes a document that a hub has pushed. One that is not a feed only signals new items, and triggers a poll.
     *
     * @return the result once it is accepted, or empty if the source is not polled here or its host has a backoff
     */
    public CompletableFuture<Optional<PollResult>> submitPush(Location source, byte[] document, String contentType) {
        return poller.submitPush(source, document, contentType)
                .exceptionallyCompose(failure -> RosesException.unwrapCause(failure) instanceof FeedParseException
                        ? poller.refreshSource(source)
                        : CompletableFuture.failedFuture(failure));
    }

    public Poller getPoller() {
        return poller;
    }

    /**
     * Sends the lookups for {@code mainItems} to a search source that this process polls. Runs on the catalog thread.
     *
     * @param feeds the feeds whose joins need the lookups, or empty for all feeds
     */
    public CompletableFuture<Void> lookUpItems(Location search, Set<Identifier> feeds, List<StreamItem> mainItems) {
        catalog.getExecutor().checkThread();
        Set<SearchRequirement> requirements = searches.getRequirements(search, feeds);
        return lookups.lookUpItems(
                search, mainItems, requirement -> feeds.isEmpty() || requirements.contains(requirement));
    }

    /** Returns the planned requests of each search source, at most {@code limit} per source. */
    public List<Explanation.Search> explainSearches(int limit) {
        return searches.explainSearches(limit);
    }

    @Override
    public Collection<SourceStatus> getStatuses() {
        return poller.getStatuses();
    }

    @Override
    public Optional<SourceStatus> findStatus(Location source) {
        return poller.findStatus(source);
    }

    @Override
    public void markPreviewed(Set<Location> inputs) {
        poller.markPreviewed(inputs);
    }

    private void updateReferenceCounts() {
        if (referenceCountsChanged) {
            referenceCountsChanged = false;
            poller.setReferenceCounts(catalog.getCatalog().countFeedsBySource()).join();
        }
    }

    @Override
    public void close() {
        lookups.close();
        poller.close();
    }
}
