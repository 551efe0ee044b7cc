package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLConnection;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.jsoup.Jsoup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.LoopbackHttpServer;

class ServingTest extends AbstractEngineTest {
    private static final String PODCAST = """
        <rss xmlns:itunes='http://www.itunes.com/dtds/podcast-1.0.dtd' xmlns:atom='http://www.w3.org/2005/Atom'><channel>
        <title>Show</title><link>https://show.example/</link><description>About %s</description><language>en-GB</language>
        <atom:link rel='self' href='https://show.example/t0ken'/><atom:link rel='hub' href='https://hub.example/t0ken'/>
        <itunes:new-feed-url>https://show.example/t0ken</itunes:new-feed-url><itunes:image href='/art.png'/>
        <itunes:category text='Science'><itunes:category text='Earth Sciences'/></itunes:category>
        <item><guid>1</guid><title>One</title><enclosure url='/1.mp3' type='audio/mpeg' length='9'/><itunes:duration>9</itunes:duration></item>
        </channel></rss>""";

    /**
     * Returns the responses to {@code requests}, excluding the response to the extra request that closes the
     * connection.
     */
    private String sendRawRequests(String requests) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), roses.port())) {
            socket.setSoTimeout(10_000);
            socket.getOutputStream().write((requests + "GET /nothing HTTP/1.0\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8).split("HTTP/1.1 404", 2)[0];
        }
    }

    @Test
    void singleSourceFeedInheritsSourceMetadata() throws IOException {
        startEngine(
                "register feed " + site.serveDocument("/show", PODCAST.formatted("rocks"))
                        + " as show; create feed v from show; create public feed f from v left join last 1 day on world with [title = window.title]; create public feed both from show | world");
        roses.refresh("show");
        assertThat(client.sendGet("/feeds/f.rss").body())
                .contains(
                        "<link>https://show.example/</link>",
                        "<description>About rocks</description>",
                        "<language>en-GB</language>",
                        "<itunes:image href=\"https://show.example/art.png\"/>",
                        "<itunes:category text=\"Earth Sciences\"/>",
                        "<enclosure url=\"https://show.example/1.mp3\" length=\"9\" type=\"audio/mpeg\"/>",
                        "<itunes:duration>9</itunes:duration>",
                        "<source url=\"https://show.example/\">Show</source>")
                .doesNotContain("t0ken", "new-feed-url");
        assertThat(client.sendGet("/feeds/f.atom").body())
                .contains("<logo>https://show.example/art.png</logo>", "xml:lang=\"en-GB\"");
        assertThat(TestClient.parseJson(client.sendGet("/feeds/f.json").body())
                        .get("icon")
                        .asString())
                .isEqualTo("https://show.example/art.png");
        assertThat(client.sendGet("/feeds/both.rss").body()).doesNotContain("art.png");

        site.serveDocument("/show", PODCAST.formatted("lava"));
        roses.refresh("show");
        assertThat(client.sendGet("/feeds/f.rss").body()).contains("About lava");
    }

    @Test
    void ifModifiedSinceDetectsChangeWithinSameSecond() throws IOException {
        startEngine("create public feed f from world", "One");
        String lastModified = client.sendGet("/feeds/f.atom")
                .headers()
                .firstValue("Last-Modified")
                .orElseThrow();
        assertThat(client.sendGet("/feeds/f.atom", "If-Modified-Since", lastModified)
                        .statusCode())
                .isEqualTo(304);
        assertThat(client.sendGet("/feeds/f.atom", "If-Modified-Since", lastModified, "If-None-Match", "\"other\"")
                        .statusCode())
                .isEqualTo(200);
        site.serveDocument("/s3cret", LoopbackHttpServer.createRss("Two", "One"));
        roses.refresh("world");
        assertThat(client.sendGet("/feeds/f.atom", "If-Modified-Since", lastModified)
                        .body())
                .contains("Two");
        publishItems("Three");
        String newLastModified = client.sendGet("/feeds/f.atom", "If-Modified-Since", lastModified)
                .headers()
                .firstValue("Last-Modified")
                .orElseThrow();
        assertThat(client.sendGet("/feeds/f.atom", "If-Modified-Since", newLastModified)
                        .statusCode())
                .isEqualTo(304);
    }

    @Test
    void largeFeedIsCompleteWithAndWithoutGzip() throws IOException {
        startEngine(
                "create public feed f from world",
                IntStream.range(0, 50)
                        .mapToObj(index -> index + " word".repeat(3_000))
                        .toArray(String[]::new));
        HttpResponse<String> uncompressedResponse = client.sendGet("/feeds/f.rss", "Accept-Encoding", "br, gzip;q=0");
        URLConnection gzipConnection =
                URI.create(client.baseUrl() + "/feeds/f.rss").toURL().openConnection();
        gzipConnection.setRequestProperty("Accept-Encoding", "deflate, GZIP;q=0.5");
        try (InputStream body = new GZIPInputStream(gzipConnection.getInputStream())) {
            assertThat(new String(body.readAllBytes(), UTF_8))
                    .isEqualTo(uncompressedResponse.body())
                    .endsWith("</rss>\n");
        }
        assertThat(gzipConnection.getHeaderField("ETag"))
                .isNotEqualTo(uncompressedResponse.headers().firstValue("ETag").orElseThrow());
        assertThat(gzipConnection.getHeaderField("Vary")).isEqualTo("Accept-Encoding");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 20_000, 200_000})
    void repeatedRequestsReturnIdenticalResponses(int length) throws IOException {
        startEngine("create public feed f from world", "x".repeat(length));
        String request = "GET /feeds/f.atom HTTP/1.1\r\n\r\n";
        String singleResponse = sendRawRequests(request);
        assertThat(Arrays.mismatch(
                        sendRawRequests(request.repeat(120)).toCharArray(),
                        singleResponse.repeat(120).toCharArray()))
                .as("first mismatch in responses of %d characters each", singleResponse.length())
                .isNegative();
        publishItems("Two");
        assertThat(sendRawRequests(request)).contains("Two");
    }

    @Test
    void htmlPageLinksToFeedFormats() throws IOException {
        startEngine("create feed events titled '<i>' from world", "Two", "One");
        org.jsoup.nodes.Document page =
                Jsoup.parse(client.sendGet(roses.url("events").replace(".atom", "") + "&limit=1")
                        .body());
        assertThat(page.select("h1, h2").eachText()).containsExactly("<i>", "Two");
        assertThat(page.select("link[rel=alternate]").eachAttr("href"))
                .hasSize(3)
                .startsWith(roses.url("events"));
        assertThat(client.sendGet(page.select("a:contains(Older)").attr("href")).body())
                .contains("One");
        assertThat(client.sendGet("/feeds/events").statusCode()).isEqualTo(404);
    }

    @Test
    void pipelinedRequestsGetResponsesInOrder() throws IOException {
        startEngine("create public feed f from world", "One");
        String script = "create public feed g from f";
        String responses = sendRawRequests(
                "POST /api/statements HTTP/1.1\r\nAuthorization: Bearer " + client.token()
                        + "\r\nExpect: 100-continue\r\nContent-Length: " + script.length() + "\r\n\r\n" + script
                        + "HEAD /feeds/g.atom HTTP/1.1\r\n\r\nGET /feeds/g.json HTTP/1.1\r\n\r\nGET /%zz HTTP/1.1\r\n\r\nPOST /api/statements HTTP/1.1\r\nContent-Length: 24\r\n\r\nGET /health HTTP/1.1\r\n\r\n");
        assertThat(Pattern.compile("HTTP/1.1 (\\d+)")
                        .matcher(responses)
                        .results()
                        .map(match -> match.group(1)))
                .containsExactly("100", "200", "200", "200", "400", "401");
        assertThat(responses).contains("\"title\":\"One\"").doesNotContain("<feed");
        assertThat(List.of("nonsense\r\n\r\n", "POST /hub HTTP/1.1\r\nContent-Length: abc\r\n\r\n"))
                .allSatisfy(malformedRequest ->
                        assertThat(sendRawRequests(malformedRequest)).startsWith("HTTP/1.1 400"));
    }
}
