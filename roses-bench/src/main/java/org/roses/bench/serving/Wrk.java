package org.roses.bench.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.roses.core.RosesException;

/** The result of one wrk run with one thread and 64 connections. */
record Wrk(double requestsPerSecond, double p99Millis, double bytesPerResponse) {
    private static final String REPORT_SCRIPT = """
        function done(summary, latency)
          local e = summary.errors
          io.write(string.format("\\n%d %d %d %d %d", summary.requests, summary.duration, latency:percentile(99), summary.bytes,
            e.connect + e.read + e.write + e.status))
        end
        """;

    /** {@code script} is Lua, and may be empty. */
    static Wrk run(Path directory, String url, int seconds, String script) throws IOException {
        Path scriptFile = Files.writeString(directory.resolve("wrk.lua"), script + "\n" + REPORT_SCRIPT);
        Process process =
                startProcess("wrk", "-t1", "-c64", "-d" + seconds, "--timeout", "30", "-s", scriptFile.toString(), url);
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        double[] values = Stream.of(
                        output.substring(output.lastIndexOf('\n') + 1).split(" "))
                .filter(word -> word.matches("\\d+"))
                .mapToDouble(Double::parseDouble)
                .toArray();
        if (values.length != 5 || values[4] > 0) {
            throw new RosesException("some requests failed: " + output);
        }
        return new Wrk(values[0] / (values[1] / 1e6), values[2] / 1e3, values[3] / values[0]);
    }

    static Process startProcess(String... command) {
        try {
            return new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException exception) {
            throw new RosesException("this benchmark needs the program " + command[0], exception);
        }
    }
}
