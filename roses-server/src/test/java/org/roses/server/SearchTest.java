package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.Scripts;
import org.roses.core.source.SourceState;
import org.roses.core.syntax.Script;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;
import org.roses.engine.batch.BatchJob;
import org.roses.engine.batch.ProgressListener;

class SearchTest extends AbstractEngineTest {
    private static final List<String> ALL_FIELDS = List.of("title", "author", "pubDate");
    private static final String BOOK_GRAMMAR = """
            <query> ::= <by> | <about> | <both>;
            <both>  ::= <by> and <about>    => "{1}&{2}";
            <by>    ::= author contains $   => "author={1}";
            <about> ::= title contains $    => "title={1}";
            """;
    private static final String REGISTER_SEARCH = "register search 'shop.ssdl' as shop;";
    private static final String REGISTER_SEARCH_WITH_LOOKUPS = "register search 'shop.ssdl' as shop with lookups;";

    private FakeSearchServer searchServer = new FakeSearchServer(
            site,
            Map.of(Set.of("author"), ALL_FIELDS, Set.of("title"), ALL_FIELDS, Set.of("author", "title"), ALL_FIELDS));

    private void writeSsdl(String parameters, String rules) throws IOException {
        Files.writeString(
                directory.resolve("shop.ssdl"), "endpoint '" + searchServer.url + "?" + parameters + "';\n" + rules);
    }

    /** Runs {@code script} once, as the command line does, and returns the item titles by feed name. */
    private Map<String, List<String>> runBatchJob(String script) {
        BatchJob batchJob = new BatchJob(
                List.of(new Script("s", script, directory, Script.Owner.FILE)),
                new EngineContext(settings, Map.of(), clock, new ConsumerLogger(messages::add)));
        Map<String, List<String>> titles = new HashMap<>();
        batchJob.run(batchJob.getFeeds(), batchJob.pollSources(batchJob.getFeeds(), ProgressListener.NO_OP))
                .getPages()
                .forEach(page -> titles.put(
                        page.name(),
                        Lists.map(page.items(), streamItem -> streamItem.item().title())));
        return titles;
    }

    private List<String> pollSearchSource() {
        clock.advance(Duration.ofMinutes(2));
        searchServer.queries.clear();
        roses.refresh("shop");
        return List.copyOf(searchServer.queries);
    }

    @Test
    void splitsDisjunctionIntoTwoSelectiveRequests() throws IOException {
        IntStream.range(0, 2_000)
                .forEach(index -> searchServer.addItem(
                        "title",
                        "Dreams " + index,
                        "author",
                        index < 5 ? "Sigmund Freud" : index < 9 ? "Carl Jung" : "Anon"));
        IntStream.range(0, 50)
                .forEach(index -> searchServer.addItem("title", "Letters " + index, "author", "Sigmund Freud"));
        writeSsdl("{query}", BOOK_GRAMMAR);
        assertThat(runBatchJob(
                                REGISTER_SEARCH
                                        + "create feed f from shop where (author contains 'Freud' or author contains 'Jung') and title contains 'dreams'")
                        .get("f"))
                .hasSize(9);
        assertThat(searchServer.queries).containsExactly("author=Freud&title=dreams", "author=Jung&title=dreams");
        assertThat(searchServer.itemsSent.getAndSet(0)).isEqualTo(9);
        runBatchJob(REGISTER_SEARCH + "create feed clause from shop where title contains 'dreams'");
        assertThat(searchServer.itemsSent).hasValue(2_000);
    }

    @Test
    void requestConditionsAreImpliedForFieldsMissingFromResponse() throws IOException {
        searchServer = new FakeSearchServer(
                site,
                Map.of(
                        Set.of("make", "price"),
                        List.of("title", "make", "year", "color"),
                        Set.of("make", "color"),
                        List.of("title", "make", "year")));
        searchServer.addItem("title", "Cheap red", "make", "BMW", "color", "red", "price", "9000", "year", "2001");
        searchServer.addItem("title", "Dear red", "make", "BMW", "color", "red", "price", "90000", "year", "2020");
        searchServer.addItem("title", "Cheap blue", "make", "BMW", "color", "blue", "price", "8000", "year", "2002");
        searchServer.addItem("title", "Other", "make", "Fiat", "color", "red", "price", "100", "year", "1990");
        writeSsdl("{query}", """
                <query> ::= <s1> | <s2>;
                <s1> ::= element "c:make" = $ and element "c:price" < $ => "make={1}&price={2}";
                <s2> ::= element "c:make" = $ and element "c:color" = $ => "make={1}&color={2}";
                exports <s1>: title, element "c:make", element "c:year", element "c:color";
                exports <s2>: title, element "c:make", element "c:year";
                """);
        String script = REGISTER_SEARCH + """
                create feed cheap from shop where element 'c:make' = 'BMW' and element 'c:price' < 10000;
                create feed red from shop where element 'c:color' = 'red' and element 'c:make' = 'BMW';
                create feed notRed from cheap where element 'c:color' <> 'red';
                create feed newRed from red where element 'c:year' > 2010;
                """;
        Map<String, List<String>> expected = Map.of(
                "cheap",
                List.of("Cheap blue", "Cheap red"),
                "red",
                List.of("Dear red", "Cheap red"),
                "notRed",
                List.of("Cheap blue"),
                "newRed",
                List.of("Dear red"));
        Map<String, List<String>> batchTitles = runBatchJob(script);
        startEngine(script);
        pollSearchSource();
        startEngine(script);
        expected.forEach((feed, titles) -> {
            assertThat(batchTitles.get(feed)).containsExactlyInAnyOrderElementsOf(titles);
            assertThat(getTitles(feed)).containsExactlyInAnyOrderElementsOf(titles);
        });
        roses.execute("create feed both from red where element 'c:price' < 10000");
        assertThat(getTitles("both")).containsExactly("Cheap red");
        assertThat(roses.preview("create feed p from red where element 'c:price' < 10000", 5)
                        .results())
                .hasSize(1);
        assertThat(Scripts.collectErrors(
                        () -> roses.execute("create feed dear from red where element 'c:price' > 10000")))
                .singleElement()
                .asString()
                .contains("supports no request for");
    }

    @Test
    void requestsAreConditionalDeduplicatedAndTrackFeedChanges() throws IOException {
        searchServer.addItem("title", "Dreams", "author", "Freud", "pubDate", "2020-01-01");
        writeSsdl("{query}", BOOK_GRAMMAR);
        String script =
                REGISTER_SEARCH + "create feed f from shop where title contains 'dreams' or author contains 'Freud';";
        startEngine(script);
        pollSearchSource();
        searchServer.itemsSent.set(0);
        startEngine(script);
        assertThat(pollSearchSource()).containsExactlyInAnyOrder("author=Freud", "title=dreams");
        assertThat(searchServer.itemsSent).hasValue(0);

        searchServer.addItem("title", "More dreams", "author", "Freud", "pubDate", "2019-01-01");
        searchServer.addItem("title", "Types", "author", "Jung", "pubDate", "2018-01-01");
        pollSearchSource();
        assertThat(getTitles("f")).containsExactly("More dreams", "Dreams");
        assertThat(client.sendGet(roses.url("f")).body()).doesNotContain("Results for");

        searchServer.queries.clear();
        roses.execute("create feed g from shop where author contains any ('Jung', 'Freud')");
        await().until(() -> getTitles("g").equals(List.of("More dreams", "Dreams", "Types")));
        assertThat(searchServer.queries).containsExactly("author=Jung");
        assertThat(client.sendWithToken("GET", "/api/plan?format=text", "").body())
                .contains("Requests to shop: 3 per poll", "author=Jung");
        roses.execute("drop feed g");
        assertThat(pollSearchSource()).hasSize(2);
    }

    @Test
    void failedRequestDoesNotBlockOthers() throws IOException {
        searchServer.addItem("title", "Dreams");
        writeSsdl("{query}", BOOK_GRAMMAR);
        startEngine(REGISTER_SEARCH + "create feed f from shop where title contains any ('broken', 'dreams')");
        SourceState state = roses.refresh("shop");
        assertThat(state.error()).isEqualTo("1 of its 2 requests failed: the server returned 400 Bad Request");
        assertThat(state.failureCount()).isZero();
        assertThat(getTitles("f")).containsExactly("Dreams");
    }

    @ParameterizedTest
    @CsvSource({"page size 2 items; newest first;, 2", "page size 2 items;, 5", "newest first;, 2"})
    void fetchesOnlyRequiredPages(String statements, int expectedRequestCount) throws IOException {
        searchServer.pageSize = 2;
        IntStream.range(0, 5).forEach(index -> searchServer.addItem("title", "Dreams " + index));
        writeSsdl("{query}&page={page}", statements + BOOK_GRAMMAR);
        startEngine(REGISTER_SEARCH + "create feed f from shop where title contains 'dreams'");
        pollSearchSource();
        IntStream.range(5, 8).forEach(index -> searchServer.addItem("title", "Dreams " + index));
        assertThat(pollSearchSource()).hasSize(expectedRequestCount);
        assertThat(getTitles("f")).hasSize(8).startsWith("Dreams 7");
    }

    @Test
    void reportsGapWhenResultsExceedPageSize() throws IOException {
        searchServer.pageSize = 2;
        searchServer.addItem("title", "Dreams");
        writeSsdl("{query}", "page size 2 items; newest first;" + BOOK_GRAMMAR);
        startEngine(REGISTER_SEARCH + "create feed f from shop where title contains 'dreams'");
        pollSearchSource();
        IntStream.range(0, 3).forEach(index -> searchServer.addItem("title", "Dreams " + index));
        SourceState state = roses.refresh("shop");
        assertThat(state.getMessage()).startsWith("items may be missing");
        assertThat(state.publishRate().gapCount()).isEqualTo(1);
    }

    @Test
    void requestsRespectSourceRateLimit() throws IOException {
        writeSsdl("{query}", "rate 1 request per 3 seconds;" + BOOK_GRAMMAR);
        startEngine(REGISTER_SEARCH + "create feed f from shop where title contains any ('a', 'b', 'c')");
        for (int requestCount = 1; requestCount <= 3; requestCount++) {
            int expected = requestCount;
            await().during(Duration.ofMillis(100)).until(() -> searchServer.queries.size() == expected);
            clock.advance(Duration.ofSeconds(3));
        }
        assertThat(searchServer.queries).containsExactly("title=a", "title=b", "title=c");
    }

    @Test
    void mainItemsWaitForTheirLookups() throws IOException {
        String today = clock.instant().minusSeconds(60).toString();
        searchServer.addItem("title", "On Etna", "pubDate", today);
        searchServer.addItem("title", "Hekla of old", "pubDate", "2001-01-01");
        searchServer.addItem("title", "Fuji now", "pubDate", today);
        writeSsdl("{query}", BOOK_GRAMMAR);
        String join = " from world[title <> 'Secret'] join last 1 week on shop with [window.title contains title];";
        startEngine(REGISTER_SEARCH_WITH_LOOKUPS, "Etna", "Secret");
        roses.execute("create feed j" + join);
        await().until(() -> getTitles("j").equals(List.of("Etna")));
        publishItems("Fuji", "Hekla", "Etna", "Secret");
        assertThat(getTitles("j")).containsExactly("Fuji", "Etna");
        assertThat(searchServer.queries).containsExactlyInAnyOrder("title=Etna", "title=Fuji", "title=Hekla");

        String worldScript = "register feed http://" + site.getHost() + "/s3cret as world; create feed j" + join;
        assertThat(runBatchJob(REGISTER_SEARCH_WITH_LOOKUPS + worldScript).get("j"))
                .containsExactly("Fuji", "Etna");
        assertThat(Scripts.collectErrors(() -> runBatchJob(REGISTER_SEARCH + worldScript)))
                .singleElement()
                .asString()
                .contains("supports no request for all items");

        publishItems("broken");
        assertThat(messages).anyMatch(message -> message.contains("a lookup failed"));
        publishItems("Teide");
        assertThat(messages).last().asString().contains("poll recovered");
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void pollAboveTheLimitOnPendingItemsStillGetsItsLookups() throws IOException {
        searchServer.addItem(
                "title", "On Etna", "pubDate", clock.instant().minusSeconds(60).toString());
        writeSsdl("{query}", BOOK_GRAMMAR);
        startEngine(REGISTER_SEARCH_WITH_LOOKUPS
                + "create feed j from world join last 1 week on shop with [window.title contains title];");
        roses.awaitFirstRead("shop");
        String items = IntStream.range(0, 100)
                .mapToObj(index -> "<item><guid>urn:" + index + "</guid><title>Etna</title><description>"
                        + "lava ".repeat(36_000) + "</description></item>")
                .collect(joining());
        site.serveDocument("/s3cret", "<rss><channel>" + items + "</channel></rss>");
        roses.refresh("world");
        assertThat(roses.read("j", 1_000)).hasSize(100);
    }

    @Test
    void splitsTruncatedLookup() throws IOException {
        List<String> queries = new CopyOnWriteArrayList<>();
        String date = "<pubDate>" + clock.instant().minusSeconds(60) + "</pubDate>";
        String url = site.registerHandler("/any", exchange -> {
            String query = exchange.getRequestURI().getQuery();
            queries.add(query);
            String word = query.substring(2).split(",", -1)[0];
            String items = IntStream.range(0, query.contains(",") ? 2 : 1)
                    .mapToObj(index -> "<item><title>On " + word + " " + index + "</title>" + date + "</item>")
                    .collect(joining());
            LoopbackHttpServer.sendResponse(
                    exchange, 200, ("<rss><channel>" + items + "</channel></rss>").getBytes(UTF_8));
        });
        Files.writeString(
                directory.resolve("shop.ssdl"),
                "endpoint '" + url
                        + "?q={query}'; page size 2 items; size 10 items; <query> ::= <word> | <query> or <word> => '{1},{2}'; <word> ::= title contains $ => '{1}';");
        startEngine(REGISTER_SEARCH_WITH_LOOKUPS
                + "create feed j from world join last 1 week on shop with [window.title contains title];");
        await().until(() -> client.requestJson("GET", "/api/feeds/j", "")
                .get("state")
                .asString()
                .equals("live"));
        publishItems("Etna", "Fuji");
        assertThat(queries).containsExactly("q=Etna,Fuji", "q=Etna", "q=Fuji");
        assertThat(getTitles("j")).containsExactlyInAnyOrder("Etna", "Fuji");
    }

    @Test
    void newFeedFetchesOlderItemsOmittedBySharedRequest() throws IOException {
        searchServer.pageSize = 2;
        searchServer.addItem("title", "Dreams of old", "author", "Jung");
        IntStream.range(0, 3).forEach(index -> searchServer.addItem("title", "Dreams " + index));
        writeSsdl("{query}", "page size 2 items; newest first;" + BOOK_GRAMMAR);
        startEngine(REGISTER_SEARCH + "create feed f from shop where title contains 'dreams'");
        pollSearchSource();
        roses.execute("create feed g from shop where title contains 'dreams' and author contains 'jung'");
        await().until(() -> getTitles("g").equals(List.of("Dreams of old")));
        assertThat(pollSearchSource()).containsExactly("title=dreams");
    }

    @Test
    void skipsRemainingRequestsWhenSourceDoesNotRespond() throws IOException {
        Set<String> queries = ConcurrentHashMap.newKeySet();
        String url = site.registerHandler("/mute", exchange -> {
            queries.add(exchange.getRequestURI().getQuery());
            exchange.close();
        });
        Files.writeString(directory.resolve("shop.ssdl"), "endpoint '" + url + "?{query}';" + BOOK_GRAMMAR);
        startEngine(REGISTER_SEARCH + "create feed f from shop where title contains any ('a', 'b', 'c', 'd')");
        assertThat(roses.refresh("shop").failureCount()).isPositive();
        assertThat(queries).containsExactlyInAnyOrder("title=a", "title=b");
    }

    @Test
    void errorEntryIsNotStoredAsItem() throws IOException {
        site.serveDocument(
                "/api/query",
                "<feed xmlns='http://www.w3.org/2005/Atom'><entry><id>http://arxiv.org/api/errors#bad</id><title>Error</title></entry></feed>");
        startEngine("register search 'arxiv http://" + site.getHost()
                + "' as shop; create feed f from shop where title contains 'error'");
        await().until(() -> messages.toString().contains("the search source returned an error entry"));
        assertThat(getTitles("f")).isEmpty();
    }

    @Test
    void previewWarnsAboutSearchOperatorInsideLiteral() throws IOException {
        startEngine("", "Etna");
        assertThat(client.requestJson("POST", "/api/preview", "create feed p from world where title contains 'a OR b'")
                        .get("warnings")
                        .toString())
                .contains("OR inside a string");
    }
}
