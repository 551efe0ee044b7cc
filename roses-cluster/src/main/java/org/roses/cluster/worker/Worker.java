package org.roses.cluster.worker;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.cluster.catalog.Sequencer;
import org.roses.cluster.kafka.KafkaClients;
import org.roses.cluster.kafka.OffsetRestorer;
import org.roses.cluster.kafka.PartitionMonitor;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.kafka.TopicConsumer;
import org.roses.cluster.operator.OperatorPartitions;
import org.roses.cluster.operator.OperatorTask;
import org.roses.cluster.source.PartitionPoller;
import org.roses.cluster.source.SourceTask;
import org.roses.engine.ConfinedExecutor;
import org.roses.engine.EngineContext;
import org.roses.engine.StorageHealth;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.partition.FilterStage;
import org.roses.engine.source.AcquisitionService;

/** Replicates the catalog and processes the partitions that Kafka assigns to this node. */
public final class Worker implements AutoCloseable {
    private static final Duration RESTART_DELAY = Duration.ofSeconds(5);

    private final ConfinedExecutor catalogExecutor;
    private final KafkaClients kafka;
    private final CatalogReplica catalogReplica;
    private final FilterStage filterStage;
    private final PartitionPoller partitionPoller;
    private final CatalogConsumer catalogHandler;
    private final TopicConsumer catalogConsumer;
    private final PartitionMonitor monitor;
    private final KafkaStreams streams;
    private final StorageHealth health;
    private volatile boolean joined;

    /** Everything in {@code directory} can be rebuilt from Kafka. */
    public Worker(KafkaClients kafka, Path directory, EngineContext context, MeterRegistry meterRegistry) {
        this.kafka = kafka;
        this.catalogReplica = new CatalogReplica(directory.resolve("files"), "worker-catalog", context.logger());
        CatalogState catalog = catalogReplica.getCatalogState();
        this.catalogExecutor = catalog.getExecutor();
        this.filterStage = new FilterStage(catalog.getSourceTable(), context.settings());
        this.partitionPoller = new PartitionPoller(kafka, catalog, filterStage, context, meterRegistry);
        OperatorPartitions operatorPartitions = new OperatorPartitions(kafka, filterStage);
        this.catalogHandler = new CatalogConsumer(catalogReplica, filterStage, partitionPoller, operatorPartitions);
        this.catalogConsumer = new TopicConsumer(kafka, Topic.CATALOG, catalogHandler, context.logger());
        this.health = new StorageHealth(context.logger());
        this.monitor = new PartitionMonitor(kafka, context, meterRegistry);
        this.streams = monitor.createStreams(
                TopologyFactory.createTopology(
                        kafka.getLayout(),
                        () -> new Sequencer(context.clock()),
                        () -> new SourceTask(partitionPoller, filterStage, context, meterRegistry),
                        () -> monitor.watchOperatorTask(new OperatorTask(
                                filterStage, operatorPartitions, System::nanoTime, context, meterRegistry))),
                directory);
        Gauge.builder("roses.cluster.version", filterStage, evaluator ->
                        (double) evaluator.getVersion().number())
                .description("The catalog version that this node has applied")
                .register(meterRegistry);
    }

    /** Blocks until the catalog is loaded. Partitions are assigned later, by a rebalance. */
    public void start() {
        OffsetRestorer.restoreOffsets(kafka);
        catalogConsumer.start();
        catalogHandler.endStartup();
        partitionPoller.start();
        streams.setUncaughtExceptionHandler(this::replaceThread);
        streams.setStateListener((newState, oldState) -> {
            if (newState == KafkaStreams.State.RUNNING && oldState == KafkaStreams.State.REBALANCING) {
                joined = true;
                health.clearError();
            } else if (newState == KafkaStreams.State.ERROR) {
                health.setError("Kafka Streams stopped with an error. Restart this node");
            }
        });
        streams.start();
        monitor.start();
    }

    public FilterStage getFilterStage() {
        return filterStage;
    }

    public AcquisitionService getAcquisition() {
        return partitionPoller.getAcquisition();
    }

    /** Returns the cluster's API token, or empty until one has been generated. */
    public Optional<String> getToken() {
        return catalogReplica.getToken();
    }

    public Optional<String> getError() {
        return kafka.getError()
                .or(catalogConsumer::getError)
                .or(health::getError)
                .or(monitor::getError);
    }

    /** Whether the worker has loaded the catalog and joined the consumer group. */
    public boolean hasJoined() {
        return joined;
    }

    /** The replacement thread, or another node, reprocesses the records that the failed thread had not committed. */
    private StreamThreadExceptionResponse replaceThread(Throwable exception) {
        if (!catalogExecutor.isClosed()) {
            health.setError(KafkaClients.describeError(exception));
            LockSupport.parkNanos(RESTART_DELAY.toNanos());
        }
        return StreamThreadExceptionResponse.REPLACE_THREAD;
    }

    /** Leaves the consumer group, so that other nodes take over the partitions immediately. */
    @Override
    public void close() {
        catalogConsumer.close();
        catalogExecutor.close();
        filterStage.close();
        streams.close(CloseOptions.timeout(Duration.ofSeconds(10))
                .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        monitor.close();
        getAcquisition().close();
    }
}
