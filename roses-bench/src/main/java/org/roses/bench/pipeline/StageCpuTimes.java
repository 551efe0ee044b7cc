package org.roses.bench.pipeline;

import static java.util.stream.Collectors.joining;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Measures the CPU time of each stage of a cluster, attributed by thread name. */
final class StageCpuTimes {
    private static final List<Map.Entry<String, String>> THREAD_PATTERNS_BY_STAGE = List.of(
            Map.entry("fetching and reading", "roses-(read|fetch|schedule|http).*|reactor.*"),
            Map.entry("stream tasks", ".*StreamThread-\\d+|roses-plan.*"),
            Map.entry("Kafka's producers", "kafka-producer.*|roses-send.*"),
            Map.entry("applying the log", "roses-(results|catalog).*"),
            Map.entry("the word index", "roses-index.*"));

    private final ProcessHandle broker;
    private Map<String, Long> startNanosByStage = Map.of();

    StageCpuTimes(ProcessHandle broker) {
        this.broker = broker;
    }

    void start() {
        startNanosByStage = readCpuNanos();
    }

    /** Formats each stage's CPU time since {@link #start}, in microseconds per item. */
    String formatPerItem(double itemCount) {
        return readCpuNanos().entrySet().stream()
                .map(stage -> String.format(
                        Locale.ROOT,
                        "%s %.0f",
                        stage.getKey(),
                        (stage.getValue() - startNanosByStage.getOrDefault(stage.getKey(), 0L)) / 1e3 / itemCount))
                .collect(joining(", "));
    }

    private Map<String, Long> readCpuNanos() {
        ThreadMXBean threadBean = ManagementFactory.getThreadMXBean();
        List<ThreadInfo> threadInfos = List.of(threadBean.dumpAllThreads(false, false, 0));
        Map<String, Long> nanosByStage = new LinkedHashMap<>();
        THREAD_PATTERNS_BY_STAGE.forEach(stage -> nanosByStage.put(
                stage.getKey(),
                threadInfos.stream()
                        .filter(thread -> thread.getThreadName().matches(stage.getValue()))
                        .mapToLong(thread -> Math.max(0, threadBean.getThreadCpuTime(thread.getThreadId())))
                        .sum()));
        nanosByStage.put(
                "the broker",
                broker.info().totalCpuDuration().orElse(Duration.ZERO).toNanos());
        return nanosByStage;
    }
}
