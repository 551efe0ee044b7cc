package org.roses.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.roses.server.FakeWebhookServer;
import org.roses.server.Roses;
import tools.jackson.databind.JsonNode;

class ClusterDeadLetterTest extends ClusterTestBase {
    @Test
    void deadLettersDisablingAndCorrectedTargetsApplyOnEveryNode() {
        Roses first = startNode("first");
        Roses second = startNode("second");
        registerSources(first, "a");
        FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
        webhook.statusTrigger = "poison";
        webhook.status = 422;
        first.execute("subscribe to a output webhook '" + webhook.url + "'");
        publishItems(second, "a", "C", "poison", "A");
        awaitStatus("ok 0 1", first, second);
        assertThat(webhook.getAcceptedTitles()).containsExactly("A", "C");

        webhook.status = 410;
        String name = getSubscription(second).get("name").asString();
        createClient(second).requestJson("POST", "/api/subscriptions/" + name + "/dead-letters/replay", "");
        awaitStatus("disabled 1 0", first, second);

        FakeWebhookServer newWebhook = new FakeWebhookServer(site, "/new");
        second.execute("drop subscription " + name + "; subscribe to a output webhook '" + newWebhook.url + "'");
        newWebhook.awaitPosts(1);
        awaitStatus("ok 0 0", first, second);
        assertThat(newWebhook.getAcceptedTitles()).containsExactly("poison");
    }

    /** {@code expected} has the state, the pending item count and the dead letter count. */
    private static void awaitStatus(String expected, Roses... nodes) {
        await().untilAsserted(() -> assertThat(List.of(nodes))
                .map(ClusterDeadLetterTest::getSubscription)
                .map(json ->
                        json.path("state").asString() + " " + json.path("waiting") + " " + json.path("deadLetters"))
                .containsOnly(expected));
    }

    private static JsonNode getSubscription(Roses node) {
        return createClient(node).requestJson("GET", "/api/subscriptions", "").at("/items/0");
    }
}
