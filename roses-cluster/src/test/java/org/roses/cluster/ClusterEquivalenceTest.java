package org.roses.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.StreamItem;
import org.roses.engine.RandomStreamGenerator;
import org.roses.server.Roses;

/**
 * Compares the results of two nodes with the expected results in the language test scripts, and with a single engine.
 */
class ClusterEquivalenceTest extends ClusterTestBase {
    private static final List<String> SOURCES = List.of("s0", "s1", "s2", "s3");

    @ParameterizedTest
    @ValueSource(strings = {"queries", "joins"})
    void scriptProducesResultsListedInItsComments(String name) throws IOException {
        Roses first = startNode("first");
        Roses second = startNode("second");
        awaitBalancedPartitions(first, second);
        Path scripts = Path.of("../roses-server/src/test/resources/scripts");
        try (Stream<Path> files = Files.list(scripts)) {
            for (Path file : files.toList()) {
                Files.copy(file, directory.resolve("first/files").resolve(file.getFileName()));
            }
        }
        String script = Files.readString(scripts.resolve(name + ".roses"));
        first.execute(script);
        assertThat(script.lines().filter(line -> line.startsWith("-- ")))
                .isNotEmpty()
                .allSatisfy(line -> {
                    String[] parts = line.substring(3).split(":", 2);
                    await().pollDelay(Duration.ZERO)
                            .ignoreExceptions()
                            .untilAsserted(() -> assertThat(List.of(first, second))
                                    .allSatisfy(node -> assertThat(node.readAnnotated(parts[0], 100).stream()
                                                    .map(ClusterEquivalenceTest::formatWithAnnotations)
                                                    .collect(joining(" ")))
                                            .isEqualTo(parts[1].strip())));
                });
        assertThat(messages).isEmpty();
    }

    private static String formatWithAnnotations(StreamItem item) {
        UnaryOperator<String> idSuffix = id -> id.substring(id.lastIndexOf(':') + 1);
        return idSuffix.apply(item.item().id())
                + (item.annotations().isEmpty()
                        ? ""
                        : item.annotations().stream()
                                .map(match -> idSuffix.apply(match.id()))
                                .sorted()
                                .collect(joining(" ", "(", ")")));
    }

    static IntStream getSeeds() {
        return IntStream.range(Integer.getInteger("from", 0), Integer.getInteger("seeds", 1));
    }

    /**
     * Each source has its own host, so the sources are distributed across partitions. {@code -Dseeds=20} runs more
     * seeds.
     */
    @ParameterizedTest
    @MethodSource("getSeeds")
    void randomFeedsMatchSingleEngineResults(int seed) {
        Random random = new Random(seed);
        RandomStreamGenerator streams = new RandomStreamGenerator(random);
        Roses singleEngine = startSingleEngine("single");
        Roses[] nodes = {startNode("n0"), startNode("n1")};
        Map<String, Map<String, String>> documents = new TreeMap<>();
        NavigableSet<String> feeds = new TreeSet<>();
        Map<String, LoopbackHttpServer> sites = new HashMap<>();
        List<String> history = new ArrayList<>();
        for (int step = 0; step < 50; step++) {
            // No two timestamps differ by exactly a window length, where one millisecond would change the result.
            clock.advance(
                    Duration.ofHours(streams.pickRandom(List.of(0, 1, 12, 36))).plusSeconds(61));
            int nodeIndex = random.nextInt(2);
            List<Roses> engines = List.of(singleEngine, nodes[nodeIndex]);
            int choice = random.nextInt(12);
            if (step < 3 || step == 25 || choice > 4) {
                String source = step < 3
                        ? SOURCES.get(step)
                        : step == 25 ? "s3" : streams.pickRandom(List.copyOf(documents.keySet()));
                boolean isRegistered = documents.containsKey(source);
                Map<String, String> document = documents.computeIfAbsent(source, first -> new LinkedHashMap<>());
                document.replaceAll((_, text) -> random.nextInt(15) == 0 ? streams.generateItemContent() : text);
                for (int count = isRegistered ? random.nextInt(4) : 15; count > 0; count--) {
                    document.put(
                            "<guid>urn:" + source + ":" + document.size() + "</guid>"
                                    + streams.generateDate(clock.instant()),
                            streams.generateItemContent());
                }
                String url = sites.computeIfAbsent(source, first -> createSite(2 + SOURCES.indexOf(source)))
                        .serveDocument(
                                "/feed",
                                document.entrySet().stream()
                                        .map(item -> "<item>" + item.getKey() + item.getValue() + "</item>")
                                        .collect(joining(
                                                "",
                                                "<rss version='2.0' xmlns:g='urn:g'><channel>",
                                                "</channel></rss>")));
                history.add("publish " + source);
                for (Roses engine : engines) {
                    if (isRegistered) {
                        engine.refresh(source);
                    } else {
                        engine.execute("register feed " + url + " as " + source + " every 1 year");
                        engine.awaitFirstRead(source);
                    }
                }
            } else if (!singleEngine.feeds().contains("zz")) {
                engines.forEach(
                        engine -> engine.execute(
                                "create feed zz from s0 | s1 left join last 5 days on s1 | s2 with [title similar window.title]"));
            } else if (choice == 0) {
                history.add("restart");
                nodes[nodeIndex].close();
                nodes[nodeIndex] = startNode("n" + nodeIndex);
            } else {
                String feed = "f" + random.nextInt(10);
                List<String> sources = List.copyOf(documents.keySet());
                String statement = "create or replace feed " + feed + " from "
                        + streams.generateQuery(
                                sources,
                                Stream.concat(sources.stream(), feeds.headSet(feed).stream())
                                        .toList());
                history.add(statement);
                feeds.add(feed);
                engines.forEach(engine -> engine.execute(statement));
            }
            assertSameResults(nodes[nodeIndex], singleEngine, history);
        }
        await().untilAsserted(() -> Stream.of(nodes).forEach(node -> assertSameResults(node, singleEngine, history)));
        assertThat(singleEngine.readAnnotated("zz", 1_000))
                .anyMatch(item -> !item.annotations().isEmpty());
        assertThat(feeds)
                .allSatisfy(feed ->
                        assertThat(nodes[0].readAnnotated(feed, 1_000)).isEqualTo(nodes[1].readAnnotated(feed, 1_000)));
        assertThat(messages).isEmpty();
    }

    private LoopbackHttpServer createSite(int host) {
        LoopbackHttpServer hostSite = new LoopbackHttpServer(host);
        closeActions.push(hostSite::close);
        return hostSite;
    }

    private static void assertSameResults(Roses node, Roses singleEngine, List<String> history) {
        Function<StreamItem, String> formatter =
                item -> item.item().id() + " " + item.item().title() + item.annotations();
        for (String feed : singleEngine.feeds()) {
            assertThat(Lists.map(node.readAnnotated(feed, 1_000), formatter))
                    .as(() -> feed + " after\n" + String.join("\n", history))
                    .isEqualTo(Lists.map(singleEngine.readAnnotated(feed, 1_000), formatter));
        }
    }
}
