package org.roses.bench.preview;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.ApiClient;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.Report;
import org.roses.bench.measure.TempDirectory;
import org.roses.bench.workload.Formula;
import org.roses.bench.workload.PredicateKind;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.core.catalog.Catalog;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import org.roses.core.syntax.Script;
import org.roses.server.Roses;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Measures the latency of {@code POST /api/preview} from a client on the same machine. */
@Command(
        name = "preview",
        description = "Preview word predicates over many stored items, against a scan of them in memory.")
public final class PreviewBenchmark implements Callable<Integer> {
    private static final int ITEMS_PER_SOURCE = 2_000;

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(200);

    @Option(names = "--items", paramLabel = "N", description = "The number of stored items.")
    private int itemCount = 1_000_000;

    @Option(names = "--shape", paramLabel = "SHAPE", description = "conjunctive, complex or mix.")
    private PredicateKind predicateKind = PredicateKind.CONJUNCTIVE;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (itemCount < 1) {
            throw new RosesException("--items must be at least 1");
        }
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "preview");
        CorpusFeedFiles feedFiles =
                new CorpusFeedFiles(options.loadCorpus(), itemCount, 1 + (itemCount - 1) / ITEMS_PER_SOURCE);
        try (TempDirectory tempDirectory = new TempDirectory();
                Roses roses = Roses.builder()
                        .settings(tempDirectory.createSettings())
                        .scripts(feedFiles.writeFiles(tempDirectory.path()))
                        .start()) {
            long startNanos = System.nanoTime();
            IntStream.range(0, feedFiles.sourceCount()).forEach(sourceId -> roses.refresh("s" + sourceId));
            new ApiClient(roses).awaitIndex();
            report.printLine(
                    "%,d items of %,d sources read, stored and indexed in %.1f s",
                    itemCount, feedFiles.sourceCount(), (System.nanoTime() - startNanos) / 1e9);
            compareWithScan(roses, feedFiles, report);
        }
        return 0;
    }

    /** The peer analyses each article once, regardless of repetitions, and only counts matches. */
    private void compareWithScan(Roses roses, CorpusFeedFiles feedFiles, Report report)
            throws IOException, InterruptedException {
        Source source = new Source(new Location.File(Path.of("")), List.of(), SourceOptions.NONE);
        List<AnalysedItem> analysedItems = IntStream.range(
                        0, feedFiles.corpus().articles().size())
                .mapToObj(itemIndex -> new AnalysedItem(feedFiles.createStreamItem(itemIndex), source))
                .toList();
        DoubleArrayList rosesMillis = new DoubleArrayList();
        DoubleArrayList peerMillis = new DoubleArrayList();
        ApiClient apiClient = new ApiClient(roses);
        int partialCount = 0;
        for (Formula formula : options.createParameters(options.getQueryCount(), 1, 1, predicateKind, Integer.MAX_VALUE)
                .generateWorkload(feedFiles.corpus())
                .formulas()) {
            long startNanos = System.nanoTime();
            String responseBody = apiClient.sendRequest(
                    HttpRequest.newBuilder()
                            .POST(HttpRequest.BodyPublishers.ofString(
                                    "create feed f from everything where " + formula)),
                    "/api/preview");
            rosesMillis.add((System.nanoTime() - startNanos) / 1e6);
            Predicate predicate = toPredicate(formula);
            startNanos = System.nanoTime();
            long matchCount = IntStream.range(0, itemCount)
                    .filter(itemIndex -> predicate.test(analysedItems.get(itemIndex % analysedItems.size())))
                    .count();
            peerMillis.add((System.nanoTime() - startNanos) / 1e6);
            JsonNode preview = new ObjectMapper().readTree(responseBody);
            JsonNode steps = preview.get("steps");
            if (preview.get("partial").asBoolean()) {
                partialCount++;
            } else if (steps.get(steps.size() - 1).get("kept").asLong() != matchCount
                    || preview.get("results").size() != Math.min(20, matchCount)) {
                throw new RosesException("ROSES and the scan disagree on " + formula);
            }
        }
        double rosesMedian = Measurements.getPercentile(rosesMillis, 50);
        double peerMedian = Measurements.getPercentile(peerMillis, 50);
        report.printLine(
                "%d previews, %d of them partial: median %.1f ms, 95th percentile %.1f ms, the first %.1f ms, the longest %.1f ms. A scan: %.1f ms",
                rosesMillis.size(),
                partialCount,
                rosesMedian,
                Measurements.getPercentile(rosesMillis, 95),
                rosesMillis.getDouble(0),
                Measurements.getPercentile(rosesMillis, 100),
                peerMedian);
        report.put("items", itemCount)
                .put("partial", partialCount)
                .put("p95Millis", Measurements.getPercentile(rosesMillis, 95))
                .put("firstMillis", rosesMillis.getDouble(0));
        report.printResult("milliseconds", rosesMedian, peerMedian, peerMedian / rosesMedian);
    }

    private static Predicate toPredicate(Formula formula) {
        Script script =
                new Script("generated", "create feed f from 's' where " + formula, Path.of(""), Script.Owner.FILE);
        return ((PlanNode.Filter)
                        new Catalog(Map.of()).analyzePreview(script).feed().expression())
                .predicate();
    }
}
