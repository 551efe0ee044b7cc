package org.roses.bench.factorization;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.Plot;
import org.roses.bench.measure.Report;
import org.roses.bench.workload.Corpus;
import org.roses.bench.workload.PredicateKind;
import org.roses.bench.workload.Workload;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Compares plan cost and optimization time without sharing and with STA, VCA and VCB. */
@Command(
        name = "factorization",
        description = "Compare no sharing, STA, VCA and VCB. The ratio is the tests that VCA saves.")
public final class FactorizationBenchmark implements Callable<Integer> {
    private static final List<String> ALGORITHMS = List.of("none", "sta", "vca", "vcb");
    private static final List<String> ALGORITHM_LABELS = List.of("no sharing", "STA", "VCA", "VCB");
    private static final int UNLIMITED_VOCABULARY = Integer.MAX_VALUE;
    // A few queries over the full vocabulary share little, so STA is also run on a small vocabulary, where queries
    // overlap heavily.
    private static final int SMALL_VOCABULARY_SIZE = 100;
    private static final String IDENTITY_SERIES = "equal";

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(100_000);

    @Option(names = "--seconds", paramLabel = "X", description = "The approximate duration of each measurement.")
    private double seconds = 1;

    @Option(names = "--plots", paramLabel = "DIR", description = "Also draw the results as PNG files.")
    private @Nullable Path plotDirectory;

    @Override
    public Integer call() {
        new Experiments(
                        new Report(requireNonNull(command).commandLine().getOut(), "factorization"),
                        options.loadCorpus())
                .run();
        return 0;
    }

    private final class Experiments {
        private final Report report;
        private final Corpus corpus;
        private final Plot estimatePlot = new Plot(
                "Estimated against measured cost",
                "measured tests for each item",
                "estimated",
                List.of(IDENTITY_SERIES, "scan", "indexed"));
        private final DoubleArrayList estimateErrors = new DoubleArrayList();
        private final DoubleArrayList costRatiosToSta = new DoubleArrayList();
        private final DoubleArrayList speedupsOverSta = new DoubleArrayList();

        Experiments(Report report, Corpus corpus) {
            this.report = report;
            this.corpus = corpus;
        }

        void run() {
            Map<String, FactorizationRun> largestRuns =
                    compareByQueryCount("1. Conjunctive queries", "conjunctive", PredicateKind.CONJUNCTIVE);
            compareByQueryCount("2. Complex queries", "complex", PredicateKind.COMPLEX);
            compareBySourceCount();
            compareOnSmallVocabulary();
            compareTreeWithWordIndex();
            report.printLine(
                    "%n4. Estimated against measured cost, over all %d plans: off by %.1f%% at the median, and %.1f%% at most",
                    estimateErrors.size(),
                    Measurements.getPercentile(estimateErrors, 50),
                    Measurements.getPercentile(estimateErrors, 100));
            writePlot(estimatePlot, "estimates", IDENTITY_SERIES);
            if (!costRatiosToSta.isEmpty()) {
                report.printLine(
                        "Where STA finishes, VCA's plan costs %.3f times STA's at the median and %.3f at most. VCA is %.0f times as fast at the median and %.1f at least",
                        Measurements.getPercentile(costRatiosToSta, 50),
                        Measurements.getPercentile(costRatiosToSta, 100),
                        Measurements.getPercentile(speedupsOverSta, 50),
                        Measurements.getPercentile(speedupsOverSta, 0));
                report.put("worstCostOverSta", Measurements.getPercentile(costRatiosToSta, 100))
                        .put("medianSpeedOverSta", Measurements.getPercentile(speedupsOverSta, 50));
            }
            double vcaCost = requireNonNull(largestRuns.get("vca")).measuredCost();
            double unsharedCost = requireNonNull(largestRuns.get("none")).measuredCost();
            report.put("queries", options.getQueryCount())
                    .printResult("tests for each item", vcaCost, unsharedCost, unsharedCost / vcaCost);
        }

        private int[] getQueryCounts(int... candidateCounts) {
            return IntStream.concat(
                            Arrays.stream(candidateCounts).filter(queryCount -> queryCount < options.getQueryCount()),
                            IntStream.of(options.getQueryCount()))
                    .toArray();
        }

        /** Returns the runs for the largest query count, by algorithm. */
        private Map<String, FactorizationRun> compareByQueryCount(
                String title, String filePrefix, PredicateKind predicateKind) {
            printHeading(title, "queries");
            Plot costPlot =
                    new Plot(title.substring(3) + ": plan cost", "queries", "tests for each item", ALGORITHM_LABELS);
            Plot timePlot =
                    new Plot(title.substring(3) + ": time to optimize", "queries", "milliseconds", ALGORITHM_LABELS);
            Map<String, FactorizationRun> runs = Map.of();
            for (int queryCount : getQueryCounts(100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)) {
                runs = runAndPrintRow(
                        queryCount,
                        options.createParameters(queryCount, 1, 1, predicateKind, UNLIMITED_VOCABULARY),
                        costPlot,
                        timePlot);
            }
            writePlot(costPlot, filePrefix + "-cost", "");
            writePlot(timePlot, filePrefix + "-time", "");
            return runs;
        }

        private void compareBySourceCount() {
            int queryCount = Math.min(10_000, options.getQueryCount());
            printHeading(
                    "3. Several sources: " + queryCount + " conjunctive queries, each over 1 to 3 of them", "sources");
            Plot costPlot = new Plot("Several sources: plan cost", "sources", "tests for each item", ALGORITHM_LABELS);
            Plot timePlot = new Plot("Several sources: time to optimize", "sources", "milliseconds", ALGORITHM_LABELS);
            for (int sourceCount : new int[] {1, 10, 100, 1_000}) {
                runAndPrintRow(
                        sourceCount,
                        options.createParameters(
                                queryCount, sourceCount, 3, PredicateKind.CONJUNCTIVE, UNLIMITED_VOCABULARY),
                        costPlot,
                        timePlot);
            }
            writePlot(costPlot, "sources-cost", "");
            writePlot(timePlot, "sources-time", "");
        }

        private void compareOnSmallVocabulary() {
            for (PredicateKind predicateKind : List.of(PredicateKind.CONJUNCTIVE, PredicateKind.COMPLEX)) {
                printHeading(
                        "The " + SMALL_VOCABULARY_SIZE + " commonest words only, "
                                + predicateKind.name().toLowerCase(Locale.ROOT),
                        "queries");
                Arrays.stream(getQueryCounts(100, 300, 1_000))
                        .limit(3)
                        .forEach(queryCount -> runAndPrintRow(
                                queryCount,
                                options.createParameters(queryCount, 1, 1, predicateKind, SMALL_VOCABULARY_SIZE),
                                new Plot("", "", "", ALGORITHM_LABELS),
                                new Plot("", "", "", ALGORITHM_LABELS)));
            }
        }

        private void compareTreeWithWordIndex() {
            report.printLine("%nWhat the tree adds to word indexing (the indexed model): cost, and items a second");
            report.printLine("%-12s %9s %24s %24s", "", "queries", "word index alone", "with the VCB tree");
            for (PredicateKind predicateKind : PredicateKind.values()) {
                for (int queryCount : getQueryCounts(10_000, 100_000)) {
                    Map<String, FactorizationRun> runs = runAlgorithms(
                            options.createParameters(queryCount, 1, 1, predicateKind, UNLIMITED_VOCABULARY),
                            List.of("none", "vcb"),
                            "indexed");
                    report.printLine(
                            "%-12s %,9d %s",
                            predicateKind.name().toLowerCase(Locale.ROOT),
                            queryCount,
                            runs.values().stream()
                                    .map(run -> String.format(
                                            Locale.ROOT, "%,12.0f %,11.0f", run.measuredCost(), run.itemsPerSecond()))
                                    .collect(joining(" ")));
                }
            }
        }

        private void printHeading(String title, String parameterName) {
            report.printLine(
                    "%n%s (the scan model): measured tests for each item, and milliseconds to optimize", title);
            report.printLine("%9s %20s %20s %20s %20s", parameterName, "no sharing", "STA", "VCA", "VCB");
        }

        private Map<String, FactorizationRun> runAndPrintRow(
                int parameterValue, Workload.Parameters parameters, Plot costPlot, Plot timePlot) {
            Map<String, FactorizationRun> runs = runAlgorithms(parameters, ALGORITHMS, "scan");
            StringBuilder cells = new StringBuilder();
            for (String algorithm : ALGORITHMS) {
                FactorizationRun run = runs.get(algorithm);
                cells.append(
                        run == null
                                ? " %20s".formatted("rejected")
                                : String.format(
                                        Locale.ROOT, " %,10.1f %,9.1f", run.measuredCost(), 1e3 * run.seconds()));
                if (run != null) {
                    String label = ALGORITHM_LABELS.get(ALGORITHMS.indexOf(algorithm));
                    costPlot.addPoint(label, parameterValue, run.measuredCost());
                    timePlot.addPoint(label, parameterValue, algorithm.equals("none") ? 0 : 1e3 * run.seconds());
                }
            }
            report.printLine("%,9d%s", parameterValue, cells);
            FactorizationRun vca = requireNonNull(runs.get("vca"));
            Optional.ofNullable(runs.get("sta")).ifPresent(sta -> {
                costRatiosToSta.add(vca.measuredCost() / sta.measuredCost());
                speedupsOverSta.add(sta.seconds() / vca.seconds());
            });
            return runs;
        }

        private Map<String, FactorizationRun> runAlgorithms(
                Workload.Parameters parameters, List<String> algorithms, String costModel) {
            Workload workload = parameters.generateWorkload(corpus);
            Map<String, FactorizationRun> runs = new LinkedHashMap<>();
            algorithms.forEach(algorithm -> FactorizationRun.run(workload, algorithm, costModel, seconds)
                    .ifPresent(run -> runs.put(algorithm, run)));
            if (runs.values().stream()
                            .map(FactorizationRun::checksum)
                            .distinct()
                            .count()
                    > 1) {
                throw new RosesException("the algorithms' plans give different results for " + parameters);
            }
            // Without sharing, the scan model's cost is an exact count, not an estimate.
            runs.entrySet().stream()
                    .filter(run -> costModel.equals("indexed") || !run.getKey().equals("none"))
                    .map(Map.Entry::getValue)
                    .forEach(run -> {
                        estimatePlot.addPoint(IDENTITY_SERIES, run.measuredCost(), run.measuredCost());
                        estimatePlot.addPoint(costModel, run.measuredCost(), run.estimatedCost());
                        estimateErrors.add(100 * Math.abs(run.estimatedCost() / run.measuredCost() - 1));
                    });
            return runs;
        }

        private void writePlot(Plot plot, String fileName, String connectedSeries) {
            if (plotDirectory != null) {
                plot.writePng(plotDirectory.resolve(fileName + ".png"), connectedSeries);
            }
        }
    }
}
