package org.roses.bench.subscriptions;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.ApiClient;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.Report;
import org.roses.bench.measure.TempDirectory;
import org.roses.bench.workload.Article;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import org.roses.server.Roses;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Measures the latency of {@code POST /api/statements} and the dispatcher's CPU time per delivery. The peer is a
 * second server without the subscriptions, so the ratio is 1 if a statement's cost is independent of them.
 */
@Command(
        name = "subscriptions",
        description = "Send statements and webhooks beside --queries subscriptions, against a server without them.")
public final class SubscriptionsBenchmark implements Callable<Integer> {
    private static final String CREATE_FEED = "create feed";
    private static final int SMALL_RUN_DIVISOR = 9;

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(95_000);

    @Option(names = "--per-feed", paramLabel = "N", description = "The number of subscriptions of each feed.")
    private int subscriptionsPerFeed = 5;

    @Option(names = "--deliveries", paramLabel = "N", description = "The number of deliveries of the larger run.")
    private int deliveryCount = 9_000;

    @Option(names = "--statements", paramLabel = "N", description = "The number of statements of each kind.")
    private int statementCount = 30;

    /** A running server, whose source {@code news} reads {@code feedFile}. */
    private record Fixture(Roses roses, ApiClient apiClient, Path feedFile, FakeWebhookReceiver receiver)
            implements AutoCloseable {
        static Fixture start(TempDirectory directory, FakeWebhookReceiver receiver) throws IOException {
            Path feedFile = writeFeed(directory.path().resolve("news.xml"), "");
            Roses roses = Roses.builder()
                    .settings(directory.createSettings())
                    .scripts(Files.writeString(
                            directory.path().resolve("news.roses"), "register feed 'news.xml' as news"))
                    .start();
            roses.refresh("news");
            return new Fixture(roses, new ApiClient(roses), feedFile, receiver);
        }

        @Override
        public void close() {
            roses.close();
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        int subscriptionCount = options.getQueryCount();
        if (statementCount < 1 || subscriptionsPerFeed < 1 || deliveryCount < 1) {
            throw new RosesException("--statements, --per-feed and --deliveries must be at least 1");
        }
        if (subscriptionCount < getSmallCount() * SMALL_RUN_DIVISOR) {
            throw new RosesException("--queries must be at least " + getSmallCount() * SMALL_RUN_DIVISOR);
        }
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "subscriptions");
        try (TempDirectory directory = new TempDirectory();
                TempDirectory peerDirectory = new TempDirectory();
                FakeWebhookReceiver receiver = new FakeWebhookReceiver();
                Fixture fixture = Fixture.start(directory, receiver);
                Fixture peer = Fixture.start(peerDirectory, receiver)) {
            long startNanos = System.nanoTime();
            executeStatements(
                    fixture,
                    IntStream.range(0, subscriptionCount)
                            .mapToObj(index -> formatSubscription(fixture, index))
                            .collect(joining("\n")));
            report.printLine(
                    "%,d webhook subscriptions created in %.1f s",
                    subscriptionCount, (System.nanoTime() - startNanos) / 1e9);
            measureDeliveries(fixture, report);
            measureStatements(fixture, peer, report);
        }
        return 0;
    }

    /** Returns the number of deliveries of the smaller runs, rounded up to whole feeds. */
    private int getSmallCount() {
        return Math.ceilDiv(deliveryCount, SMALL_RUN_DIVISOR * subscriptionsPerFeed) * subscriptionsPerFeed;
    }

    /** The first feeds match "large", and a part of those matches "small" as well. */
    private String formatSubscription(Fixture fixture, int index) {
        String words = index < getSmallCount()
                ? "any ('small', 'large')"
                : index < getSmallCount() * SMALL_RUN_DIVISOR ? "'large'" : "'word" + index + "'";
        String feed = "f" + index / subscriptionsPerFeed;
        String createFeed = "create feed " + feed + " from news where title contains " + words + ";";
        return (index % subscriptionsPerFeed == 0 ? createFeed : "") + "subscribe to " + feed + " output webhook '"
                + fixture.receiver().getUrl() + index + "';";
    }

    /** The two servers alternate, so that the JVM is equally warm for both. */
    private void measureStatements(Fixture fixture, Fixture peer, Report report)
            throws IOException, InterruptedException {
        Map<String, String> statements = new LinkedHashMap<>();
        statements.put(CREATE_FEED, "create feed probe from news where title contains 'first'");
        statements.put(
                "subscribe",
                "subscribe to probe output webhook '" + fixture.receiver().getUrl() + "' as probe");
        statements.put("create or replace", "create or replace feed probe from news where title contains 'second'");
        statements.put("drop subscription", "drop subscription probe");
        statements.put("drop feed", "drop feed probe");
        Map<String, DoubleArrayList> rosesSamples = new HashMap<>();
        Map<String, DoubleArrayList> peerSamples = new HashMap<>();
        for (int round = 0; round < statementCount; round++) {
            for (Map.Entry<String, String> statement : statements.entrySet()) {
                rosesSamples
                        .computeIfAbsent(statement.getKey(), _ -> new DoubleArrayList())
                        .add(executeStatements(fixture, statement.getValue()));
                peerSamples
                        .computeIfAbsent(statement.getKey(), _ -> new DoubleArrayList())
                        .add(executeStatements(peer, statement.getValue()));
            }
        }
        for (String kind : statements.keySet()) {
            report.printLine(
                    "%-18s median %.1f ms; without the subscriptions %.1f ms",
                    kind, getMedian(rosesSamples, kind), getMedian(peerSamples, kind));
        }
        double rosesMillis = getMedian(rosesSamples, CREATE_FEED);
        double peerMillis = getMedian(peerSamples, CREATE_FEED);
        report.put("subscriptions", options.getQueryCount())
                .printResult("milliseconds", rosesMillis, peerMillis, peerMillis / rosesMillis);
    }

    private static double getMedian(Map<String, DoubleArrayList> samplesByKind, String kind) {
        return Measurements.getPercentile(requireNonNull(samplesByKind.get(kind)), 50);
    }

    private void measureDeliveries(Fixture fixture, Report report) throws IOException, InterruptedException {
        int smallCount = getSmallCount();
        List<Article> articles = options.loadCorpus().articles();
        executeStatements(
                fixture,
                "subscribe to news where title contains 'backlog' output webhook '"
                        + fixture.receiver().getUrl() + "' at most 1 items");
        // The first deliveries include the warm-up of the JVM, and the first check of each subscription.
        publishItems(fixture, new Run("warmUp", "small warmup", 1, smallCount), articles);
        for (Run run : List.of(
                new Run("smallFanOut", "small", 1, smallCount),
                new Run("largeFanOut", "large", 1, smallCount * SMALL_RUN_DIVISOR),
                new Run("smallOutbox", "backlog 1", Math.ceilDiv(smallCount, SMALL_RUN_DIVISOR), 1),
                new Run("largeOutbox", "backlog 2", smallCount, 1))) {
            int requestCount = run.itemCount() * run.subscriptionCount();
            long startCpuNanos = readDispatcherCpuNanos();
            long startNanos = System.nanoTime();
            publishItems(fixture, run, articles);
            double cpuSeconds = (readDispatcherCpuNanos() - startCpuNanos) / 1e9;
            report.printLine(
                    "%,d deliveries, subscription count %,d: %,.0f a second; dispatcher CPU %.2f s, %.0f µs each",
                    requestCount,
                    run.subscriptionCount(),
                    requestCount * 1e9 / (System.nanoTime() - startNanos),
                    cpuSeconds,
                    cpuSeconds * 1e6 / requestCount);
            report.put(run.name() + "Micros", cpuSeconds * 1e6 / requestCount);
        }
    }

    /** {@code itemCount} items with {@code title}, each of which is delivered alone to {@code subscriptionCount}. */
    private record Run(String name, String title, int itemCount, int subscriptionCount) {}

    /** Blocks until all deliveries of {@code run} have arrived. The descriptions are those of {@code articles}. */
    private static void publishItems(Fixture fixture, Run run, List<Article> articles)
            throws IOException, InterruptedException {
        writeFeed(
                fixture.feedFile(),
                IntStream.range(0, run.itemCount())
                        .mapToObj(index -> String.format(
                                Locale.ROOT,
                                "<item><title>%1$s %2$d</title><guid>%1$s %2$d</guid>"
                                        + "<description>%3$s</description></item>",
                                run.title(),
                                index,
                                articles.get(index % articles.size())
                                        .description()
                                        .replaceAll("[<>&]", " ")))
                        .collect(joining()));
        fixture.roses().refresh("news");
        fixture.receiver().awaitRequests(run.itemCount() * run.subscriptionCount());
    }

    private static Path writeFeed(Path file, String itemsXml) throws IOException {
        return Files.writeString(
                file, "<rss version='2.0'><channel><title>News</title>" + itemsXml + "</channel></rss>");
    }

    /** Returns the latency in milliseconds. */
    private static double executeStatements(Fixture fixture, String statements)
            throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        String response = fixture.apiClient()
                .sendRequest(
                        HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofString(statements)),
                        "/api/statements");
        if (!response.contains("\"dropped\"")) {
            throw new RosesException("a statement failed: " + response);
        }
        return (System.nanoTime() - startNanos) / 1e6;
    }

    private static long readDispatcherCpuNanos() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("roses-dispatch"))
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
                .sum();
    }
}
