package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.fixtures.LoopbackHttpServer;

/** The quirks of real search endpoints. */
class SearchEndpointTest extends AbstractEngineTest {
    @Test
    void unusedHashtagIsEmptyResultAndItsFirstPostIsNew() throws IOException {
        AtomicBoolean isTagUsed = new AtomicBoolean();
        String document = "<rss><channel><item><guid>urn:1</guid><title>First</title><category>open_source</category>"
                + "<pubDate>2020-01-01</pubDate></item></channel></rss>";
        site.registerHandler(
                "/tags/open_source.rss",
                exchange -> LoopbackHttpServer.sendResponse(
                        exchange, isTagUsed.get() ? 200 : 404, document.getBytes(UTF_8)));
        startEngine("register search 'mastodon http://" + site.getHost()
                + "' as shop; create feed f from shop where category = 'open_source'");
        runWhileAdvancingClock(
                () -> assertThat(roses.refresh("shop").getMessage()).isEmpty());
        isTagUsed.set(true);
        runWhileAdvancingClock(() -> roses.refresh("shop"));
        assertThat(roses.readAnnotated("f", 10))
                .singleElement()
                .satisfies(post -> assertThat(post.isFromInitialPoll()).isFalse());
    }

    @ParameterizedTest
    @CsvSource({"0, 1, 250", "100, 3, 250", "100, 4, 100"})
    void emptyPageBeforeTotalResultsIsRetried(int emptyPageStart, int emptyResponseCount, int expectedItemCount)
            throws IOException {
        AtomicInteger remainingEmptyResponses = new AtomicInteger(emptyResponseCount);
        String url = site.registerHandler("/papers", exchange -> {
            int start = Integer.parseInt(exchange.getRequestURI().getQuery().replaceFirst(".*start=", ""));
            boolean isEmpty = start == emptyPageStart && remainingEmptyResponses.getAndDecrement() > 0;
            String document = IntStream.range(start, isEmpty ? start : Math.min(250, start + 100))
                    .mapToObj(index -> "<entry><id>urn:" + index + "</id><title>Paper " + index + "</title></entry>")
                    .collect(joining(
                            "",
                            "<feed xmlns='http://www.w3.org/2005/Atom' xmlns:os='http://a9.com/-/spec/opensearch/1.1/'>"
                                    + "<os:totalResults>250</os:totalResults>",
                            "</feed>"));
            LoopbackHttpServer.sendResponse(exchange, 200, document.getBytes(UTF_8));
        });
        Files.writeString(
                directory.resolve("shop.ssdl"),
                "endpoint '" + url + "?{query}&start={start}'; page size 100 items; newest first;"
                        + "<query> ::= title contains $ => 'q={1}';");
        startEngine("register search 'shop.ssdl' as shop; create feed f from shop where title contains 'paper'");
        roses.awaitFirstRead("shop");
        assertThat(roses.read("f", 1_000)).hasSize(expectedItemCount);
        assertThat(roses.refresh("shop").getMessage()).isEmpty();
        assertThat(roses.read("f", 1_000)).hasSize(250);
    }

    @Test
    void arxivPollFetchesEveryPaperSinceThePreviousPoll() throws IOException {
        AtomicInteger paperCount = new AtomicInteger(600);
        site.registerHandler("/api/query", exchange -> {
            int start = Integer.parseInt(exchange.getRequestURI().getQuery().replaceFirst(".*start=(\\d+).*", "$1"));
            String document = IntStream.range(start, Math.min(paperCount.get(), start + 100))
                    .mapToObj(index -> "<entry><id>urn:%1$d</id><title>%1$d</title><category term='cs.AI'/></entry>"
                            .formatted(paperCount.get() - index))
                    .collect(joining("", "<feed xmlns='http://www.w3.org/2005/Atom'>", "</feed>"));
            LoopbackHttpServer.sendResponse(exchange, 200, document.getBytes(UTF_8));
        });
        startEngine("register search 'arxiv http://" + site.getHost()
                + "' as arxiv; create feed f from arxiv where category contains 'cs.*'");
        runWhileAdvancingClock(() -> roses.awaitFirstRead("arxiv"));
        assertThat(roses.read("f", 2_000)).hasSize(500);

        paperCount.addAndGet(650);
        runWhileAdvancingClock(
                () -> assertThat(roses.refresh("arxiv").getMessage()).isEmpty());
        assertThat(roses.read("f", 2_000)).hasSize(1_150);
    }

    @Test
    void requestThatAlwaysGets304IsSentWithoutValidatorsWithinAWeek() throws IOException {
        AtomicReference<String> document = new AtomicReference<>(LoopbackHttpServer.createRss("Paper 1"));
        String url = site.registerHandler("/papers", exchange -> {
            boolean isConditional = exchange.getRequestHeaders().containsKey("If-None-Match");
            byte[] body = isConditional ? new byte[0] : document.get().getBytes(UTF_8);
            LoopbackHttpServer.sendResponse(exchange, isConditional ? 304 : 200, body, "ETag", "\"1\"");
        });
        Files.writeString(
                directory.resolve("shop.ssdl"),
                "endpoint '" + url + "?{query}'; <query> ::= title contains $ => '{1}';");
        startEngine("register search 'shop.ssdl' as shop; create feed f from shop where title contains 'paper'");
        roses.awaitFirstRead("shop");
        document.set(LoopbackHttpServer.createRss("Paper 2", "Paper 1"));
        roses.refresh("shop");
        assertThat(getTitles("f")).containsExactly("Paper 1");

        clock.advance(Duration.ofDays(7));
        roses.refresh("shop");
        assertThat(getTitles("f")).containsExactly("Paper 2", "Paper 1");
    }
}
