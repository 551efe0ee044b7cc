package org.roses.bench.pipeline;

import java.io.IOException;
import org.roses.bench.workload.PredicateKind;
import org.roses.bench.workload.Workload;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the benchmarks that poll a {@link FakeFeedServer}. */
final class IngestOptions {
    @Mixin
    private WorkloadOptions options = new WorkloadOptions(100_000);

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "The number of timed polls of each of 200 sources, with 50 new items per poll.")
    private int rounds = 20;

    @Option(names = "--warm-up", paramLabel = "N", description = "The number of untimed polls before the timed ones.")
    private int warmUpRounds = 15;

    /** The caller must close the run's feed server, which listens on {@code hostCount} hosts. */
    IngestRun createRun(int hostCount) throws IOException {
        if (rounds < 1 || warmUpRounds < 1) {
            throw new RosesException("--rounds and --warm-up must be at least 1");
        }
        Workload workload = options.createParameters(
                        options.getQueryCount(),
                        FakeFeedServer.SOURCE_COUNT,
                        0,
                        PredicateKind.CONJUNCTIVE,
                        Integer.MAX_VALUE)
                .generateWorkload(options.loadCorpus());
        return new IngestRun(
                workload,
                new FakeFeedServer(workload.corpus(), warmUpRounds + rounds, hostCount),
                warmUpRounds,
                rounds);
    }
}
