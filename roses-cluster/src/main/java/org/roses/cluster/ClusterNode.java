package org.roses.cluster;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.roses.cluster.kafka.ClientSettings;
import org.roses.cluster.kafka.KafkaClients;
import org.roses.cluster.serving.ClusterRuntime;
import org.roses.cluster.serving.ImportedState;
import org.roses.cluster.worker.Worker;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.settings.Setting;
import org.roses.core.syntax.Script;
import org.roses.engine.EngineContext;
import org.roses.engine.api.EngineService;
import org.roses.server.Roses;
import org.roses.server.http.StatusServer;
import org.roses.server.http.WebServer;
import org.roses.store.DataDirectory;

/**
 * One process of a cluster. Every node runs a worker. Unless it is worker-only, it also serves feeds like a single
 * engine. Thread-safe.
 */
public final class ClusterNode implements AutoCloseable {
    private final Deque<Runnable> closeActions = new ArrayDeque<>();
    private final PrometheusMeterRegistry meterRegistry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final EngineContext context;

    /** The data directory and scripts of another installation. */
    public record ImportSource(Path directory, List<Script> scripts) {}

    private record CoreComponents(DataDirectory dataDirectory, KafkaClients kafka, Worker worker) {}

    /** Creates the node without starting it. */
    public ClusterNode(EngineContext context) {
        this.context = context;
        closeActions.push(meterRegistry::close);
    }

    /**
     * Starts a serving node. Returns once the node has applied the whole result log and accepts requests. Closing the
     * returned {@code Roses} closes this node, and vice versa.
     */
    public Roses startServing(ClientSettings clientSettings, Optional<ImportSource> importSource) {
        return startOrClose(() -> {
            CoreComponents components = connectToKafka(clientSettings);
            ClusterRuntime runtime;
            try {
                runtime = new ClusterRuntime(
                        components.kafka, components.worker, components.dataDirectory, context, meterRegistry);
                closeActions.push(runtime::close);
            } finally {
                // The worker stops first, so that the runtime receives its last results.
                closeActions.push(components.worker::close);
            }
            closeActions.push(runtime::stopDeliveries);
            Optional<ImportedState> importedState = importSource.map(imported -> ImportedState.of(
                    imported.directory,
                    imported.scripts,
                    components.dataDirectory.getFilesDirectory(),
                    context.logger()));
            // Bind the port before joining the cluster, so that a bind failure does not affect other nodes.
            EngineService engine = new EngineService(runtime);
            WebServer webServer = new WebServer(engine, context, meterRegistry);
            closeActions.push(webServer::close);
            components.worker.start();
            runtime.start();
            importedState.ifPresent(imported -> Threads.joinUnwrapped(runtime.importState(imported)));
            webServer.open(context.getEnvironmentToken()
                    .orElseGet(() -> components.dataDirectory.saveToken(runtime.getOrCreateToken())));
            return new Roses(
                    engine,
                    webServer,
                    Optional.of(components.dataDirectory.getTokenFile())
                            .filter(file -> context.getEnvironmentToken().isEmpty()),
                    this::close);
        });
    }

    /**
     * Starts a worker-only node, which stores no results, and returns the base URL of its health and metrics endpoints.
     */
    String startWorker(ClientSettings clientSettings) {
        return startOrClose(() -> {
            Worker worker = connectToKafka(clientSettings).worker;
            closeActions.push(worker::close);
            StatusServer statusServer = new StatusServer(
                    () -> worker.hasJoined() ? worker.getError() : Optional.of("the worker is starting"),
                    () -> context.getEnvironmentToken().or(worker::getToken),
                    context,
                    meterRegistry);
            closeActions.push(statusServer::close);
            worker.start();
            return statusServer.getLocalUrl();
        });
    }

    private CoreComponents connectToKafka(ClientSettings clientSettings) {
        DataDirectory dataDirectory =
                DataDirectory.open(Path.of(context.settings().get(Setting.DATA_DIRECTORY)));
        closeActions.push(dataDirectory::close);
        KafkaClients kafka = KafkaClients.connect(clientSettings, context);
        closeActions.push(kafka::close);
        return new CoreComponents(
                dataDirectory,
                kafka,
                new Worker(
                        kafka,
                        dataDirectory.createSubdirectory("work-"
                                + HexFormat.of().toHexDigits(kafka.getLayout().id())),
                        context,
                        meterRegistry));
    }

    private synchronized <T> T startOrClose(Supplier<T> startAction) {
        try {
            return startAction.get();
        } catch (RuntimeException | Error exception) {
            close();
            if (KafkaClients.isThrownByKafka(exception)) {
                throw new RosesException("Kafka cannot be used: " + KafkaClients.describeError(exception), exception);
            }
            throw exception;
        }
    }

    /** Stops the node and releases its partitions to the other nodes. */
    @Override
    public synchronized void close() {
        while (!closeActions.isEmpty()) {
            closeActions.pop().run();
        }
    }
}
