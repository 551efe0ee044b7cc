package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;

/** Each item counts as a little over 1 MB. All items of one poll have the same timestamp. */
@Tag("slow")
class LargeItemsIT extends AbstractEngineTest {
    private static final String TRANSCRIPT = "x".repeat(1 << 19);
    private static final Pattern ITEM_TITLE = Pattern.compile("(?:<title>|\"title\":\")(post\\d+)");

    /** Publishes the items {@code post0} and so on, newest first. Item N has the category N modulo 10. */
    private void publishLargeItems(int itemCount) {
        clock.advance(Duration.ofMinutes(1));
        site.serveDocument(
                "/s3cret",
                IntStream.range(0, itemCount)
                        .mapToObj(index -> "<item><guid>urn:post:" + index + "</guid><title>post" + index
                                + "</title><category>" + index % 10 + "</category><podcast:transcript>" + TRANSCRIPT
                                + "</podcast:transcript></item>")
                        .collect(joining(
                                "",
                                "<rss version='2.0' xmlns:podcast='https://podcastindex.org/namespace/1.0'><channel>",
                                "</channel></rss>")));
        roses.refresh("world");
    }

    private static List<String> findTitles(String document) {
        return ITEM_TITLE
                .matcher(document)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static List<String> createTitles(int itemCount) {
        return IntStream.range(0, itemCount).mapToObj(index -> "post" + index).toList();
    }

    @Test
    void largePageIsStreamedWithValidatorsAndGzip() throws IOException {
        startEngine("create public feed f from world;");
        publishLargeItems(34);

        HttpResponse<String> response = client.sendGet("/feeds/f.rss?limit=33");
        String etag = response.headers().firstValue("ETag").orElseThrow();

        assertThat(response.headers().firstValue("Transfer-Encoding")).contains("chunked");
        assertThat(findTitles(response.body())).isEqualTo(createTitles(33));
        assertThat(response.body().substring(0, response.body().indexOf("<item>")))
                .contains("xmlns:podcast=", "rel=\"next\"");
        assertThat(client.sendGet("/feeds/f.rss?limit=33", "If-None-Match", etag)
                        .statusCode())
                .isEqualTo(304);
        assertThat(client.sendRequest("HEAD", "/feeds/f.rss?limit=33", "")
                        .headers()
                        .firstValue("ETag"))
                .contains(etag);
        assertThat(readGzippedBody("/feeds/f.rss?limit=33").equals(response.body()))
                .isTrue();

        publishItems("Newer");

        assertThat(client.sendRequest("HEAD", "/feeds/f.rss?limit=33", "", "If-None-Match", etag)
                        .statusCode())
                .isEqualTo(200);
    }

    /** Uses HTTP/1.0, which has no chunks, and half-closes the connection after the request. */
    private String readGzippedBody(String path) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(client.baseUrl()).getPort())) {
            socket.getOutputStream()
                    .write(("GET " + path + " HTTP/1.0\r\nAccept-Encoding: gzip\r\n\r\n").getBytes(UTF_8));
            socket.shutdownOutput();
            InputStream input = socket.getInputStream();
            for (String head = ""; !head.endsWith("\r\n\r\n"); ) {
                head += UTF_8.decode(ByteBuffer.wrap(input.readNBytes(1))).get();
            }
            return new String(new GZIPInputStream(input).readAllBytes(), UTF_8);
        }
    }

    @Test
    void deliveriesAreSplitBySizeWithinOneInterval() throws IOException {
        FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
        startEngine("create feed f from world; subscribe to f output webhook '" + webhook.url
                + "' as s every 1 hour; subscribe to f output file 'out.rss';");
        publishLargeItems(18);
        clock.advance(Duration.ofHours(1));
        advanceClockUntil(() -> webhook.posts.size() == 2);

        assertThat(Lists.map(webhook.posts, post -> findTitles(post.body())))
                .containsExactly(createTitles(18).subList(2, 18), createTitles(2));
        Path file = directory.resolve("out.rss");
        await().ignoreExceptions()
                .until(() -> findTitles(Files.readString(file)).equals(createTitles(18)));
    }

    @Test
    void backfillJoinsItemsOfOneTimestampThatExceedABatch() throws IOException {
        startEngine("");
        publishLargeItems(11);

        client.requestJson("POST", "/api/statements", """
                create feed pairs from world join last 1 day on world
                    with [category = window.category and title <> window.title];
                create feed singles from world anti join last 1 day on world
                    with [category = window.category and title <> window.title];
                create feed unique from world distinct on category;
                """);

        assertThat(readTitles("pairs")).containsExactly("post0", "post10");
        assertThat(readTitles("singles")).isEqualTo(createTitles(10).subList(1, 10));
        assertThat(readTitles("unique")).isEqualTo(createTitles(11).subList(1, 11));
    }

    @Test
    void movedNameInheritsItemsThatExceedABatchAndPreviewShowsThem() throws IOException {
        startEngine("");
        publishLargeItems(9);
        publishItems("Newer");
        site.serveDocument("/other", LoopbackHttpServer.createRss("Moved"));

        // The location keeps its other name, so the moved name gets a new source with copies of the items.
        roses.execute("register feed 'http://" + site.getHost() + "/s3cret' as a; create feed f from a");
        roses.execute("drop source a; register feed 'http://" + site.getHost() + "/other' as a");
        roses.refresh("a");

        assertThat(readTitles("f")).hasSize(11).containsAll(createTitles(9)).contains("Newer", "Moved");
        assertThat(client.requestJson("POST", "/api/preview", "create feed p from a where category = '3'")
                        .at("/results/0/title")
                        .asString())
                .isEqualTo("post3");
    }

    private List<String> readTitles(String feed) {
        return Lists.map(roses.read(feed, 100), item -> item.title());
    }
}
