package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;

/** A name keeps its source when its location changes. */
class SourceRelocationTest extends AbstractEngineTest {
    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
    private final String subscription = "subscribe to f output webhook '" + webhook.url + "';";

    /** The items have no dates, and ids that ROSES scopes to their source. */
    private String serveItems(String path, String... titles) {
        clock.advance(Duration.ofMinutes(1));
        return site.serveDocument(path, LoopbackHttpServer.createRss(titles).replace("urn:story:", ""));
    }

    private String formatRegistration(String path, String name) {
        return "register feed 'http://" + site.getHost() + path + "' as " + name + ";";
    }

    private void moveSource(String name, String path) {
        roses.execute("drop source " + name + ";" + formatRegistration(path, name));
        roses.refresh(name);
    }

    private List<String> getItemIds(String feed) {
        return Lists.map(roses.read(feed, 100), Item::id);
    }

    private void awaitDeliveries(String... expectedTitles) {
        await().untilAsserted(() -> assertThat(webhook.posts.stream().flatMap(post -> post.getTitles().stream()))
                .containsExactlyInAnyOrder(expectedTitles));
    }

    @ParameterizedTest
    @ValueSource(strings = {"request", "reload", "restart", "restart without the name"})
    void movedNameKeepsItemsIdsAndDeliveries(String method) throws IOException {
        serveItems("/old", "two", "one");
        String feeds = "create feed f from a; create feed unique from a distinct on title;" + subscription;
        String script = formatRegistration("/old", "a") + feeds;
        startEngine(method.equals("request") ? "" : script);
        if (method.equals("request")) {
            roses.execute(script);
        }
        roses.refresh("a");
        List<StreamItem> itemsBefore = roses.readAnnotated("f", 100);
        serveItems("/new", "three", "two");
        String movedScript = formatRegistration("/new?token=2", "a") + feeds;
        switch (method) {
            case "request" -> moveSource("a", "/new?token=2");
            case "reload" -> writeScript(movedScript);
            case "restart" -> startEngine(movedScript);
            default -> {
                startEngine("");
                startEngine(movedScript);
            }
        }
        awaitDeliveries("three");
        assertThat(roses.readAnnotated("f", 100)).hasSize(3).containsAll(itemsBefore);
        await().untilAsserted(() -> assertThat(getTitles("unique")).containsExactly("three", "two", "one"));

        int oldRequestCount = site.getRequestHeaders("/old").size();
        await().until(() -> client.requestJson("GET", "/api/subscriptions", "")
                        .at("/items/0/waiting")
                        .asInt()
                == 0);
        serveItems("/new", "four", "three", "two");
        startEngine(method.equals("request") ? "" : movedScript);
        roses.refresh("a");
        awaitDeliveries("three", "four");
        assertThat(roses.readAnnotated("f", 100)).hasSize(4).containsAll(itemsBefore);
        assertThat(site.getRequestHeaders("/old")).hasSize(oldRequestCount);
    }

    @Test
    void validatorsRedirectsAndGoneStateOfOldLocationAreNotReused() throws IOException {
        site.serveStatus("/old", 301, "Location", serveItems("/target", "one"));
        startEngine("");
        roses.execute(formatRegistration("/old", "a") + "create feed f from a");
        IntStream.range(0, 3).forEach(_ -> roses.refresh("a"));
        assertThat(roses.refresh("a").resolvedLocation().url()).endsWith("/target");

        serveItems("/new", "one");
        moveSource("a", "/new");
        assertThat(site.getRequestHeaders("/new").getFirst()).doesNotContainKey("If-none-match");
        roses.refresh("a");
        assertThat(site.getRequestHeaders("/new").getLast()).containsKey("If-none-match");

        site.serveStatus("/new", 410);
        assertThat(roses.refresh("a").resolvedLocation().gone()).isTrue();
        serveItems("/newest", "two", "one");
        roses.execute("drop source a;" + formatRegistration("/newest", "a"));
        await().untilAsserted(() -> assertThat(getTitles("f")).containsExactly("two", "one"));
    }

    @Test
    void headerChangedWhileStoppedPollsAtOnceWithoutValidators() throws IOException {
        String script =
                "register feed '" + serveItems("/a", "one") + "' as a header 'X-Key' = '%s'; create feed f from a";
        startEngine(script.formatted("old"));
        roses.refresh("a");
        startEngine(script.formatted("new"));
        await().until(() ->
                site.getRequestHeaders("/a").getLast().getFirst("X-Key").equals("new"));
        assertThat(site.getRequestHeaders("/a").getLast()).doesNotContainKey("If-none-match");
        assertThat(getTitles("f")).containsExactly("one");
    }

    @Test
    void pollOfOldLocationThatEndsAfterMoveIsFollowedByPollOfNewLocation() throws IOException {
        CountDownLatch moved = new CountDownLatch(1);
        site.registerHandler("/old", exchange -> {
            LoopbackHttpServer.awaitLatch(moved);
            LoopbackHttpServer.sendResponse(exchange, 410, new byte[0]);
        });
        serveItems("/new", "one");
        startEngine("");
        roses.execute(formatRegistration("/old", "a") + "create feed f from a");
        await().until(() -> !site.getRequestHeaders("/old").isEmpty());
        roses.execute("drop source a;" + formatRegistration("/new", "a"));
        moved.countDown();
        await().untilAsserted(() -> assertThat(getTitles("f")).containsExactly("one"));
    }

    @ParameterizedTest
    @CsvSource({"name, false", "name, true", "inline, false", "inline, true", "member, false", "member, true"})
    void nameThatLeavesSharedLocationContinuesWithCopyOfItems(String otherUse, boolean whileStopped)
            throws IOException {
        String sharedUrl = serveItems("/shared", "one");
        String listUrl = site.serveDocument("/list", "<opml><body><outline xmlUrl='/shared'/></body></opml>");
        String script = "create feed f from a; create feed unique from a distinct on title;" + subscription
                + switch (otherUse) {
                    case "name" -> formatRegistration("/shared", "b") + "create feed g from b;";
                    case "inline" -> "create feed g from '" + sharedUrl + "';";
                    default -> "register opml '" + listUrl + "' as list; create feed g from list;";
                };
        startEngine(script + formatRegistration("/shared", "a"));
        await().until(() -> getTitles("g").size() == 1);
        serveItems("/shared", "two");
        roses.refresh("a");
        awaitDeliveries("two");
        await().until(() -> client.requestJson("GET", "/api/subscriptions", "")
                        .at("/items/0/waiting")
                        .asInt()
                == 0);
        List<String> idsBefore = getItemIds("f");

        serveItems("/new", "three", "two");
        if (whileStopped) {
            startEngine(script + formatRegistration("/new", "a"));
        } else {
            writeScript(script + formatRegistration("/new", "a"));
        }
        awaitDeliveries("two", "three");
        await().untilAsserted(() -> assertThat(getTitles("unique")).containsExactly("three", "two", "one"));
        assertThat(getItemIds("f")).hasSize(3).containsAll(idsBefore);

        serveItems("/shared", "other");
        startEngine(script + formatRegistration("/new", "a"));
        clock.advance(Duration.ofDays(2));
        roses.refresh("a");
        await().untilAsserted(() -> assertThat(getTitles("g")).containsExactly("other", "two", "one"));
        assertThat(getTitles("f")).containsExactly("three", "two", "one");
    }

    @Test
    void namesThatSwapLocationsKeepTheirItems() throws IOException {
        serveItems("/first", "one");
        serveItems("/second", "two");
        startEngine("");
        roses.execute(formatRegistration("/first", "a") + formatRegistration("/second", "b")
                + "create feed f from a; create feed g from b");
        List.of("a", "b").forEach(roses::refresh);
        serveItems("/first", "three");
        serveItems("/second", "four");
        roses.execute("drop source a; drop source b;" + formatRegistration("/second", "a")
                + formatRegistration("/first", "b"));
        startEngine("");
        List.of("a", "b").forEach(roses::refresh);
        roses.execute("create feed inline from 'http://" + site.getHost() + "/second'");
        assertThat(getTitles("f")).containsExactly("four", "one");
        assertThat(getTitles("g")).containsExactly("three", "two");
        assertThat(getItemIds("inline")).isEqualTo(getItemIds("f"));
    }

    @Test
    void oldLocationIsNewSourceForLaterNameInlineLocationAndMember() throws IOException {
        String oldUrl = serveItems("/old", "one");
        serveItems("/new", "two");
        startEngine("");
        roses.execute(formatRegistration("/old", "a") + "create feed f from a");
        roses.refresh("a");
        moveSource("a", "/new");
        serveItems("/old", "other");
        roses.execute("register opml '"
                + site.serveDocument("/list", "<opml><body><outline xmlUrl='/old'/></body></opml>")
                + "' as list; create feed member from list");
        roses.refresh("list");
        roses.execute(
                formatRegistration("/old", "b") + "create feed g from b; create feed inline from '" + oldUrl + "'");
        startEngine("");
        List.of("a", "b").forEach(roses::refresh);
        assertThat(getTitles("f")).containsExactly("two", "one");
        assertThat(getTitles("g")).containsExactly("other");
        assertThat(getItemIds("inline")).isEqualTo(getItemIds("member")).isEqualTo(getItemIds("g"));
    }

    @Test
    void nameThatMovesToLocationInUseKeepsBothSources() throws IOException {
        serveItems("/first", "one");
        serveItems("/second", "two");
        startEngine("");
        roses.execute(formatRegistration("/first", "a") + formatRegistration("/second", "b")
                + "create feed f from a; create feed g from b");
        List.of("a", "b").forEach(roses::refresh);
        moveSource("a", "/second");
        startEngine("");
        assertThat(getTitles("f")).containsExactly("two", "one");
        assertThat(getTitles("g")).containsExactly("two");
    }

    @Test
    void renamedSourceAndInlineLocationFollowMove() throws IOException {
        String script = "register feed '%1$s' as %2$s; create feed f from %2$s; create feed inline from '%1$s'";
        startEngine(script.formatted(serveItems("/old", "one"), "a"));
        roses.refresh("a");
        String newUrl = serveItems("/new", "two");
        startEngine(script.formatted(newUrl, "a"));
        roses.refresh("a");
        startEngine(script.formatted(newUrl, "renamed") + ";" + formatRegistration("/s3cret", "a"));
        assertThat(getTitles("f")).containsExactly("two", "one");
        assertThat(getItemIds("inline")).isEqualTo(getItemIds("f"));
    }

    @Test
    void nameThatIsDroppedInEarlierRequestStartsAnew() throws IOException {
        serveItems("/old", "one");
        serveItems("/new", "two");
        startEngine("");
        roses.execute(formatRegistration("/old", "a"));
        roses.refresh("a");
        roses.execute("drop source a");
        roses.execute(formatRegistration("/new", "a") + "create feed f from a");
        roses.refresh("a");
        assertThat(getTitles("f")).containsExactly("two");
    }

    @Test
    void publicFeedWithholdsTokensOfAllEarlierLocations() throws IOException {
        startEngine("");
        List<String> tokens = List.of("first-t0ken", "the-second-t0ken", "and-the-third-t0ken");
        for (String token : tokens) {
            String url = site.serveDocument(
                    "/a",
                    "<rss><channel><item><title>" + token.length() + "</title><link>https://example.org/"
                            + token.length() + "?token=" + token + "</link></item></channel></rss>");
            roses.execute((token.equals(tokens.getFirst()) ? "create public feed f from a;" : "drop source a;")
                    + "register feed '" + url + "?token=" + token + "' as a");
            roses.refresh("a");
        }
        startEngine("");
        assertThat(getTitles("f")).hasSize(3);
        assertThat(client.sendGet(roses.url("f")).body()).doesNotContain("t0ken");
    }

    @Test
    void movedListKeepsItsFeedsAndResolvesMembersAgainstNewLocation() throws IOException {
        String script = "register opml '%s/list.opml' as list; create feed f from list;" + subscription;
        String remoteMember = "<outline xmlUrl='" + serveItems("/member", "one") + "'/>";
        Files.writeString(
                Files.createDirectory(directory.resolve("old")).resolve("list.opml"),
                "<opml><body>" + remoteMember + "</body></opml>");
        startEngine(script.formatted("old"));
        roses.refresh("list");
        Files.writeString(
                Files.createDirectory(directory.resolve("new")).resolve("list.opml"),
                "<opml><body>" + remoteMember + "<outline xmlUrl='local.xml'/></body></opml>");
        Files.writeString(directory.resolve("new/local.xml"), LoopbackHttpServer.createRss("local"));
        serveItems("/member", "two");
        startEngine(script.formatted("new"));
        roses.refresh("list");
        assertThat(getTitles("f")).containsExactlyInAnyOrder("one", "two", "local");
        awaitDeliveries("two");
    }

    @Test
    void movedSearchSourceKeepsItemsAndRequests() throws IOException {
        FakeSearchServer searchServer = new FakeSearchServer(site, Map.of(Set.of("title"), List.of("title")));
        searchServer.addItem("title", "lava one");
        String description = "endpoint '%s?{query}'; <query> ::= title contains $ => 'title={1}';";
        String script = "register search 'shop.ssdl' as shop; create feed f from shop where title contains 'lava';"
                + subscription;
        Files.writeString(directory.resolve("shop.ssdl"), description.formatted(searchServer.url));
        startEngine(script);
        roses.refresh("shop");
        try (LoopbackHttpServer newSite = new LoopbackHttpServer()) {
            FakeSearchServer newServer = new FakeSearchServer(newSite, Map.of(Set.of("title"), List.of("title")));
            newServer.addItem("title", "lava two", "guid", "urn:stock:1");
            Files.writeString(directory.resolve("shop.ssdl"), description.formatted(newServer.url));
            startEngine(script);
            awaitDeliveries("lava two");
            newServer.addItem("title", "lava three", "guid", "urn:stock:2");
            startEngine(script);
            roses.refresh("shop");
            assertThat(getTitles("f")).containsExactly("lava three", "lava two", "lava one");
        }
    }
}
