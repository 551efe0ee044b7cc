package org.roses.bench.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.ApiClient;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.Report;
import org.roses.bench.measure.TempDirectory;
import org.roses.cluster.LocalBroker;
import org.roses.core.RosesException;
import org.roses.server.Roses;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/**
 * Runs the pipeline benchmark's workload in a single engine, then in clusters of one and two nodes. The broker runs on
 * the same machine.
 */
@Command(
        name = "cluster",
        description = "One node of a cluster against a single engine, and how two nodes share the work.")
public final class ClusterBenchmark implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private IngestOptions options = new IngestOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "cluster");
        IngestRun ingestRun = options.createRun(FakeFeedServer.SOURCE_COUNT);
        try (FakeFeedServer _ = ingestRun.feedServer()) {
            // Each side is timed in its second run, after JIT warm-up.
            ingestRun.measureSingleEngine();
            IngestRun.Result singleEngineResult = ingestRun.measureSingleEngine();
            report.printLine(
                    "A single engine: %,.0f items a second.", ingestRun.getItemCount() / singleEngineResult.seconds());
            try (TempDirectory tempDirectory = new TempDirectory();
                    LocalBroker broker = new LocalBroker(tempDirectory.path())) {
                IngestRun.Result twoNodeResult = measureCluster(2, ingestRun, broker, report);
                IngestRun.Result oneNodeResult = measureCluster(1, ingestRun, broker, report);
                measureSinglePartitionJoin(ingestRun, broker, report);
                if (!oneNodeResult.itemIdsByFeed().equals(singleEngineResult.itemIdsByFeed())
                        || !twoNodeResult.itemIdsByFeed().equals(singleEngineResult.itemIdsByFeed())) {
                    throw new RosesException("the results of the cluster and the single engine differ");
                }
                report.printLine(
                        "The %,d feeds that were compared have the same %,d items in all three.",
                        oneNodeResult.itemIdsByFeed().size(),
                        oneNodeResult.itemIdsByFeed().stream()
                                .mapToInt(Set::size)
                                .sum());
                report.printResult(
                        "items a second",
                        ingestRun.getItemCount() / oneNodeResult.seconds(),
                        ingestRun.getItemCount() / singleEngineResult.seconds(),
                        singleEngineResult.seconds() / oneNodeResult.seconds());
            }
        }
        return 0;
    }

    private static IngestRun.Result measureCluster(
            int nodeCount, IngestRun ingestRun, LocalBroker broker, Report report)
            throws IOException, InterruptedException {
        ingestRun.feedServer().setRound(0);
        try (EmbeddedCluster cluster = new EmbeddedCluster("of-" + nodeCount, nodeCount, broker)) {
            cluster.getFirstNode().execute(ingestRun.createScript());
            StageCpuTimes cpuTimes = new StageCpuTimes(broker.getProcess());
            IngestRun.Result result = ingestRun.measureRate(cluster.getFirstNode(), cpuTimes::start);
            report.printLine(
                    "%d %s: %,.0f items a second. Microseconds for an item: %s.",
                    nodeCount,
                    nodeCount == 1 ? "node" : "nodes",
                    ingestRun.getItemCount() / result.seconds(),
                    cpuTimes.formatPerItem(ingestRun.getItemCount()));
            if (nodeCount > 1) {
                double totalItemCount =
                        (double) (ingestRun.warmUpRounds() + ingestRun.rounds()) * FakeFeedServer.ITEMS_PER_ROUND;
                for (Roses node : cluster.getNodes()) {
                    report.printLine(
                            "  One node polled and filtered %.1f%% of the items.",
                            100 * new ApiClient(node).getMetric("roses_items_total{kind=\"new\"}") / totalItemCount);
                }
            } else {
                ingestRun.pollSources(cluster.getFirstNode(), ingestRun.rounds());
                cpuTimes.start();
                ingestRun.pollSources(cluster.getFirstNode(), ingestRun.rounds());
                report.printLine(
                        "  Per requested poll with a 304 response: %s.",
                        cpuTimes.formatPerItem((double) ingestRun.rounds() * FakeFeedServer.SOURCE_COUNT));
            }
            return result;
        }
    }

    /** All items go through one partition, on both sides of one join. */
    private static void measureSinglePartitionJoin(IngestRun ingestRun, LocalBroker broker, Report report)
            throws IOException, InterruptedException {
        ingestRun.feedServer().setRound(0);
        try (EmbeddedCluster cluster = new EmbeddedCluster("join", 1, broker)) {
            Roses node = cluster.getFirstNode();
            node.execute(ingestRun.createRegistrationScript());
            ingestRun.runWarmUp(node);
            String allSources = IntStream.range(0, FakeFeedServer.SOURCE_COUNT)
                    .mapToObj(sourceId -> "s" + sourceId)
                    .collect(joining(" | "));
            double backfillSeconds = Measurements.measureSeconds(() -> node.execute(
                    "create feed hot from %s join last 5000 items on %1$s with [title similar window.title]"
                            .formatted(allSources)));
            StageCpuTimes cpuTimes = new StageCpuTimes(broker.getProcess());
            cpuTimes.start();
            double seconds = Measurements.measureSeconds(() -> ingestRun.pollSources(node, ingestRun.rounds()));
            report.printLine(
                    "One join of all items: backfilled from %,d items in %.1f s, then %,.0f items a second. Microseconds for an item: %s.",
                    ingestRun.warmUpRounds() * FakeFeedServer.ITEMS_PER_ROUND,
                    backfillSeconds,
                    ingestRun.getItemCount() / seconds,
                    cpuTimes.formatPerItem(ingestRun.getItemCount()));
        }
    }
}
