package org.roses.bench.matching;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.Report;
import org.roses.bench.workload.Corpus;
import org.roses.bench.workload.PredicateKind;
import org.roses.bench.workload.Workload;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.settings.Settings;
import org.roses.evaluation.Evaluator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Measures items per second against standing queries, on one thread and including text analysis. */
@Command(
        name = "matching",
        description = "Match items against standing queries, against Lucene Monitor at its best setting.")
public final class MatchingBenchmark implements Callable<Integer> {

    private static final int ROUNDS = 5;
    private static final int WARM_UP_FEEDS = 2_000;

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(100_000);

    @Option(names = "--shape", paramLabel = "SHAPE", description = "conjunctive, complex or mix.")
    private PredicateKind predicateKind = PredicateKind.CONJUNCTIVE;

    @Option(
            names = "--seconds",
            paramLabel = "X",
            description = "The duration of one timed round. The warm-up takes five times as long.")
    private double seconds = 3;

    @Option(
            names = "--passes",
            paramLabel = "N",
            split = ",",
            description = "The presearcher pass counts to test Lucene with.")
    private List<Integer> passCounts = List.of(1, 2, 3);

    @Option(names = "--batches", paramLabel = "N", split = ",", description = "The batch sizes to test Lucene with.")
    private List<Integer> batchSizes = List.of(1, 1_024, 4_096);

    /** Lucene with one presearcher, at its fastest batch size. */
    private record TunedPeer(LuceneMatcher lucene, double rate, double heapMegabytes) {}

    @Override
    public Integer call() {
        // A parallel stream runs in the pool of its caller, so this keeps ROSES on one thread, like the peer.
        try (ForkJoinPool pool = new ForkJoinPool(1)) {
            return pool.submit(this::runBenchmark).join();
        }
    }

    private int runBenchmark() throws IOException {
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "matching");
        Corpus corpus = options.loadCorpus();
        Workload workload = options.createParameters(options.getQueryCount(), 1, 1, predicateKind, Integer.MAX_VALUE)
                .generateWorkload(corpus);
        int itemCount = corpus.articles().size();
        report.printLine(
                "%,d %s queries; %,d items of %.0f words",
                options.getQueryCount(),
                predicateKind.name().toLowerCase(Locale.ROOT),
                itemCount,
                corpus.getWordsPerArticle());
        report.put("queries", options.getQueryCount()).put("wordsPerItem", corpus.getWordsPerArticle());

        ThreadPoolExecutor planExecutor =
                (ThreadPoolExecutor) Executors.newCachedThreadPool(Threads.createThreadFactory("plan"));
        RosesMatcher roses = loadRoses(workload, planExecutor, report);
        roses.measureRate(ROUNDS * seconds, itemCount, 0);
        TunedPeer peer = tuneLucene(workload, report);
        report.put("peerSetting", peer.lucene().toString())
                .put("peerLoadSeconds", peer.lucene().getRegistrationSeconds())
                .put("peerHeapMegabytes", peer.heapMegabytes());
        long rebuildsBefore;
        DoubleArrayList rosesRates = new DoubleArrayList();
        DoubleArrayList peerRates = new DoubleArrayList();
        try (LuceneMatcher lucene = peer.lucene()) {
            verifySameMatches(roses, lucene, itemCount, report);
            rebuildsBefore = roses.getFeeds().getEvaluator().createSnapshot().rebuildCount();
            for (int round = 0; round < ROUNDS; round++) {
                int firstIndex = round * itemCount / ROUNDS / lucene.getBatchSize() * lucene.getBatchSize();
                rosesRates.add(roses.measureRate(seconds, itemCount, firstIndex));
                peerRates.add(lucene.measureRate(seconds, itemCount, firstIndex));
                report.printLine(
                        "round %d: ROSES %,.0f, Lucene Monitor %,.0f items a second",
                        round + 1, rosesRates.getDouble(round), peerRates.getDouble(round));
            }
        }
        roses.setBatchSize(1);
        double unbatchedRate = roses.measureRate(seconds, itemCount, 0);
        report.printLine("ROSES, given one item at a time instead of 64: %,.0f items a second", unbatchedRate);
        report.put("rosesSingly", unbatchedRate).put("rebuildsWhileTimed", (double)
                (roses.getFeeds().getEvaluator().createSnapshot().rebuildCount() - rebuildsBefore));
        addFeeds(roses, workload, planExecutor, report);
        Threads.shutdownAndAwait(planExecutor);
        double rosesRate = Measurements.getPercentile(rosesRates, 50);
        double peerRate = Measurements.getPercentile(peerRates, 50);
        report.printResult("items a second", rosesRate, peerRate, rosesRate / peerRate);
        return 0;
    }

    /** The measured heap includes the script text, which the catalog retains. */
    private static RosesMatcher loadRoses(Workload workload, Executor planExecutor, Report report) {
        double heapBefore = Measurements.measureHeapMegabytes();
        RosesMatcher roses = new RosesMatcher(workload, Evaluator.createAdaptive(Settings.defaults(), planExecutor));
        double loadSeconds = parseAndPlan(roses, workload, report);
        double heapMegabytes = Measurements.measureHeapMegabytes() - heapBefore;
        report.printLine("ROSES: catalog and plan take %,.0f MB", heapMegabytes);
        report.put("rosesLoadSeconds", loadSeconds).put("rosesHeapMegabytes", heapMegabytes);
        return roses;
    }

    private static double parseAndPlan(RosesMatcher roses, Workload workload, Report report) {
        String script = workload.createFeedScript();
        List<CatalogDiff> diffs = new ArrayList<>();
        double parseSeconds =
                Measurements.measureSeconds(() -> diffs.add(roses.getFeeds().applyStatements(script)));
        double planSeconds = Measurements.measureSeconds(() -> {
            roses.getFeeds().observeItems(workload.streamItems());
            roses.getFeeds().updatePlan(diffs.get(0));
        });
        report.printLine("ROSES: parsed in %.2f s, planned in %.2f s", parseSeconds, planSeconds);
        return parseSeconds + planSeconds;
    }

    private TunedPeer tuneLucene(Workload workload, Report report) throws IOException {
        int itemCount = workload.streamItems().size();
        TunedPeer best = null;
        for (int passCount : passCounts) {
            double heapBefore = Measurements.measureHeapMegabytes();
            LuceneMatcher lucene = new LuceneMatcher(workload, passCount);
            double heapMegabytes = Measurements.measureHeapMegabytes() - heapBefore;
            report.printLine(
                    "Lucene Monitor: registered in %.2f s, takes %,.0f MB",
                    lucene.getRegistrationSeconds(), heapMegabytes);
            Map<Integer, Double> rates = new HashMap<>();
            for (int batchSize : batchSizes) {
                lucene.setBatchSize(batchSize);
                lucene.measureRate((best == null ? ROUNDS : 2) * seconds, itemCount, 0);
                double rate = lucene.measureRate(seconds, itemCount, 0);
                rates.put(batchSize, rate);
                report.printLine("  %s: %,.0f items a second", lucene, rate);
            }
            Map.Entry<Integer, Double> fastest = Collections.max(rates.entrySet(), Map.Entry.comparingByValue());
            lucene.setBatchSize(fastest.getKey());
            if (best != null && best.rate() >= fastest.getValue()) {
                lucene.close();
                continue;
            }
            if (best != null) {
                best.lucene().close();
            }
            best = new TunedPeer(lucene, fastest.getValue(), heapMegabytes);
        }
        return requireNonNull(best);
    }

    private static void verifySameMatches(
            BenchmarkMatcher roses, BenchmarkMatcher lucene, int itemCount, Report report) {
        long matchCount = 0;
        for (int from = 0; from < itemCount; from += lucene.getBatchSize()) {
            int to = Math.min(itemCount, from + lucene.getBatchSize());
            List<IntList> rosesMatches = new ArrayList<>();
            List<IntList> peerMatches = new ArrayList<>();
            roses.matchItems(
                    from,
                    to,
                    queryIds -> rosesMatches.add(
                            IntArrayList.toList(Arrays.stream(queryIds).sorted())));
            lucene.matchItems(
                    from,
                    to,
                    queryIds -> peerMatches.add(
                            IntArrayList.toList(Arrays.stream(queryIds).sorted())));
            if (!rosesMatches.equals(peerMatches)) {
                throw new RosesException("ROSES and Lucene Monitor disagree on an item from line " + (from + 1) + " to "
                        + to + " of the corpus");
            }
            matchCount += rosesMatches.stream().mapToInt(IntList::size).sum();
        }
        report.printLine(
                "Both find the same %,d matches, %.1f for each item", matchCount, matchCount / (double) itemCount);
        report.put("matchesPerItem", matchCount / (double) itemCount);
    }

    /**
     * Adds feeds one at a time, matching an item after each, until the whole plan has been rebuilt in the background.
     */
    private static void addFeeds(
            RosesMatcher roses, Workload workload, ThreadPoolExecutor planExecutor, Report report) {
        DoubleArrayList addMillis = new DoubleArrayList();
        DoubleArrayList matchMillis = new DoubleArrayList();
        int queryCount = workload.formulas().size();
        int feedCount = WARM_UP_FEEDS + queryCount / 7;
        for (int iteration = 0; iteration < feedCount || planExecutor.getActiveCount() > 0; iteration++) {
            if (iteration == WARM_UP_FEEDS) {
                addMillis.clear();
                matchMillis.clear();
            }
            if (iteration < feedCount) {
                CatalogDiff diff = roses.getFeeds()
                        .applyStatements("create feed q" + (queryCount + iteration) + " from s0 where "
                                + workload.formulas().get(iteration % queryCount));
                addMillis.add(
                        1e3 * Measurements.measureSeconds(() -> roses.getFeeds().updatePlan(diff)));
            }
            int itemIndex = iteration % workload.streamItems().size();
            matchMillis.add(1e3
                    * Measurements.measureSeconds(() -> roses.matchItems(itemIndex, itemIndex + 1, queryIds -> {})));
        }
        reportLatencies("addFeed", "Adding one feed to the plan", addMillis, report);
        reportLatencies("matchMeanwhile", "Matching an item meanwhile", matchMillis, report);
    }

    private static void reportLatencies(String name, String label, DoubleArrayList millis, Report report) {
        double[] percentiles = DoubleStream.of(50, 99, 100)
                .map(percent -> millis.isEmpty() ? Double.NaN : Measurements.getPercentile(millis, percent))
                .toArray();
        report.printLine(
                "%s: median %.3f ms, 99th percentile %.3f ms, longest %.1f ms (garbage collection included)",
                label, percentiles[0], percentiles[1], percentiles[2]);
        report.put(name + "MedianMillis", percentiles[0])
                .put(name + "P99Millis", percentiles[1])
                .put(name + "LongestMillis", percentiles[2]);
    }
}
