package org.roses.bench.serving;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.Report;
import org.roses.bench.measure.TempDirectory;
import org.roses.bench.workload.Corpus;
import org.roses.bench.workload.Formula;
import org.roses.bench.workload.PredicateKind;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.settings.Setting;
import org.roses.core.web.ServerRequest;
import org.roses.server.Roses;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Measures feed reads over loopback from a complete engine with one HTTP thread. */
@Command(
        name = "serving",
        description = "Serve a cached feed against nginx, many feeds uncached, and event streams. Needs nginx and wrk.")
public final class ServingBenchmark implements Callable<Integer> {
    private static final int FEEDS_PER_STORED_ITEM = 5;
    private static final int ITEMS_PER_POLL = 50;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(100_000);

    @Option(names = "--seconds", paramLabel = "N", description = "The duration of each wrk run.")
    private int seconds = 4;

    @Option(names = "--rounds", paramLabel = "N", description = "The number of runs per side. The median is reported.")
    private int rounds = 5;

    @Option(names = "--streams", paramLabel = "N", description = "The number of open event streams.")
    private int streamCount = 1_000;

    @Option(names = "--polls", paramLabel = "N", description = "The number of items sent to each stream.")
    private int pollCount = 200;

    private final HttpClient httpClient =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private record Rates(double rosesRate, double nginxRate) {
        double getRatio() {
            return rosesRate / nginxRate;
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (Math.min(Math.min(seconds, rounds), Math.min(streamCount, pollCount)) < 1) {
            throw new RosesException("--seconds, --rounds, --streams and --polls must be at least 1");
        }
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "serving");
        Corpus corpus = options.loadCorpus();
        try (TempDirectory tempDirectory = new TempDirectory();
                FakeLiveSource liveSource = new FakeLiveSource(corpus);
                Roses roses = Roses.builder()
                        .settings(tempDirectory.createSettings().with(Setting.HTTP_THREADS, "1"))
                        .start()) {
            roses.execute(
                    "register feed '" + liveSource.getUrl() + "' as news every 1 day; create feed all_news from news");
            roses.awaitFirstRead("news");
            liveSource.publishItems(ServerRequest.DEFAULT_LIMIT, roses, "news");
            Rates cachedRates = measureCachedFeed(roses.url("all_news"), tempDirectory.path(), report);
            measureEventLatency(roses, liveSource, report);
            measureUncachedFeeds(roses, liveSource, corpus, tempDirectory.path(), report);
            report.printResult(
                    "requests a second", cachedRates.rosesRate, cachedRates.nginxRate, cachedRates.getRatio());
        }
        return 0;
    }

    /** Measures status 200 and status 304, and returns the rates with the lower ratio. */
    private Rates measureCachedFeed(String url, Path directory, Report report)
            throws IOException, InterruptedException {
        HttpResponse<byte[]> rosesResponse = sendGet(url);
        try (Nginx nginx = new Nginx(directory.resolve("nginx"), rosesResponse.body())) {
            HttpResponse<byte[]> nginxResponse = sendGet(nginx.getUrl());
            if (!Arrays.equals(rosesResponse.body(), nginxResponse.body())) {
                throw new RosesException("the response bodies of ROSES and nginx differ");
            }
            List<Rates> mediansByStatus = new ArrayList<>();
            for (int status : new int[] {200, 304}) {
                List<Rates> runs = new ArrayList<>();
                measureRate(rosesResponse, status, directory);
                for (int round = 0; round < rounds; round++) {
                    runs.add(new Rates(
                            measureRate(rosesResponse, status, directory),
                            measureRate(nginxResponse, status, directory)));
                }
                runs.sort(Comparator.comparingDouble(Rates::getRatio));
                Rates median = runs.get(runs.size() / 2);
                report.printLine(
                        "%d of %,d bytes: ROSES %,.0f a second, nginx %,.0f: %.2f times (rounds from %.2f to %.2f)",
                        status,
                        rosesResponse.body().length,
                        median.rosesRate,
                        median.nginxRate,
                        median.getRatio(),
                        runs.get(0).getRatio(),
                        runs.getLast().getRatio());
                report.put("ratio" + status, median.getRatio());
                mediansByStatus.add(median);
            }
            return Collections.min(mediansByStatus, Comparator.comparingDouble(Rates::getRatio));
        }
    }

    private double measureRate(HttpResponse<byte[]> feedResponse, int status, Path directory) throws IOException {
        Wrk wrkResult = Wrk.run(
                directory,
                feedResponse.uri().toString(),
                seconds,
                status == 200
                        ? ""
                        : "wrk.headers['If-None-Match'] = '"
                                + feedResponse.headers().firstValue("ETag").orElseThrow() + "'");
        if ((wrkResult.bytesPerResponse() > feedResponse.body().length) != (status == 200)) {
            throw new RosesException("the responses did not have status " + status);
        }
        return wrkResult.requestsPerSecond();
    }

    private void measureEventLatency(Roses roses, FakeLiveSource liveSource, Report report) throws IOException {
        roses.execute(IntStream.range(0, streamCount)
                .mapToObj(feedId -> "create public feed e" + feedId + " from news;")
                .collect(joining()));
        int eventCount = 0;
        for (int feedCount : new int[] {1, streamCount}) {
            DoubleArrayList latencyMillis = new DoubleArrayList();
            try (SseClientPool sseClients = new SseClientPool(
                    roses.port(),
                    IntStream.range(0, streamCount)
                            .mapToObj(streamIndex -> "e" + streamIndex % feedCount)
                            .toList())) {
                for (int poll = 0; poll < pollCount; poll++) {
                    CompletableFuture<Void> pollFuture =
                            CompletableFuture.runAsync(() -> liveSource.publishItems(1, roses, "news"));
                    sseClients
                            .awaitNextEvents()
                            .forEach(receiveNanos ->
                                    latencyMillis.add((receiveNanos - liveSource.getLastResponseNanos()) / 1e6));
                    pollFuture.join();
                }
            }
            eventCount += latencyMillis.size();
            report.printLine(
                    "%,d streams on %,d feeds, from a poll's response to its event: median %.1f ms, p99 %.1f ms, max %.1f ms",
                    streamCount,
                    feedCount,
                    Measurements.getPercentile(latencyMillis, 50),
                    Measurements.getPercentile(latencyMillis, 99),
                    Measurements.getPercentile(latencyMillis, 100));
            report.put(
                    feedCount == 1 ? "eventP99MillisOneFeed" : "eventP99Millis",
                    Measurements.getPercentile(latencyMillis, 99));
        }
        report.put("events", eventCount);
        roses.execute(IntStream.range(0, streamCount)
                .mapToObj(feedId -> "drop feed e" + feedId + ";")
                .collect(joining()));
    }

    private void measureUncachedFeeds(
            Roses roses, FakeLiveSource liveSource, Corpus corpus, Path directory, Report report) throws IOException {
        List<Formula> formulas = options.createParameters(
                        options.getQueryCount(), 1, 1, PredicateKind.CONJUNCTIVE, Integer.MAX_VALUE)
                .generateWorkload(corpus)
                .formulas();
        roses.execute(IntStream.range(0, formulas.size())
                .mapToObj(feedId -> "create public feed f" + feedId + " from news where " + formulas.get(feedId) + ";")
                .collect(joining()));
        int storedCount = 0;
        for (; storedCount < formulas.size() / FEEDS_PER_STORED_ITEM; storedCount += 1_000) {
            liveSource.publishItems(1_000, roses, "news");
        }
        ScheduledExecutorService publishExecutor = Executors.newSingleThreadScheduledExecutor();
        AtomicInteger publishedCount = new AtomicInteger();
        try {
            Threads.scheduleRepeating(publishExecutor, POLL_INTERVAL, () -> {
                liveSource.publishItems(ITEMS_PER_POLL, roses, "news");
                publishedCount.addAndGet(ITEMS_PER_POLL);
            });
            String script = "function request() return wrk.format(nil, '/feeds/f' .. math.random(0, %d) .. '.atom') end"
                    .formatted(formulas.size() - 1);
            Wrk.run(directory, roses.access().getBaseUrl(), seconds, script);
            publishedCount.set(0);
            Wrk wrkResult =
                    Wrk.run(directory, roses.access().getBaseUrl(), seconds * rounds, "math.randomseed(2) " + script);
            report.printLine(
                    "%,d feeds at random, over %,d items and %,d more a second: %,.0f reads a second of %,.0f bytes, p99 %.0f ms",
                    formulas.size(),
                    storedCount,
                    publishedCount.get() / (seconds * rounds),
                    wrkResult.requestsPerSecond(),
                    wrkResult.bytesPerResponse(),
                    wrkResult.p99Millis());
            report.put("uncachedPerSecond", wrkResult.requestsPerSecond());
        } finally {
            Threads.shutdownAndAwait(publishExecutor);
        }
    }

    private HttpResponse<byte[]> sendGet(String url) throws IOException, InterruptedException {
        return httpClient.send(
                HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofByteArray());
    }
}
