package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs a copy of the jar in its own directory, serving the {@code main.roses} in that directory. */
public final class JarProcess implements AutoCloseable {
    private static final Pattern STARTUP_MESSAGE =
            Pattern.compile("running at (\\S+)/\nThe API token is in (.+)\\.\n[\\s\\S]*(Subscribe|no feeds)");

    private final Path directory;
    private final String jarName;
    private final String[] serveArguments;
    private volatile Process process;
    private TestClient client;
    private List<String> commandPrefix = List.of();

    JarProcess(Path directory) {
        this(directory, "roses.jar", "serve", "main.roses");
    }

    /** Runs the jar {@code target/jarName} with {@code serveArguments}. */
    public JarProcess(Path directory, String jarName, String... serveArguments) {
        this.directory = directory;
        this.jarName = jarName;
        this.serveArguments = Stream.concat(Stream.of(serveArguments), Stream.of("--port", "0"))
                .toArray(String[]::new);
    }

    /** Starts later processes through a command such as {@code prlimit}. */
    void setCommandPrefix(String... command) {
        commandPrefix = List.of(command);
    }

    Process getProcess() {
        return process;
    }

    public TestClient getClient() {
        return client;
    }

    public String readLog() throws IOException {
        return Files.readString(directory.resolve("log"));
    }

    /** Blocks until the server accepts requests. */
    public void startServer() throws IOException {
        assertThat(launchProcess() && awaitServing()).as(readLog()).isTrue();
    }

    boolean launchProcess() throws IOException {
        process = createProcessBuilder(serveArguments)
                .redirectError(directory.resolve("log").toFile())
                .start();
        return process.isAlive();
    }

    /** Returns false if the process exits before it starts serving. */
    boolean awaitServing() throws IOException {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .until(() ->
                        !process.isAlive() || STARTUP_MESSAGE.matcher(readLog()).find());
        Matcher matcher = STARTUP_MESSAGE.matcher(readLog());
        boolean isServing = matcher.find();
        client = isServing
                ? new TestClient(
                        matcher.group(1),
                        Files.readString(directory.resolve(matcher.group(2))).strip())
                : client;
        return isServing;
    }

    /**
     * Runs another command of the jar in the same directory, asserts {@code expectedExitCode}, and returns its standard
     * error.
     */
    String runCommand(int expectedExitCode, String... arguments) throws IOException {
        Process commandProcess = createProcessBuilder(arguments).start();
        String errorOutput = new String(commandProcess.getErrorStream().readAllBytes(), UTF_8);
        assertThat(commandProcess.onExit().join().exitValue()).as(errorOutput).isEqualTo(expectedExitCode);
        return errorOutput;
    }

    private ProcessBuilder createProcessBuilder(String... arguments) throws IOException {
        if (!Files.exists(directory.resolve("roses.jar"))) {
            Files.copy(Path.of("target", jarName), directory.resolve("roses.jar"));
        }
        // A killed JVM leaves its extracted native libraries in java.io.tmpdir.
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + directory,
                "-Droses.home=" + directory,
                "-XX:TieredStopAtLevel=1",
                "-jar",
                "roses.jar"));
        command.addAll(0, commandPrefix);
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("ROSES_"));
        return builder;
    }

    /** Kills the process. */
    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }
}
