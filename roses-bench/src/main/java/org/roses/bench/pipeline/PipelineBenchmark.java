package org.roses.bench.pipeline;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.Report;
import org.roses.bench.measure.TempDirectory;
import org.roses.core.RosesException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/**
 * Compares ROSES with {@link BaselinePipeline}. The two run one after the other, with the same warm-up documents and
 * the same timed documents.
 */
@Command(name = "pipeline", description = "Fetch, read, match and store, against Rome with Lucene Monitor and SQLite.")
public final class PipelineBenchmark implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private IngestOptions options = new IngestOptions();

    @Override
    public Integer call() throws IOException, SQLException, InterruptedException {
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "pipeline");
        IngestRun ingestRun = options.createRun(1);
        try (FakeFeedServer feedServer = ingestRun.feedServer()) {
            // An extra run warms up the JIT compiler. The peer needs none, because its warm-up takes many times as
            // long.
            measureRoses(ingestRun, report, "JIT warm-up");
            IngestRun.Result rosesResult = measureRoses(ingestRun, report, "ROSES");
            feedServer.setRound(0);
            IngestRun.Result peerResult = measurePeer(ingestRun);
            if (!rosesResult.itemIdsByFeed().equals(peerResult.itemIdsByFeed())) {
                throw new RosesException("the results of ROSES and the peer differ");
            }
            report.printLine(
                    "The peer: %,.0f items a second. The %,d feeds that were compared have the same %,d items.",
                    ingestRun.getItemCount() / peerResult.seconds(),
                    rosesResult.itemIdsByFeed().size(),
                    rosesResult.itemIdsByFeed().stream().mapToInt(Set::size).sum());
            report.printResult(
                    "items a second",
                    ingestRun.getItemCount() / rosesResult.seconds(),
                    ingestRun.getItemCount() / peerResult.seconds(),
                    peerResult.seconds() / rosesResult.seconds());
        }
        return 0;
    }

    /** The measured time includes updating the word index, which the peer does not have. */
    private static IngestRun.Result measureRoses(IngestRun ingestRun, Report report, String label)
            throws IOException, InterruptedException {
        IngestRun.Result result = ingestRun.measureSingleEngine();
        report.printLine(
                "%s: %,.0f items a second, or %,.0f if only the results are waited for.",
                label,
                ingestRun.getItemCount() / result.seconds(),
                ingestRun.getItemCount() / result.readableSeconds());
        return result;
    }

    private static IngestRun.Result measurePeer(IngestRun ingestRun) throws IOException, SQLException {
        try (TempDirectory tempDirectory = new TempDirectory();
                BaselinePipeline peer = new BaselinePipeline(
                        ingestRun.workload(), tempDirectory.path().resolve("peer.db"))) {
            peer.ingestFeeds(ingestRun.feedServer(), ingestRun.warmUpRounds());
            double seconds =
                    Measurements.measureSeconds(() -> peer.ingestFeeds(ingestRun.feedServer(), ingestRun.rounds()));
            List<Set<String>> itemIdsByFeed = new ArrayList<>();
            for (int feedId : ingestRun.getComparedFeedIds().toArray()) {
                itemIdsByFeed.add(Set.copyOf(peer.getItemIds(feedId)));
            }
            return new IngestRun.Result(seconds, seconds, itemIdsByFeed);
        }
    }
}
