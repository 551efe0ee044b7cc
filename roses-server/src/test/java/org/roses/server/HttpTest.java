package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.settings.Setting;
import tools.jackson.databind.JsonNode;

class HttpTest extends AbstractEngineTest {
    @Test
    void privateFeedReturns404WithoutKeyOrToken() throws IOException {
        startEngine(
                "create feed mine from world; create feed other from world; create public feed Öffentlich from world",
                "A");
        String notFoundBody = client.sendGet("/feeds/nothing.atom").body();
        String otherKey = URI.create(roses.url("other")).getQuery();
        for (String url : List.of(
                "/feeds/mine.atom",
                "/feeds/mine.atom?key=",
                "/feeds/mine.atom?limit=x",
                "/feeds/mine.atom?" + otherKey,
                "/feeds/",
                "/feeds/mine")) {
            assertThat(client.sendGet(url))
                    .as(url)
                    .extracting(HttpResponse::statusCode, HttpResponse::body)
                    .containsExactly(404, notFoundBody);
        }
        assertThat(client.sendWithToken("GET", "/feeds/MINE.rss", "").statusCode())
                .isEqualTo(200);
        assertThat(client.getTitles("/feeds/%C3%B6ffentlich.json")).containsExactly("A");
        assertThat(roses.url("öffentlich")).doesNotContain("key");
    }

    @Test
    void replacingKeyInvalidatesOldKey() throws IOException {
        startEngine("create feed mine from world", "A");
        String oldUrl = roses.url("mine");
        assertThat(client.getTitles(oldUrl)).containsExactly("A");
        String newUrl =
                client.requestJson("POST", "/api/feeds/mine/key", "").get("url").asString();
        assertThat(client.sendGet(oldUrl).statusCode()).isEqualTo(404);
        assertThat(client.sendGet(newUrl).body()).contains(newUrl).doesNotContain(oldUrl);
    }

    @ParameterizedTest
    @CsvSource({
        "GET, /api/feeds",
        "GET, /api/sources",
        "GET, /metrics",
        "GET, /api/nothing",
        "POST, /api/statements",
        "POST, /api/sources/world/refresh",
        "GET, /%61pi/feeds"
    })
    void apiRequiresToken(String method, String path) throws IOException {
        startEngine("");
        assertThat(client.sendRequest(method, path, "").statusCode()).isEqualTo(401);
        assertThat(client.sendRequest(method, path, "", "Authorization", "Bearer wrong")
                        .statusCode())
                .isEqualTo(401);
    }

    @Test
    void mutatingRoutesRejectGet() throws IOException {
        startEngine("create feed mine from world");
        for (String path : List.of("/api/statements", "/api/sources/world/refresh", "/api/feeds/mine/key")) {
            assertThat(client.sendWithToken("GET", path, "").statusCode()).isEqualTo(405);
        }
    }

    @ParameterizedTest
    @CsvSource({"atom, application/atom+xml", "rss, application/rss+xml", "json, application/feed+json"})
    void feedSupportsConditionalGetByEtag(String format, String contentType) throws IOException {
        startEngine("create public feed all from world", "A");
        String url = "/feeds/all." + format;
        HttpResponse<String> firstResponse = client.sendGet(url);
        String etag = firstResponse.headers().firstValue("ETag").orElseThrow();
        assertThat(firstResponse.headers().firstValue("Content-Type")).hasValue(contentType + "; charset=utf-8");
        assertThat(firstResponse.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("sandbox");
        assertThat(client.sendGet(url, "If-None-Match", "\"x\", W/" + etag).statusCode())
                .isEqualTo(304);
        assertThat(client.sendRequest("HEAD", url, "").headers().firstValueAsLong("Content-Length"))
                .hasValue(firstResponse.body().getBytes(UTF_8).length);
        publishItems("B", "A");
        assertThat(client.sendGet(url, "If-None-Match", etag).statusCode()).isEqualTo(200);
    }

    @Test
    void nextLinksPageThroughOlderItems() throws IOException {
        String[] titles =
                IntStream.range(0, 1_100).mapToObj(index -> "T" + index).toArray(String[]::new);
        startEngine("create feed all from world", titles);
        String url = roses.url("all").replace(".atom", ".json");
        assertThat(client.getTitles(url)).hasSize(100);
        assertThat(client.getTitles(url + "&limit=5000")).hasSize(1_000);
        assertThat(client.sendGet(url + "&limit=0").statusCode()).isEqualTo(400);
        List<String> pagedTitles = new ArrayList<>();
        for (String nextUrl = url + "&limit=275";
                !nextUrl.isEmpty();
                nextUrl = TestClient.parseJson(client.sendGet(nextUrl).body())
                        .path("next_url")
                        .asString()) {
            pagedTitles.addAll(client.getTitles(nextUrl));
        }
        assertThat(pagedTitles).containsExactly(titles);
    }

    @Test
    void statementsAreAppliedAtomically() throws IOException {
        startEngine("", "A");
        HttpResponse<String> response = client.sendWithToken(
                "POST", "/api/statements", "create feed good from world;\ncreate feed bad from wrold");
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(TestClient.parseJson(response.body())).isEqualTo(TestClient.parseJson("""
                {"errors":[{"line":2,"column":22,"message":"No source or feed is named 'wrold'. Did you mean 'world'?"}]}"""));
        assertThat(roses.feeds()).isEmpty();
        assertThat(client.getTitles(client.requestJson("POST", "/api/statements", "create feed good from world")
                        .at("/feeds/0/url")
                        .asString()))
                .containsExactly("A");
    }

    @Test
    void statementsReadFilesOnlyUnderTheDataDirectory() throws IOException {
        startEngine("");
        Files.writeString(directory.resolve("data/files/local.xml"), LoopbackHttpServer.createRss("A"));
        assertThat(client.sendWithToken("POST", "/api/statements", "register feed '../token' as t")
                        .statusCode())
                .isEqualTo(400);
        client.requestJson("POST", "/api/statements", "register feed 'local.xml' as local; create feed f from local");
        client.refreshSource("LOCAL");
        assertThat(getTitles("f")).containsExactly("A");
    }

    @Test
    void rejectsOversizedRequest() throws IOException {
        settings = settings.with(Setting.MAX_REQUEST_SIZE, "1 KB");
        startEngine("");
        assertThat(client.sendWithToken("POST", "/api/statements", " ".repeat(2_000)))
                .extracting(HttpResponse::statusCode)
                .isEqualTo(413);
    }

    @ParameterizedTest
    @ValueSource(strings = {"feeds", "sources"})
    void listsArePaged(String kind) throws IOException {
        startEngine(IntStream.range(0, 5)
                .mapToObj(index -> "register feed 'x%d' as x%1$d; create feed f%1$d from x%1$d;".formatted(index))
                .collect(joining()));
        List<String> names = new ArrayList<>();
        for (String nextUrl = "/api/" + kind + "?limit=2"; nextUrl != null; ) {
            JsonNode page = client.requestJson("GET", nextUrl, "");
            page.get("items").forEach(item -> names.add(item.get("name").asString()));
            nextUrl = page.get("next").stringValue();
        }
        assertThat(String.join(" ", names)).isEqualTo(kind.equals("feeds") ? "f0 f1 f2 f3 f4" : "world x0 x1 x2 x3 x4");
    }

    @Test
    void refreshReportsOutcome() throws IOException {
        startEngine("create feed inline from " + site.serveDocument("/unnamed", LoopbackHttpServer.createRss()));
        site.serveDocument("/s3cret", LoopbackHttpServer.createRss("A", "B"));
        assertThat(client.refreshSource("world").toString())
                .contains("\"outcome\":\"changed\",\"newItems\":2", "\"state\":\"resting\"");
        assertThat(client.refreshSource(client.requestJson("GET", "/api/sources", "")
                                .at("/items/1/id")
                                .asString())
                        .get("state")
                        .asString())
                .isEqualTo("ok");
        site.serveStatus("/s3cret", 503, "Retry-After", "60");
        assertThat(client.refreshSource("world").toString())
                .contains("\"outcome\":\"failed\"", "503 Service Unavailable");
        assertThat(client.refreshSource("world").get("outcome").asString()).isEqualTo("postponed");
        assertThat(client.sendWithToken("POST", "/api/sources/nothing/refresh", "")
                        .statusCode())
                .isEqualTo(404);
    }

    @Test
    void explainsWhyOtherSourcesOfRateLimitedHostWait() throws IOException {
        startEngine("register feed " + site.serveDocument("/other", "<rss><channel/></rss>") + " as other", "A");
        client.refreshSource("other");
        site.serveStatus("/s3cret", 429, "Retry-After", "3600");
        assertThat(client.refreshSource("world").get("error").asString()).contains("429", "Retry-After");
        assertThat(client.refreshSource("other").toString())
                .contains("\"outcome\":\"postponed\"", "returned 429 Too Many Requests, so its sources wait until");
    }

    @Test
    void exposesMetricsPerStageAndHidesSourceUrls() throws IOException {
        startEngine("create feed all from world", "A");
        String feed = client.sendGet(roses.url("all")).body();
        String metrics = client.sendWithToken("GET", "/metrics", "").body();
        assertThat(metrics)
                .contains(
                        "roses_fetch_seconds_count",
                        "roses_read_seconds_count",
                        "roses_evaluate_seconds_count",
                        "roses_batch_seconds_count",
                        "roses_render_seconds_count 1",
                        "roses_http_seconds_count",
                        "roses_items_total{kind=\"new\"} 1",
                        "roses_results_total 1",
                        "roses_feeds 1");
        assertThat(feed + metrics + client.requestJson("GET", "/api/sources", "") + messages)
                .doesNotContain("s3cret");
    }

    @Test
    void planIncludesEstimatedAndObservedCost() throws IOException {
        startEngine(
                "create feed lava from world where title contains 'lava'; create feed ash from world where title contains 'ash'",
                "A lava",
                "B");
        JsonNode plan = client.requestJson("GET", "/api/plan", "");
        assertThat(plan.at("/summary/estimatedCost").asDouble()).isPositive();
        assertThat(plan.at("/summary/observedCost").asDouble()).isPositive();
        assertThat(plan.at("/summary/observedItems").asInt()).isEqualTo(2);
        assertThat(plan.at("/trees/0/input").asString()
                        + plan.at("/trees/0/root/children").size())
                .isEqualTo("world2");
        assertThat(client.sendWithToken("GET", "/api/plan?feed=ash&format=text", "")
                        .body())
                .contains("ash = world[title contains \"ash\"]")
                .doesNotContain("lava", "s3cret");
        assertThat(client.sendWithToken("GET", "/api/plan?feed=none", "").statusCode())
                .isEqualTo(404);
    }

    @Test
    void healthAndStartPageRequireNoToken() throws IOException {
        startEngine("");
        assertThat(client.sendGet("/health").statusCode()).isEqualTo(200);
        assertThat(client.sendGet("/").body()).contains("<title>ROSES</title>").doesNotContain(client.token());
        assertThat(client.sendGet("/app/main.js").statusCode()).isEqualTo(200);
    }
}
