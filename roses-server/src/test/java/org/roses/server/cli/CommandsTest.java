package org.roses.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.server.TestClient;
import org.roses.server.logging.Logging;
import org.roses.store.DataDirectory;
import org.roses.store.Store;
import org.slf4j.helpers.NOPLogger;
import tools.jackson.databind.JsonNode;

class CommandsTest {
    private static final String TOUR = "../examples/tour.roses";

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final StringWriter err = new StringWriter();
    private Map<String, String> environment = Map.of();

    private boolean isTerminal;

    @TempDir
    Path directory;

    private int runCommand(Object... arguments) {
        out.reset();
        err.getBuffer().setLength(0);
        PrintWriter errWriter = new PrintWriter(err);
        Clock clock = new ManualClock();
        Console console = new Console(
                out, errWriter, isTerminal, Logging.createIsolated(errWriter, clock), environment, clock, List.of());
        return Main.run(
                console,
                new MissingClusterCommand(),
                Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
    }

    private String getOutput() {
        return out.toString(UTF_8);
    }

    private Stream<JsonNode> getResultLines(String feed) {
        return getOutput()
                .lines()
                .map(TestClient::parseJson)
                .filter(line -> line.get("feed").asString().equals(feed));
    }

    private List<String> getResultValues(String feed, String member) {
        return getResultLines(feed).map(line -> line.get(member).asString()).toList();
    }

    private static String formatWithAnnotations(JsonNode item) {
        String annotations = item.path("annotations")
                .valueStream()
                .map(CommandsTest::formatWithAnnotations)
                .distinct()
                .sorted()
                .collect(joining(" "));
        return item.get("id").asString().replaceAll(".*:", "") + (annotations.isEmpty() ? "" : "(" + annotations + ")");
    }

    private Path writeScript(String text) throws IOException {
        return Files.writeString(directory.resolve("test.roses"), text);
    }

    @Test
    void completionListsCommandsAndOptions() {
        assertThat(runCommand("completion")).isZero();
        assertThat(getOutput()).contains("complete -F _complete_roses", "backup", "--observe", "jsonl");
    }

    @Test
    void trainingRunServesWithoutErrors() {
        assertThat(runCommand("train", TOUR, "--feeds", 10)).isZero();
        assertThat(err.toString()).doesNotContain("WARN", "ERROR");
    }

    @Test
    void verifyReportsDamageByExitStatus() throws IOException {
        assertThat(runCommand("verify", "--data", directory)).isEqualTo(2);
        try (DataDirectory dataDirectory = DataDirectory.open(directory)) {
            new Store(dataDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER).close();
        }
        assertThat(runCommand("verify", "--data", directory)).isZero();
        Files.write(directory.resolve("roses.db"), new byte[0]);
        assertThat(runCommand("verify", "--repair", "--data", directory)).isEqualTo(1);
        assertThat(getOutput()).contains("roses.db is empty");
        assertThat(runCommand("serve", "--port", 0, "--data", directory)).isEqualTo(2);
    }

    @Test
    void runWritesFileSubscriptionsAndSendsNothing() throws IOException {
        Files.writeString(directory.resolve("a.xml"), LoopbackHttpServer.createRss("Etna", "Cats", "Etna2 too"));
        try (LoopbackHttpServer server = new LoopbackHttpServer()) {
            Path script = writeScript(
                    "create feed f titled 'All' from 'a.xml' subscribe to f where title contains 'etna*' output file 'out/f.json' at most 1 item subscribe to f output mail 'me@example.org' subscribe to f output webhook '"
                            + server.serveStatus("/hook", 200) + "'");
            assertThat(runCommand("run", script, "--format", "jsonl")).isZero();
            assertThat(getOutput().lines()).hasSize(3);
            JsonNode writtenFeed = TestClient.parseJson(Files.readString(directory.resolve("out/f.json")));
            assertThat(writtenFeed.get("title").asString()).isEqualTo("All");
            assertThat(writtenFeed.get("items"))
                    .singleElement()
                    .extracting(item -> item.get("title").asString())
                    .isEqualTo("Etna");
            assertThat(server.getRequestHeaders("/hook")).isEmpty();
            assertThat(runCommand("check", script)).isZero();
            assertThat(err.toString()).contains("mail.host and mail.from", "1 feed, 3 subscriptions");
        }
    }

    /**
     * In these scripts, a line "-- feed: a b(c)" lists the expected id suffixes of that feed, newest first, with
     * annotations in parentheses.
     */
    @ParameterizedTest
    @ValueSource(strings = {"queries", "joins"})
    void scriptProducesExpectedResults(String name) throws IOException {
        Path script = Path.of("src/test/resources/scripts", name + ".roses");
        assertThat(runCommand("run", script, "--format", "jsonl")).isZero();
        assertThat(Files.readAllLines(script).stream().filter(line -> line.startsWith("-- ")))
                .isNotEmpty()
                .allSatisfy(line -> {
                    String[] parts = line.substring(3).split(":", 2);
                    assertThat(getResultLines(parts[0])
                                    .map(CommandsTest::formatWithAnnotations)
                                    .collect(joining(" ")))
                            .isEqualTo(parts[1].strip());
                });
    }

    @Test
    void tourExampleProducesDocumentedResults() {
        assertThat(runCommand("run", TOUR, "--format", "JSONL")).isZero();
        assertThat(err.toString()).isEmpty();
        assertThat(getResultValues("everything", "title"))
                .hasSize(26)
                .noneMatch(title -> title.startsWith("Five reasons"));
        assertThat(getResultValues("volcanoes", "title")).hasSize(5).noneMatch(title -> title.startsWith("FLASH"));
        assertThat(getResultValues("energy", "title")).hasSize(3);
        assertThat(getResultValues("languages", "title"))
                .containsExactly("A year of C++ modules in a large build", "Trimming a .NET service to 12 MB");
        assertThat(getResultValues("advisories", "title"))
                .singleElement()
                .asString()
                .contains("CVE-2026-90001");
        assertThat(getResultValues("short-listens", "enclosure"))
                .containsExactly("https://radio.example.org/audio/52.mp3", "https://radio.example.org/audio/49.mp3");
        assertThat(getResultValues("cheap-bikes", "title"))
                .containsExactly("Steel touring bicycle, 56 cm", "Folding bike, three gears");
        assertThat(getResultValues("digest", "title")).hasSize(6);
        assertThat(getResultLines("pictured")
                        .flatMap(item -> item.get("annotations").findValuesAsString("title").stream()))
                .contains("FLASH: Volcano erupts in Iceland");
    }

    @Test
    void publicFeedsExamplePassesCheck() {
        assertThat(runCommand("check", "../examples/public-feeds.roses")).isZero();
        assertThat(err.toString()).startsWith("No errors: 7 sources, 5 feeds.");
    }

    @Test
    void checkAndExplainSendNoRequests() throws IOException {
        try (LoopbackHttpServer server = new LoopbackHttpServer()) {
            Path script = writeScript("create feed f from " + server.serveDocument("/s3cret", ""));
            assertThat(runCommand("check", script)).isZero();
            assertThat(runCommand("explain", script)).isZero();
            assertThat(getOutput()).contains(server.getHost()).doesNotContain("s3cret");
            assertThat(server.getRequestHeaders("/s3cret")).isEmpty();
        }
    }

    @Test
    void reportsEveryScriptErrorWithSourceLine() throws IOException {
        Path script = writeScript("create feed a from b;\ncreate feed c from 'x' where title < 5;");
        assertThat(runCommand("run", script)).isEqualTo(2);
        assertThat(getOutput()).isEmpty();
        assertThat(err.toString().replace(script.toString(), "FILE")).isEqualTo("""
                FILE:1:20: No source or feed is named 'b'.
                  create feed a from b;
                                     ^
                FILE:2:36: 'title' is text, so '<' cannot be applied to it. Only dates and elements have an order.
                  create feed c from 'x' where title < 5;
                                                     ^
                2 errors
                """);
    }

    @Test
    void reportsFailedSourceAndWritesOtherResults() throws IOException {
        Files.writeString(directory.resolve("good.xml"), LoopbackHttpServer.createRss("A"));
        Path script = writeScript(
                "register feed 'none.xml' as gone; create feed both from gone | 'good.xml'; create feed good from 'good.xml'");
        assertThat(runCommand("run", script, "--format", "jsonl")).isEqualTo(1);
        assertThat(getResultValues("both", "title")).containsExactly("A");
        assertThat(err.toString())
                .isEqualTo("error: gone (" + directory.resolve("none.xml") + "): no such file or directory\n");
        assertThat(runCommand("run", script, "--feed", "GOOD")).isZero();
        assertThat(getOutput()).isEqualTo("good (1 item)\n                    A\n\n");
    }

    @Test
    void pollsListMembersWithTerminalProgress() throws IOException {
        Files.writeString(directory.resolve("a.xml"), LoopbackHttpServer.createRss("A"));
        Files.writeString(
                directory.resolve("list.opml"),
                "<opml><body><outline xmlUrl='a.xml'/><outline xmlUrl='none.xml'/></body></opml>");
        isTerminal = true;
        assertThat(runCommand(
                        "run",
                        writeScript("register opml 'list.opml' as l; create feed f from l | 'a.xml'"),
                        "--format",
                        "jsonl"))
                .isEqualTo(1);
        assertThat(getResultValues("f", "title")).containsExactly("A");
        assertThat(err.toString()).contains("3/3", " \rerror: " + directory.resolve("none.xml") + " (in l, ");
    }

    @Test
    void outOptionWritesOneFilePerFeed() throws IOException {
        assertThat(runCommand("run", TOUR, "--format", "rss", "--out", directory.resolve("new")))
                .isZero();
        assertThat(getOutput()).isEmpty();
        assertThat(directory.resolve("new").toFile().list()).hasSize(9).allMatch(name -> name.endsWith(".rss"));
        assertThat(Files.readString(directory.resolve("new/short-listens.rss")))
                .contains("<enclosure url=", ">18:42</itunes:duration>");
    }

    @Test
    void outOptionKeepsFileWhenWindowSourceFails() throws IOException {
        Files.writeString(directory.resolve("a.xml"), LoopbackHttpServer.createRss("Seen"));
        Path windowFile = Files.writeString(directory.resolve("seen.xml"), LoopbackHttpServer.createRss("Seen"));
        Path script = writeScript(
                "create feed f from 'a.xml' anti join last 1 day on 'seen.xml' with [title = window.title]");
        assertThat(runCommand("run", script, "--out", directory)).isZero();
        Files.delete(windowFile);
        assertThat(runCommand("run", script, "--out", directory)).isEqualTo(1);
        assertThat(directory.resolve("f.txt")).content().contains("0 items");
    }

    @Test
    void outOptionKeepsFileWhenAllSourcesFail() throws IOException {
        Path source = Files.writeString(directory.resolve("a.xml"), LoopbackHttpServer.createRss("Kept"));
        Path script = writeScript("create feed f from 'a.xml'");
        assertThat(runCommand("run", script, "--out", directory)).isZero();
        Files.delete(source);
        assertThat(runCommand("run", script, "--out", directory)).isEqualTo(1);
        assertThat(directory.resolve("f.txt")).content().contains("Kept");
    }

    @Test
    void explainObserveReportsMeasuredCost() {
        assertThat(runCommand("explain", TOUR, "--observe", "--feed", "energy", "--limit", 2))
                .isZero();
        assertThat(getOutput())
                .contains("over 32 items", "→ energy", "… and 2 more")
                .doesNotContain("volcanoes");
    }

    @Test
    void explainSupportsTextJsonAndDot() {
        assertThat(runCommand("explain", TOUR)).isZero();
        assertThat(getOutput())
                .contains("languages = tech[title contains \"c++\" or title contains \".net\"]", "→ volcanoes");
        assertThat(runCommand("explain", TOUR, "--format", "json")).isZero();
        assertThat(TestClient.parseJson(getOutput()).get("trees")).hasSize(5);
        assertThat(runCommand("explain", TOUR, "--format", "dot")).isZero();
        assertThat(getOutput()).startsWith("digraph plan {").contains("title matches \\\"CVE-\\\\d{4}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run TOUR --format atom    | Choose one with --feed
            run TOUR --feed volcanos  | Did you mean 'volcanoes'?
            run TOUR --format yaml    | --format
            run                       | FILE
            run none.roses            | none.roses: no such file
            run TOUR --config none    | none: no such file
            serve --port 99999        | --port must be an integer from 0 to 65535
            srve                      | Did you mean: roses serve
            """)
    void reportsInvalidArguments(String commandLine, String expectedMessage) {
        assertThat(runCommand((Object[]) commandLine.replace("TOUR", TOUR).split(" ")))
                .isEqualTo(2);
        assertThat(err.toString()).contains(expectedMessage).doesNotContain("Exception", "\tat ");
    }

    @Test
    void internalErrorIsLoggedWithItsStackTrace() {
        environment = new HashMap<>(Collections.singletonMap("ROSES_LOG_LEVEL", null));
        assertThat(runCommand("check", TOUR)).isEqualTo(2);
        assertThat(err.toString()).contains("ERROR The command failed", "\tat org.roses.server.cli.CheckCommand.call");
        assertThat(err.toString().lines().toList().getLast())
                .startsWith("roses: internal error: java.lang.NullPointerException");
    }

    @Test
    void runLogsPollsAtDebugLevelAndKeepsItsMessages() throws IOException {
        environment = Map.of("ROSES_LOG_LEVEL", "debug", "ROSES_LOG_FORMAT", "json");
        assertThat(runCommand("run", writeScript("create feed f from 'none.xml'")))
                .isEqualTo(1);
        List<String> lines = err.toString().lines().toList();
        assertThat(lines).hasSize(2);
        assertThat(TestClient.parseJson(lines.getFirst()).get("message").asString())
                .contains("Polled", "none.xml", "failed");
        assertThat(lines.getLast()).startsWith("error: ").endsWith("none.xml: no such file or directory");
    }

    @Test
    void reportsStartupErrorsOnOneLine() throws IOException {
        try (ServerSocket occupiedSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(runCommand("serve", "--port", occupiedSocket.getLocalPort(), "--data", directory))
                    .isEqualTo(2);
            assertThat(err.toString())
                    .hasLineCount(1)
                    .contains(":" + occupiedSocket.getLocalPort(), "the port is in use");
        }
        assertThat(runCommand("serve", "--port", 0, "--data", writeScript("").resolve("data")))
                .isEqualTo(2);
        assertThat(err.toString()).hasLineCount(1).contains("test.roses/data cannot be written");
        environment = Map.of("ROSES_SERVER_PROT", "1");
        assertThat(runCommand("serve")).isEqualTo(2);
        assertThat(err.toString()).hasLineCount(1).contains("Did you mean 'ROSES_SERVER_PORT'?");
    }

    @Test
    void checkWarnsAboutSearchOperatorInsideLiteral() throws IOException {
        Path script = writeScript("create feed f from https://example.org/a\nwhere title contains 'a NEAR/5 b';");
        assertThat(runCommand("check", script)).isZero();
        assertThat(err.toString()).contains("warning: ", "test.roses:2:22: NEAR/5 inside a string", "No errors");
    }
}
