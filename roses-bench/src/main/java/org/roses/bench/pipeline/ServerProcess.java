package org.roses.bench.pipeline;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.roses.core.RosesException;
import org.roses.core.settings.Settings;

/** A {@code roses serve} process, and a client of its API. */
record ServerProcess(Process process, String baseUrl, HttpClient httpClient) implements AutoCloseable {
    private static final String TOKEN = "restart-benchmark-token";
    private static final String STARTUP_MESSAGE = "ROSES is running at ";

    /** Serves {@code feeds.roses} in {@code directory}, and returns when the server has printed its URL. */
    static ServerProcess start(List<String> launcher, Path directory, HttpClient httpClient) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(launcher.stream(), Stream.of("serve", "feeds.roses", "--port", "0"))
                                .toList())
                .directory(directory.toFile())
                .redirectErrorStream(true);
        // The options of the benchmark's own JVM do not apply to the server.
        builder.environment().remove("JAVA_OPTS");
        builder.environment().put(Settings.TOKEN_VARIABLE, TOKEN);
        builder.environment().put("ROSES_POLL_HOST_CONCURRENCY", "200");
        Process process = builder.start();
        BufferedReader output = process.inputReader();
        List<String> lines = new ArrayList<>();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(STARTUP_MESSAGE)) {
                Thread.ofPlatform().daemon().start(() -> discardOutput(output));
                return new ServerProcess(process, line.substring(STARTUP_MESSAGE.length()), httpClient);
            }
            lines.add(line);
        }
        throw new RosesException("the server did not start: " + String.join(" ", lines));
    }

    private static void discardOutput(BufferedReader output) {
        try {
            output.transferTo(Writer.nullWriter());
        } catch (IOException _) {
            // The process has ended.
        }
    }

    String sendGet(String path) {
        return sendRequest(HttpRequest.newBuilder(), path);
    }

    void sendPost(String path, String body) {
        sendRequest(HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofString(body)), path);
    }

    private String sendRequest(HttpRequest.Builder request, String path) {
        request.uri(URI.create(baseUrl + path)).header("Authorization", "Bearer " + TOKEN);
        HttpResponse<String> response = httpClient
                .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        if (response.statusCode() >= 300) {
            throw new RosesException("/" + path + " returned " + response.statusCode() + ": " + response.body());
        }
        return response.body();
    }

    /** Returns NaN on a system without {@code /proc}. */
    double getPeakResidentMegabytes() {
        Path statusFile = Path.of("/proc", Long.toString(process.pid()), "status");
        try (Stream<String> lines = Files.exists(statusFile) ? Files.lines(statusFile) : Stream.empty()) {
            return lines.filter(line -> line.startsWith("VmHWM:"))
                    .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                    .findFirst()
                    .orElse(Double.NaN);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }

    /** Sends SIGKILL and waits for the process to end. */
    void killProcess() {
        process.destroyForcibly().onExit().join();
    }

    /** Sends SIGTERM and waits for the process to end. */
    @Override
    public void close() {
        process.toHandle().destroy();
        process.onExit().join();
    }
}
