package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.ItemBatches;
import org.roses.core.source.PollResult;
import org.roses.core.syntax.Script;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;
import org.roses.engine.batch.BatchJob;
import org.roses.engine.batch.ProgressListener;
import org.roses.engine.source.LookupBackend;

class LookupRetryTest extends AbstractEngineTest {
    private static final String JOIN = " last 1 week on shop with [window.title contains title];";
    private static final String SOURCES = "register search 'shop.ssdl' as shop with lookups;";
    private static final String INNER_JOIN_SCRIPT =
            SOURCES + "create feed plain from world; create feed j from world join" + JOIN;

    private static final String ALL_JOINS_SCRIPT = INNER_JOIN_SCRIPT + "create feed l from world left join" + JOIN
            + "create feed anti from world anti join" + JOIN;

    private final AtomicInteger remainingFailureCount = new AtomicInteger();
    private final List<Long> requestTimes = new CopyOnWriteArrayList<>();
    private volatile int failureStatus = 500;
    private volatile String rejectedQueryRegex = "";
    private volatile String document;

    @BeforeEach
    void startSearchServer() throws IOException {
        document = "<rss><channel><item><title>On Etna</title><pubDate>"
                + clock.instant().minusSeconds(60) + "</pubDate></item></channel></rss>";
        String url = site.registerHandler("/search", exchange -> {
            requestTimes.add(clock.millis());
            String query = exchange.getRequestURI().getQuery();
            int status = remainingFailureCount.getAndDecrement() > 0 || query.matches(rejectedQueryRegex)
                    ? failureStatus
                    : 200;
            String body = query.contains("Etna") ? document : LoopbackHttpServer.createRss();
            LoopbackHttpServer.sendResponse(exchange, status, body.getBytes(UTF_8), "Retry-After", "20");
        });
        Files.writeString(
                directory.resolve("shop.ssdl"),
                "endpoint '" + url + "?{query}'; <query> ::= title contains $ => '{1}';");
    }

    @ParameterizedTest
    @CsvSource({"404, 1000", "503, 20000", "429, 20000"})
    void retriesFailedLookupAfterDelay(int status, long expectedMinDelayMillis) throws IOException {
        failureStatus = status;
        remainingFailureCount.set(1);
        startUntilLive(INNER_JOIN_SCRIPT);
        runWhileAdvancingClock(() -> publishItems("Etna"));

        advanceClockUntil(() -> getTitles("j").equals(List.of("Etna")));
        assertThat(requestTimes).hasSize(2);
        assertThat(requestTimes.get(1) - requestTimes.get(0)).isGreaterThanOrEqualTo(expectedMinDelayMillis);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void otherFeedsContinueDuringOutageAndJoinsDecideAfterIt(boolean restart) throws IOException {
        document = LoopbackHttpServer.createRss("On Etna");
        remainingFailureCount.set(Integer.MAX_VALUE);
        startUntilLive(ALL_JOINS_SCRIPT);
        runWhileAdvancingClock(() -> publishItems("Etna"));
        runWhileAdvancingClock(() -> publishItems("Fuji"));
        clock.advance(Duration.ofDays(2));
        assertThat(getTitles("plain")).containsExactly("Fuji", "Etna");
        assertThat(client.sendWithToken("GET", "/feeds/plain.rss", "").body()).doesNotContain("lookup");
        assertThat(List.of("j", "l", "anti")).allMatch(feed -> getTitles(feed).isEmpty());
        assertThat(roses.refresh("shop").error()).startsWith("a lookup failed: the server returned 500");
        if (restart) {
            startEngine(ALL_JOINS_SCRIPT, "Fuji");
        }

        remainingFailureCount.set(0);
        advanceClockUntil(() -> getTitles("l").size() == 2);
        assertThat(roses.readAnnotated("l", 10))
                .map(item -> item.item().title() + item.annotations().size())
                .containsExactly("Fuji0", "Etna1");
        assertThat(getTitles("j")).containsExactly("Etna");
        assertThat(getTitles("anti")).containsExactly("Fuji");
        assertThat(getTitles("plain")).containsExactly("Fuji", "Etna");
    }

    @Test
    void lookupsBeyondMemoryBudgetAreSentFromStoredItems() throws IOException {
        remainingFailureCount.set(Integer.MAX_VALUE);
        startUntilLive(ALL_JOINS_SCRIPT);
        String largeItem = LoopbackHttpServer.createRss("Fuji")
                .replace("</item>", "<description>" + "-".repeat(ItemBatches.MAX_BYTES / 3) + "</description></item>");
        site.serveDocument("/s3cret", largeItem);
        runWhileAdvancingClock(() -> roses.refresh("world"));
        // With a full budget, the poll is committed without waiting for the clock.
        publishItems("Etna");
        assertThat(getTitles("plain")).containsExactly("Etna", "Fuji");
        assertThat(getTitles("l")).isEmpty();

        remainingFailureCount.set(0);
        advanceClockUntil(() -> getTitles("j").equals(List.of("Etna")));
        advanceClockUntil(() -> getTitles("anti").equals(List.of("Fuji")));
    }

    @Test
    void newFeedWaitsForLookupsOfStoredItems() throws IOException {
        remainingFailureCount.set(5);
        startEngine(SOURCES, "Etna");
        roses.execute("create feed j from world join" + JOIN);
        advanceClockUntil(() -> getTitles("j").equals(List.of("Etna")));
        assertThat(requestTimes).hasSize(6);
    }

    @ParameterizedTest
    @CsvSource({
        "window.title contains title, Etna ash falls today, .{12}.*",
        "window.title = title, Etna rejects this, .*rejects.*",
        "window.title contains title, Etna火山再次喷发, .{8}.*"
    })
    void rejectedValueIsLookedUpInParts(String condition, String title, String regex) throws IOException {
        failureStatus = 414;
        rejectedQueryRegex = regex;
        document = document.replace("On Etna", title);
        startUntilLive(SOURCES + "create feed j from world join last 1 week on shop with [" + condition + "]");
        publishItems(title);
        assertThat(getTitles("j")).containsExactly(title);
        assertThat(messages).noneMatch(message -> message.contains("rejected the requests"));
    }

    @Test
    void sourceThatRejectsEveryLookupIsRetried() throws IOException {
        failureStatus = 400;
        rejectedQueryRegex = ".*";
        startUntilLive(ALL_JOINS_SCRIPT);
        runWhileAdvancingClock(() -> publishItems("Etna"));
        assertThat(getTitles("plain")).containsExactly("Etna");
        assertThat(List.of("j", "l", "anti")).allMatch(feed -> getTitles(feed).isEmpty());

        rejectedQueryRegex = "";
        advanceClockUntil(() -> getTitles("j").equals(List.of("Etna")));
        assertThat(getTitles("anti")).isEmpty();
    }

    @Test
    void rejectionIsFinalOnceSourceAcceptsAnotherLookup() throws IOException {
        failureStatus = 422;
        rejectedQueryRegex = "Fuji";
        startUntilLive(ALL_JOINS_SCRIPT);
        runWhileAdvancingClock(() -> publishItems("Fuji"));
        assertThat(getTitles("anti")).isEmpty();

        runWhileAdvancingClock(() -> publishItems("Etna"));
        advanceClockUntil(() -> getTitles("anti").equals(List.of("Fuji")));
        assertThat(getTitles("j")).containsExactly("Etna");
        assertThat(messages).anyMatch(message -> message.contains("rejected the requests for some values (1)"));
    }

    @Test
    void rejectedLookupOfSeveralItemsIsRepeatedForEachItem() throws IOException {
        Path description = directory.resolve("shop.ssdl");
        Files.writeString(
                description,
                Files.readString(description).replace("<query> ::=", "<term> ::=")
                        + "<query> ::= <term> | <list>; <list> ::= <term> or <query> => '{1},{2}';"
                        + "cost 100000 per request, 1 per item; page size 100000 items;");
        failureStatus = 414;
        remainingFailureCount.set(1);
        startUntilLive(ALL_JOINS_SCRIPT);
        publishItems("Etna", "Fuji");
        assertThat(getTitles("j")).containsExactly("Etna");
        assertThat(getTitles("anti")).containsExactly("Fuji");
        assertThat(requestTimes).hasSize(3);
        assertThat(messages).noneMatch(message -> message.contains("rejected the requests"));
    }

    @Test
    void newFeedLooksUpStoredItemsBeyondTheFirstBatch() throws IOException {
        startEngine(SOURCES, "Etna");
        publishItems(IntStream.range(0, LookupBackend.MAX_BATCH_SIZE)
                .mapToObj(index -> "Filler " + index)
                .toArray(String[]::new));
        roses.execute("create feed j from world[title not contains 'Filler'] join" + JOIN);
        advanceClockUntil(() -> getTitles("j").equals(List.of("Etna")));
        assertThat(requestTimes).hasSize(1);
    }

    @Test
    void batchJobRetriesFailedLookup() {
        remainingFailureCount.set(1);
        assertThat(runBatchJob(false))
                .containsExactly(List.of("Etna", "Fuji"), List.of("Etna"), List.of("Etna", "Fuji"), List.of("Fuji"));
    }

    @Test
    void batchJobSucceedsIfRejectedLookupIsAcceptedLater() {
        failureStatus = 400;
        remainingFailureCount.set(2);
        assertThat(runBatchJob(false))
                .containsExactly(List.of("Etna", "Fuji"), List.of("Etna"), List.of("Etna", "Fuji"), List.of("Fuji"));
    }

    @Test
    void batchJobReportsOutageAndOmitsUndecidedItems() {
        remainingFailureCount.set(Integer.MAX_VALUE);
        assertThat(runBatchJob(true)).containsExactly(List.of("Etna", "Fuji"), List.of(), List.of(), List.of());
    }

    /** Returns the titles in each feed of {@code ALL_JOINS_SCRIPT}. */
    private List<List<String>> runBatchJob(boolean expectsFailure) {
        String script = "register feed " + site.serveDocument("/world", LoopbackHttpServer.createRss("Etna", "Fuji"))
                + " as world;" + ALL_JOINS_SCRIPT;
        BatchJob job = new BatchJob(
                List.of(new Script("s", script, directory, Script.Owner.FILE)),
                new EngineContext(settings, Map.of(), clock, new ConsumerLogger(messages::add)));
        CompletableFuture<List<PollResult>> polls = CompletableFuture.supplyAsync(
                () -> job.pollSources(job.getFeeds(), ProgressListener.NO_OP), Thread.ofVirtual()::start);
        advanceClockUntil(() -> {
            clock.advance(Duration.ofSeconds(expectsFailure ? 20 : 0));
            return polls.isDone();
        });
        assertThat(polls.join()).map(PollResult::isFailed).containsExactly(false, expectsFailure);
        return StreamSupport.stream(
                        job.run(job.getFeeds(), polls.join()).getPages().spliterator(), false)
                .map(page -> Lists.map(page.items(), item -> item.item().title()))
                .toList();
    }

    private void startUntilLive(String script) throws IOException {
        startEngine(script);
        await().until(() -> client.requestJson("GET", "/api/feeds", "")
                .get("items")
                .valueStream()
                .allMatch(feed -> feed.get("state").asString().equals("live")));
    }
}
