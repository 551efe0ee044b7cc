package org.roses.bench.refresh;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.Report;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Measures item delay and missed items for a given request budget. */
@Command(
        name = "refresh",
        description = "Simulate polling skewed, bursty sources, against uniform polling and Miniflux's policy.")
public final class RefreshBenchmark implements Callable<Integer> {
    private static final long START_MILLIS =
            Instant.parse("2026-06-01T00:00:00Z").toEpochMilli();
    private static final long HISTORY_MILLIS = 60 * SimulatedSource.DAY_MILLIS;
    private static final long WARM_UP_MILLIS = 3 * SimulatedSource.DAY_MILLIS;

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(1);

    @Option(names = "--sources", paramLabel = "N", description = "The number of sources. Each is read by one feed.")
    private int sourceCount = 2_000;

    @Option(names = "--days", paramLabel = "N", description = "The measured period, after a warm-up of three days.")
    private int days = 10;

    @Option(names = "--minutes", paramLabel = "N", description = "The budget, as the interval of uniform polling.")
    private int intervalMinutes = 15;

    @Override
    public Integer call() {
        if (sourceCount < 1 || days < 1 || intervalMinutes < 1) {
            throw new RosesException("--sources, --days and --minutes must be at least 1");
        }
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "refresh");
        long endMillis = START_MILLIS + WARM_UP_MILLIS + days * SimulatedSource.DAY_MILLIS;
        Random random = new Random(options.getSeed());
        List<SimulatedSource> simulatedSources = Stream.generate(
                        () -> SimulatedSource.generateSource(random, START_MILLIS - HISTORY_MILLIS, endMillis))
                .limit(sourceCount)
                .toList();
        long[] itemCounts = simulatedSources.stream()
                .mapToLong(simulatedSource -> simulatedSource.timestamps().size())
                .sorted()
                .toArray();
        report.printLine(
                "%,d sources, of which 17%% make %.0f%% of the items",
                sourceCount,
                100.0
                        * Arrays.stream(itemCounts, sourceCount * 83 / 100, sourceCount)
                                .sum()
                        / Arrays.stream(itemCounts).sum());
        Supplier<PollingSimulation> simulationFactory =
                () -> new PollingSimulation(simulatedSources, START_MILLIS, START_MILLIS + WARM_UP_MILLIS, endMillis);

        PollingSimulation.Result rosesResult = reportResult(
                report,
                "roses",
                "ROSES",
                simulationFactory
                        .get()
                        .runRoses(Settings.defaults().with(Setting.POLL_INTERVAL, intervalMinutes + " minutes")));
        PollingSimulation.Result uniformResult = reportResult(
                report,
                "uniform",
                "Uniform, as many requests",
                simulationFactory.get().runUniform(rosesResult.requestsPerHour()));
        PollingSimulation.Result minifluxResult = reportResult(
                report, "miniflux", "Miniflux's policy", simulationFactory.get().runMiniflux());
        Settings minifluxBudgetSettings = Settings.defaults()
                .with(Setting.POLL_BUDGET, Long.toString(Math.max(1, Math.round(minifluxResult.requestsPerHour()))))
                .with(Setting.MAX_INTERVAL, "24 hours");
        reportResult(
                report,
                "rosesAsFew",
                "ROSES, with that budget",
                simulationFactory.get().runRoses(minifluxBudgetSettings));
        report.printResult(
                "minutes of mean delay",
                rosesResult.delayMinutes(),
                uniformResult.delayMinutes(),
                uniformResult.delayMinutes() / rosesResult.delayMinutes());
        return 0;
    }

    private static PollingSimulation.Result reportResult(
            Report report, String name, String label, PollingSimulation.Result result) {
        report.printLine(
                "%-26s %,7.0f requests an hour, mean delay %6.1f minutes, %,d of %,d items missed",
                label,
                result.requestsPerHour(),
                result.delayMinutes(),
                result.missedCount(),
                result.foundCount() + result.missedCount());
        report.put(name + "RequestsPerHour", result.requestsPerHour())
                .put(name + "DelayMinutes", result.delayMinutes())
                .put(name + "Missed", (double) result.missedCount());
        return result;
    }
}
