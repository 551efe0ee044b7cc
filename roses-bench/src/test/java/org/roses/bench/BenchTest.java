package org.roses.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.bench.workload.Corpus;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.fixtures.ExternalProcesses;
import org.roses.core.syntax.Script;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Runs each benchmark on a small workload to exercise its result check. No timing is asserted. */
@Tag("slow")
class BenchTest {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private static Path corpusFile;

    @BeforeAll
    static void writeCorpus(@TempDir Path directory) throws IOException {
        corpusFile = directory.resolve("corpus.jsonl");
        Files.write(
                corpusFile,
                Corpus.generateCorpus(3).articles().stream()
                        .limit(200)
                        .map(article -> MAPPER.valueToTree(article).toString())
                        .toList());
    }

    private static JsonNode runBenchmark(String... arguments) {
        StringWriter out = new StringWriter();
        String[] allArguments = Stream.concat(Stream.of(arguments), Stream.of("--corpus", corpusFile.toString()))
                .toArray(String[]::new);
        assertThat(Bench.run(new PrintWriter(out), allArguments)).isZero();
        List<String> lines = out.toString().lines().toList();
        return MAPPER.readTree(lines.getLast());
    }

    @ParameterizedTest
    @ValueSource(strings = {"conjunctive", "complex", "mix"})
    void rosesAndLuceneFindTheSameMatches(String shape) {
        JsonNode result =
                runBenchmark("matching", "--queries", "1500", "--shape", shape, "--passes", "2", "--seconds", "0.001");
        assertThat(result.get("matchesPerItem").asDouble()).isPositive();
        assertThat(result.propertyNames()).contains("roses", "peer", "ratio");
    }

    @Test
    void nginxServesSameBytesAndEveryStreamReceivesEveryItem() {
        ExternalProcesses.requireCommand("sh", "-c", "command -v nginx && command -v wrk");
        JsonNode result = runBenchmark(
                "serving", "--queries", "200", "--streams", "20", "--seconds", "1", "--rounds", "1", "--polls", "3");
        assertThat(result.get("events").asInt()).isEqualTo(2 * 20 * 3);
        assertThat(result.get("ratio").asDouble()).isPositive();
    }

    @Test
    void pipelineAndPeerStoreSameResults() {
        assertThat(runBenchmark("pipeline", "--queries", "100", "--rounds", "1", "--warm-up", "1")
                        .get("ratio")
                        .asDouble())
                .isPositive();
    }

    @Test
    void restartedServerServesSameItems(@TempDir Path directory) throws IOException {
        Path launcher = Files.writeString(
                directory.resolve("roses"),
                "#!/bin/sh\nexec '%s' -jar '%s' \"$@\"\n"
                        .formatted(
                                Path.of(System.getProperty("java.home"), "bin", "java"),
                                Path.of("../roses-server/target/roses.jar").toAbsolutePath()));
        assertThat(launcher.toFile().setExecutable(true)).isTrue();
        assertThat(runBenchmark(
                                "restart",
                                "--launcher",
                                launcher.toString(),
                                "--queries",
                                "100",
                                "--items",
                                "1",
                                "--http")
                        .propertyNames())
                .contains("killSeconds", "stopSeconds");
    }

    @Test
    void clusterAndSingleEngineStoreSameResults() {
        assertThat(runBenchmark("cluster", "--queries", "100", "--rounds", "1", "--warm-up", "1")
                        .get("ratio")
                        .asDouble())
                .isPositive();
    }

    @Test
    void allAlgorithmsFindTheSameMatchesAndSharingSavesTests() {
        assertThat(runBenchmark("factorization", "--queries", "100", "--seconds", "0.001")
                        .get("ratio")
                        .asDouble())
                .isGreaterThan(1);
    }

    @Test
    void joinResultsEqualNestedLoopResults() {
        assertThat(runBenchmark("joins", "--window", "1500", "--items", "600", "--queries", "50")
                        .propertyNames())
                .contains("roses", "peer", "ratio", "equalityRatio", "containsRatio", "resemblingRatio", "sharedRatio");
    }

    @Test
    void previewCountEqualsScanCount() {
        assertThat(runBenchmark("preview", "--items", "2500", "--queries", "30", "--shape", "mix")
                        .get("items")
                        .asInt())
                .isEqualTo(2500);
    }

    @Test
    void subscriptionsReceiveEveryDelivery() {
        assertThat(runBenchmark("subscriptions", "--queries", "50", "--deliveries", "9", "--statements", "1")
                        .propertyNames())
                .contains("ratio", "largeFanOutMicros", "largeOutboxMicros");
    }

    @Test
    void rosesAndRomeReadTheSameItems() {
        assertThat(runBenchmark("reading", "--seconds", "0.001", "--feeds", "../examples/feeds")
                        .propertyNames())
                .contains("ratio", "repeatRatio", "realRatio");
    }

    /** The clock is simulated, so the asserted ratio is deterministic. */
    @Test
    void pollScheduleHasLowerDelayThanUniformPolling() {
        JsonNode result = runBenchmark("refresh", "--sources", "200", "--days", "2");
        assertThat(result.get("ratio").asDouble()).isGreaterThan(1.5);
        assertThat(result.get("rosesMissed").asLong())
                .isLessThanOrEqualTo(result.get("uniformMissed").asLong());
    }

    @Test
    void sharedRequestsReturnSameItemsAsFullScan() {
        assertThat(runBenchmark("pulls", "--items", "2000", "--queries", "30", "--trials", "1")
                        .get("ratio")
                        .asDouble())
                .isGreaterThan(0.9);
    }

    @Test
    void generatedScriptLoads(@TempDir Path directory) throws IOException {
        assertThat(Bench.run(
                        new PrintWriter(new StringWriter()),
                        "generate",
                        "--queries",
                        "50",
                        "--sources",
                        "4",
                        "--sources-per-query",
                        "0",
                        "--shape",
                        "mix",
                        "--out",
                        directory.toString()))
                .isZero();
        Script script = new Script(
                "generated", Files.readString(directory.resolve("queries.roses")), directory, Script.Owner.FILE);
        CatalogDiff diff = new Catalog(Map.of()).prepareUpdate(List.of(script));
        assertThat(diff.declared()).hasSize(4 + 1 + 50);
        assertThat(diff.sources())
                .allSatisfy(source -> assertThat(((Location.File) source.location()).path())
                        .content()
                        .contains("<item>"));
    }
}
