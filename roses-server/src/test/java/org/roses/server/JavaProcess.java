package org.roses.server;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs a main class from the test class path in a new JVM, for tests of process-wide state such as the log. */
public final class JavaProcess implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final Path directory;
    private final Process process;

    public JavaProcess(Path directory, Map<String, String> environment, Class<?> mainClass, String... arguments)
            throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + directory,
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                mainClass.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(directory.resolve("stdout").toFile())
                .redirectError(directory.resolve("stderr").toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("ROSES_") || name.endsWith("_OPTIONS"));
        builder.environment().putAll(environment);
        this.directory = directory;
        this.process = builder.start();
    }

    public String readStdout() throws IOException {
        return Files.readString(directory.resolve("stdout"));
    }

    public String readStderr() throws IOException {
        return Files.readString(directory.resolve("stderr"));
    }

    public void awaitStderr(String expectedText) {
        await().atMost(TIMEOUT).until(this::readStderr, stderr -> stderr.contains(expectedText));
    }

    public int awaitExitCode() {
        await().atMost(TIMEOUT).until(() -> !process.isAlive());
        return process.exitValue();
    }

    /** Kills the process. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
