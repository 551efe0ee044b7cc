package org.roses.bench.reading;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.roses.acquisition.identity.ItemChangeDetector;
import org.roses.acquisition.reading.DocumentReader;
import org.roses.acquisition.reading.FeedParseException;
import org.roses.bench.measure.Measurements;
import org.roses.bench.measure.Report;
import org.roses.bench.workload.Corpus;
import org.roses.bench.workload.FeedCorpusReader;
import org.roses.bench.workload.WorkloadOptions;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Measures parsed items per second on one thread. ROSES additionally detects new items and resolves links.
 */
@Command(
        name = "reading",
        description = "Parse documents into items with dates and visible text, against Rome with its defaults.")
public final class ReadingBenchmark implements Callable<Integer> {
    private static final int ROUNDS = 5;
    private static final ByteBuffer NO_FINGERPRINTS = ByteBuffer.allocate(0);
    private static final Source SOURCE = new Source(
            Location.Remote.parse("https://news.example/feed.xml").orElseThrow(), List.of(), SourceOptions.NONE);

    @Spec
    private @Nullable CommandSpec command;

    @Mixin
    private WorkloadOptions options = new WorkloadOptions(1);

    @Option(
            names = "--seconds",
            paramLabel = "X",
            description = "The duration of one timed round. The warm-up takes five times as long.")
    private double seconds = 1;

    /** A document, and the fingerprints of the items previously seen in its source. */
    @SuppressWarnings("ArrayRecordComponent") // The array is only passed through.
    private record ParseInput(byte[] document, ByteBuffer fingerprints, int itemCount) {}

    private record Rates(double rosesRate, double peerRate) {}

    @Override
    public Integer call() {
        Report report = new Report(requireNonNull(command).commandLine().getOut(), "reading");
        Corpus corpus = options.loadPlainTextCorpus();
        List<ParseInput> initialInputs = new ArrayList<>();
        List<ParseInput> repeatInputs = new ArrayList<>();
        for (int firstIndex = 1;
                firstIndex <= corpus.articles().size();
                firstIndex += FeedDocuments.ITEMS_PER_DOCUMENT) {
            ParseInput input = new ParseInput(
                    FeedDocuments.createRss(corpus, firstIndex), NO_FINGERPRINTS, FeedDocuments.ITEMS_PER_DOCUMENT);
            ParseInput nextInput = new ParseInput(
                    FeedDocuments.createRss(corpus, firstIndex - 1),
                    parseWithRoses(input).fingerprints(),
                    FeedDocuments.ITEMS_PER_DOCUMENT);
            verifySameItems(input, FeedDocuments.ITEMS_PER_DOCUMENT);
            verifySameItems(nextInput, 1);
            initialInputs.add(input);
            repeatInputs.add(nextInput);
        }
        Rates primaryRates = measureRates("All 50 items new", "first", initialInputs, report);
        measureRates("1 item of 50 new", "repeat", repeatInputs, report);
        Path feedDirectory = options.getFeedDirectory().orElse(null);
        if (feedDirectory != null) {
            List<ParseInput> realInputs = FeedCorpusReader.readDocuments(feedDirectory).stream()
                    .flatMap(document -> createInputIfBothParse(document).stream())
                    .toList();
            if (realInputs.isEmpty()) {
                throw new RosesException(
                        feedDirectory + ": the directory contains no feed that both ROSES and Rome can parse");
            }
            measureRates(
                    realInputs.size() + " real feeds with "
                            + realInputs.stream()
                                    .mapToInt(ParseInput::itemCount)
                                    .sum() + " items",
                    "real",
                    realInputs,
                    report);
        }
        report.printResult(
                "items a second",
                primaryRates.rosesRate(),
                primaryRates.peerRate(),
                primaryRates.rosesRate() / primaryRates.peerRate());
        return 0;
    }

    private static PollResult.ItemChanges parseWithRoses(ParseInput input) {
        ItemChangeDetector changeDetector = new ItemChangeDetector(SOURCE, input.fingerprints(), 0);
        return changeDetector.detectChanges(
                DocumentReader.read(
                        input.document(), "", Optional.empty(), changeDetector.getKnownHashes(), SOURCE.location()),
                false,
                false);
    }

    private static void verifySameItems(ParseInput input, int newItemCount) {
        List<RomeReader.ParsedItem> rosesItems = Lists.map(
                parseWithRoses(input).newItems(),
                item -> new RomeReader.ParsedItem(item.title(), item.getBody().text(), item.published()));
        if (!rosesItems.equals(
                RomeReader.parseItems(input.document()).orElseThrow().subList(0, newItemCount))) {
            throw new RosesException("ROSES and Rome disagree on the document that starts with: "
                    + rosesItems.get(0).title());
        }
    }

    /** On real feeds, ROSES and Rome differ in details by design, so only their item counts must be equal. */
    private static Optional<ParseInput> createInputIfBothParse(byte[] document) {
        try {
            int itemCount = parseWithRoses(new ParseInput(document, NO_FINGERPRINTS, 0))
                    .newItems()
                    .size();
            return RomeReader.parseItems(document)
                    .filter(romeItems -> itemCount > 0 && romeItems.size() == itemCount)
                    .map(romeItems -> new ParseInput(document, NO_FINGERPRINTS, itemCount));
        } catch (FeedParseException exception) {
            return Optional.empty();
        }
    }

    private Rates measureRates(String label, String name, List<ParseInput> inputs, Report report) {
        int itemCount = inputs.stream().mapToInt(ParseInput::itemCount).sum();
        IntSupplier rosesStep = () -> inputs.stream()
                                .mapToInt(input ->
                                        parseWithRoses(input).newItems().size())
                                .sum()
                        > 0
                ? itemCount
                : 0;
        IntSupplier peerStep = () -> inputs.stream()
                .mapToInt(input ->
                        RomeReader.parseItems(input.document()).orElseThrow().size())
                .sum();
        Measurements.measureRate(ROUNDS * seconds, rosesStep);
        Measurements.measureRate(ROUNDS * seconds, peerStep);
        DoubleArrayList rosesRates = new DoubleArrayList();
        DoubleArrayList peerRates = new DoubleArrayList();
        for (int round = 0; round < ROUNDS; round++) {
            rosesRates.add(Measurements.measureRate(seconds, rosesStep));
            peerRates.add(Measurements.measureRate(seconds, peerStep));
        }
        Rates rates = new Rates(Measurements.getPercentile(rosesRates, 50), Measurements.getPercentile(peerRates, 50));
        report.printLine(
                "%s: ROSES %,.0f, Rome %,.0f items a second: %.1f times",
                label, rates.rosesRate(), rates.peerRate(), rates.rosesRate() / rates.peerRate());
        report.put(name + "Roses", rates.rosesRate())
                .put(name + "Peer", rates.peerRate())
                .put(name + "Ratio", rates.rosesRate() / rates.peerRate());
        return rates;
    }
}
