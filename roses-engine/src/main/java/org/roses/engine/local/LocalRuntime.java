package org.roses.engine.local;

import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.roses.acquisition.push.LeaseTable;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.syntax.Script;
import org.roses.dissemination.dispatch.DeliveryOwnership;
import org.roses.engine.ConfinedExecutor;
import org.roses.engine.EngineContext;
import org.roses.engine.api.Engine;
import org.roses.engine.api.EngineRuntime;
import org.roses.engine.api.EngineState;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.delivery.DeliveryService;
import org.roses.engine.read.SqliteItemReader;
import org.roses.engine.source.AcquisitionService;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.explain.PlanSnapshot;
import org.roses.store.DataDirectory;
import org.roses.store.GroupCommitter;
import org.roses.store.Store;

/** Drives the engine in one process, on one data directory. */
public final class LocalRuntime implements EngineRuntime, AutoCloseable {
    private final EngineState state;
    private final Clock clock;
    private final ConfinedExecutor catalogExecutor;
    private final LiveEvaluator evaluator;
    private final ReplayExecutor replayExecutor = new ReplayExecutor();
    private final LagCoordinator lagCoordinator;
    private final IngestQueue ingestQueue;
    private final AcquisitionService acquisition;
    private final GroupCommitter groupCommitter;
    private final Engine engine;
    private final MemberReplayer memberReplayer;
    private final StatementExecutor statementExecutor;

    /** Takes ownership of {@code state}. Nothing is polled or served before {@link #loadScripts}. */
    public LocalRuntime(EngineState state, EngineContext context, MeterRegistry meters) {
        Store store = state.store();
        this.state = state;
        this.clock = context.clock();
        this.catalogExecutor = state.catalog().getExecutor();
        this.evaluator = new LiveEvaluator(context);
        this.lagCoordinator = new LagCoordinator(state, evaluator, replayExecutor, context.logger());
        this.ingestQueue = new IngestQueue(state, evaluator, lagCoordinator, context, meters);
        this.acquisition = new AcquisitionService(
                state.catalog(),
                ingestQueue,
                new LocalLookupBackend(
                        state.itemReader(), state.store(), state.catalog().getSourceTable()),
                state.initialPolls(),
                context,
                meters);
        LocalFeedRunner feedRunner = new LocalFeedRunner(state, evaluator, lagCoordinator, replayExecutor);
        this.groupCommitter = new GroupCommitter(store);
        DeliveryService.DeliveryRepositories deliveryRepositories = new DeliveryService.DeliveryRepositories(
                new SqliteOutboxRepository(store, groupCommitter),
                new SqliteHubSubscriptionRepository(store, groupCommitter),
                DeliveryOwnership.ALL);
        this.engine = new Engine(
                state,
                new Engine.Backend(
                        feedRunner,
                        acquisition,
                        new LocalRetentionRoots(store, evaluator, lagCoordinator, clock),
                        deliveryRepositories,
                        new LocalWebSubBackend(store, acquisition, new LeaseTable()),
                        acquisition.getPoller().getFetcher()),
                context,
                meters);
        this.memberReplayer = new MemberReplayer(state, ingestQueue, feedRunner);
        SourceSynchronizer sourceSynchronizer =
                new SourceSynchronizer(engine, acquisition, ingestQueue, memberReplayer, clock);
        acquisition.addHook(sourceSynchronizer);
        this.statementExecutor =
                new StatementExecutor(engine, sourceSynchronizer, evaluator.getExecutor(), clock, new AtomicBoolean());
    }

    public static LocalRuntime open(
            DataDirectory dataDirectory, Store.Batching batching, EngineContext context, MeterRegistry meters) {
        Store store = new Store(dataDirectory, batching, context.logger());
        if (!store.read(snapshot -> snapshot.metadata().isEmpty())) {
            store.close();
            throw new RosesException(
                    dataDirectory.getPath() + " belongs to a node of a cluster. Choose another with --data.");
        }
        CatalogState catalog =
                new CatalogState(context.environment(), new ConfinedExecutor("catalog", context.logger()));
        SqliteItemReader itemReader = new SqliteItemReader(store, catalog.getSourceTable(), context.clock());
        return new LocalRuntime(
                EngineState.of(store, dataDirectory.getFilesDirectory(), catalog, itemReader, meters), context, meters);
    }

    /** Starts scheduled polling and maintenance. Without this call, a source is polled only when it is refreshed. */
    public void startScheduling() {
        acquisition.start();
        catalogExecutor.scheduleRepeating(Duration.ofMinutes(1), this::runMaintenance);
        catalogExecutor.scheduleRepeating(Duration.ofSeconds(5), this::retryFailedWrites);
    }

    /** Runs every few seconds, on the catalog thread. */
    public void retryFailedWrites() {
        if (state.store().getDiskSpace().resumeWrites()) {
            engine.getLifecycle().requeueFailedFeeds();
            state.indexer().scheduleIndexing();
        }
        ingestQueue.retryFailedPolls(acquisition.getPoller());
    }

    /** Loads the scripts together with the stored statements. */
    public CompletableFuture<CatalogDiff> loadScripts(List<Script> scripts) {
        return catalogExecutor.submitAsync(() -> {
            CompletableFuture<CatalogDiff> activation = statementExecutor.loadInitialScripts(scripts);
            catalogExecutor.tryExecute(memberReplayer::resumeReplays);
            return activation;
        });
    }

    /** Replaces the previously loaded scripts with {@code scripts}. */
    public CompletableFuture<CatalogDiff> reloadScripts(List<Script> scripts) {
        return catalogExecutor.submitAsync(() -> statementExecutor.reloadScripts(scripts));
    }

    /** Runs once per minute, on the catalog thread. */
    public void runMaintenance() {
        evaluator.run(liveEvaluator -> liveEvaluator.evictExpired(clock.millis()));
        engine.runMaintenance();
        evaluator.getCostLedger().pruneKeys(state.catalog()::getQueries);
        statementExecutor.purgeExpiredFeeds();
        evaluator.run(_ -> lagCoordinator.trimBacklog());
    }

    @Override
    public Engine getEngine() {
        return engine;
    }

    @Override
    public AcquisitionService getAcquisition() {
        return acquisition;
    }

    @Override
    public CompletableFuture<CatalogDiff> executeStatements(Script statements) {
        return catalogExecutor.submitAsync(() -> statementExecutor.executeStatements(statements));
    }

    @Override
    public CompletableFuture<?> replaceKey(Identifier feed) {
        return CompletableFuture.runAsync(() -> statementExecutor.replaceKey(feed), catalogExecutor);
    }

    @Override
    public CompletableFuture<Optional<PollResult.Summary>> pollSource(Source source) {
        long startNanos = System.nanoTime();
        return acquisition
                .getPoller()
                .refreshSource(source.location())
                .thenApply(poll -> poll.map(PollResult::toSummary))
                .thenCompose(summary ->
                        lagCoordinator.awaitCatchUp(source, startNanos).thenApply(_ -> summary));
    }

    @Override
    public CompletableFuture<Void> awaitInitialPoll(Source source) {
        long startNanos = System.nanoTime();
        return acquisition
                .getPoller()
                .awaitInitialPoll(source.location())
                .thenCompose(_ -> lagCoordinator.awaitCatchUp(source, startNanos));
    }

    @Override
    public void retrySubscription(Identifier subscription) {
        engine.getDeliveryService().getSubscriptions().retryDelivery(subscription);
    }

    @Override
    public CompletableFuture<PlanSnapshot> getPlan() {
        return CompletableFuture.supplyAsync(() -> evaluator.get().createSnapshot(), evaluator.getExecutor());
    }

    @Override
    public CostLedger getCostLedger() {
        return evaluator.getCostLedger();
    }

    @Override
    public Optional<String> findStall(Duration timeout) {
        return evaluator.getExecutor().findStall(timeout).or(() -> catalogExecutor.findStall(timeout));
    }

    @Override
    public Optional<String> getStorageError() {
        return statementExecutor.restartRequired().get()
                ? Optional.of(StatementExecutor.RESTART_MESSAGE)
                : state.store().getDiskSpace().hasDeferredWrites()
                        ? Optional.of("the disk of the data directory is full")
                        : ingestQueue.getStorageError();
    }

    /** Ends backfills and catch-ups, which resume at the next start, so that no request waits for them. */
    public void cancelReplays() {
        replayExecutor.cancelJobs();
    }

    @Override
    public void close() {
        engine.close();
        replayExecutor.close();
        groupCommitter.close();
        acquisition.close();
        evaluator.close();
        state.close();
    }
}
