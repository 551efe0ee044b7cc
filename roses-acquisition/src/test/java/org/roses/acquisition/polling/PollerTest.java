package org.roses.acquisition.polling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.roses.core.fixtures.LoopbackHttpServer.createRss;
import static org.roses.core.fixtures.LoopbackHttpServer.sendResponse;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.settings.Setting;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceState;

class PollerTest extends PollerTestBase {
    private static byte[] compressGzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (GZIPOutputStream output = new GZIPOutputStream(compressed)) {
            output.write(bytes);
        }
        return compressed.toByteArray();
    }

    @Test
    void pollsImmediatelyAndThenOnSchedule() {
        Location location = addSource(site.serveDocument("/f", createRss("A")), "every 2 hours");
        poller.start();
        await().until(() -> getTimeUntilDue(location).equals(Duration.ofHours(2)));
        site.serveDocument("/f", createRss("B", "A"));
        clock.advance(Duration.ofHours(2));
        await().until(() -> acceptedResults.size() == 2);
        assertThat(acceptedResults).extracting(PollerTest::getNewTitles).containsExactly(List.of("A"), List.of("B"));
        assertThat(acceptedResults)
                .extracting(
                        poll -> !poll.changes().orElseThrow().initialItemIds().isEmpty())
                .containsExactly(true, false);
    }

    @Test
    void sendsValidatorsAndUpdatesEachIndependently() {
        String date = "Tue, 15 Dec 2026 10:00:00 GMT";
        Location location = addSource(
                site.registerHandler(
                        "/f",
                        exchange -> sendResponse(
                                exchange,
                                200,
                                createRss("A").getBytes(UTF_8),
                                "ETag",
                                "W/\"1\"",
                                "Last-Modified",
                                date)),
                "");
        pollSource(location);
        site.serveStatus("/f", 304, "ETag", "\"2\"");
        assertThat(pollSource(location).getOutcome()).isEqualTo("unchanged");
        pollSource(location);
        assertThat(site.getRequestHeaders("/f"))
                .extracting(headers -> headers.getFirst("If-None-Match") + " " + headers.getFirst("If-Modified-Since"))
                .containsExactly("null null", "W/\"1\" " + date, "\"2\" " + date);
        assertThat(site.getRequestHeaders("/f").get(0).getFirst("User-Agent")).startsWith("ROSES/");
    }

    @Test
    void skipsParsingUnchangedBodyUnlessOptionsChange(@TempDir Path directory) throws IOException {
        String file = Files.writeString(directory.resolve("f.xml"), createRss("Crème"), Charset.forName("windows-1252"))
                .toString();
        assertThat(pollSource(file).state().getMessage()).contains("not valid UTF-8");
        assertThat(pollSource(file).getOutcome()).isEqualTo("unchanged");
        PollResult resultWithEncoding = pollSource(addSource(file, "encoding 'windows-1252'"));
        assertThat(resultWithEncoding.getOutcome() + resultWithEncoding.state().getMessage())
                .isEqualTo("changed");
    }

    @Test
    void refetchesItemsAfterStoreFailure() {
        Location location = addSource(site.serveDocument("/f", createRss("A")), "");
        storeIsFull = true;
        assertThat(pollSource(location).state().error()).isEqualTo("the disk is full");
        storeIsFull = false;
        assertThat(getNewTitles(pollSource(location))).containsExactly("A");
    }

    @Test
    void logsEachPollAtDebugLevel() {
        pollSource(site.serveDocument("/f", createRss("A", "B")));
        assertThat(logger.events)
                .containsExactly(
                        "DEBUG Polled s (" + site.getHost() + ") in 0 ms: changed, 2 new items, 0 edited items");
    }

    @Test
    void logsStackTraceOnlyForInternalErrorAndOnlyOnce() {
        Location location = addSource(site.serveDocument("/f", createRss("A")), "");
        storeIsFull = true;
        pollSource(location);
        RuntimeException batchFailure = new IllegalStateException("bug");
        concurrentStateProvider = _ -> {
            throw batchFailure;
        };
        assertThat(pollSource(location).state().error())
                .startsWith("internal error")
                .doesNotContain("bug");
        pollSource(location);
        assertThat(logger.events)
                .filteredOn(event -> !event.startsWith("DEBUG"))
                .singleElement()
                .asString()
                .startsWith("ERROR Poll of s (" + site.getHost() + ") failed: internal error")
                .contains("\tjava.lang.IllegalStateException: bug", "\tat org.junit.");
    }

    @Test
    void retriesStalePollFromCurrentStateUpToLimit() {
        Location location = addSource(site.serveDocument("/f", createRss("A")), "");
        SourceState otherPollerState = SourceState.INITIAL.afterFailure("theirs", 7, 0);
        concurrentStateProvider = _ -> Optional.of(otherPollerState)
                .filter(_ -> !poller.findStatus(location)
                        .orElseThrow()
                        .state()
                        .error()
                        .equals("theirs"));
        assertThat(getNewTitles(pollSource(location))).containsExactly("A");
        assertThat(site.getRequestHeaders("/f")).hasSize(2);
        concurrentStateProvider = _ -> Optional.of(otherPollerState);
        assertThat(pollSource(location).state().error()).isEqualTo("another node has polled the source concurrently");
        assertThat(site.getRequestHeaders("/f")).hasSize(6);
    }

    @Test
    void backsOffExponentiallyAfterFailures() {
        Location location = addSource(site.serveStatus("/t0ken", 500), "");

        for (int failureIndex = 0; failureIndex < 11; failureIndex++) {
            assertThat(pollSource(location).state().error()).isEqualTo("the server returned 500 Internal Server Error");
            long expectedSeconds = 60 * Math.min(360, 1L << failureIndex);
            assertThat(getTimeUntilDue(location).toSeconds()).isBetween(expectedSeconds, expectedSeconds * 5 / 4);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"600", "Tue, 15 Dec 2026 12:10:00 GMT"})
    void appliesRetryAfterToAllSourcesOfHost(String retryAfter) {
        Location sameHostSource = addSource(site.serveDocument("/other", createRss("A")), "");
        pollSource(site.serveStatus("/f", 429, "Retry-After", retryAfter));
        clock.advance(Duration.ofMinutes(9));
        assertThat(poller.refreshSource(sameHostSource).join()).isEmpty();
        assertThat(site.getRequestHeaders("/other")).isEmpty();
        clock.advance(Duration.ofMinutes(1));
        assertThat(getNewTitles(pollSource(sameHostSource))).containsExactly("A");
    }

    @Test
    void refreshWaitsForPollInProgressAndPollsAgain() {
        CountDownLatch releaseLatch = new CountDownLatch(1);
        Location location = addSource(
                site.registerHandler("/f", exchange -> {
                    LoopbackHttpServer.awaitLatch(releaseLatch);
                    sendResponse(exchange, 200, createRss("A").getBytes(UTF_8));
                }),
                "");
        CompletableFuture<Optional<PollResult>> firstRefresh = poller.refreshSource(location);
        await().until(() -> site.getRequestHeaders("/f").size() == 1);
        site.serveDocument("/f", createRss("B", "A"));
        CompletableFuture<Optional<PollResult>> secondRefresh = poller.refreshSource(location);
        releaseLatch.countDown();
        assertThat(Stream.of(firstRefresh, secondRefresh)
                        .map(poll -> getNewTitles(poll.join().orElseThrow())))
                .containsExactly(List.of("A"), List.of("B"));
    }

    @Test
    void limitsConcurrencyPerHostWithoutBlockingOtherHosts() {
        settings = settings.with(Setting.HOST_CONCURRENCY, "2");
        CountDownLatch releaseLatch = new CountDownLatch(1);
        String slowUrl = site.registerHandler("/f", exchange -> {
            LoopbackHttpServer.awaitLatch(releaseLatch);
            sendResponse(exchange, 200, createRss("A").getBytes(UTF_8));
        });
        List<CompletableFuture<Optional<PollResult>>> polls = IntStream.range(0, 6)
                .mapToObj(index -> addSource(slowUrl + "?" + index, ""))
                .map(location -> poller.refreshSource(location))
                .toList();
        await().until(() -> site.getRequestHeaders("/f").size() == 2);
        assertThat(getNewTitles(pollSource(otherSite.serveDocument("/f", createRss("B")))))
                .containsExactly("B");
        assertThat(site.getRequestHeaders("/f")).hasSize(2);
        releaseLatch.countDown();
        assertThat(polls)
                .allSatisfy(poll ->
                        assertThat(getNewTitles(poll.join().orElseThrow())).containsExactly("A"));
    }

    @Test
    void failureDoesNotShortenIntervalOfPreviouslyPolledSource() {
        Location location = addSource(site.serveDocument("/f", createRss("A")), "every 2 hours");
        pollSource(location);
        site.serveStatus("/f", 429);
        pollSource(location);
        assertThat(getTimeUntilDue(location)).isBetween(Duration.ofHours(2), Duration.ofMinutes(150));
    }

    @Test
    void addsJitterToRetriesOfSimultaneousFailures() {
        assertThat(IntStream.range(0, 8)
                        .mapToObj(index -> getTimeUntilDue(pollSource(site.serveStatus("/" + index, 503))
                                .source()
                                .location()))
                        .distinct())
                .hasSizeGreaterThan(4);
    }

    @Test
    void recordsNoFailureWhenClosedDuringFetch() {
        var _ = refreshSource(addSource(
                site.registerHandler("/f", exchange -> LoopbackHttpServer.awaitLatch(new CountDownLatch(1))), ""));
        await().until(() -> site.getRequestHeaders("/f").size() == 1);
        poller.close();
        assertThat(acceptedResults).isEmpty();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void timesOutBlockedFileReadsWithoutBlockingOtherSources(@TempDir Path directory) throws Exception {
        settings = settings.with(Setting.FETCH_TIMEOUT, "2 seconds");
        List<CompletableFuture<Optional<PollResult>>> blockedPolls = new ArrayList<>();
        for (int pipeIndex = 0; pipeIndex <= Runtime.getRuntime().availableProcessors(); pipeIndex++) {
            String path = directory.resolve("pipe" + pipeIndex).toString();
            new ProcessBuilder("mkfifo", path).start().waitFor();
            blockedPolls.add(refreshSource(addSource(path, "")));
        }
        assertThat(getNewTitles(pollSource(Files.writeString(directory.resolve("f.xml"), createRss("A"))
                        .toString())))
                .containsExactly("A");
        assertThat(blockedPolls)
                .allSatisfy(poll ->
                        assertThat(poll.join().orElseThrow().state().error()).contains("timed out"));
    }

    @Test
    void skipsInterimResponseAndFollowsUtf8Redirect() throws Exception {
        settings = settings.with(Setting.ALLOW_PRIVATE, site.getHost());
        String targetUrl = site.serveDocument("/café", "<rss><channel><item><link>/1</link></item></channel></rss>");
        try (ServerSocket serverSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<Optional<PollResult>> poll =
                    refreshSource(addSource("http://127.0.0.1:" + serverSocket.getLocalPort() + "/", ""));
            try (Socket connection = serverSocket.accept()) {
                assertThat(connection.getInputStream().read()).isEqualTo('G');
                connection
                        .getOutputStream()
                        .write(("HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 302 Found\r\nContent-Length: 0\r\nLocation: "
                                        + targetUrl + "\r\n\r\n")
                                .getBytes(UTF_8));
                assertThat(poll.join()
                                .orElseThrow()
                                .changes()
                                .orElseThrow()
                                .newItems()
                                .get(0)
                                .link())
                        .isEqualTo("http://" + site.getHost() + "/1");
            }
        }
    }

    @Test
    void timesOutUnresponsiveSource() {
        settings = settings.with(Setting.FETCH_TIMEOUT, "1 second");
        assertThat(pollSource(site.registerHandler(
                                "/f", exchange -> LoopbackHttpServer.awaitLatch(new CountDownLatch(1))))
                        .state()
                        .error())
                .startsWith("the request timed out after 1 second");
    }

    @Test
    void detectsGzipRegardlessOfHeaders() {
        assertThat(getNewTitles(pollSource(site.registerHandler(
                        "/a",
                        exchange -> sendResponse(
                                exchange,
                                200,
                                compressGzip(compressGzip(createRss("A").getBytes(UTF_8))))))))
                .containsExactly("A");
        assertThat(getNewTitles(pollSource(site.registerHandler(
                        "/b",
                        exchange -> sendResponse(
                                exchange, 200, createRss("B").getBytes(UTF_8), "Content-Encoding", "UTF-8")))))
                .containsExactly("B");
    }

    @Test
    void rejectsOversizedDocumentFromEveryTransport(@TempDir Path directory) throws IOException {
        settings = settings.with(Setting.MAX_DOCUMENT_SIZE, "64 KB");
        byte[] oversizedBody = new byte[1 << 20];
        List<String> urls = List.of(
                Files.write(directory.resolve("f.xml"), oversizedBody).toString(),
                site.registerHandler("/plain", exchange -> sendResponse(exchange, 200, oversizedBody)),
                site.registerHandler(
                        "/packed",
                        exchange ->
                                sendResponse(exchange, 200, compressGzip(oversizedBody), "Content-Encoding", "gzip")),
                site.registerHandler("/endless", exchange -> {
                    exchange.sendResponseHeaders(200, 0);
                    for (int megabyte = 0; megabyte < 1_000; megabyte++) {
                        exchange.getResponseBody().write(oversizedBody);
                    }
                }));
        assertThat(urls)
                .allSatisfy(url -> assertThat(pollSource(url).state().error())
                        .isEqualTo("the document is larger than 64 KB (fetch.max-size)"));
    }

    @Test
    void reportsDescriptiveErrorMessages(@TempDir Path directory) {
        String closedServerUrl = otherSite.serveDocument("/f", "");
        otherSite.close();
        assertThat(pollSource(closedServerUrl).state().error()).contains("connection was refused");
        assertThat(pollSource(directory.resolve("none.xml").toString()).state().error())
                .isEqualTo("no such file or directory");
        String truncatedUrl = site.registerHandler("/cut", exchange -> {
            exchange.sendResponseHeaders(200, 1000);
            exchange.getResponseBody().write("<rss>".getBytes(UTF_8));
        });
        assertThat(pollSource(truncatedUrl).state().error()).contains("closed before the response was complete");
        assertThat(pollSource(site.serveStatus("/loop", 302, "Location", "loop"))
                        .state()
                        .error())
                .startsWith("the URL redirects more than 10 times");
        assertThat(pollSource(site.serveStatus("/local", 302, "Location", "file:///feed.xml"))
                        .state()
                        .error())
                .contains("not an http or https URL");
    }

    @ParameterizedTest
    @ValueSource(ints = {301, 302, 303, 307, 308})
    void keepsCredentialsOnSameOriginRedirect(int status) {
        site.serveDocument("/new", createRss("A"));
        String url = site.serveStatus("/old", status, "Location", "/new").replace("://", "://me:p%40ss@");
        assertThat(getNewTitles(pollSource(addSource(url, "header 'X-Key' = 'k'"))))
                .containsExactly("A");
        assertThat(site.getRequestHeaders("/new").get(0))
                .containsEntry("X-key", List.of("k"))
                .containsEntry("Authorization", List.of("Basic bWU6cEBzcw=="));
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "localhost"})
    void rejectsRedirectToOtherPrivateAddressDespitePooledConnection(String host) {
        String targetUrl = otherSite.serveDocument("/inner", createRss("A")).replace("127.0.0.1", host);
        assertThat(pollSource(targetUrl).isFailed()).isFalse();
        assertThat(pollSource(site.serveStatus("/f", 302, "Location", targetUrl))
                        .state()
                        .error())
                .startsWith("the URL resolves to a private address");
        assertThat(otherSite.getRequestHeaders("/inner")).hasSize(1);
    }

    @Test
    void dropsCredentialsOnAllowedCrossOriginRedirect() {
        settings = settings.with(Setting.ALLOW_PRIVATE, otherSite.getHost());
        String url = site.serveStatus("/f", 302, "Location", otherSite.serveDocument("/inner", createRss("A")))
                .replace("://", "://me:pw@");
        assertThat(getNewTitles(pollSource(addSource(url, "header 'X-Key' = 'k'"))))
                .containsExactly("A");
        assertThat(otherSite.getRequestHeaders("/inner").get(0))
                .doesNotContainKeys("X-key", "Authorization", "Referer");
    }
}
