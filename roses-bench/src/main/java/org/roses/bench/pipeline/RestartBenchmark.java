package org.roses.bench.pipeline;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.Report;
import org.roses.bench.measure.TempDirectory;
import org.roses.bench.workload.PredicateKind;
import org.roses.bench.workload.Workload;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Fills a data directory through a server process, and times its restart after a kill and after a clean stop. */
@Command(name = "restart", description = "Restart a server process after a kill and after a clean stop. Has no peer.")
public final class RestartBenchmark implements Callable<Integer> {
    private static final int COMPARED_FEED_COUNT = 50;
    private static final Pattern ITEM_URL = Pattern.compile("https://news\\.example/\\d+");

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(100_000);

    @Option(names = "--items", paramLabel = "N", description = "The number of stored items, rounded up to 10,000.")
    private int itemCount = 1_000_000;

    @Option(names = "--http", description = "Create the feeds over HTTP instead of in a script file.")
    private boolean createsOverHttp;

    @Option(names = "--launcher", paramLabel = "FILE", description = "The launcher (default: ./roses).")
    private @Nullable Path launcher;

    /** The seconds from the launch until a feed was served and until a poll was committed, and the peak memory. */
    private record Restart(double servingSeconds, double ingestingSeconds, double residentMegabytes) {}

    @Override
    public Integer call() throws IOException {
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "restart");
        int rounds = Math.max(1, Math.ceilDiv(itemCount, FakeFeedServer.ITEMS_PER_ROUND));
        Workload workload = options.createParameters(
                        options.getQueryCount(),
                        FakeFeedServer.SOURCE_COUNT,
                        0,
                        PredicateKind.CONJUNCTIVE,
                        Integer.MAX_VALUE)
                .generateWorkload(options.loadCorpus());
        // Each of the two restarts polls one more document.
        try (FakeFeedServer feedServer = new FakeFeedServer(workload.corpus(), rounds + 2, 1);
                TempDirectory directory = new TempDirectory();
                HttpClient httpClient = HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .build()) {
            String script = new IngestRun(workload, feedServer, 1, rounds).createScript();
            Files.writeString(directory.path().resolve("feeds.roses"), createsOverHttp ? "" : script);
            List<String> expectedUrls;
            try (ServerProcess server = ServerProcess.start(getLauncherCommand(), directory.path(), httpClient)) {
                if (createsOverHttp) {
                    server.sendPost("api/statements", script);
                }
                // A refresh that overlaps the initial poll may be merged with it, so the rounds are counted here.
                FakeFeedServer.pollAllSources(1, FakeFeedServer.SOURCE_COUNT, sourceId -> {
                    do {
                        server.sendPost("api/sources/s" + sourceId + "/refresh", "");
                    } while (feedServer.getNextRound(sourceId) < rounds);
                });
                expectedUrls = readItemUrls(server);
                server.killProcess();
            }
            report.printLine("%,d feeds, %,d items", options.getQueryCount(), rounds * FakeFeedServer.ITEMS_PER_ROUND);
            for (String stop : List.of("kill", "stop")) {
                long startNanos = System.nanoTime();
                try (ServerProcess server = ServerProcess.start(getLauncherCommand(), directory.path(), httpClient)) {
                    printRestart(report, stop, measureRestart(server, startNanos, expectedUrls));
                    expectedUrls = readItemUrls(server);
                }
            }
        }
        report.printJson();
        return 0;
    }

    private Restart measureRestart(ServerProcess server, long startNanos, List<String> expectedUrls) {
        server.sendGet("feeds/q" + (options.getQueryCount() - 1) + ".atom");
        double servingSeconds = (System.nanoTime() - startNanos) / 1e9;
        if (!readItemUrls(server).equals(expectedUrls)) {
            throw new RosesException("the feeds have other items after the restart than before it");
        }
        server.sendPost("api/sources/s0/refresh", "");
        return new Restart(servingSeconds, (System.nanoTime() - startNanos) / 1e9, server.getPeakResidentMegabytes());
    }

    private static void printRestart(Report report, String stop, Restart restart) {
        report.printLine(
                "After a %s: serving in %.2f s, a poll committed in %.2f s, %,.0f MB resident at most.",
                stop, restart.servingSeconds(), restart.ingestingSeconds(), restart.residentMegabytes());
        report.put(stop + "Seconds", restart.servingSeconds())
                .put(stop + "IngestSeconds", restart.ingestingSeconds())
                .put(stop + "Megabytes", restart.residentMegabytes());
    }

    private List<String> readItemUrls(ServerProcess server) {
        return IntStream.range(0, Math.min(COMPARED_FEED_COUNT, options.getQueryCount()))
                .mapToObj(feedId -> server.sendGet("feeds/q" + feedId + ".atom?limit=5"))
                .flatMap(document -> ITEM_URL.matcher(document).results().map(MatchResult::group))
                .toList();
    }

    private List<String> getLauncherCommand() {
        Path file = launcher != null ? launcher : Path.of(System.getProperty("roses.home", ""), "roses");
        return List.of(file.toAbsolutePath().toString());
    }
}
