package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.Annotation;
import tools.jackson.databind.JsonNode;

/** End-to-end tests of joins and previews, through the HTTP API and with HTTP sources. */
class JoinsTest extends AbstractEngineTest {
    private static final String JOIN_FEED =
            "create feed talk from world join last 1 week on posts with [title similar window.title]";

    private String servePosts(String... titles) {
        return "register feed " + site.serveDocument("/posts", LoopbackHttpServer.createRss(titles)) + " as posts;";
    }

    private JsonNode requestPreview(String parameters, String query) {
        return client.requestJson("POST", "/api/preview" + parameters, "create feed talk from " + query);
    }

    private static List<String> getMemberValues(JsonNode array, String member) {
        return array.valueStream().map(node -> node.get(member).asString()).toList();
    }

    private static List<String> getStepCounts(JsonNode preview) {
        return preview.get("steps")
                .valueStream()
                .map(step -> step.get("text").asString() + ": " + step.get("kept") + "/" + step.get("dropped"))
                .toList();
    }

    @Test
    void joinWaitsForSlowestSourceWithUndatedItems() throws IOException {
        CountDownLatch responseLatch = new CountDownLatch(1);
        String slowUrl = site.registerHandler("/slow", exchange -> {
            LoopbackHttpServer.awaitLatch(responseLatch);
            LoopbackHttpServer.sendResponse(
                    exchange, 200, LoopbackHttpServer.createRss("P night train").getBytes(UTF_8));
        });
        startEngine(
                "register feed " + slowUrl + " as posts; create feed all from world | posts;" + JOIN_FEED + ";"
                        + JOIN_FEED.replace("talk from world", "quiet from world anti"),
                "B red harbour",
                "A night train");
        assertThat(getTitles("all")).hasSize(2);
        assertThat(getTitles("quiet")).isEmpty();

        clock.advance(Duration.ofSeconds(5));
        responseLatch.countDown();
        await().untilAsserted(() -> assertThat(getTitles("quiet")).containsExactly("B red harbour"));
        await().untilAsserted(() -> assertThat(getTitles("talk")).containsExactly("A night train"));
    }

    @Test
    void lateInitialPollAffectsOnlyNewItemsAndNewFeeds() throws IOException {
        startEngine("register feed " + site.serveStatus("/posts", 500) + " as posts;" + JOIN_FEED, "A night train");
        roses.refresh("posts");
        site.serveDocument(
                "/posts",
                "<rss><channel><item><title>Night train</title><pubDate>2026-12-14</pubDate></item></channel></rss>");
        roses.refresh("posts");
        publishItems("B night train", "A night train");
        roses.execute(JOIN_FEED.replace("talk", "again"));
        assertThat(getTitles("talk")).containsExactly("B night train");
        assertThat(getTitles("again")).containsExactly("B night train", "A night train");
    }

    @Test
    void restoredFeedKeepsWindowAndDependentFeeds() throws IOException {
        String script =
                "create feed stories from world distinct on similar title; create feed trains from stories where title contains 'train'";
        startEngine(script, "A night train to the north");
        startEngine("", "Z day train", "The night train to the north", "A night train to the north");
        startEngine(script, "W day train", "V boat train");
        assertThat(getTitles("trains"))
                .containsExactly("W day train", "V boat train", "Z day train", "A night train to the north");
    }

    @Test
    void restoredFeedDoesNotReevaluateItems() throws IOException {
        String registration = "register feed " + site.serveStatus("/posts", 500) + " as posts;";
        startEngine(registration + JOIN_FEED, "A night train");
        roses.refresh("posts");
        site.serveDocument(
                "/posts",
                "<rss><channel><item><title>Night train</title><pubDate>2026-12-14</pubDate></item></channel></rss>");
        roses.refresh("posts");
        startEngine(registration, "B night train", "A night train");
        startEngine(registration + JOIN_FEED);
        assertThat(getTitles("talk")).containsExactly("B night train");
    }

    @Test
    void feedContinuesWhenInputIsReplacedByEquivalentFeed() throws IOException {
        startEngine("", "A");
        roses.execute("create feed one from world distinct on title; create feed top from one");
        roses.execute(
                "create feed two from world distinct on title; create or replace feed top from two; drop feed one");
        publishItems("B", "A");
        assertThat(getTitles("top")).containsExactly("B", "A");
    }

    @Test
    void servedAnnotationReflectsItemEdit() throws IOException {
        startEngine(servePosts("P night train") + JOIN_FEED, "A night train");
        roses.refresh("posts");
        assertThat(client.sendGet(roses.url("talk")).body()).contains("P night train");
        servePosts("P corrected");
        roses.refresh("posts");
        assertThat(client.sendGet(roses.url("talk")).body()).contains("P corrected");
    }

    @Test
    void annotationsAreServedAfterRestart() throws IOException {
        String script = servePosts("P night train") + JOIN_FEED + " as chatter";
        startEngine(script, "A night train");
        roses.refresh("posts");
        startEngine(script, "A night train");
        assertThat(client.sendGet(roses.url("talk")).body()).contains("Related", "P night train");
        assertThat(TestClient.parseJson(client.sendGet(roses.url("talk").replace(".atom", ".json"))
                                .body())
                        .at("/items/0/_roses/annotations"))
                .hasToString("[{\"join\":\"chatter\",\"id\":\"urn:story:P\",\"title\":\"P night train\"}]");
        assertThat(roses.readAnnotated("talk", 1).get(0).annotations())
                .extracting(Annotation::joinName)
                .containsExactly("chatter");
    }

    @Test
    void previewReportsStepCountsAndDropReasons() throws IOException {
        startEngine(
                servePosts("P night train") + JOIN_FEED,
                "E night trains",
                "D night train spoiler",
                "C boat",
                "B night train",
                "A night train");
        roses.refresh("posts");
        JsonNode preview = requestPreview(
                "?limit=3",
                "world join last 1 week on posts with [title similar window.title]"
                        + " where title contains 'train*' and title not contains 'spoiler' distinct on similar title");

        assertThat(preview.get("partial").asBoolean()).isFalse();
        assertThat(getStepCounts(preview))
                .containsExactly(
                        "world: 5/0",
                        "title contains \"train*\": 4/1",
                        "not title contains \"spoiler\": 3/1",
                        "posts: 1/0",
                        "last 1 week: 1/0",
                        "join with [title similar(0.5) window.title] as posts: 2/1",
                        "distinct on similar title last 1 week: 1/1");
        assertThat(getMemberValues(preview.get("results"), "title")).containsExactly("A night train");
        assertThat(preview.at("/results/0/trace").findValues("words"))
                .hasToString("[[\"train\"], [], [\"night\",\"train\"], []]");
        assertThat(getMemberValues(preview.at("/results/0/annotations"), "id")).containsExactly("urn:story:P");
        assertThat(getMemberValues(preview.get("dropped"), "reason"))
                .containsExactly(
                        "Dropped: the join 'posts' has no match.",
                        "Dropped: the filter [not title contains \"spoiler\"] is false.",
                        "Dropped: the filter [title contains \"train*\"] is false.");
        assertThat(preview.at("/dropped/1/trace/1/words")).hasToString("[\"spoiler\"]");
    }

    @Test
    void previewOrdersAnnotationsByJoinName() throws IOException {
        startEngine(servePosts("P night train", "Q boat"), "A night train");
        roses.refresh("posts");
        JsonNode preview = requestPreview(
                "",
                "world join last 1 week on posts with [title similar window.title] as trains"
                        + " join last 1 week on posts with [window.title contains 'boat'] as boats");
        assertThat(getMemberValues(preview.at("/results/0/annotations"), "id"))
                .containsExactly("urn:story:Q", "urn:story:P");
    }

    @Test
    void previewExplainsRequestedItem() throws IOException {
        startEngine(servePosts("P boat"), "B night train", "A night train");
        roses.refresh("posts");
        String query = "world distinct on similar title";
        assertThat(requestPreview("?item=urn:story:B", query).at("/item/reason").asString())
                .isEqualTo("Dropped: the item is a duplicate of “A night train”.");
        assertThat(requestPreview("?item=urn:story:P", query).at("/item/reason").asString())
                .contains("not in any main input of the feed");
        assertThat(client.sendWithToken("POST", "/api/preview?item=urn:none", "create feed f from world")
                        .statusCode())
                .isEqualTo(404);
    }

    @Test
    void previewHasNoSideEffects() throws IOException {
        startEngine("", "A");
        JsonNode preview =
                requestPreview("", "world | " + site.serveDocument("/t0ken", LoopbackHttpServer.createRss("B")));
        assertThat(getMemberValues(preview.get("results"), "title")).containsExactly("A");
        assertThat(preview.get("unread").get(0).asString()).contains(site.getHost());
        assertThat(preview.toString()).doesNotContain("t0ken", "s3cret");
        assertThat(site.getRequestHeaders("/t0ken")).isEmpty();
        assertThat(roses.feeds()).isEmpty();
        assertThat(client.requestJson("GET", "/api/sources", "").get("items")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            create feed f from wrold                    | Did you mean 'world'
            create feed f from '../roses.db'            | files/
            create feed f from world where              | Expected
            drop source world                           | one 'create feed' statement
            create feed f from world; drop source world | one 'create feed' statement
            ``                                          | one 'create feed' statement
            """)
    void rejectsInvalidPreview(String statement, String expectedError) throws IOException {
        startEngine("");
        HttpResponse<String> response = client.sendWithToken("POST", "/api/preview", statement);
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(TestClient.parseJson(response.body()).at("/errors/0/message").asString())
                .containsIgnoringCase(expectedError);
        assertThat(client.sendRequest("POST", "/api/preview", statement).statusCode())
                .isEqualTo(401);
    }
}
