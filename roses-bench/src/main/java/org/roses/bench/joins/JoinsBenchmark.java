package org.roses.bench.joins;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roses.bench.measure.Report;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.RosesException;
import org.roses.core.item.StreamItem;
import org.roses.core.text.TokenizedText;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Measures main items per second for each kind of join, on one thread. */
@Command(name = "joins", description = "Join items with a large window, against nested loops over pre-analysed items.")
public final class JoinsBenchmark implements Callable<Integer> {
    /**
     * A join condition or a {@code distinct} clause. {@code SHARED} is used by {@code --queries} feeds, each with its
     * own filter.
     */
    enum JoinCase {
        SIMILAR("title similar window.title"),
        MERGING("title similar window.title"),
        EQUALITY("link = window.link"),
        CONTAINS("title contains window.title"),
        CONTAINED("window.title contains title"),
        DISTINCT("distinct on link"),
        RESEMBLING("distinct on similar title"),
        SHARED("title similar window.title");

        final String text;

        JoinCase(String text) {
            this.text = text;
        }
    }

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(1_000);

    @Option(
            names = "--cases",
            paramLabel = "CASE",
            split = ",",
            description = "The cases to run. The first case determines the ratio.")
    private List<JoinCase> cases = List.of(JoinCase.values());

    @Option(names = "--window", paramLabel = "N", description = "The window size in items.")
    private int windowSize = 100_000;

    @Option(names = "--items", paramLabel = "N", description = "The number of timed main items.")
    private int pairCount = 120_000;

    @Option(names = "--seconds", paramLabel = "X", description = "The peer's time limit per round.")
    private double seconds = 1;

    @Override
    public Integer call() {
        if (windowSize < 1 || pairCount < 60) {
            throw new RosesException("--window must be at least 1, and --items at least 60");
        }
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "joins");

        // The extra quarter also fills the window of a distinct, which drops some items.
        List<StreamItem> streamItems = TitleGenerator.generateTitles(
                options.loadCorpus(), windowSize + windowSize / 4, pairCount, windowSize, options.getSeed());
        JoinRun joinRun = new JoinRun(streamItems, windowSize, pairCount);
        report.printLine(
                "A window of %,d items, and %,d main items. Rates are main items a second.", windowSize, pairCount);
        report.put("window", windowSize);

        // A warm-up run for the JIT compiler.
        runCase(cases.get(0), joinRun);
        Map<JoinCase, JoinRun.Result> results = new EnumMap<>(JoinCase.class);
        for (JoinCase joinCase : cases) {

            results.put(joinCase, runCase(joinCase, joinRun));
            printResult(report, joinCase, requireNonNull(results.get(joinCase)));
        }
        JoinRun.Result primaryResult = requireNonNull(results.get(cases.get(0)));
        report.printResult(
                "main items a second", primaryResult.rosesRate(), primaryResult.peerRate(), primaryResult.getRatio());
        return 0;
    }

    private JoinRun.Result runCase(JoinCase joinCase, JoinRun joinRun) {
        List<StreamItem> streamItems = joinRun.streamItems();
        PairPredicate predicate = switch (joinCase) {
            case SIMILAR, SHARED -> new PairPredicate.Similar(streamItems, 0.5);
            case MERGING -> new PairPredicate.SimilarByMerge(streamItems, 0.5);
            case EQUALITY, DISTINCT -> new PairPredicate.SameLink(streamItems);
            case CONTAINS, CONTAINED -> new PairPredicate.ContainsPhrase(streamItems, joinCase == JoinCase.CONTAINED);
            case RESEMBLING -> new PairPredicate.SimilarDuplicate(streamItems);
        };
        return joinCase == JoinCase.DISTINCT || joinCase == JoinCase.RESEMBLING
                ? joinRun.measureDistinct(joinCase.text, predicate, seconds)
                : joinRun.measureJoin(
                        joinCase.text,
                        predicate,
                        joinCase == JoinCase.SHARED ? getMostFrequentWords(streamItems) : List.of(""),
                        seconds);
    }

    /** Returns one frequent word per feed, so that most items match several feeds. */
    private List<String> getMostFrequentWords(List<StreamItem> streamItems) {
        Map<String, Long> wordCounts = streamItems.stream()
                .limit(windowSize)
                .flatMap(streamItem -> TokenizedText.of(streamItem.item().title()).toList().stream())
                .collect(Collectors.groupingBy(word -> word, TreeMap::new, Collectors.counting()));
        List<String> words = wordCounts.keySet().stream()
                .sorted(Comparator.comparing(wordCounts::get, Comparator.reverseOrder()))
                .toList();
        return IntStream.range(0, options.getQueryCount())
                .mapToObj(feedId -> words.get(feedId % words.size()))
                .toList();
    }

    private void printResult(Report report, JoinCase joinCase, JoinRun.Result result) {
        String name = joinCase.name().toLowerCase(Locale.ROOT);
        String label = switch (joinCase) {
            case SHARED -> options.getQueryCount() + " feeds on one window";
            case MERGING -> "similar, against merging sets";
            default -> joinCase.text;
        };
        report.printLine(
                "%-29s ROSES %,8.0f, nested loop %,7.0f: %6.1f times. %.2f annotations per item, %.0f%% rejected, %.0f MB",
                label,
                result.rosesRate(),
                result.peerRate(),
                result.getRatio(),
                result.matchesPerItem(),
                100 * result.rejectedFraction(),
                result.heapMegabytes());
        report.put(name + "Roses", result.rosesRate())
                .put(name + "Peer", result.peerRate())
                .put(name + "Ratio", result.getRatio());
    }
}
