package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.roses.acquisition.reading.DocumentReader;
import org.roses.acquisition.reading.FeedDocument;
import org.roses.core.algebra.Location;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** An HTTP client for a local server that sends requests with or without the API token. */
public record TestClient(String baseUrl, String token) {
    private static final HttpClient HTTP_CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /**
     * {@code headers} alternates names and values. A {@code url} that starts with a slash is relative to
     * {@code baseUrl}.
     */
    public HttpResponse<String> sendRequest(String method, String url, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url.startsWith("/") ? baseUrl + url : url))
                .timeout(Duration.ofSeconds(30))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        return HTTP_CLIENT
                .sendAsync(
                        (headers.length == 0 ? request : request.headers(headers)).build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
    }

    /** Sends a GET request without the token. */
    public HttpResponse<String> sendGet(String url, String... headers) {
        return sendRequest("GET", url, "", headers);
    }

    public HttpResponse<String> sendWithToken(String method, String url, String body) {
        return sendRequest(method, url, body, "Authorization", "Bearer " + token);
    }

    /** Sends a request with the token, asserts status 200, and parses the response body. */
    public JsonNode requestJson(String method, String url, String body) {
        HttpResponse<String> response = sendWithToken(method, url, body);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return parseJson(response.body());
    }

    public JsonNode refreshSource(String source) {
        return requestJson("POST", "/api/sources/" + source + "/refresh", "");
    }

    /** Returns the item titles of a feed in any format, parsed by the ROSES parser. */
    public List<String> getTitles(String url) {
        HttpResponse<String> response = sendGet(url);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return parseTitles(response.body());
    }

    public static List<String> parseTitles(String document) {
        FeedDocument feed = DocumentReader.read(
                document.getBytes(UTF_8), "", Optional.empty(), LongSet.of(), new Location.File(Path.of("feed")));
        return feed.entries().stream()
                .map(entry -> entry.toItem("", feed.origin()).title())
                .toList();
    }

    public static JsonNode parseJson(String text) {
        return new ObjectMapper().readTree(text);
    }
}
