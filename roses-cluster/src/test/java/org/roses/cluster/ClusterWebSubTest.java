package org.roses.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.roses.core.fixtures.LoopbackHttpServer.createRss;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.roses.core.settings.Setting;
import org.roses.server.FakeHub;
import org.roses.server.Roses;
import org.roses.server.TestClient;
import tools.jackson.databind.JsonNode;

class ClusterWebSubTest extends ClusterTestBase {
    private final FakeHub hub = new FakeHub(site);
    private final String script = "register feed " + hub.feedUrl + " as n; create feed news from n";

    @BeforeEach
    void setBaseUrl() {
        settings = settings.with(Setting.BASE_URL, FakeHub.BASE_URL);
    }

    private static JsonNode readSource(TestClient client) {
        return client.requestJson("GET", "/api/sources/n", "");
    }

    @Test
    void anyNodeAcceptsPushesAndLeaseSurvivesShutdownOfLeader() throws Exception {
        Roses first = startNode("first");
        TestClient firstClient = createClient(first);
        first.execute(script);
        FakeHub.Request request = hub.awaitRequest();
        assertThat(readSource(firstClient).get("pushed").asBoolean()).isFalse();
        assertThat(request.sendVerification(firstClient, "subscribe", FakeHub.TOPIC)
                        .body())
                .isEqualTo("<c>");
        assertThat(readSource(firstClient).get("pushed").asBoolean()).isTrue();
        await().until(() -> readSource(firstClient).get("nextPoll").asString().equals("2026-12-15T18:00:00Z"));

        Roses second = startNode("second");
        TestClient secondClient = createClient(second);
        awaitBalancedPartitions(first, second);
        assertThat(readSource(secondClient).get("pushed").asBoolean()).isTrue();
        assertThat(request.pushDocument(secondClient, "guessed", createRss("Forged")))
                .isEqualTo(202);
        assertThat(request.pushDocument(secondClient, createRss("B"))).isEqualTo(202);
        assertThat(readTitles(second, "news")).containsExactly("B", "A");
        assertThat(request.pushDocument(firstClient, createRss("C", "B"))).isEqualTo(202);
        assertThat(readTitles(first, "news")).containsExactly("C", "B", "A");

        first.close();
        assertThat(request.pushDocument(secondClient, createRss("D", "C"))).isEqualTo(202);
        assertThat(readTitles(second, "news")).containsExactly("D", "C", "B", "A");
        assertThat(site.getRequestHeaders("/news")).hasSize(1);
        assertThat(hub.requests).isEmpty();
        clock.advance(Duration.ofDays(8));
        assertThat(hub.awaitRequest()).isEqualTo(request);
        assertThat(request.sendVerification(secondClient, "subscribe", FakeHub.TOPIC)
                        .body())
                .isEqualTo("<c>");

        second.close();
        Roses restarted = startNode("second");
        TestClient restartedClient = createClient(restarted);
        assertThat(request.pushDocument(restartedClient, createRss("E"))).isEqualTo(202);
        assertThat(readTitles(restarted, "news")).startsWith("E", "D");
        restarted.execute("drop feed news");
        await().until(() -> request.pushDocument(restartedClient, "guessed", "") == 410);
        assertThat(hub.requests).isEmpty();
    }

    @Test
    void importedClusterEndsOldCallbackAndSubscribesAgain() throws Exception {
        FakeHub.Request oldRequest;
        try (Roses singleEngine = startSingleEngine("old")) {
            singleEngine.execute(script);
            oldRequest = hub.awaitRequest();
            oldRequest.sendVerification(createClient(singleEngine), "subscribe", FakeHub.TOPIC);
        }
        Roses node = createNode("node")
                .startServing(
                        broker.getClientSettings(),
                        Optional.of(new ClusterNode.ImportSource(directory.resolve("old"), List.of())));
        TestClient client = createClient(node);
        assertThat(hub.awaitRequest().getCallbackPath()).isNotEqualTo(oldRequest.getCallbackPath());
        await().until(() -> oldRequest.pushDocument(client, createRss("B")) == 410);
        assertThat(readTitles(node, "news")).containsExactly("A");
    }
}
