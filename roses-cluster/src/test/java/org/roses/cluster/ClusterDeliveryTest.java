package org.roses.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roses.core.settings.Setting;
import org.roses.server.FakeWebhookServer;
import org.roses.server.Roses;
import tools.jackson.databind.JsonNode;

/** Subscriptions and the WebSub hub, whose deliveries the serving nodes divide. */
class ClusterDeliveryTest extends ClusterTestBase {
    @Test
    void eachDeliveryIsSentByOneNodeAndAllNodesReportItsError() {
        Roses first = startNode("first");
        Roses second = startNode("second");
        registerSources(first, "a");
        List<FakeWebhookServer> webhooks = IntStream.range(0, 8)
                .mapToObj(webhook -> new FakeWebhookServer(site, "/hook" + webhook))
                .toList();
        first.execute("create public feed once from a distinct on title; subscribe to a output file 'a.xml';"
                + IntStream.range(0, 8)
                        .mapToObj(webhook -> "subscribe to " + (webhook % 2 == 0 ? "a" : "once") + " output webhook '"
                                + webhooks.get(webhook).url + "' as h" + webhook)
                        .collect(joining(";")));
        publishItems(second, "a", "A");
        webhooks.forEach(webhook -> webhook.awaitPosts(1));

        webhooks.get(0).status = 500;
        publishItems(first, "a", "B", "A");
        for (Roses node : List.of(first, second)) {
            await().until(() -> createClient(node)
                    .requestJson("GET", "/api/subscriptions/h0", "")
                    .get("error")
                    .asString()
                    .contains("500"));
            assertThat(createClient(node).sendWithToken("GET", "/metrics", "").body())
                    .contains("roses_deliveries_total{channel=\"webhook\",outcome=\"sent\"}");
        }
        await().until(() ->
                createClient(second).requestJson("GET", "/api/subscriptions", "").findValues("waiting").stream()
                                .mapToInt(JsonNode::asInt)
                                .sum()
                        == 1);
        first.close();
        webhooks.get(0).status = 200;
        createClient(second).sendWithToken("POST", "/api/subscriptions/h0/retry", "");
        await().until(() -> createClient(second)
                        .requestJson("GET", "/api/subscriptions/h0", "")
                        .get("waiting")
                        .asInt()
                == 0);

        assertThat(webhooks.subList(1, 8))
                .allSatisfy(webhook -> assertThat(webhook.awaitPosts(2)).containsExactly(List.of("A"), List.of("B")));
        assertThat(webhooks.get(0).posts.stream()
                        .skip(1)
                        .map(post -> post.getHeader("Idempotency-Key") + post.getTitles()))
                .hasSizeGreaterThan(1)
                .allMatch(key -> key.equals(webhooks.get(0).posts.get(1).getHeader("Idempotency-Key") + "[B]"));
        assertThat(directory.resolve("second/files/a.xml")).content().contains("<title>B</title>");
    }

    @Test
    void hubSubscriptionSurvivesShutdownOfAcceptingNode() {
        settings = settings.with(Setting.BASE_URL, "https://feeds.example").with(Setting.ALLOW_PRIVATE, site.getHost());
        Roses first = startNode("first");
        Roses second = startNode("second");
        registerSources(first, "a");
        first.execute("create public feed once from a distinct on title");
        FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
        createClient(first)
                .sendRequest(
                        "POST",
                        "/hub",
                        "hub.mode=subscribe&hub.topic=" + first.url("once") + "&hub.callback=" + webhook.url,
                        "Content-Type",
                        "application/x-www-form-urlencoded");
        await().until(() -> readMetric(createClient(second), "roses_hub_subscribers") == 1);
        publishItems(second, "a", "A");
        webhook.awaitPosts(1);
        first.close();
        publishItems(second, "a", "B", "A");
        assertThat(webhook.awaitPosts(2)).containsExactly(List.of("A"), List.of("B"));
    }
}
