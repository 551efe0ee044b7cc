package org.roses.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.Scripts;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.settings.Setting;
import org.roses.server.FakeWebhookServer;
import org.roses.server.Roses;

/** Edge cases: race conditions, and files or sources that change unexpectedly. */
class ClusterEdgeCaseTest extends ClusterTestBase {
    @Test
    void editedSsdlDescriptionIsValidatedAndApplied() throws IOException {
        Roses node = startNode("node");
        Path file = directory.resolve("node/files/shop.ssdl");
        String description = "endpoint '%s?{query}'; <query> ::= title contains $ => 'q={1}';";
        Files.writeString(
                file, description.formatted(site.serveDocument("/old", LoopbackHttpServer.createRss("old dreams"))));
        node.execute("register search 'shop.ssdl' as shop; create feed f from shop where title contains 'dreams'");
        node.refresh("shop");
        Files.writeString(file, "endpoint");
        assertThat(Scripts.collectErrors(() -> node.execute("create feed g from f")))
                .isNotEmpty();
        Files.writeString(
                file, description.formatted(site.serveDocument("/new", LoopbackHttpServer.createRss("new dreams"))));
        node.execute("create feed g from f");
        await().until(() -> readTitles(node, "g").equals(List.of("new", "old")));

        Files.writeString(file, "half an edit");
        node.close();
        Roses restartedNode = startNode("node");
        assertThat(file.resolveSibling("shop.ssdl.unsent")).hasContent("half an edit");
        assertThat(readTitles(startNode("other"), "f")).containsExactly("new", "old");
        Files.delete(file);
        restartedNode.execute("drop feed g; drop feed f; drop source shop");
        await().until(() -> !Files.exists(directory.resolve("other/files/shop.ssdl")));
    }

    @Test
    void sharedFileCanBeReplacedByDirectoryAndViceVersa() throws IOException {
        Roses node = startNode("node");
        registerSources(node, "a");
        Path path = Files.writeString(directory.resolve("node/files/lists"), "first");
        node.execute("create feed f from a");
        Files.delete(path);
        Path nestedFile = Files.writeString(Files.createDirectory(path).resolve("one"), "second");
        node.execute("create feed g from a");
        Files.delete(nestedFile);
        Files.delete(path);
        Files.writeString(path, "third");
        node.execute("create feed h from a");
        Files.write(path.resolveSibling("big"), new byte[33 << 20]);
        assertThat(Scripts.collectErrors(() -> node.execute("create feed i from a")))
                .singleElement()
                .asString()
                .contains("With files/big");
        assertThat(startNode("other").feeds()).hasSize(3);
        assertThat(directory.resolve("other/files/lists")).hasContent("third");
        assertThat(messages).isEmpty();
    }

    @Test
    void redefiningFeedWithBufferedItemsDeliversEachItemOnce() {
        settings = settings.with(Setting.CLUSTER_GRACE_MILLIS, "1500");
        Roses node = startNode("node");
        registerSources(node, "a");
        FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
        node.execute("create feed all from a; create feed d from a distinct on title; subscribe to d output webhook '"
                + webhook.url + "'");
        for (String[] titles : List.of(new String[] {"A"}, new String[] {"B", "A"})) {
            site.serveDocument("/a", LoopbackHttpServer.createRss(titles));
            node.refresh("a");
        }
        webhook.awaitPosts(2);
        site.serveDocument("/a", LoopbackHttpServer.createRss("C", "B", "A"));
        CompletableFuture<?> refreshFuture = CompletableFuture.runAsync(() -> node.refresh("a"));
        await().pollInterval(Duration.ofMillis(10))
                .until(() -> readTitles(node, "all").size() == 3);
        node.execute("create or replace feed d from a distinct on title last 9 days");
        refreshFuture.join();
        assertThat(webhook.awaitPosts(3)).containsExactly(List.of("A"), List.of("B"), List.of("C"));
    }

    @Test
    void nodeWithUnwritableStoreReleasesLeadership() throws SQLException {
        Roses first = startNode("first");
        Roses second = startNode("second");
        registerSources(first, "a");
        publishItems(first, "a", "A");
        try (Connection lock = DriverManager.getConnection(
                        "jdbc:sqlite:" + directory.resolve("second/roses.db") + "?busy_timeout=10000");
                Statement statement = lock.createStatement()) {
            statement.execute("BEGIN IMMEDIATE");
            first.execute("create feed plain from a");
            await().until(() -> createClient(second).sendGet("/health").statusCode() == 503);
            first.execute(IntStream.range(0, 8)
                    .mapToObj("create feed d%d from a distinct on title;"::formatted)
                    .collect(joining()));
            assertThat(first.feeds())
                    .hasSize(9)
                    .allMatch(feed -> readTitles(first, feed).equals(List.of("A")));
        }
        await().until(() -> second.feeds().size() == 9
                && second.feeds().stream()
                        .allMatch(feed -> readTitles(second, feed).equals(List.of("A"))));
    }

    @Test
    void hostBackoffAndMalformedTextDoNotBlockOperators() {
        Roses node = startNode("node");
        LoopbackHttpServer rateLimitedSite = new LoopbackHttpServer(2);
        closeActions.push(rateLimitedSite::close);
        node.execute("register feed " + rateLimitedSite.serveStatus("/x", 429, "Retry-After", "3600") + " as x");
        node.awaitFirstRead("x");
        node.execute("register feed " + rateLimitedSite.serveDocument("/y", LoopbackHttpServer.createRss("Y"))
                + " as y; create feed f from y | b distinct on title; register feed "
                + site.serveDocument("/b", "{\"version\":\"1\",\"items\":[{\"id\":\"urn:x:\\ud83d\",\"title\":\"B\"}]}")
                + " as b");
        await().until(() -> readTitles(node, "f").equals(List.of("B")));
        assertThat(node.readAnnotated("f", 1)).allMatch(StreamItem::isFromInitialPoll);
    }

    @Test
    void feedCopyReusesResultsOfOriginal() {
        Roses node = startNode("node");
        registerSources(node, "a");
        CountDownLatch responseLatch = new CountDownLatch(1);
        node.execute(IntStream.range(0, 8)
                .mapToObj("create feed v%d from a distinct on category;"::formatted)
                .collect(joining()));
        node.execute("create feed x from v0 | v1 | v2 | v3 | v4 | v5 | v6 | v7 | slow distinct on link; register feed "
                + site.registerHandler("/slow", exchange -> {
                    LoopbackHttpServer.awaitLatch(responseLatch);
                    LoopbackHttpServer.sendResponse(
                            exchange, 200, LoopbackHttpServer.createRss().getBytes(UTF_8));
                })
                + " as slow");
        String itemTemplate = "<item><guid>urn:%s</guid><title>%1$s</title><category>%s</category></item>";
        for (String items : List.of(
                itemTemplate.formatted("one", "same"),
                itemTemplate.formatted("two", "same") + itemTemplate.formatted("one", "same"),
                itemTemplate.formatted("two", "same") + itemTemplate.formatted("one", "other"))) {
            clock.advance(Duration.ofSeconds(1));
            site.serveDocument("/a", "<rss><channel>" + items + "</channel></rss>");
            node.refresh("a");
        }
        clock.advance(Duration.ofSeconds(1));
        responseLatch.countDown();
        node.awaitFirstRead("slow");
        assertThat(readTitles(node, "x")).isEqualTo(readTitles(node, "v0")).containsExactly("one");
    }

    @Test
    void readdedSourceDeliversItsItemsAndEdits() {
        Roses originalNode = startNode("node");
        registerSources(originalNode, "m");
        publishItems(originalNode, "m", "M one");
        String member = "<outline xmlUrl='http://" + site.getHost() + "/m'/>";
        originalNode.execute("drop source m; register opml "
                + site.serveDocument(
                        "/l",
                        "<opml><body><outline xmlUrl='" + site.serveDocument("/o", LoopbackHttpServer.createRss())
                                + "'/></body></opml>")
                + " as l; create feed f from l");
        originalNode.awaitFirstRead("l");
        originalNode.close();
        Roses node = startNode("node");
        Consumer<String> setMembers = members -> {
            site.serveDocument(
                    "/l",
                    "<opml><body><outline xmlUrl='http://" + site.getHost() + "/o'/>" + members + "</body></opml>");
            node.refresh("l");
        };
        setMembers.accept(member);
        await().until(() -> readTitles(node, "f").equals(List.of("M")));

        setMembers.accept("");
        clock.advance(Duration.ofDays(40));
        node.execute("create feed wakeup from f");
        setMembers.accept(member);
        site.serveDocument("/m", LoopbackHttpServer.createRss("M edited"));
        node.refresh("l");
        assertThat(node.read("f", 10)).extracting(Item::title).containsExactly("M edited");
    }
}
