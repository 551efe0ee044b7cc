package org.roses.acquisition.polling;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.roses.core.fixtures.LoopbackHttpServer.createRss;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceStatus;

/** Tests polling against the behaviors of real-world servers, one per test. */
class ServerBehaviorTest extends PollerTestBase {
    private static final byte[] FEED = createRss("A").getBytes(UTF_8);

    private static String createFeedPage(String nextUrl, String... titles) {
        return createRss(titles)
                .replace(
                        "<title>Site",
                        "<a:link xmlns:a='http://www.w3.org/2005/Atom' rel='next' href='" + nextUrl + "'/><title>Site");
    }

    /** Encodes {@code bytes} as one uncompressed meta-block and an empty final meta-block (RFC 7932, section 9). */
    private static byte[] encodeBrotli(byte[] bytes) {
        int header = (bytes.length - 1) << 4 | 1 << 20;
        return ByteBuffer.allocate(bytes.length + 4)
                .put(new byte[] {(byte) header, (byte) (header >> 8), (byte) (header >> 16)})
                .put(bytes)
                .put((byte) 3)
                .array();
    }

    @ParameterizedTest
    @CsvSource({"301, 3", "308, 3", "302, 6", "303, 6", "307, 6"})
    void storesRedirectOnlyIfPermanentAndRepeated(int status, int expectedRequestCount) {
        Location location =
                addSource(site.serveStatus("/old", status, "Location", site.serveDocument("/new", createRss("A"))), "");
        IntStream.range(0, 6)
                .forEach(
                        iteration -> assertThat(pollSource(location).isFailed()).isFalse());
        assertThat(site.getRequestHeaders("/old")).hasSize(expectedRequestCount);
    }

    @Test
    void ignoresRedirectToNonFeedAndDiscardsFailingRedirect() {
        Location location =
                addSource(site.serveStatus("/old", 301, "Location", site.serveDocument("/new", "<html></html>")), "");
        IntStream.range(0, 4).forEach(iteration -> pollSource(location));
        assertThat(site.getRequestHeaders("/old")).hasSize(4);

        site.serveDocument("/new", createRss("A"));
        IntStream.range(0, 3).forEach(iteration -> pollSource(location));
        site.serveStatus("/new", 404);
        site.serveDocument("/old", createRss("B", "A"));
        IntStream.range(0, 3)
                .forEach(
                        iteration -> assertThat(pollSource(location).isFailed()).isTrue());
        assertThat(getNewTitles(pollSource(location))).containsExactly("B");
    }

    @Test
    void pollsSourceOnlyOnRequestAfterStatus410() {
        Location location = addSource(site.serveStatus("/f", 410), "");
        assertThat(pollSource(location).state().error())
                .isEqualTo("the server returned 410 Gone, so it is no longer polled");
        assertThat(poller.findStatus(location).orElseThrow())
                .extracting(SourceStatus::getHealth, SourceStatus::nextPollTime)
                .containsExactly("gone", SourceStatus.NEVER);
        site.serveDocument("/f", createRss("A"));
        pollSource(location);
        assertThat(getTimeUntilDue(location)).hasMinutes(15);
    }

    @Test
    void decodesBrotliAndToleratesMalformedHeaders() {
        byte[] latin1Bytes = createRss("A é").getBytes(ISO_8859_1);
        assertThat(getNewTitles(pollSource(serveBytes("/br", encodeBrotli(FEED), "Content-Encoding", "BR"))))
                .containsExactly("A");
        assertThat(getNewTitles(pollSource(serveBytes("/charset", FEED, "Content-Encoding", "UTF-8"))))
                .containsExactly("A");
        assertThat(getNewTitles(pollSource(serveBytes(
                        "/twice", latin1Bytes, "Content-Type", "text/xml; charset=ISO-8859-1; charset=ISO-8859-1"))))
                .containsExactly("A é");
        assertThat(pollSource(serveBytes("/cut", Arrays.copyOf(encodeBrotli(FEED), 40), "Content-Encoding", "br"))
                        .state()
                        .error())
                .contains("corrupt or truncated");
    }

    @Test
    void warnsAboutInvalidBytesUntilEncodingIsSet() {
        String url = serveBytes(
                "/f",
                createRss("A é", "B Vec<T> <b>bold</b>").getBytes(ISO_8859_1),
                "Content-Type",
                "text/xml; charset=utf-8");
        PollResult firstResult = pollSource(url);
        assertThat(getNewTitles(firstResult)).containsExactly("A \uFFFD", "B Vec<T> bold");
        assertThat(firstResult.state().getMessage()).contains("not valid UTF-8");
        PollResult resultWithEncoding = pollSource(addSource(url, "encoding 'windows-1252'"));
        assertThat(resultWithEncoding.state().getMessage()).isEmpty();
        assertThat(acceptedResults.stream()
                        .flatMap(result -> result.changes().stream())
                        .flatMap(changes -> changes.edits().stream()))
                .extracting(edit -> edit.item().title())
                .containsExactly("A é");
    }

    @Test
    void discoversFeedOnlyFromRegisteredPage() {
        site.serveDocument(
                "/blog/",
                "<!doctype html><link rel=stylesheet href=a.css><LINK REL='Alternate' TYPE='application/rss+xml' HREF='feed?a&amp;b'>");
        site.serveDocument("/blog/feed", createRss("A"));
        Location location = addSource("http://" + site.getHost() + "/blog/", "");
        assertThat(getNewTitles(pollSource(location))).containsExactly("A");

        site.serveDocument("/blog/feed", "<html><link rel=alternate type=application/rss+xml href=/parked></html>");
        assertThat(pollSource(location).state().error()).contains("web page");
        assertThat(site.getRequestHeaders("/blog/")).hasSize(1);
        assertThat(site.getRequestHeaders("/parked")).isEmpty();
    }

    @Test
    void rediscoversFeedAfterRepeatedFailures() {
        Location location = addSource(
                site.serveDocument("/", "<html><link rel=alternate type=application/rss+xml href=/old></html>"), "");
        site.serveDocument("/old", createRss("A"));
        pollSource(location);
        site.serveStatus("/old", 410);
        site.serveDocument("/", "<html><link rel=alternate type=application/rss+xml href=/new></html>");
        site.serveDocument("/new", createRss("B", "A"));
        assertThat(Stream.generate(() -> pollSource(location).isFailed()).limit(3))
                .containsOnly(true);
        assertThat(getNewTitles(pollSource(location))).containsExactly("B");
    }

    @Test
    void appliesBackoffOnlyToHostThatSentRetryAfter() {
        settings = settings.with(Setting.ALLOW_PRIVATE, otherSite.getHost());
        Location redirected = addSource(
                site.serveStatus("/f", 302, "Location", otherSite.serveStatus("/f", 429, "Retry-After", "3600")), "");
        pollSource(redirected);
        assertThat(pollSource(redirected).state().error())
                .isEqualTo(otherSite.getHost() + " has requested a backoff (Retry-After)");
        assertThat(otherSite.getRequestHeaders("/f")).hasSize(1);
        assertThat(getNewTitles(pollSource(site.serveDocument("/own", createRss("A")))))
                .containsExactly("A");
    }

    @Test
    void detectsGapDespitePinnedOrBackdatedItemAndReportsFailedPage() {
        Location location = addSource(site.serveDocument("/f", createFeedPage("2", "Pinned", "A")), "");
        pollSource(location);
        site.serveDocument("/f", createFeedPage("2", "Pinned", "E"));
        site.serveDocument(
                "/2",
                createFeedPage("3", "D", "C")
                        .replaceFirst("</item>", "<pubDate>2020-01-01T00:00:00Z</pubDate></item>"));
        site.serveDocument("/3", createFeedPage("4", "B", "A"));
        assertThat(getNewTitles(pollSource(location))).containsExactly("E", "D", "C", "B");
        site.serveDocument("/f", createFeedPage("missing", "Z"));
        assertThat(pollSource(location).state().getMessage()).startsWith("items may be missing");
    }

    @Test
    void recoversBackdatedItemsOfOlderPages() {
        String oldDate = "<pubDate>2020-01-01T00:00:00Z</pubDate></item>";
        Location location = addSource(site.serveDocument("/f", createFeedPage("2", "Pinned", "A")), "");
        pollSource(location);
        site.serveDocument("/f", createFeedPage("2", "Pinned", "D"));
        site.serveDocument("/2", createFeedPage("3", "C").replace("</item>", oldDate));
        site.serveDocument("/3", createRss("B", "A"));
        assertThat(getNewTitles(pollSource(location))).containsExactly("D", "C", "B");

        // No page has a known item any more.
        site.serveDocument("/f", createFeedPage("2", "G"));
        site.serveDocument("/2", createRss("F", "E").replace("</item>", oldDate));
        assertThat(getNewTitles(pollSource(location))).containsExactly("G", "F", "E");
    }

    @Test
    void reportsPageLimit() {
        Location location = addSource(site.serveDocument("/f", createRss("A")), "");
        pollSource(location);
        site.serveDocument("/f", createFeedPage("0", "B"));
        IntStream.range(0, 21)
                .forEach(page -> site.serveDocument("/" + page, createFeedPage("" + (page + 1), "T" + page)));
        PollResult result = pollSource(location);
        assertThat(getNewTitles(result)).hasSize(21);
        assertThat(result.state().getMessage()).contains("at most 20 older pages");
    }

    @Test
    void keepsKnownItemsOfLongFeedAfterEmptyResponse() {
        String fullFeed = createRss(
                IntStream.range(0, 3_000).mapToObj(index -> "T" + index).toArray(String[]::new));
        Location location = addSource(site.serveDocument("/f", fullFeed), "");
        pollSource(location);
        site.serveDocument("/f", createRss());
        pollSource(location);
        site.serveDocument("/f", fullFeed);
        assertThat(getNewTitles(pollSource(location))).isEmpty();
    }

    @Test
    void rejectsDiscoveredFeedAtOtherPrivateAddress() {
        String html = "<html><link rel=alternate type=application/atom+xml href='"
                + otherSite.serveDocument("/f", createRss("A")) + "'></html>";
        assertThat(pollSource(site.serveDocument("/", html)).state().error()).contains("private address");
        assertThat(otherSite.getRequestHeaders("/f")).isEmpty();
    }

    @Test
    void sendsRosesUserAgentAndNoCookies() {
        Location location = addSource(serveBytes("/f", FEED, "Set-Cookie", "a=b"), "");
        pollSource(location);
        pollSource(location);
        assertThat(site.getRequestHeaders("/f").get(1).keySet())
                .containsExactlyInAnyOrder("Host", "User-agent", "Accept", "Accept-encoding");
        assertThat(site.getRequestHeaders("/f").get(1).getFirst("User-Agent")).startsWith("ROSES/");
    }

    @Test
    void countsGapAndFetchesOlderPagesUntilKnownItem() {
        Location location = addSource(site.serveDocument("/f", createFeedPage("2", "B")), "");
        pollSource(location);
        assertThat(site.getRequestHeaders("/2")).isEmpty();

        site.serveDocument("/f", createFeedPage("2", "G", "F"));
        site.serveDocument("/2", createFeedPage("3", "E", "D"));
        site.serveDocument("/3", createFeedPage("4", "C", "B", "A"));
        PollResult resultAfterGap = pollSource(location);
        assertThat(getNewTitles(resultAfterGap)).containsExactly("G", "F", "E", "D", "C");
        assertThat(resultAfterGap.state().publishRate().gapCount()).isEqualTo(1);
        assertThat(site.getRequestHeaders("/4")).isEmpty();

        site.serveDocument("/f", createFeedPage("2", "H", "G", "F"));
        assertThat(pollSource(location).state().publishRate().gapCount()).isEqualTo(1);
        assertThat(site.getRequestHeaders("/2")).hasSize(1);
    }

    @Test
    void keepsFirstPageIfOlderPagesLoopFailOrArePrivate() {
        Location location = addSource(site.serveDocument("/f", createRss("A")), "");
        pollSource(location);
        site.serveDocument("/loop", createFeedPage("loop", "Z"));
        assertThat(Stream.of(
                                createFeedPage("loop", "B"),
                                createFeedPage("missing", "C"),
                                createFeedPage(otherSite.serveDocument("/2", createRss("Y")), "D"))
                        .map(document -> {
                            site.serveDocument("/f", document);
                            return getNewTitles(pollSource(location));
                        }))
                .containsExactly(List.of("B", "Z"), List.of("C"), List.of("D"));
    }

    @Test
    void rejectsTruncatedOrOversizedDocumentAndKeepsKnownItems() {
        Location location = addSource(site.serveDocument("/f", createRss("B", "A")), "");
        pollSource(location);
        assertThat(Stream.of(
                                createRss("C", "B", "A").substring(0, 200),
                                "<rss><channel>" + "<a/>".repeat(1_100_000) + "</channel></rss>",
                                "{\"version\":1,\"items\":[" + "1,".repeat(1_100_000) + "1]}",
                                "<rss>" + "<a>".repeat(100_000))
                        .map(document -> {
                            site.serveDocument("/f", document);
                            return pollSource(location).state().error().replace("the document ", "");
                        }))
                .containsExactly(
                        "is truncated",
                        "has more than 1000000 XML elements or JSON tokens",
                        "has more than 1000000 XML elements or JSON tokens",
                        "nests more than 200 levels deep");
        site.serveDocument("/f", createRss("C", "B", "A"));
        assertThat(getNewTitles(pollSource(location))).containsExactly("C");
    }

    @Test
    void readsDocumentLargerThanResponseBufferBudget() {
        String padding = "<!--" + "x".repeat(17 << 20) + "-->";
        assertThat(getNewTitles(pollSource(site.serveDocument(
                        "/f",
                        createRss("B", "A").replace("<item><guid>urn:story:A", padding + "<item><guid>urn:story:A")))))
                .containsExactly("B", "A");
    }

    @Test
    void pollsUnreferencedSourceOnceThenIdlesUntilPreviewedOrReferenced() {
        Location location = addSource(site.serveDocument("/f", createRss("A")), "");
        poller.setReferenceCounts(Map.of()).join();
        poller.start();
        await().until(() ->
                poller.findStatus(location).orElseThrow().getHealth().equals("resting"));
        clock.advance(Duration.ofDays(2));
        poller.markPreviewed(Set.of(location));
        await().until(() ->
                acceptedResults.size() == 2 && getTimeUntilDue(location).compareTo(Duration.ofMinutes(1)) > 0);
        assertThat(poller.findStatus(location).orElseThrow().getHealth()).isEqualTo("ok");

        clock.advance(Duration.ofDays(2));
        await().until(() ->
                poller.findStatus(location).orElseThrow().getHealth().equals("resting"));
        poller.setReferenceCounts(Map.of(location, 1.0)).join();
        assertThat(poller.findStatus(location).orElseThrow().getHealth()).isEqualTo("ok");
    }
}
