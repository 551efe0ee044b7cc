package org.roses.engine.api;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.roses.acquisition.fetch.Fetcher;
import org.roses.acquisition.push.WebSubBackend;
import org.roses.acquisition.push.WebSubCallbackHandler;
import org.roses.acquisition.push.WebSubSubscriber;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.catalog.Suspension;
import org.roses.core.syntax.ScriptException;
import org.roses.core.web.HttpHandler;
import org.roses.engine.ConfinedExecutor;
import org.roses.engine.EngineContext;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.catalog.CatalogVersion;
import org.roses.engine.commit.FormerMemberRecorder;
import org.roses.engine.commit.ResultWithdrawer;
import org.roses.engine.commit.RetentionRoots;
import org.roses.engine.commit.RetentionService;
import org.roses.engine.commit.SecretRecorder;
import org.roses.engine.commit.StoreRetention;
import org.roses.engine.delivery.DeliveryService;
import org.roses.engine.lifecycle.FeedLifecycle;
import org.roses.engine.lifecycle.FeedPublisher;
import org.roses.engine.lifecycle.FeedRunner;
import org.roses.engine.read.FeedRegistry;
import org.roses.engine.read.PreviewService;
import org.roses.engine.read.SourceMonitor;
import org.roses.evaluation.pull.SearchPlanner;
import org.roses.store.FeedDao;
import org.slf4j.Logger;

/** The components that every runtime shares: feed lifecycle, serving, WebSub, deliveries, previews and retention. */
public final class Engine implements AutoCloseable {
    private final EngineState state;
    private final Backend backend;
    private final ConfinedExecutor catalogExecutor;
    private final FeedRegistry feedRegistry;
    private final FeedLifecycle lifecycle;
    private final DeliveryService deliveryService;
    private final PreviewService previewService;
    private final RetentionService retention;
    private final WebSubSubscriber webSubSubscriber;
    private final WebSubCallbackHandler callbackHandler;
    private final Logger logger;
    private boolean retentionScheduled;

    /** The parts that a runtime supplies. */
    public record Backend(
            FeedRunner feedRunner,
            SourceMonitor sourceMonitor,
            RetentionRoots retentionRoots,
            DeliveryService.DeliveryRepositories deliveryRepositories,
            WebSubBackend webSub,
            Fetcher fetcher) {}

    public Engine(EngineState state, Backend backend, EngineContext context, MeterRegistry meters) {
        this.state = state;
        this.backend = backend;
        this.logger = context.logger();
        this.catalogExecutor = state.catalog().getExecutor();
        this.feedRegistry = new FeedRegistry(state.store(), state.catalog(), context, meters);
        this.lifecycle = new FeedLifecycle(
                backend.feedRunner(),
                new FeedPublisher(state.store(), feedRegistry, new ResultWithdrawer(state.catalog())),
                state.initialPolls(),
                catalogExecutor,
                context.logger());
        this.deliveryService =
                new DeliveryService(backend.deliveryRepositories(), feedRegistry, backend.fetcher(), context, meters);
        this.previewService = new PreviewService(
                state.catalog(), state.itemReader(), feedRegistry, backend.sourceMonitor(), context.settings());
        this.retention = new RetentionService(
                new StoreRetention(state.store(), state.itemReader(), backend.retentionRoots()),
                0,
                context.settings(),
                context.clock());
        this.webSubSubscriber = new WebSubSubscriber(
                backend.webSub(),
                backend.sourceMonitor()::getStatuses,
                backend.fetcher(),
                context.getBaseUrl(),
                context.clock(),
                context.logger());
        this.callbackHandler =
                new WebSubCallbackHandler(webSubSubscriber, backend.webSub(), context.settings(), meters);
        state.initialPolls().addListener(lifecycle::scheduleAdvance);
        state.catalog().getLaggingFeeds().addRemovalListener(lifecycle::scheduleAdvance);
    }

    /**
     * Checks that the feeds of {@code diff} can be planned and its subscriptions delivered.
     *
     * @throws ScriptException with every error
     */
    public void validateDiff(CatalogDiff diff, boolean isStartup) {
        SearchPlanner.validateChange(diff, feed -> {
            boolean unchanged = isUnchanged(feed);
            if (unchanged) {
                logger.warn(
                        "The feed {} has a wildcard that its search source cannot answer. The source is asked for the"
                                + " whole word, so items with longer words are missed."
                                + " List those words in 'contains any'.",
                        feed.getName());
            }
            return unchanged;
        });
        deliveryService.validateSubscriptions(diff, isStartup);
    }

    /** Returns whether the catalog, or else the store, already has this definition. */
    private boolean isUnchanged(Definition feed) {
        return state.catalog()
                .readCatalog(catalog -> catalog.findDefinition(feed.getName()))
                .map(Definition::digest)
                .or(() -> state.store()
                        .read(snapshot -> snapshot.feeds().find(feed.getName()))
                        .map(FeedDao.Row::digest))
                .equals(Optional.of(feed.digest()));
    }

    /**
     * Puts a committed catalog version into effect. Runs on the catalog thread.
     *
     * @param updateSources begins the initial polls of the new sources, for which new feeds then wait
     */
    public CatalogChange applyVersion(
            CatalogVersion version, boolean isStartup, Consumer<CatalogChange> updateSources) {
        logSuspensions(version.diff());
        CatalogChange change = state.catalog().applyVersion(version);
        new SecretRecorder(state.catalog().getSourceTable())
                .recordChange(change, state.store(), state.itemReader(), logger);
        getMemberRecorder().recordChange(change, isStartup, logger);
        lifecycle.applyChange(change);
        updateSources.accept(change);
        if (isStartup) {
            lifecycle.deferPendingFeeds();
            state.indexer().scheduleIndexing();
        }
        lifecycle.publishChange(change);
        return change;
    }

    private void logSuspensions(CatalogDiff diff) {
        Catalog catalog = state.catalog().getCatalog();
        for (Suspension suspension : diff.suspensions()) {
            Declaration declaration = suspension.declaration();
            if (catalog.findSuspension(declaration.name()).isEmpty()) {
                logger.warn(
                        "The {} '{}' is suspended: {}. It resumes when that name is declared again.",
                        declaration.getKind(),
                        declaration.name(),
                        suspension.getReason());
            }
        }
        diff.declared().stream()
                .filter(declaration ->
                        catalog.findSuspension(declaration.name()).isPresent())
                .forEach(declaration ->
                        logger.info("The {} '{}' is resumed.", declaration.getKind(), declaration.name()));
    }

    /** Starts subscribing to the hubs of sources, if a base URL is set. Must follow the first catalog version. */
    public void startWebSub() {
        webSubSubscriber.start();
    }

    /** Must be called once per minute, on the catalog thread. */
    public void runMaintenance() {
        lifecycle.retryFailedBackfills();
        scheduleRetention();
    }

    /** Runs a sweep if one is due. Each step is a task of its own, so that others run in between. Called on the catalog thread. */
    public void scheduleRetention() {
        catalogExecutor.checkThread();
        if (!retentionScheduled) {
            retentionScheduled = true;
            catalogExecutor.tryExecute(() -> {
                retentionScheduled = false;
                if (runRetentionStep()) {
                    scheduleRetention();
                }
            });
        }
    }

    /** Runs one step, unless a backfill or preview is reading items. Returns whether the next step should follow. */
    public boolean runRetentionStep() {
        OptionalLong watermark = backend.retentionRoots().getWatermark();
        if (!lifecycle.isIdle() || watermark.isEmpty()) {
            return false;
        }
        boolean hasMore = state.itemReader()
                .tryWithDeleteLock(() -> retention.runStep(watermark.getAsLong()))
                .orElse(false);
        state.indexer().scheduleIndexing();
        return hasMore;
    }

    public EngineState getState() {
        return state;
    }

    public FormerMemberRecorder getMemberRecorder() {
        return new FormerMemberRecorder(state.catalog(), state.store(), state.itemReader());
    }

    public FeedLifecycle getLifecycle() {
        return lifecycle;
    }

    public FeedRegistry getFeedRegistry() {
        return feedRegistry;
    }

    public DeliveryService getDeliveryService() {
        return deliveryService;
    }

    HttpHandler getCallbackHandler() {
        return callbackHandler;
    }

    PreviewService getPreviewService() {
        return previewService;
    }

    SourceMonitor getSourceMonitor() {
        return backend.sourceMonitor();
    }

    /**
     * Stops WebSub, the catalog thread, previews and deliveries. The runtime closes the state once nothing else writes
     * to it.
     */
    @Override
    public void close() {
        webSubSubscriber.close();
        catalogExecutor.close();
        lifecycle.stop();
        previewService.close();
        deliveryService.close();
    }
}
