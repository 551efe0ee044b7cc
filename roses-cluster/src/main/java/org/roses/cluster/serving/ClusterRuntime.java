package org.roses.cluster.serving;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.roses.cluster.catalog.CatalogProposalBuilder;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.cluster.kafka.KafkaClients;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.kafka.TopicConsumer;
import org.roses.cluster.kafka.TopicLayout;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.message.ResultLogRecord;
import org.roses.cluster.worker.Worker;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.feed.Secrets;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.syntax.Script;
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
import org.roses.store.Store;
import org.slf4j.Logger;

/** Drives the engine of a serving node from the result log. Whatever the node is asked to change goes through Kafka first. */
public final class ClusterRuntime implements EngineRuntime, AutoCloseable {
    private static final String CLUSTER_ID_KEY = "cluster";
    private static final int MAX_SEARCH_WAIT_SECONDS = 30;

    private final KafkaClients kafka;
    private final Worker worker;
    private final CatalogReplica replica;
    private final ConfinedExecutor catalogExecutor;
    private final RequestReplyClient requestClient;
    private final SourceClient sourceClient;
    private final LeaderElection leaderElection;
    private final BackfillSender backfillSender;
    private final Engine engine;
    private final CatalogVersionApplier versionApplier;
    private final LogCheckpoint checkpoint;
    private final CatalogProposer proposer;
    private final TopicConsumer logConsumer;

    public ClusterRuntime(
            KafkaClients kafka,
            Worker worker,
            DataDirectory dataDirectory,
            EngineContext context,
            MeterRegistry meters) {
        this.kafka = kafka;
        this.worker = worker;
        Store store = openStore(dataDirectory, kafka.getLayout(), context.logger());
        this.replica = new CatalogReplica(dataDirectory.getFilesDirectory(), "catalog", context.logger());
        CatalogState catalog = replica.getCatalogState();
        this.catalogExecutor = catalog.getExecutor();
        EngineState state = EngineState.of(
                store,
                dataDirectory.getFilesDirectory(),
                catalog,
                new SqliteItemReader(store, catalog.getSourceTable(), context.clock()),
                meters);
        this.checkpoint = new LogCheckpoint(kafka.getLayout().partitionCount());
        this.requestClient = new RequestReplyClient(kafka);
        this.sourceClient = new SourceClient(kafka, requestClient, replica);
        this.leaderElection = new LeaderElection(kafka, context.logger());
        this.backfillSender = new BackfillSender(kafka, state.itemReader(), sourceClient);
        SourceStatusRegistry statuses = new SourceStatusRegistry(state, sourceClient, context);
        ClusterFeedRunner feedRunner =
                new ClusterFeedRunner(state, replica, checkpoint, leaderElection, backfillSender, context.settings());
        ReplicatedOutbox outbox = new ReplicatedOutbox(store, kafka, requestClient, leaderElection);
        this.engine = new Engine(
                state,
                new Engine.Backend(
                        feedRunner,
                        statuses,
                        new ReplicaRetentionRoots(store, replica, checkpoint, worker.getFilterStage()),
                        new DeliveryService.DeliveryRepositories(outbox, outbox, outbox),
                        new ClusterWebSubBackend(store, statuses, sourceClient, leaderElection),
                        worker.getAcquisition().getPoller().getFetcher()),
                context,
                meters);
        this.versionApplier = new CatalogVersionApplier(engine, replica, statuses, checkpoint);
        Timer batchTimer = Timer.builder("roses.batch")
                .description("Time to commit one batch of the log")
                .register(meters);
        ResultLogApplier logApplier =
                new ResultLogApplier(engine, versionApplier, feedRunner, requestClient, outbox, batchTimer);
        this.proposer = new CatalogProposer(replica, requestClient);
        this.logConsumer = new TopicConsumer(kafka, Topic.RESULTS, logApplier, context.logger());
    }

    private static Store openStore(DataDirectory dataDirectory, TopicLayout layout, Logger logger) {
        Store store = new Store(dataDirectory, Store.Batching.DEFAULT, logger);
        Optional<Long> clusterId =
                store.getMetadata(CLUSTER_ID_KEY).map(bytes -> MessageSerde.deserialize(bytes, Long.class));
        if (clusterId
                .map(id -> id != layout.id())
                .orElseGet(
                        () -> !store.read(snapshot -> snapshot.feeds().findAll().isEmpty()
                                && snapshot.sources().getRegisteredKeys().isEmpty()))) {
            store.close();
            throw new RosesException(dataDirectory.getPath() + " belongs to "
                    + (clusterId.isPresent() ? "another cluster" : "a single engine")
                    + ". Choose a new data directory with --data. Use --import to migrate the old one.");
        }
        if (clusterId.isEmpty()) {
            store.setInstallationId(layout.id());
            store.update(
                    transaction -> transaction.metadata().put(CLUSTER_ID_KEY, MessageSerde.serialize(layout.id())));
        }
        return store;
    }

    /** Returns once the node has applied the log up to its current end. Only then can it become a leader. */
    public void start() {
        catalogExecutor.run(versionApplier::restoreCatalog);
        catalogExecutor.run(engine::startWebSub);
        logConsumer.start();
        leaderElection.start(
                engine.getDeliveryService().getDispatcher(),
                () -> logConsumer.getError().isEmpty());
        catalogExecutor.scheduleRepeating(Duration.ofMinutes(1), engine::runMaintenance);
    }

    /** Returns the API token that all nodes share. The first node to need it generates it. */
    public String getOrCreateToken() {
        if (replica.getToken().isEmpty()) {
            Threads.joinUnwrapped(proposer.proposeChange(builder -> {
                if (replica.getToken().isEmpty()) {
                    builder.putContent(CatalogRecord.TOKEN_KEY, Secrets.generateSecret());
                }
                return builder;
            }));
        }
        return replica.getToken().orElseThrow();
    }

    /**
     * Imports the source ids, then the data, and last the statements, so that nothing is polled or delivered earlier
     * and an interrupted import can be repeated. Fails if the cluster already has statements.
     */
    public CompletableFuture<CatalogDiff> importState(ImportedState imported) {
        Function<CatalogProposalBuilder, CatalogDiff> addStatements = builder -> {
            if (replica.getCatalogState()
                    .getCatalog()
                    .getDeclarations()
                    .findAny()
                    .isPresent()) {
                throw new RosesException("import failed: the cluster already has statements. Remove --import.");
            }
            return imported.addToProposal(builder, kafka.getLayout());
        };
        CatalogDiff diff = Threads.joinUnwrapped(proposer.proposeChange(builder -> {
            CatalogDiff draft = addStatements.apply(new CatalogProposalBuilder(replica));
            engine.validateDiff(draft, false);
            builder.importSourceIds(imported.sourceIds());
            return draft;
        }));
        imported.sendData(diff, requestClient, kafka.getLayout());
        return proposeAndAwait(addStatements);
    }

    @Override
    public Engine getEngine() {
        return engine;
    }

    @Override
    public AcquisitionService getAcquisition() {
        return worker.getAcquisition();
    }

    @Override
    public CompletableFuture<CatalogDiff> executeStatements(Script statements) {
        return proposeAndAwait(builder -> builder.addScripts(List.of(statements), Map.of(), kafka.getLayout()));
    }

    @Override
    public CompletableFuture<?> replaceKey(Identifier feed) {
        return proposer.proposeChange(builder -> {
            builder.replaceKey(feed);
            return feed;
        });
    }

    @Override
    public CompletableFuture<Optional<PollResult.Summary>> pollSource(Source source) {
        return sourceClient
                .requestPoll(source.location(), true)
                .thenCompose(poll -> awaitOperators(source).thenApply(_ -> poll));
    }

    @Override
    public CompletableFuture<Void> awaitInitialPoll(Source source) {
        return sourceClient.requestPoll(source.location(), false).thenCompose(_ -> awaitOperators(source));
    }

    @Override
    public void retrySubscription(Identifier subscription) {
        kafka.sendAndForget(Topic.RESULTS, 0, new ResultLogRecord.RetryRequest(subscription));
    }

    @Override
    public CompletableFuture<PlanSnapshot> getPlan() {
        return CompletableFuture.supplyAsync(worker.getFilterStage()::getSnapshot);
    }

    @Override
    public CostLedger getCostLedger() {
        return worker.getFilterStage().getCostLedger();
    }

    @Override
    public Optional<String> findStall(Duration timeout) {
        return engine.getState().catalog().getExecutor().findStall(timeout);
    }

    @Override
    public Optional<String> getStorageError() {
        return worker.getError().or(logConsumer::getError);
    }

    /** Must precede {@link #close}, because deliveries in progress are acknowledged through the log. */
    public void stopDeliveries() {
        engine.getDeliveryService().close();
        leaderElection.close();
    }

    @Override
    public void close() {
        logConsumer.drainRecords(Duration.ofSeconds(3));
        logConsumer.close();
        requestClient.close();
        proposer.close();
        backfillSender.close();
        engine.close();
        checkpoint.failWaiters();
        engine.getState().close();
    }

    private CompletableFuture<CatalogDiff> proposeAndAwait(Function<CatalogProposalBuilder, CatalogDiff> buildAction) {
        return proposer.proposeChange(builder -> {
                    CatalogDiff diff = buildAction.apply(builder);
                    engine.validateDiff(diff, false);
                    return diff;
                })
                .thenCompose(diff -> catalogExecutor
                        .submitAsync(() -> engine.getLifecycle()
                                .awaitActivation(diff.definitions().stream()
                                        .flatMap(feed -> replica.findPlacement(feed.getName()).stream())
                                        .mapToInt(CatalogRecord.Placement::resultSetId)))
                        // The statements are stored, and a failed backfill is retried.
                        .handle((_, _) -> diff)
                        // A backfill that waits for lookups may take as long as a search source's rate limit makes it.
                        .completeOnTimeout(
                                diff,
                                diff.requirements().isEmpty() ? Long.MAX_VALUE : MAX_SEARCH_WAIT_SECONDS,
                                TimeUnit.SECONDS));
    }

    /** Completes when the operators have processed all items that the partition of {@code source} has routed so far. */
    private CompletableFuture<Void> awaitOperators(Source source) {
        int partition = kafka.getLayout().getPartition(source.location());
        return catalogExecutor.submitAsync(() -> checkpoint.awaitOperators(other -> other == partition, _ -> true));
    }
}
