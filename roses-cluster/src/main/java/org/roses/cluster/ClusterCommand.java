package org.roses.cluster;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roses.cluster.kafka.ClientSettings;
import org.roses.core.RosesException;
import org.roses.engine.EngineContext;
import org.roses.server.cli.Console;
import org.roses.server.cli.Main;
import org.roses.server.cli.ServingCommand;
import org.roses.server.scripts.ScriptFiles;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code roses cluster} command, and the entry point of roses-cluster.jar. */
@Command(name = "cluster", description = "Run one node of a cluster on Kafka. Creates missing topics.")
public final class ClusterCommand extends ServingCommand {
    @Option(
            names = "--bootstrap",
            required = true,
            paramLabel = "HOST:PORT",
            description = "Comma-separated list of brokers.")
    private String bootstrapServers = "";

    @Option(
            names = "--kafka",
            paramLabel = "FILE",
            description = "Settings for Kafka's clients, such as TLS and SASL, as a .properties file.")
    private @Nullable Path kafkaPropertiesFile;

    @Option(names = "--worker", description = "Poll and evaluate, but do not store or serve results.")
    private boolean workerOnly;

    @Option(
            names = "--import",
            paramLabel = "DIR",
            description = "Start a new cluster with the statements, items and deliveries of this data directory.")
    private @Nullable Path importDirectory;

    @Parameters(
            paramLabel = "FILE",
            arity = "0..*",
            description = "With --import, the scripts that were used with that directory.")
    private List<Path> scripts = new ArrayList<>();

    private ClusterCommand(Console console) {
        super(console);
    }

    public static void main(String[] arguments) {
        Main.start(ClusterCommand::new, arguments);
    }

    @Override
    public Integer call() throws InterruptedException {
        if (importDirectory == null && !scripts.isEmpty()) {
            throw new RosesException(
                    "a cluster stores its statements in Kafka. Send scripts to /api/statements, or pass them with --import.");
        }
        if (importDirectory != null && workerOnly) {
            throw new RosesException("--import requires a serving node and cannot be combined with --worker.");
        }
        EngineContext context = createContext();
        ClientSettings clientSettings = ClientSettings.of(bootstrapServers, Optional.ofNullable(kafkaPropertiesFile));
        Optional<ClusterNode.ImportSource> importSource = Optional.ofNullable(importDirectory)
                .map(directory -> new ClusterNode.ImportSource(
                        directory, new ScriptFiles(scripts, context.settings()).readScripts()));
        ClusterNode node = new ClusterNode(context);
        return serveUntilStopped(
                node::close,
                workerOnly
                        ? "This worker is running. Its /health and /metrics are at " + node.startWorker(clientSettings)
                                + "."
                        : formatStartupMessage(node.startServing(clientSettings, importSource)));
    }
}
