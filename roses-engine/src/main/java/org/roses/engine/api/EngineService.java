package org.roses.engine.api;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Subscription;
import org.roses.core.feed.DeadLetter;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.feed.ServedFeed;
import org.roses.core.feed.SubscriptionStatus;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceStatus;
import org.roses.core.syntax.Script;
import org.roses.core.syntax.ScriptException;
import org.roses.core.web.HttpHandler;
import org.roses.dissemination.serve.FeedReader;
import org.roses.engine.delivery.DeliveryService;
import org.roses.engine.read.CatalogReader;
import org.roses.engine.read.PreviewResult;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.explain.Explanation;
import org.roses.evaluation.explain.PlanSnapshot;
import org.roses.evaluation.normalization.StandingQuery;

/** The operations that the HTTP API and the {@code Roses} facade use. No method blocks. */
public final class EngineService {
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(30);

    private final EngineRuntime runtime;
    private final Engine engine;
    private final EngineState state;

    /** The poll results of a source and, for an OPML list, of its members. A result is empty if the host requested a backoff. */
    public record RefreshResult(
            Optional<PollResult.Summary> sourcePoll, List<Optional<PollResult.Summary>> memberPolls) {}

    public EngineService(EngineRuntime runtime) {
        this.runtime = runtime;
        this.engine = runtime.getEngine();
        this.state = engine.getState();
    }

    /** Completes when the statements are stored and in effect, or fails with a {@link ScriptException}. */
    public CompletableFuture<CatalogDiff> executeStatements(String statements) {
        return runtime.executeStatements(createApiScript(statements));
    }

    /** Evaluates an unsaved {@code create feed} statement against the stored items, or fails with a {@link ScriptException}. */
    public CompletableFuture<PreviewResult> previewFeed(String statement, int limit, Optional<String> itemId) {
        return engine.getPreviewService().previewFeed(createApiScript(statement), limit, itemId);
    }

    public NavigableMap<Identifier, ServedFeed> getFeeds() {
        return engine.getFeedRegistry().getFeeds();
    }

    /** Returns why enclosures of the public feed {@code name} may not play. */
    public Optional<String> findFeedWarning(Identifier name) {
        return engine.getFeedRegistry().findWarning(name);
    }

    public FeedReader getFeedReader() {
        return engine.getFeedRegistry();
    }

    public CatalogReader getCatalogReader() {
        return new CatalogReader(state.catalog(), state.store(), state.itemReader(), state.filesDirectory());
    }

    /** Completes with the feed and its new key, or with an empty value if the feed does not exist. */
    public CompletableFuture<Optional<ServedFeed>> replaceKey(Identifier feed) {
        return runtime.replaceKey(feed).thenApply(_ -> engine.getFeedRegistry().findFeed(feed));
    }

    public DeliveryService getDeliveryService() {
        return engine.getDeliveryService();
    }

    /** Returns the subscriptions that match {@code filter}, sorted by name, starting at {@code fromName}. Consuming the stream may block. */
    public Stream<SubscriptionStatus> getSubscriptions(Identifier fromName, Predicate<Subscription> filter) {
        return getDeliveryService().getSubscriptions().listStatuses(fromName, filter);
    }

    /** Returns up to {@code limit} dead letters in item id order, starting at {@code firstItemId}. May block. */
    public List<DeadLetter> readDeadLetters(Identifier subscription, long firstItemId, int limit) {
        return getDeliveryService().getSubscriptions().readDeadLetters(subscription, firstItemId, limit);
    }

    /** Completes when {@code command} is durable and in effect. */
    public CompletableFuture<Void> submitOutboxCommand(Identifier subscription, OutboxCommand command) {
        return getDeliveryService().getSubscriptions().submitCommand(subscription, command);
    }

    /** Ends a subscription's backoff after a failed delivery. */
    public void retrySubscription(Identifier subscription) {
        runtime.retrySubscription(subscription);
    }

    public CompletableFuture<PlanSnapshot> getPlan() {
        return runtime.getPlan();
    }

    /** Returns whether {@code feed} is evaluated off the shared path, so that its newest results may be missing. */
    public boolean isLagging(ServedFeed feed) {
        return state.catalog().getLaggingFeeds().contains(feed.resultSetId());
    }

    /** Returns the number of lagging feeds and subscriptions. */
    public int countLaggingFeeds() {
        return state.catalog().getLaggingFeeds().getIds().length;
    }

    /** Returns up to {@code limit} of the feeds and subscriptions that {@code nameFilter} selects, costliest first. */
    public List<CostLedger.FeedCost> findCostliestFeeds(Predicate<Identifier> nameFilter, int limit) {
        List<StandingQuery> feeds = state.catalog().getQueries().stream()
                .filter(feed -> nameFilter.test(feed.name()))
                .toList();
        return runtime.getCostLedger().findCostliestFeeds(feeds, state.catalog().getLaggingFeeds()::contains, limit);
    }

    /** Returns a message if the engine is stalled. */
    public Optional<String> findStall() {
        return runtime.findStall(STALL_TIMEOUT);
    }

    /** Returns the planned requests of each search source, at most {@code limit} per source. */
    public List<Explanation.Search> explainSearches(int limit) {
        return runtime.getAcquisition().explainSearches(limit);
    }

    public Collection<SourceStatus> getSources() {
        return engine.getSourceMonitor().getStatuses();
    }

    /** Finds a source by name or {@link Source#getId() id}. */
    public Optional<SourceStatus> findSource(String nameOrId) {
        return state.catalog().findSource(nameOrId).flatMap(engine.getSourceMonitor()::findStatus);
    }

    /** Completes when the source's initial poll has ended, successfully or not, and the feeds that waited for it are served. */
    public CompletableFuture<Void> awaitInitialPoll(Source source) {
        return runtime.awaitInitialPoll(source).thenCompose(_ -> awaitDeferredFeeds());
    }

    /**
     * Polls a source now. For an OPML list, then polls the members that the list has after that poll. Completes when the
     * results are served, also those of the feeds that were waiting for these polls.
     */
    public CompletableFuture<RefreshResult> refreshSource(Source source) {
        return runtime.pollSource(source).thenCompose(sourcePoll -> {
            List<Source> members = source.isList() ? findMembers(source) : List.of();
            List<CompletableFuture<Optional<PollResult.Summary>>> polls = Lists.map(members, runtime::pollSource);
            return CompletableFuture.allOf(polls.toArray(CompletableFuture[]::new))
                    .thenCompose(_ -> Stream.concat(Stream.of(source), members.stream())
                                    .anyMatch(engine.getLifecycle()::isAwaited)
                            ? awaitDeferredFeeds().exceptionally(_ -> null)
                            : CompletableFuture.completedFuture(null))
                    .thenApply(_ -> new RefreshResult(sourcePoll, Lists.map(polls, CompletableFuture::join)));
        });
    }

    /** Returns the handler of WebSub callbacks from the hubs of sources. */
    public HttpHandler getCallbackHandler() {
        return engine.getCallbackHandler();
    }

    /** Returns the error that prevents storing new items, if any. */
    public Optional<String> getStorageError() {
        return runtime.getStorageError();
    }

    private List<Source> findMembers(Source list) {
        return getSources().stream()
                .map(SourceStatus::source)
                .filter(source -> !source.isList() && source.isIncludedIn(Set.of(list.location())))
                .toList();
    }

    private CompletableFuture<Void> awaitDeferredFeeds() {
        return state.catalog().getExecutor().submitAsync(engine.getLifecycle()::awaitDeferredFeeds);
    }

    private Script createApiScript(String statements) {
        return new Script("request", statements, state.filesDirectory(), Script.Owner.API);
    }
}
