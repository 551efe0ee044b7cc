package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.syntax.Script;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;
import org.roses.engine.batch.BatchJob;
import org.roses.engine.batch.ProgressListener;

/** The identity of items across polls and sources, and edits that change which feeds an item matches. */
class IdentityTest extends AbstractEngineTest {
    private static final String OPEN_FEED = "create feed open from world where title not contains 'filled'";
    private static final String SHARED_URI = "http://localhost/?p=1";

    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");

    private static String createItem(String id, String title, String link) {
        return "<item><guid isPermaLink='false'>%s</guid><title>%s</title><link>%s</link></item>"
                .formatted(id, title, link);
    }

    private String serveItems(String source, String... items) {
        return site.serveDocument("/" + source, "<rss><channel>" + String.join("", items) + "</channel></rss>");
    }

    private String createRegisterStatements(String... sources) {
        return Stream.of(sources)
                .map(source -> "register feed " + serveItems(source) + " as " + source + ";")
                .collect(joining());
    }

    private void publishTo(String source, String... items) {
        clock.advance(Duration.ofMinutes(1));
        serveItems(source, items);
        roses.refresh(source);
    }

    private String createSubscribeStatement(String feed, String options) {
        return ";subscribe to " + feed + " output webhook '" + webhook.url + "' as s " + options + ";";
    }

    /** Waits until an item with {@code lastTitle} is delivered, and returns the titles of all deliveries. */
    private List<String> awaitDeliveredTitles(String lastTitle) {
        return await().until(
                        () -> webhook.posts.stream()
                                .flatMap(post -> post.getTitles().stream())
                                .toList(),
                        titles -> titles.contains(lastTitle));
    }

    private List<String> getIds(String feed) {
        return Lists.map(roses.read(feed, 100), Item::id);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", " distinct on title", " left join last 5 items on world with [title similar window.title]"})
    void editThatFailsTheFilterLeavesTheFeedAndReturnsWithoutDelivery(String operator) throws IOException {
        String script = "create feed open from world[title not contains 'filled']" + operator
                + "; create feed reader from open; create feed unique from reader distinct on title;"
                + "subscribe to unique output file 'out.atom'" + createSubscribeStatement("reader", "");
        Consumer<List<String>> assertTitles = expected -> {
            Stream.of("open", "reader", "unique")
                    .forEach(feed -> assertThat(getTitles(feed)).as(feed).isEqualTo(expected));
            await().ignoreExceptions()
                    .until(
                            () -> TestClient.parseTitles(Files.readString(directory.resolve("out.atom"))),
                            expected::equals);
        };
        startEngine(script);
        publishItems("B smith", "A baker");
        assertTitles.accept(List.of("B smith", "A baker"));
        awaitDeliveredTitles("B smith");
        await().until(() -> getSubscription("s").get("waiting").asInt() == 0);
        publishItems("B smith", "A filled");
        assertTitles.accept(List.of("B smith"));

        // A restart moves the results from memory to chunks.
        startEngine(script, "B smith", "A filled");
        assertTitles.accept(List.of("B smith"));
        publishItems("B filled", "A baker again");
        assertTitles.accept(List.of("A baker again"));
        startEngine(script, "B filled", "A baker again");
        publishItems("C cook", "B smith again", "A baker again");
        assertTitles.accept(List.of("C cook", "B smith again", "A baker again"));
        assertThat(awaitDeliveredTitles("C cook")).containsExactlyInAnyOrder("A baker", "B smith", "C cook");
    }

    @Test
    void withdrawnItemIsNotDeliveredUntilItMatchesAgain() throws IOException {
        startEngine(OPEN_FEED + createSubscribeStatement("open", "every 1 hour"));
        publishItems("B smith", "A baker");
        publishItems("B smith", "A filled");
        assertThat(getSubscription("s").get("waiting").asInt()).isEqualTo(1);
        clock.advance(Duration.ofHours(1));
        assertThat(awaitDeliveredTitles("B smith")).containsExactly("B smith");
        publishItems("B smith", "A baker again");
        clock.advance(Duration.ofHours(1));
        assertThat(awaitDeliveredTitles("A baker again")).containsExactly("B smith", "A baker again");
    }

    @Test
    void deliveredItemThatReturnsAfterRedefinitionIsNotDeliveredAgain() throws IOException {
        startEngine("");
        roses.execute(OPEN_FEED + createSubscribeStatement("open", ""));
        publishItems("B smith", "A baker");
        awaitDeliveredTitles("B smith");
        await().until(() -> getSubscription("s").get("waiting").asInt() == 0);

        publishItems("B smith", "A filled");
        roses.execute("create or replace feed open from world where title not contains any ('filled', 'smith')");
        publishItems("B miller", "A baker again");
        publishItems("C cook", "B miller", "A baker again");

        assertThat(awaitDeliveredTitles("C cook")).containsExactlyInAnyOrder("A baker", "B smith", "C cook");
    }

    @Test
    void pendingItemOfEarlierDefinitionIsWithdrawnAndDeliveredOnce() throws IOException {
        startEngine("");
        roses.execute(OPEN_FEED + createSubscribeStatement("open", "every 1 hour"));
        publishItems("B smith", "A baker");
        roses.execute("create or replace feed open from world where title not contains any ('filled', 'smith')");

        publishItems("B miller", "A filled");
        assertThat(getSubscription("s").get("waiting").asInt()).isEqualTo(1);
        publishItems("B miller", "A baker again");
        clock.advance(Duration.ofHours(1));

        assertThat(awaitDeliveredTitles("A baker again")).containsExactlyInAnyOrder("B miller", "A baker again");
    }

    @Test
    void initialPollOfMirrorRepeatsNoDeliveredItem() throws IOException {
        startEngine("");
        roses.execute(createRegisterStatements("a") + "create feed f from a" + createSubscribeStatement("f", ""));
        roses.refresh("a");
        String format = "<item><guid>urn:%1$s</guid><title>%1$s</title><pubDate>%2$s</pubDate></item>";
        Instant date = clock.instant().plusSeconds(30);
        publishTo("a", format.formatted("one", date));
        awaitDeliveredTitles("one");

        String mirrorUrl = serveItems("mirror", format.formatted("two", date), format.formatted("one", date));
        roses.execute("create or replace feed f from '" + mirrorUrl + "'");

        assertThat(awaitDeliveredTitles("two")).containsExactly("one", "two");
    }

    @Test
    void returningItemIsNoEvent() throws IOException {
        startEngine(OPEN_FEED);
        try (SseClient stream = new SseClient(roses.url("open").replace(".atom", "/events"))) {
            publishItems("A baker");
            assertThat(stream.readTitles(1)).containsExactly("A baker");
            publishItems("A filled");
            publishItems("A baker again");
            publishItems("B smith", "A baker again");
            assertThat(stream.readTitles(1)).containsExactly("B smith");
        }
    }

    @Test
    void withdrawnItemLeavesTheWindowsOfItsFeed() throws IOException {
        startEngine(createRegisterStatements("jobs")
                + "create feed open from jobs where title not contains 'filled' distinct on link;"
                + "create feed unseen from world anti join last 9 items on open with [window.title contains title]");
        publishTo("jobs", createItem("1", "baker", "http://e.example/1"));
        publishTo("jobs", createItem("1", "baker filled", "http://e.example/1"));
        publishItems("baker");
        publishTo("jobs", createItem("2", "repost", "http://e.example/1"));
        assertThat(getTitles("unseen")).containsExactly("baker");
        assertThat(getTitles("open")).containsExactly("repost");
    }

    @Test
    void restoredFeedDropsTheItemsThatFailedItsFilterWhileItWasSuspended() throws IOException {
        startEngine(OPEN_FEED, "B smith", "A baker");
        startEngine("create feed all from world", "B smith", "A baker");
        publishItems("B smith edited", "A filled");
        startEngine(OPEN_FEED, "B smith edited", "A filled");
        await().untilAsserted(() -> assertThat(getTitles("open")).containsExactly("B smith edited"));
    }

    @Test
    void editOfFormerListMemberStaysInTheFeedsOfTheList() throws IOException {
        String listFormat = "<opml><body><outline xmlUrl='/%s'/></body></opml>";
        startEngine(createRegisterStatements("a", "b") + "register opml '"
                + site.serveDocument("/list", listFormat.formatted("a"))
                + "' as list; create feed f from list distinct on title; create feed reader from f");
        roses.refresh("list");
        publishTo("a", createItem("1", "baker", "http://e.example/1"));
        await().until(() -> getTitles("reader"), List.of("baker")::equals);
        site.serveDocument("/list", listFormat.formatted("b"));
        roses.refresh("list");

        publishTo("a", createItem("1", "baker corrected", "http://e.example/1"));

        assertThat(getTitles("f")).containsExactly("baker corrected");
        assertThat(getTitles("reader")).containsExactly("baker corrected");
    }

    @Test
    void articleWithGeneratedIdIsEditedAfterItsNameLeavesSharedLocation() throws IOException {
        startEngine("");
        roses.execute(createRegisterStatements("a", "b") + "create feed f from a | b; create feed inline from '"
                + serveItems("b") + "'");
        publishTo("a", createItem(SHARED_URI, "Alpha", "http://a.example/1"));
        publishTo("b", createItem(SHARED_URI, "Beta", "http://b.example/1"));
        List<String> expectedIds = getIds("f");

        roses.execute("drop source b; register feed '"
                + serveItems("moved", createItem(SHARED_URI, "Beta corrected", "http://moved.example/1")) + "' as b");
        roses.refresh("b");

        await().untilAsserted(() -> assertThat(getTitles("f")).containsExactlyInAnyOrder("Alpha", "Beta corrected"));
        assertThat(getIds("f")).containsExactlyInAnyOrderElementsOf(expectedIds);
    }

    @Test
    void copyFromAnotherSourceReplacesAWithdrawnItem() throws IOException {
        startEngine(createRegisterStatements("a", "b") + "create feed f from a | b where title not contains 'filled'");
        publishTo("a", createItem(SHARED_URI, "baker", "http://e.example/1"));
        publishTo("b", createItem(SHARED_URI, "baker copy", "http://e.example/1"));
        publishTo("a", createItem(SHARED_URI, "filled", "http://e.example/1"));
        assertThat(getTitles("f")).containsExactly("baker copy");
        publishTo("a", createItem(SHARED_URI, "baker again", "http://e.example/1"));
        assertThat(getTitles("f")).containsExactly("baker copy");
    }

    @Test
    void twoArticlesUnderOneUriAreServedAndDeliveredUnderIdsThatNeverChange() throws IOException {
        String script = createRegisterStatements("a", "b", "c", "d")
                + "create feed f from a | b | c | d; create feed onlyB from b" + createSubscribeStatement("f", "");
        startEngine(script);
        Stream.of("a", "b", "c", "d").forEach(roses::refresh);
        publishTo("a", createItem(SHARED_URI, "Alpha", "http://a.example/1"));
        publishTo("b", createItem(SHARED_URI, "Beta", "http://b.example/1"));
        publishTo("c", createItem(SHARED_URI, "Beta, retitled", "https://www.b.example/1/"));
        publishTo("d", createItem(SHARED_URI, "ALPHA", "http://proxy.example/7"));
        assertThat(getTitles("f")).containsExactly("Beta", "Alpha");
        List<String> ids = getIds("f");
        assertThat(ids.getFirst()).startsWith("urn:uuid:");
        assertThat(ids.getLast()).isEqualTo(SHARED_URI);
        assertThat(awaitDeliveredTitles("Beta")).containsExactlyInAnyOrder("Alpha", "Beta");
        assertThat(webhook.posts.getLast().body()).contains(ids.getFirst());

        startEngine(script);
        publishTo("b", createItem(SHARED_URI, "Alpha", "http://a.example/1"));
        assertThat(getTitles("f")).containsExactly("Alpha", "Alpha");
        assertThat(getIds("f")).isEqualTo(ids);
        assertThat(getIds("onlyB")).containsExactly(ids.getFirst());
    }

    @Test
    void twoArticlesUnderOneUriAreSeparateInASingleRun() {
        String script = Stream.of("a", "b", "c")
                .map(source -> serveItems(
                        source,
                        createItem(
                                SHARED_URI, source.equals("a") ? "Alpha" : "Beta", "http://" + source + ".example/")))
                .collect(joining("' | '", "create feed f from '", "'"));
        BatchJob job = new BatchJob(
                List.of(new Script("s", script, directory, Script.Owner.FILE)),
                new EngineContext(settings, Map.of(), clock, new ConsumerLogger(messages::add)));
        List<StreamItem> items = job.run(job.getFeeds(), job.pollSources(job.getFeeds(), ProgressListener.NO_OP))
                .getPage(0)
                .items();
        assertThat(items).extracting(item -> item.item().title()).containsExactlyInAnyOrder("Alpha", "Beta");
        assertThat(items)
                .extracting(item -> item.item().id())
                .doesNotHaveDuplicates()
                .contains(SHARED_URI);
    }

    @Test
    void searchDescriptionSaysWhichPartOfAnIdIsTheRevision() throws IOException {
        Files.writeString(
                directory.resolve("wiki.ssdl"),
                "endpoint '" + serveItems("wiki") + "?{query}'; revision matches '/rev\\d+';"
                        + "<query> ::= title contains $ => 'q={1}';");
        startEngine("register search 'wiki.ssdl' as wiki; create feed f from wiki where title contains 'lava'");
        publishTo("wiki", createItem("http://e.example/rev1000/page", "lava draft", "http://e.example/1000"));
        publishTo("wiki", createItem("http://e.example/rev2345/page", "lava final", "http://e.example/2345"));
        assertThat(getTitles("f")).containsExactly("lava final");
        assertThat(getIds("f")).containsExactly("http://e.example/rev1000/page");
    }

    @Test
    void searchResultWhoseIdIsMadeForEachRequestIsOneItem() throws IOException {
        AtomicInteger requestCount = new AtomicInteger();
        String url = site.registerHandler(
                "/news",
                exchange -> LoopbackHttpServer.sendResponse(
                        exchange,
                        200,
                        ("<rss><channel><item><link>http://e.example/r?x=" + requestCount.incrementAndGet()
                                        + "</link><title>lava and ash</title><pubDate>2026-12-01</pubDate>"
                                        + "<description>Text</description></item></channel></rss>")
                                .getBytes(UTF_8)));
        Files.writeString(
                directory.resolve("news.ssdl"),
                "endpoint '" + url + "?{query}'; <query> ::= title contains $ => 'q={1}';");
        startEngine("register search 'news.ssdl' as news;"
                + "create feed f from news where title contains 'lava' or title contains 'ash'");
        for (int round = 0; round < 2; round++) {
            clock.advance(Duration.ofMinutes(2));
            roses.refresh("news");
        }
        assertThat(requestCount).hasValueGreaterThanOrEqualTo(4);
        assertThat(getTitles("f")).containsExactly("lava and ash");
    }

    @Test
    void itemDatedInTheFutureMovesNoWindowOrClock() throws IOException {
        startEngine(createRegisterStatements("a")
                + "create feed f from world join last 1 hour on a with [title = window.title]");
        roses.refresh("a");
        publishTo("a", createItem("1", "lava", ""));
        publishTo("a", "<item><guid>2</guid><title>ash</title><pubDate>2099-01-01</pubDate></item>");
        publishItems("lava");
        assertThat(getTitles("f")).containsExactly("lava");
        assertThat(roses.readAnnotated("f", 1).getFirst().position().timestamp())
                .isCloseTo(clock.millis(), within(1_000L));
    }

    @Test
    void ownFeedRegisteredAsASourceMultipliesNothing() throws IOException {
        startEngine(createRegisterStatements("a", "b"));
        publishTo("a", createItem(SHARED_URI, "Alpha", "http://a.example/1"), createItem("1", "Local", ""));
        publishTo("b", createItem(SHARED_URI, "Beta", "http://b.example/1"));
        roses.execute("create feed loop from a | b");
        roses.execute(
                "register feed '" + roses.url("loop") + "' as back; create or replace feed loop from a | b | back");
        for (int round = 0; round < 3; round++) {
            roses.refresh("back");
        }
        assertThat(getTitles("loop")).containsExactlyInAnyOrder("Alpha", "Beta", "Local");
    }
}
