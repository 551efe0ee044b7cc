package org.roses.cluster;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.roses.cluster.kafka.ClientSettings;

/**
 * A real Kafka broker on the loopback interface, in a separate process. Its classes must be on this process's class
 * path.
 */
public final class LocalBroker implements AutoCloseable {
    private final Path directory;
    private final int port = findFreePort();
    private final int controllerPort = findFreePort();
    private Process process;

    /**
     * Formats {@code directory} and starts the broker. {@code extraSettings} override the defaults. In them,
     * {@code %1$d} is the client port and {@code %2$d} the controller port.
     */
    public LocalBroker(Path directory, String... extraSettings) throws IOException {
        this.directory = Files.createDirectories(directory);
        Files.writeString(directory.resolve("server.properties"), """
                process.roles=broker,controller
                node.id=1
                controller.quorum.voters=1@127.0.0.1:%2$d
                listeners=CLIENT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
                listener.security.protocol.map=CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT
                inter.broker.listener.name=CLIENT
                controller.listener.names=CONTROLLER
                log.dirs=log
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                transaction.abort.timed.out.transaction.cleanup.interval.ms=1000
                group.initial.rebalance.delay.ms=0
                log.cleaner.dedupe.buffer.size=8388608
                """.concat(String.join("\n", extraSettings))
                .formatted(port, controllerPort));
        if (startJvm("kafka.tools.StorageTool", "format", "-t", "cm9zZXMtbG9jYWwtYnJvaw", "-c", "server.properties")
                        .onExit()
                        .join()
                        .exitValue()
                != 0) {
            throw new IOException(Files.readString(directory.resolve("output")));
        }
        start();
    }

    /** Starts broker 2 of this cluster. It is not a controller. */
    public LocalBroker startSecondBroker(Path secondDirectory) throws IOException {
        return new LocalBroker(
                secondDirectory,
                "process.roles=broker",
                "node.id=2",
                "listeners=CLIENT://127.0.0.1:%1$d",
                "controller.quorum.voters=1@127.0.0.1:" + controllerPort);
    }

    public Path getLogDirectory() {
        return directory.resolve("log");
    }

    public String getAddress() {
        return "127.0.0.1:" + port;
    }

    public ClientSettings getClientSettings() {
        return new ClientSettings(getAddress(), Map.of());
    }

    public ProcessHandle getProcess() {
        return process.toHandle();
    }

    /** Blocks until the broker accepts connections. */
    public void start() throws IOException {
        process = startJvm("kafka.Kafka", "server.properties");
        while (!isListening()) {
            if (process.onExit()
                            .completeOnTimeout(null, 100, TimeUnit.MILLISECONDS)
                            .join()
                    != null) {
                throw new IOException("The broker process exited: " + Files.readString(directory.resolve("output")));
            }
        }
    }

    private boolean isListening() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException _) {
            return false;
        }
    }

    private Process startJvm(String... arguments) throws IOException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=.",
                "-cp",
                classPath));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("output").toFile())
                .start();
    }

    static int findFreePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** Kills the broker. It can be restarted with {@link #start}. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
