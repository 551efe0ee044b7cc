package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.settings.Setting;
import tools.jackson.databind.JsonNode;

class RejectedDeliveriesTest extends AbstractEngineTest {
    private static final String DEAD_LETTERS = "/api/subscriptions/s/dead-letters";

    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/t0ken");
    private final String script = createScript(webhook.url, "");

    private static String createScript(String url, String options) {
        return "create feed f from world; subscribe to f output webhook '" + url + "' as s " + options;
    }

    private void rejectPoison(int status) {
        webhook.statusTrigger = "poison";
        webhook.status = status;
    }

    private void awaitStatus(String state, int pendingCount, int deadLetterCount) {
        await().untilAsserted(() -> assertThat(List.of("state", "waiting", "deadLetters"))
                .map(getSubscription("s")::get)
                .map(JsonNode::asString)
                .containsExactly(state, "" + pendingCount, "" + deadLetterCount));
    }

    /** Waits until the next attempt is in the future, and returns the delay. */
    private Duration awaitBackoff() {
        return await().until(
                        () -> Duration.between(
                                clock.instant(),
                                Instant.parse(
                                        getSubscription("s").get("nextAttempt").asString())),
                        Duration::isPositive);
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 413, 422})
    void itemRejectedForGoodBecomesDeadLetter(int status) throws IOException {
        rejectPoison(status);
        webhook.errorBody = "invalid\n payload at /t0ken";
        startEngine(script);
        publishItems("e", "d", "poison", "b", "a");

        awaitStatus("ok", 0, 1);
        assertThat(webhook.getAcceptedTitles()).containsExactly("a", "b", "d", "e");
        JsonNode letter = client.requestJson("GET", DEAD_LETTERS, "").at("/items/0");
        assertThat(letter.get("title").asString()).isEqualTo("poison");
        assertThat(letter.get("error").asString()).contains("" + status).endsWith(": invalid payload at /***");
        assertThat(messages).anyMatch(message -> message.contains("dead letters"));
        assertThat(messages).noneMatch(message -> message.contains("t0ken"));
        assertThat(webhook.posts.stream()
                        .map(post -> post.getHeader("Idempotency-Key"))
                        .distinct())
                .hasSameSizeAs(Set.copyOf(Lists.map(webhook.posts, FakeWebhookServer.Post::getTitles)));
    }

    @Test
    void deadLettersSurviveRestartAndCanBeReplayedOrDiscarded() throws IOException {
        rejectPoison(400);
        startEngine(script);
        publishItems("a", "poison4", "poison3", "poison2", "poison1");
        awaitStatus("ok", 0, 4);
        webhook.status = 200;
        startEngine(script, "a");

        JsonNode firstPage = client.requestJson("GET", DEAD_LETTERS + "?limit=2", "");
        assertThat(firstPage.findValuesAsString("title")).containsExactly("poison1", "poison2");
        JsonNode secondPage = client.requestJson("GET", firstPage.get("next").asString(), "");
        assertThat(secondPage.findValuesAsString("title")).containsExactly("poison3", "poison4");
        assertThat(secondPage.get("next").isNull()).isTrue();

        List<String> ids = firstPage.findValuesAsString("id");
        client.requestJson("DELETE", DEAD_LETTERS + "/" + ids.get(0), "");
        client.requestJson("POST", DEAD_LETTERS + "/" + ids.get(1) + "/replay", "");
        awaitStatus("ok", 0, 2);
        assertThat(List.of(ids.get(0), "x"))
                .map(id -> client.sendWithToken("POST", DEAD_LETTERS + "/" + id + "/replay", "")
                        .statusCode())
                .containsOnly(404);
        client.requestJson("POST", DEAD_LETTERS + "/replay", "");
        awaitStatus("ok", 0, 0);
        assertThat(webhook.getAcceptedTitles()).containsExactly("a", "poison2", "poison3", "poison4");

        webhook.status = 400;
        publishItems("b", "poison6", "poison5");
        awaitStatus("ok", 0, 2);
        assertThat(client.requestJson("DELETE", DEAD_LETTERS, "")
                        .get("deadLetters")
                        .asInt())
                .isZero();
    }

    @Test
    void newItemDoesNotWaitForBackoffOfRejectedItem() throws IOException {
        rejectPoison(400);
        startEngine(script);
        publishItems("poison");
        awaitBackoff();
        awaitStatus("failing", 1, 0);

        site.serveDocument("/s3cret", LoopbackHttpServer.createRss("a", "poison"));
        roses.refresh("world");
        awaitStatus("ok", 0, 1);
        assertThat(webhook.getAcceptedTitles()).containsExactly("a");
    }

    @ParameterizedTest
    @CsvSource({"400, 5, 2", "401, 1, 1", "404, 1, 1"})
    void everyDeliveryRejectedIsRetriedWithBackoffAndNothingIsDeadLettered(
            int status, int firstRoundSize, int laterRoundSize) throws IOException {
        webhook.status = status;
        startEngine(script);
        publishItems("c", "b", "a");
        assertThat(awaitBackoff()).isBetween(Duration.ofSeconds(2), Duration.ofSeconds(4));
        assertThat(webhook.posts).hasSize(firstRoundSize);

        clock.advance(Duration.ofSeconds(4));
        assertThat(awaitBackoff()).isBetween(Duration.ofSeconds(4), Duration.ofSeconds(8));
        assertThat(webhook.posts).hasSize(firstRoundSize + laterRoundSize);
        awaitStatus("failing", 3, 0);

        webhook.status = 200;
        clock.advance(Duration.ofSeconds(8));
        awaitStatus("ok", 0, 0);
        assertThat(webhook.getAcceptedTitles()).containsExactly("a", "b", "c");
    }

    @Test
    void itemsRejectedBeforeTargetRecoveredAreDelivered() throws IOException {
        webhook.status = 400;
        startEngine(script);
        publishItems("b", "a");
        awaitBackoff();

        webhook.status = 200;
        site.serveDocument("/s3cret", LoopbackHttpServer.createRss("c", "b", "a"));
        roses.refresh("world");
        awaitStatus("ok", 0, 0);
        assertThat(webhook.getAcceptedTitles()).containsExactly("c", "a", "b");
    }

    @Test
    void status410DisablesSubscriptionUntilRetryOrNewTarget() throws IOException {
        webhook.status = 410;
        startEngine(script);
        publishItems("a");
        awaitStatus("disabled", 1, 0);
        await().until(() -> messages.stream().anyMatch(message -> message.contains("disabled")));

        startEngine(script, "a");
        publishItems("b", "a");
        awaitStatus("disabled", 2, 0);
        assertThat(getSubscription("s").get("error").asString()).contains("410");
        assertThat(getSubscription("s").get("nextAttempt").isNull()).isTrue();
        assertThat(webhook.posts).hasSize(1);

        client.sendWithToken("POST", "/api/subscriptions/s/retry", "");
        webhook.awaitPosts(2);
        awaitStatus("disabled", 2, 0);

        FakeWebhookServer newWebhook = new FakeWebhookServer(site, "/new");
        startEngine(createScript(newWebhook.url, ""), "b", "a");
        awaitStatus("ok", 0, 0);
        assertThat(newWebhook.getAcceptedTitles()).containsExactly("a", "b");
    }

    @Test
    void batchSizeRecoversAfter413() throws IOException {
        List<Integer> sizes = new CopyOnWriteArrayList<>();
        String url = site.registerHandler("/once", exchange -> {
            sizes.add(
                    TestClient.parseTitles(new String(exchange.getRequestBody().readAllBytes(), UTF_8))
                            .size());
            LoopbackHttpServer.sendResponse(exchange, sizes.size() <= 2 ? 413 : 200, new byte[0]);
        });
        startEngine(createScript(url, ""));
        publishItems("h", "g", "f", "e", "d", "c", "b", "a");
        awaitStatus("ok", 0, 0);
        assertThat(sizes).containsExactly(8, 4, 2, 6);
    }

    @Test
    void splitBatchCountsAgainstOneInterval() throws IOException {
        rejectPoison(400);
        startEngine(createScript(webhook.url, "every 1 hour at most 4 items"));
        publishItems("f", "e", "d", "c", "poison", "b", "a");
        clock.advance(Duration.ofHours(1));
        awaitStatus("ok", 2, 1);
        assertThat(awaitBackoff()).isEqualTo(Duration.ofMinutes(59));
        assertThat(webhook.getAcceptedTitles()).containsExactly("a", "b", "c", "d");
    }

    @Test
    void itemOnWhichStylesheetFailsBecomesDeadLetter() throws IOException {
        Files.writeString(directory.resolve("s.xsl"), """
                <x:stylesheet version='1.0' xmlns:x='http://www.w3.org/1999/XSL/Transform'><x:template match='/'>
                <x:if test='contains(., "poison")'><x:message terminate='yes'/></x:if><x:copy-of select='.'/>
                </x:template></x:stylesheet>""");
        startEngine(script.replace(" output", " apply 's.xsl' output"));
        publishItems("b", "poison", "a");
        awaitStatus("ok", 0, 1);
        assertThat(webhook.getAcceptedTitles()).containsExactly("a", "b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            552 5.3.4 Message too big       | 0 | 1 | 3 2 1 2 1 1 1
            554 5.7.1 Spam                  | 0 | 1 | 3 2 1 2 1 1 1
            552 5.2.2 Try another time      | 3 | 0 | 3
            552 Requested action: over quota | 3 | 0 | 3
            451 4.3.0 Try again             | 3 | 0 | 3
            """)
    void smtpErrorSplitsDigestOnlyIfItConcernsContent(
            String reply, int pendingCount, int deadLetterCount, String expectedSizes) throws IOException {
        try (FakeSmtpServer server = new FakeSmtpServer(data -> data.contains("poison") ? reply : "250 OK")) {
            settings = settings.with(Setting.MAIL_HOST, "127.0.0.1")
                    .with(Setting.MAIL_PORT, "" + server.getPort())
                    .with(Setting.MAIL_SECURITY, "none")
                    .with(Setting.MAIL_FROM, "roses@example.org");
            startEngine("subscribe to world output mail 'me@example.org' as s");
            publishItems("b", "poison", "a");
            if (pendingCount > 0) {
                awaitBackoff();
            }
            awaitStatus(pendingCount > 0 ? "failing" : "ok", pendingCount, deadLetterCount);
            assertThat(server.messages)
                    .map(data -> data.replaceFirst("(?s).*Subject: world: (\\d) new items.*|.+", "$1"))
                    .map(size -> size.isEmpty() ? "1" : size)
                    .containsExactly(expectedSizes.split(" "));
        }
    }
}
