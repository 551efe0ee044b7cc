package org.roses.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import org.roses.bench.factorization.FactorizationBenchmark;
import org.roses.bench.joins.JoinsBenchmark;
import org.roses.bench.matching.MatchingBenchmark;
import org.roses.bench.pipeline.ClusterBenchmark;
import org.roses.bench.pipeline.PipelineBenchmark;
import org.roses.bench.pipeline.RestartBenchmark;
import org.roses.bench.preview.PreviewBenchmark;
import org.roses.bench.pulls.PullsBenchmark;
import org.roses.bench.reading.ReadingBenchmark;
import org.roses.bench.refresh.RefreshBenchmark;
import org.roses.bench.serving.ServingBenchmark;
import org.roses.bench.subscriptions.SubscriptionsBenchmark;
import org.roses.bench.workload.GenerateCommand;
import org.roses.core.RosesException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code roses-bench/run}. */
@Command(
        name = "roses-bench/run",
        description =
                "Runs ROSES and a peer on the same workload. The last line is JSON, with a ratio that is above 1 if ROSES performs better.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        showDefaultValues = true,
        subcommands = {
            MatchingBenchmark.class,
            FactorizationBenchmark.class,
            ReadingBenchmark.class,
            RefreshBenchmark.class,
            JoinsBenchmark.class,
            PreviewBenchmark.class,
            PipelineBenchmark.class,
            RestartBenchmark.class,
            ClusterBenchmark.class,
            PullsBenchmark.class,
            ServingBenchmark.class,
            SubscriptionsBenchmark.class,
            GenerateCommand.class
        })
public final class Bench {
    public static void main(String[] arguments) {
        System.exit(run(new PrintWriter(System.out, true, UTF_8), arguments));
    }

    static int run(PrintWriter out, String... arguments) {
        return new CommandLine(new Bench())
                .setOut(out)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((exception, command, parseResult) -> {
                    if (!(exception instanceof RosesException)) {
                        throw exception;
                    }
                    command.getErr().println("roses-bench: " + exception.getMessage());
                    return 2;
                })
                .execute(arguments);
    }
}
