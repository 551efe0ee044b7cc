package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.Item;
import org.roses.core.settings.Setting;
import tools.jackson.databind.JsonNode;

class WebSubTest extends AbstractEngineTest {
    private FakeHub hub;
    private String script;

    @BeforeEach
    void startPublisherAndHub() {
        settings = settings.with(Setting.BASE_URL, FakeHub.BASE_URL);
        hub = new FakeHub(site);
        script = "create feed news from n; register feed " + hub.feedUrl + " as n";
    }

    private List<String> readNewsTitles() {
        return Lists.map(roses.read("news", 10), Item::title);
    }

    @Test
    void verifiesHubAcceptsSignedPushesAndRenewsLease() throws Exception {
        startEngine(script);
        FakeHub.Request firstRequest = hub.awaitRequest();
        assertThat(firstRequest.form())
                .containsEntry("hub.mode", "subscribe")
                .containsEntry("hub.topic", FakeHub.TOPIC);
        assertThat(firstRequest
                        .sendVerification(client, "subscribe", "https://other.example/")
                        .statusCode())
                .isEqualTo(404);
        assertThat(firstRequest
                        .sendVerification(client, "unsubscribe", FakeHub.TOPIC)
                        .statusCode())
                .isEqualTo(404);
        assertThat(firstRequest
                        .sendVerification(client, "subscribe", FakeHub.TOPIC)
                        .body())
                .isEqualTo("<c>");
        JsonNode source = client.requestJson("GET", "/api/sources/n", "");
        assertThat(source.get("pushed").asBoolean()).isTrue();
        assertThat(source.get("nextPoll").asString()).isEqualTo("2026-12-15T18:00:00Z");

        assertThat(firstRequest.pushDocument(client, "guessed", LoopbackHttpServer.createRss("Forged")))
                .isEqualTo(202);
        assertThat(client.sendRequest("POST", firstRequest.getCallbackPath(), LoopbackHttpServer.createRss("Unsigned"))
                        .statusCode())
                .isEqualTo(202);
        firstRequest.pushDocument(client, LoopbackHttpServer.createRss("B"));
        assertThat(readNewsTitles()).containsExactly("B", "A");
        assertThat(site.getRequestHeaders("/news")).hasSize(1);

        startEngine(script);
        firstRequest.pushDocument(client, LoopbackHttpServer.createRss("C", "B"));
        firstRequest.pushDocument(client, "");
        assertThat(site.getRequestHeaders("/news")).hasSize(2);
        assertThat(readNewsTitles()).containsExactly("C", "B", "A");
        assertThat(hub.requests).isEmpty();

        clock.advance(Duration.ofDays(8));
        assertThat(hub.awaitRequest()).isEqualTo(firstRequest);
    }

    @Test
    void endsUnusedSubscription() throws Exception {
        startEngine("");
        roses.execute(script);
        FakeHub.Request firstRequest = hub.awaitRequest();
        roses.execute("drop feed news");
        await().until(() -> firstRequest.pushDocument(client, LoopbackHttpServer.createRss()) == 410);
    }

    @Test
    void replacesLeaseOfPreviousBaseUrl() throws Exception {
        startEngine(script);
        FakeHub.Request firstRequest = hub.awaitRequest();
        firstRequest.sendVerification(client, "subscribe", FakeHub.TOPIC);

        settings = settings.with(Setting.BASE_URL, "https://moved.example/");
        startEngine(script);
        assertThat(firstRequest.pushDocument(client, LoopbackHttpServer.createRss("B")))
                .isEqualTo(410);
        assertThat(hub.awaitRequest().form().get("hub.callback")).startsWith("https://moved.example/websub/");
        assertThat(client.requestJson("GET", "/api/sources/n", "").get("pushed").asBoolean())
                .isFalse();
    }

    @Test
    void doesNotContactHubAtOtherPrivateAddress() throws Exception {
        try (LoopbackHttpServer otherSite = new LoopbackHttpServer()) {
            site.serveDocument(
                    "/news",
                    LoopbackHttpServer.createRss("A")
                            .replace(
                                    "<title>Site",
                                    "<link rel='hub' href='" + otherSite.serveStatus("/hub", 202)
                                            + "'/><link rel='self' href='/news'/><title>Site"));
            startEngine(script);
            await().until(() -> messages.stream()
                    .anyMatch(message -> message.contains("WebSub") && message.contains("private address")));
            assertThat(otherSite.getRequestHeaders("/hub")).isEmpty();
        }
    }

    @Test
    void hubThatDemandsHubVerifyGetsIt() throws Exception {
        startEngine(script);
        assertThat(hub.awaitRequest().form()).containsEntry("hub.verify", "async");
    }
}
