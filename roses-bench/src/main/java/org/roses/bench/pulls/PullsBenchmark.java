package org.roses.bench.pulls;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roses.bench.measure.Report;
import org.roses.bench.measure.TempDirectory;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import org.roses.server.Roses;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code roses-bench/run pulls} command. */
@Command(
        name = "pulls",
        description = "Serve overlapping feeds from one search form, against CNF and DNF plans made feed by feed.")
public final class PullsBenchmark implements Callable<Integer> {
    private static final int POLL_COUNT = 10;

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(200);

    @Option(names = "--items", paramLabel = "N", description = "The number of items on the search server.")
    private int itemCount = 100_000;

    @Option(
            names = "--alternatives",
            paramLabel = "N",
            description = "The maximum number of authors, and of title words, per feed.")
    private int maxAlternatives = 4;

    @Option(
            names = "--topics",
            paramLabel = "N",
            description =
                    "How many of the 2,000 most frequent title words feeds use. With 0 they use all, weighted by frequency rank.")
    private int topicCount = 20;

    @Option(names = "--trials", paramLabel = "N", description = "The number of problems of each size per strategy.")
    private int trialCount = 30;

    @Override
    public Integer call() throws IOException {
        if (itemCount < 1 || maxAlternatives < 1 || trialCount < 1) {
            throw new RosesException("--items, --alternatives and --trials must be at least 1");
        }
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "pulls");
        Random random = new Random(options.getSeed());
        try (FakeSearchServer searchServer = new FakeSearchServer(options.loadCorpus(), itemCount, topicCount, random);
                TempDirectory tempDirectory = new TempDirectory()) {
            List<List<List<String>>> feeds = Stream.generate(
                            () -> searchServer.generateClauses(random, maxAlternatives))
                    .limit(options.getQueryCount())
                    .toList();
            long peerCost = Math.min(
                    measurePeer("cnf", PerFeedPlanner.planCnf(feeds), searchServer, feeds, report),
                    measurePeer("dnf", PerFeedPlanner.planDnf(feeds), searchServer, feeds, report));
            double rosesCost = measureRoses(searchServer, feeds, tempDirectory, report);
            PlannerComparison comparison = new PlannerComparison(searchServer, report, random, trialCount);
            double exactSizesCost = comparison.getCostWithExactSizes(feeds);
            report.printLine("ROSES, if it knew every size beforehand: cost %,.0f", exactSizesCost);
            report.put("informed", exactSizesCost);
            comparison.compareCompactWithModular();
            List.of(10, 15, 20).forEach(conditionCount -> comparison.compareStrategies(conditionCount, true));
            comparison.compareStrategies(200, false);
            report.printResult("cost of a poll", rosesCost, (double) peerCost, peerCost / rosesCost);
        }
        return 0;
    }

    private static long measurePeer(
            String name,
            Set<List<String>> requests,
            FakeSearchServer searchServer,
            List<List<List<String>>> feeds,
            Report report) {
        RoaringBitmap fetchedIds = PerFeedPlanner.fetchBooks(searchServer, requests);
        if (!feeds.stream().allMatch(feed -> fetchedIds.contains(searchServer.findBooks(feed)))) {
            throw new RosesException("the " + name + " plans miss items");
        }
        long cost =
                reportUsage(name.toUpperCase(Locale.ROOT) + ", feed by feed", searchServer.getAndResetUsage(), report);
        report.put(name, (double) cost);
        return cost;
    }

    /** Returns the mean cost of the first {@code POLL_COUNT} polls, including those that learn the result sizes. */
    private static double measureRoses(
            FakeSearchServer searchServer, List<List<List<String>>> feeds, TempDirectory tempDirectory, Report report)
            throws IOException {
        Files.writeString(tempDirectory.path().resolve("shop.ssdl"), searchServer.getSsdl());
        Path script = Files.writeString(
                tempDirectory.path().resolve("feeds.roses"),
                IntStream.range(0, feeds.size())
                        .mapToObj(feedId -> "create feed f" + feedId + " from shop where "
                                + FakeSearchServer.formatPredicate(feeds.get(feedId)) + ";\n")
                        .collect(joining("", "register search 'shop.ssdl' as shop every 1 year;\n", "")));
        long totalCost = 0;
        long lastCost = 0;
        try (Roses roses = Roses.builder()
                .settings(tempDirectory.createSettings())
                .scripts(script)
                .start()) {
            for (int poll = 1; poll <= POLL_COUNT; poll++) {
                // The initial poll starts automatically.
                if (poll == 1) {
                    roses.awaitFirstRead("shop");
                } else {
                    roses.refresh("shop");
                }
                lastCost = reportUsage("ROSES, poll " + poll, searchServer.getAndResetUsage(), report);
                totalCost += lastCost;
            }
            for (int feedId = 0; feedId < feeds.size(); feedId++) {
                int[] actualIds = roses.read("f" + feedId, Integer.MAX_VALUE).stream()
                        .mapToInt(item -> Integer.parseInt(item.id().replaceFirst("\\D+", "")))
                        .toArray();
                if (!RoaringBitmap.bitmapOfUnordered(actualIds).equals(searchServer.findBooks(feeds.get(feedId)))) {
                    throw new RosesException(
                            "feed " + feedId + " differs from the result of filtering all items of the search server");
                }
            }
        }
        report.put("settled", (double) lastCost);
        return totalCost / (double) POLL_COUNT;
    }

    private static long reportUsage(String label, FakeSearchServer.Usage usage, Report report) {
        report.printLine(
                "%-20s %,6d requests, %,8d items: cost %,d",
                label, usage.requestCount(), usage.itemCount(), usage.getCost());
        return usage.getCost();
    }
}
