package org.roses.cluster.worker;

import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.roses.cluster.catalog.CatalogProposalBuilder;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.cluster.catalog.Sequencer;
import org.roses.cluster.kafka.MessageSender;
import org.roses.cluster.kafka.ProcessorDriver;
import org.roses.cluster.kafka.Topic;
import org.roses.cluster.kafka.TopicLayout;
import org.roses.cluster.message.CatalogRecord;
import org.roses.cluster.message.MessageSerde;
import org.roses.cluster.operator.OperatorPartitions;
import org.roses.cluster.source.PartitionPoller;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.syntax.Script;
import org.roses.engine.EngineContext;
import org.roses.engine.partition.FilterStage;
import org.slf4j.helpers.NOPLogger;

/** The collaborators of a worker's tasks, without a broker. Sources are polled only on request. */
abstract class TaskTestBase {
    final ManualClock clock = new ManualClock();
    final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    final EngineContext context = new EngineContext(
            Settings.defaults()
                    .with(Setting.BASE_URL, "https://roses.example")
                    .with(Setting.CLUSTER_GRACE_MILLIS, "1000"),
            Map.of(),
            clock,
            NOPLogger.NOP_LOGGER);
    final RecordingSender sender = new RecordingSender(new LinkedBlockingQueue<>());

    @TempDir
    Path directory;

    FilterStage filterStage;
    PartitionPoller partitionPoller;
    OperatorPartitions operatorPartitions;
    ProcessorDriver driver;

    private CatalogReplica replica;
    private CatalogConsumer catalogConsumer;
    private ProcessorDriver sequencer;

    /** Records the messages that are sent outside a task, in a cluster with one partition. */
    record RecordingSender(BlockingQueue<MessageSerde.Message> messages) implements MessageSender {
        @Override
        public TopicLayout getLayout() {
            return createLayout(1);
        }

        @Override
        public CompletableFuture<Void> sendMessage(Topic topic, int partition, MessageSerde.Message message) {
            messages.add(message);
            return CompletableFuture.completedFuture(null);
        }

        /** Waits for a message of {@code type}, and discards the messages before it. */
        <T> T awaitMessage(Class<T> type) {
            return type.cast(await().pollInterval(Duration.ofMillis(5)).until(messages::poll, type::isInstance));
        }
    }

    static TopicLayout createLayout(int partitionCount) {
        return new TopicLayout("test", 1, partitionCount, (short) 1);
    }

    @BeforeEach
    void createWorker() throws IOException {
        replica = new CatalogReplica(Files.createDirectory(directory.resolve("files")), "catalog", context.logger());
        filterStage = new FilterStage(replica.getCatalogState().getSourceTable(), context.settings());
        partitionPoller = new PartitionPoller(sender, replica.getCatalogState(), filterStage, context, meters);
        operatorPartitions = new OperatorPartitions(sender, filterStage);
        catalogConsumer = new CatalogConsumer(replica, filterStage, partitionPoller, operatorPartitions);
        sequencer = new ProcessorDriver(Topic.COMMANDS, directory, () -> new Sequencer(clock));
    }

    @AfterEach
    void closeWorker() {
        driver.close();
        sequencer.close();
        replica.getCatalogState().getExecutor().close();
        filterStage.close();
        partitionPoller.getAcquisition().close();
    }

    /** Creates and applies the next catalog version. Operators are distributed over {@code partitionCount}. */
    void executeStatements(String statements, int partitionCount) {
        Script script = new Script("test", statements, directory.resolve("files"), Script.Owner.API);
        sequencer.sendMessage(replica.getCatalogState().getExecutor().call(() -> {
            CatalogProposalBuilder builder = new CatalogProposalBuilder(replica);
            builder.addScripts(List.of(script), Map.of(), createLayout(partitionCount));
            return builder.buildProposal(1);
        }));
        catalogConsumer.handleRecords(
                Lists.map(
                        sequencer.readRecords(Topic.CATALOG),
                        record -> new ConsumerRecord<>("catalog", 0, 0, record.key, record.value)),
                0,
                true);
    }

    CatalogRecord.Placement getPlacement(String feed) {
        return replica.findPlacement(new Identifier(feed)).orElseThrow();
    }

    Location getLocation(String source) {
        return replica.getCatalogState().findSource(source).orElseThrow();
    }

    int getSourceId(String source) {
        return filterStage.getSourceTable().getSourceId(getLocation(source));
    }

    /** Waits for the tasks that have been submitted to the catalog thread. */
    void awaitCatalogThread() {
        replica.getCatalogState().getExecutor().run(() -> {});
    }
}
