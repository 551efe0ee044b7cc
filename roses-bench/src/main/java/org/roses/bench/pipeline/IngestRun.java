package org.roses.bench.pipeline;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.roses.bench.measure.ApiClient;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.TempDirectory;
import org.roses.bench.workload.Workload;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.item.Item;
import org.roses.core.settings.Setting;
import org.roses.server.Roses;

/**
 * A run in which an engine or a cluster polls {@code feedServer}: {@code warmUpRounds} untimed rounds, then
 * {@code rounds} timed rounds.
 */
record IngestRun(Workload workload, FakeFeedServer feedServer, int warmUpRounds, int rounds) {
    private static final int MAX_COMPARED_FEEDS = 1_000;

    /**
     * The duration of a run, and the item ids of the compared feeds.
     *
     * @param readableSeconds the time until the results were readable
     * @param seconds the time including the update of the word index
     */
    record Result(double readableSeconds, double seconds, List<Set<String>> itemIdsByFeed) {}

    double getItemCount() {
        return (double) rounds * FakeFeedServer.ITEMS_PER_ROUND;
    }

    IntStream getComparedFeedIds() {
        return IntStream.range(
                0, Math.min(MAX_COMPARED_FEEDS, workload.formulas().size()));
    }

    String createRegistrationScript() {
        return Pattern.compile("\"s(\\d+)\\.rss\" as s\\d+")
                .matcher(workload.createRegistrationScript())
                .replaceAll(
                        match -> "'" + feedServer.getUrl(Integer.parseInt(match.group(1))) + "' as s$1 every 1 day");
    }

    String createScript() {
        return createRegistrationScript() + workload.createFeedScript();
    }

    Result measureSingleEngine() throws IOException, InterruptedException {
        feedServer.setRound(0);
        try (TempDirectory tempDirectory = new TempDirectory();
                Roses roses = Roses.builder()
                        .settings(tempDirectory.createSettings().with(Setting.HOST_CONCURRENCY, "200"))
                        .scripts(Files.writeString(tempDirectory.path().resolve("feeds.roses"), createScript()))
                        .start()) {
            return measureRate(roses, () -> {});
        }
    }

    /** Requires the script to be loaded. Runs {@code afterWarmUp} immediately before timing starts. */
    Result measureRate(Roses roses, Runnable afterWarmUp) throws IOException, InterruptedException {
        runWarmUp(roses);
        afterWarmUp.run();
        long startNanos = System.nanoTime();
        double readableSeconds = Measurements.measureSeconds(() -> pollSources(roses, rounds));
        new ApiClient(roses).awaitIndex();
        return new Result(readableSeconds, (System.nanoTime() - startNanos) / 1e9, readItemIds(roses));
    }

    void runWarmUp(Roses roses) throws IOException, InterruptedException {
        FakeFeedServer.pollAllSources(1, FakeFeedServer.SOURCE_COUNT, sourceId -> roses.awaitFirstRead("s" + sourceId));
        pollSources(roses, warmUpRounds - 1);
        new ApiClient(roses).awaitIndex();
    }

    /** Polls each source {@code roundCount} times. */
    void pollSources(Roses roses, int roundCount) {
        FakeFeedServer.pollAllSources(roundCount, FakeFeedServer.SOURCE_COUNT, sourceId -> {
            String error = roses.refresh("s" + sourceId).error();
            if (!error.isEmpty()) {
                throw new RosesException(error);
            }
        });
    }

    private List<Set<String>> readItemIds(Roses roses) {
        return getComparedFeedIds()
                .mapToObj(feedId -> Set.copyOf(Lists.map(roses.read("q" + feedId, Integer.MAX_VALUE), Item::id)))
                .toList();
    }
}
