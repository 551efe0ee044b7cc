package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.catalog.Declaration;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.Scripts;
import org.roses.core.web.Route;
import org.roses.server.http.WebServer;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.node.ObjectNode;

class ApiTest extends AbstractEngineTest {
    private static final String STATEMENT =
            "create feed g from (world[title exists] as $w | f) join last 1 day on world with [title = window.title] where title contains 'etna' distinct on link";

    private JsonNode openApiDocument;

    @BeforeEach
    void startEngineWithAllDeclarationKinds() throws IOException {
        startEngine("create feed owned from world", "Etna", "Cats");
        roses.execute("create feed f from world; subscribe to f output webhook '" + site.serveStatus("/hook", 200)
                + "' as s");
        LoaderOptions loaderOptions = new LoaderOptions();
        loaderOptions.setMaxAliasesForCollections(1_000);
        openApiDocument = new ObjectMapper()
                .valueToTree(new Yaml(loaderOptions)
                        .load(client.sendWithToken("GET", "/api/openapi.yaml", "")
                                .body()));
    }

    private JsonNode resolveReference(JsonNode node) {
        return node.has("$ref")
                ? openApiDocument.requiredAt(node.get("$ref").asString().substring(1))
                : node;
    }

    private void assertMatchesSchema(JsonNode value, JsonNode reference, String jsonPath) {
        JsonNode schema = resolveReference(reference);
        assertThat(schema.isMissingNode())
                .as("%s is missing from the OpenAPI document", jsonPath)
                .isFalse();
        if (schema.has("type")) {
            assertThat(schema.get("type").toString().replace("integer", "number"))
                    .as(jsonPath)
                    .contains(value.getNodeType().name().toLowerCase(Locale.ROOT));
        }
        if (schema.has("enum")) {
            assertThat(schema.get("enum")).as(jsonPath).contains(value);
        }
        ObjectNode properties = new ObjectMapper().createObjectNode();
        schema.path("properties").forEachEntry(properties::set);
        schema.path("allOf")
                .forEach(part -> resolveReference(part).get("properties").forEachEntry(properties::set));
        value.forEachEntry((name, member) -> assertMatchesSchema(
                member,
                properties.has(name) ? properties.get(name) : schema.path("additionalProperties"),
                jsonPath + "." + name));
        if (schema.has("items")) {
            value.forEach(member -> assertMatchesSchema(member, schema.get("items"), jsonPath + "[]"));
        }
    }

    private List<String> getCompletions(String text) {
        return client.requestJson("POST", "/api/complete", text).get("options").findValuesAsString("text");
    }

    @Test
    void openApiDocumentListsEveryRouteAndMatchesResponses() {
        List<String> documentedRoutes = openApiDocument
                .get("paths")
                .propertyStream()
                .flatMap(path -> path.getValue()
                        .propertyStream()
                        .filter(member -> member.getValue().has("responses"))
                        .map(method -> method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey()))
                .toList();
        assertThat(((WebServer) roses.access()).getRoutes())
                .filteredOn(route ->
                        route.path().startsWith("/api") && !route.method().equals(Route.ANY_METHOD))
                .map(Route::toString)
                .containsExactlyInAnyOrderElementsOf(documentedRoutes);

        roses.execute("register feed " + site.serveDocument("/spare", LoopbackHttpServer.createRss("x")) + " as spare");
        Map<String, String> requestBodies = Map.of(
                "/api/statements",
                STATEMENT,
                "/api/preview",
                STATEMENT,
                "/api/parse",
                STATEMENT,
                "/api/complete",
                "create ",
                "/api/feeds/{name}",
                "create feed f from world",
                "/api/print",
                client.requestJson("POST", "/api/parse", STATEMENT).toString(),
                "/api/sources",
                "{\"address\":\"" + site.serveDocument("/new", LoopbackHttpServer.createRss("y")) + "\"}",
                "/api/lists",
                "<opml><body><outline xmlUrl='" + site.serveDocument("/listed", LoopbackHttpServer.createRss("z"))
                        + "'/></body></opml>",
                "/api/subscriptions",
                "{\"feed\":\"f\",\"channel\":\"file\",\"target\":\"f.rss\"}");
        for (String route : documentedRoutes.stream()
                .sorted(Comparator.comparing((String documentedRoute) -> documentedRoute.startsWith("DELETE"))
                        .thenComparing(Comparator.reverseOrder()))
                .toList()) {
            String[] parts = route.split(" ", 2);
            String name = parts[1].startsWith("/api/feeds") ? "f" : parts[1].startsWith("/api/sources") ? "spare" : "s";
            HttpResponse<String> response = client.sendWithToken(
                    parts[0],
                    parts[1].replace("{name}", name).replace("{id}", "0") + "?dependents=drop",
                    parts[0].startsWith("P") ? requestBodies.getOrDefault(parts[1], "") : "");
            JsonNode responseSpec = resolveReference(openApiDocument
                    .get("paths")
                    .get(parts[1])
                    .get(parts[0].toLowerCase(Locale.ROOT))
                    .get("responses")
                    .path(Integer.toString(response.statusCode())));
            String contentType =
                    response.headers().firstValue("Content-Type").orElseThrow().split(";", 2)[0];
            assertThat(responseSpec.path("content").has(contentType))
                    .as("%s: %s", route, response.body())
                    .isTrue();
            if (contentType.equals("application/json")) {
                assertMatchesSchema(
                        TestClient.parseJson(response.body()),
                        responseSpec.get("content").get(contentType).get("schema"),
                        route);
            }
        }
    }

    @Test
    void pendingRefreshesDoNotBlockOtherRequests() {
        CountDownLatch release = new CountDownLatch(1);
        site.registerHandler("/s3cret", _ -> LoopbackHttpServer.awaitLatch(release));
        int previousPollCount = site.getRequestHeaders("/s3cret").size();
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<CompletableFuture<JsonNode>> refreshes = Stream.generate(
                            () -> CompletableFuture.supplyAsync(() -> client.refreshSource("world"), executor))
                    .limit(4L * Runtime.getRuntime().availableProcessors())
                    .toList();
            await().until(() -> site.getRequestHeaders("/s3cret").size() > previousPollCount);
            assertThat(getTitles("f")).containsExactly("Etna", "Cats");
            assertThat(client.requestJson("GET", "/api/feeds", "").get("items")).hasSize(2);
            assertThat(refreshes).noneMatch(CompletableFuture::isDone);
            release.countDown();
        }
    }

    @Test
    void completionUsesGrammarAndStoredValues() {
        site.serveDocument(
                "/s3cret",
                "<rss><channel><item><title>x</title><category>Say \"cheese\"</category><category>Tea</category></item></channel></rss>");
        roses.refresh("world");
        assertThat(getCompletions("create feed x from ")).containsExactly("world", "f", "owned");
        assertThat(getCompletions("create feed x from world W")).containsExactly("where");
        assertThat(getCompletions("create feed x from world where d")).containsExactly("description", "date");
        assertThat(getCompletions("create feed x from world where category contains any ('Tea', \"s"))
                .containsExactly("\"Say \"\"cheese\"\"\"");
        assertThat(getCompletions("create feed x from world where title = \"s")).isEmpty();
    }

    @Test
    void searchFilterPersistsAcrossPages() {
        roses.execute(
                "create feed a1 from world create feed a2 from world create feed b from world create feed c titled 'A3' from world");
        JsonNode page = client.requestJson("GET", "/api/feeds?q=A&limit=2", "");
        assertThat(client.requestJson("GET", page.get("next").asString(), "")
                        .get("items")
                        .findValuesAsString("name"))
                .containsExactly("c");
        assertThat(client.requestJson("GET", "/api/feeds?q=A&limit=1&after=a2", "")
                        .get("next")
                        .isNull())
                .isTrue();
        assertThat(client.requestJson("GET", "/api/feeds?q=A&limit=1", "")
                        .get("next")
                        .asString())
                .contains("q=A");
    }

    @Test
    void exportedScriptLoadsIntoEmptyCatalog() {
        assertThat(Scripts.loadScripts(
                                client.sendWithToken("GET", "/api/script", "").body())
                        .declared())
                .extracting(Declaration::getKind)
                .containsExactly("source", "feed", "feed", "subscription");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        POST   | /api/print         | {}                                                  | 400
        POST   | /api/print         | {"where":{},"union":[{}]}                           | 400
        POST   | /api/sources       | {"address":"two words"}                             | 400
        POST   | /api/sources       | {"address":"file:///etc/hosts"}                     | 400
        POST   | /api/lists         | no list                                             | 422
        POST   | /api/subscriptions | {"feed":"f","channel":"file 'x'; drop feed f; --"} | 400
        PUT    | /api/feeds/f       | create feed other from world                        | 400
        DELETE | /api/feeds/f       | ''                                                  | 400
        DELETE | /api/feeds/owned   | ''                                                  | 400
        DELETE | /api/feeds/world   | ''                                                  | 404
        """)
    void invalidRequestLeavesCatalogUnchanged(String method, String path, String body, int expectedStatus) {
        String scriptBefore = client.sendWithToken("GET", "/api/script", "").body();
        assertThat(client.sendWithToken(method, path, body).statusCode()).isEqualTo(expectedStatus);
        assertThat(client.sendWithToken("GET", "/api/script", "").body()).isEqualTo(scriptBefore);
    }
}
