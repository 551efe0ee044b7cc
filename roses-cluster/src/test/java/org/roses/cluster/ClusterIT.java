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
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.Threads;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.server.FakeWebhookServer;
import org.roses.server.JarProcess;
import tools.jackson.databind.JsonNode;

/**
 * Runs a broker and nodes as separate processes, and kills them while items are published and feeds are created and
 * dropped.
 */
class ClusterIT {
    private static final int SOURCE_COUNT = 8;
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final List<LoopbackHttpServer> sites = IntStream.range(0, SOURCE_COUNT)
            .mapToObj(host -> new LoopbackHttpServer(2 + host))
            .toList();
    private final LoopbackHttpServer topicSite = new LoopbackHttpServer();
    private final List<List<String>> publishedTitles =
            Stream.<List<String>>generate(ArrayList::new).limit(SOURCE_COUNT).toList();
    private final Map<String, FakeWebhookServer> webhooks = Map.of(
            "everything",
            new FakeWebhookServer(topicSite, "/everything"),
            "talk",
            new FakeWebhookServer(topicSite, "/talk"));
    private final List<JarProcess> nodes = new ArrayList<>();
    private final ScheduledExecutorService publisher = Executors.newSingleThreadScheduledExecutor();
    private final Random random = new Random(Integer.getInteger("seed", 1));
    private LocalBroker broker;

    @TempDir
    Path directory;

    @AfterEach
    void stopProcesses() throws IOException {
        publisher.shutdownNow();
        for (JarProcess node : nodes) {
            System.out.println(node.readLog());
        }
        nodes.forEach(JarProcess::close);
        broker.close();
        sites.forEach(LoopbackHttpServer::close);
        topicSite.close();
    }

    private JarProcess startNode(String name) throws IOException {
        Path nodeDirectory = Files.createDirectories(directory.resolve(name));
        Files.writeString(nodeDirectory.resolve("properties.xml"), """
                <!DOCTYPE properties SYSTEM "http://java.sun.com/dtd/properties.dtd">
                <properties><entry key="cluster.partitions">4</entry><entry key="cluster.grace-ms">200</entry><entry key="poll.min-interval">1 second</entry></properties>""");
        JarProcess node =
                new JarProcess(nodeDirectory, "roses-cluster.jar", "cluster", "--bootstrap", broker.getAddress());
        nodes.add(node);
        node.startServer();
        return node;
    }

    /**
     * An item's title is its id plus one of six topics, three of which are in the join window. Its category is its id.
     */
    private synchronized void publishItem() {
        int sourceIndex = random.nextInt(SOURCE_COUNT);
        publishedTitles
                .get(sourceIndex)
                .add(
                        0,
                        "s" + sourceIndex + "n"
                                + publishedTitles.get(sourceIndex).size() + " t" + random.nextInt(6));
        sites.get(sourceIndex)
                .serveDocument(
                        "/feed",
                        LoopbackHttpServer.createRss(
                                        publishedTitles.get(sourceIndex).toArray(String[]::new))
                                .replaceAll("(s\\d+n\\d+) t\\d</title>", "$0<category>$1</category>"));
    }

    private synchronized List<String> getExpectedTitles(String pattern) {
        return publishedTitles.stream()
                .flatMap(List::stream)
                .filter(title -> title.matches(pattern))
                .toList();
    }

    private static List<String> readTitles(JarProcess node, String feed) {
        List<String> titles = new ArrayList<>();
        for (String nextUrl = "/feeds/" + feed + ".json?limit=1000"; !nextUrl.isEmpty(); ) {
            JsonNode page = node.getClient().requestJson("GET", nextUrl, "");
            page.get("items").forEach(item -> titles.add(item.get("title").asString()));
            nextUrl = page.path("next_url").asString();
        }
        return titles;
    }

    /** Waits until all items published so far are served, which requires every partition to be running. */
    private void awaitPublishedItems(JarProcess node) {
        List<String> publishedBefore = getExpectedTitles(".*");
        await().atMost(TIMEOUT)
                .pollInterval(Duration.ofMillis(500))
                .until(() -> getExpectedTitles(".*").size() > publishedBefore.size() + 10
                        && readTitles(node, "everything").containsAll(publishedBefore));
    }

    private static void executeStatements(JarProcess node, String statements) {
        node.getClient().requestJson("POST", "/api/statements", statements);
    }

    @Test
    void noItemIsLostOrDuplicated() throws IOException {
        broker = new LocalBroker(directory.resolve("broker"));
        JarProcess first = startNode("first");
        JarProcess second = startNode("second");
        executeStatements(
                first,
                IntStream.range(0, SOURCE_COUNT)
                                .mapToObj(sourceIndex -> "register feed "
                                        + sites.get(sourceIndex).serveDocument("/feed", LoopbackHttpServer.createRss())
                                        + " as s" + sourceIndex + " every 1 second;")
                                .collect(joining())
                        + "register feed "
                        + topicSite.serveDocument("/topics", LoopbackHttpServer.createRss("t0", "t1", "t2"))
                        + " as topics;"
                        + IntStream.range(0, SOURCE_COUNT)
                                .mapToObj(sourceIndex -> "s" + sourceIndex)
                                .collect(joining(" | ", "create public feed everything from ", ";"))
                        + """
                create public feed talk from everything join last 1 day on topics with [title contains window.title];
                create public feed once from everything distinct on category;
                create public feed brief from talk where title contains 't0';
                subscribe to everything output webhook '%s';
                subscribe to talk output webhook '%s';""".formatted(webhooks.get("everything").url, webhooks.get("talk").url));
        Stream.concat(IntStream.range(0, SOURCE_COUNT).mapToObj(sourceIndex -> "s" + sourceIndex), Stream.of("topics"))
                .forEach(first.getClient()::refreshSource);
        await().atMost(TIMEOUT)
                .until(() -> Stream.of(first, second)
                        .allMatch(
                                node -> ClusterTestBase.readMetric(node.getClient(), "roses_cluster_partitions") == 2));
        Threads.scheduleRepeating(publisher, Duration.ofMillis(40), this::publishItem);
        awaitPublishedItems(second);

        executeStatements(
                second, "create public feed plain from everything where title contains 't4'; drop feed brief");
        executeStatements(
                first,
                "create public feed lone from once anti join last 1 day on topics with [title contains window.title]");
        first.close();
        awaitPublishedItems(second);

        JarProcess third = startNode("third");
        executeStatements(third, "create public feed brief from talk | lone where title contains any ('t1', 't5')");
        awaitPublishedItems(third);

        broker.close();
        await().atMost(TIMEOUT)
                .until(() -> second.getClient().sendGet("/health").statusCode() == 503);
        assertThat(readTitles(second, "talk")).isNotEmpty();
        broker.start();
        awaitPublishedItems(third);

        Threads.shutdownAndAwait(publisher);
        Map<String, String> patterns = Map.of(
                "everything",
                ".*",
                "talk",
                ".* t[012]",
                "once",
                ".*",
                "plain",
                ".* t4",
                "lone",
                ".* t[345]",
                "brief",
                ".* t[15]");
        await().atMost(TIMEOUT)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> patterns.forEach((feed, pattern) -> assertThat(readTitles(third, feed))
                        .as(feed)
                        .containsExactlyInAnyOrderElementsOf(getExpectedTitles(pattern))
                        .isEqualTo(readTitles(second, feed))));
        await().atMost(TIMEOUT)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> webhooks.forEach((feed, webhook) -> {
                    Map<String, List<String>> titlesByKey = new HashMap<>();
                    webhook.posts.forEach(post -> assertThat(titlesByKey.computeIfAbsent(
                                    post.getHeader("Idempotency-Key"), key -> post.getTitles()))
                            .isEqualTo(post.getTitles()));
                    assertThat(titlesByKey.values().stream().flatMap(List::stream))
                            .as(feed)
                            .containsExactlyInAnyOrderElementsOf(getExpectedTitles(patterns.get(feed)));
                }));
        await().atMost(TIMEOUT)
                .until(() -> Stream.of(second, third)
                        .allMatch(node -> node.getClient().sendGet("/health").statusCode() == 200));
        System.out.println(getExpectedTitles(".*").size() + " items");
        assertThat(second.readLog() + third.readLog()).doesNotContain("internal error");
    }
}
