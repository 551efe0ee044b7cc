package org.roses.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roses.core.item.Item;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.text.Hmac;

class PushTest extends AbstractEngineTest {
    private static final String FEED = "create feed f from world where title not contains 'cats';";

    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/callback");

    private String getEventsUrl() {
        return roses.url("f").replace(".atom", "/events");
    }

    private int sendHubRequest(String mode, String topic, String extraParameters) {
        return client.sendRequest(
                        "POST",
                        "/hub",
                        "hub.mode=" + mode + "&hub.topic=" + URLEncoder.encode(topic, UTF_8) + "&hub.callback="
                                + URLEncoder.encode(webhook.url + "?own=1", UTF_8) + extraParameters)
                .statusCode();
    }

    private void awaitSubscribers(int expectedCount) {
        await().until(() -> client.sendWithToken("GET", "/metrics", "")
                .body()
                .contains("roses_hub_subscribers " + expectedCount + ".0"));
    }

    private void startWithSubscriber(String extraParameters) throws IOException {
        settings = settings.with(Setting.ALLOW_PRIVATE, site.getHost());
        startEngine(FEED, "Old");
        assertThat(sendHubRequest("subscribe", roses.url("f"), extraParameters)).isEqualTo(202);
        awaitSubscribers(1);
    }

    @Test
    void streamDeliversNewItemsAndResumesAfterRestart() throws IOException {
        startEngine(FEED, "Late cats", "Old");
        String lastEventId;
        try (SseClient stream = new SseClient(getEventsUrl())) {
            publishItems("Two", "Cats", "One", "Late cats", "Old edited");
            assertThat(stream.readTitles(2)).containsExactly("One", "Two");
            lastEventId = stream.lastEventId;
        }
        publishItems("Late dogs");
        publishItems("Three");
        startEngine(FEED, "Three");
        try (SseClient stream = new SseClient(getEventsUrl(), "Last-Event-ID: " + lastEventId)) {
            roses.execute("create feed g from world");
            publishItems("Four");
            assertThat(stream.readTitles(3)).containsExactly("Late dogs", "Three", "Four");
        }
        assertThat(client.sendGet(getEventsUrl(), "Last-Event-ID", "x").statusCode())
                .isEqualTo(400);
        assertThat(client.sendGet("/feeds/f/events").statusCode()).isEqualTo(404);
    }

    @Test
    void streamContinuesWhenFeedIsReplaced() throws IOException {
        startEngine("", "Old");
        roses.execute(FEED);
        try (SseClient stream = new SseClient(getEventsUrl())) {
            publishItems("One");
            assertThat(stream.readTitles(1)).containsExactly("One");
            publishItems("Draft cats");
            publishItems("Draft dogs");
            assertThat(stream.readTitles(1)).containsExactly("Draft dogs");
            publishItems("Earlier cats");
            roses.execute("create or replace feed f from world");
            publishItems("Cats");
            assertThat(stream.readTitles(1)).containsExactly("Cats");
        }
    }

    @Test
    void stalledClientBlocksNoOtherClientAndLosesNoEvents() throws IOException {
        startEngine(FEED);
        String[] titles = IntStream.range(0, 600)
                .mapToObj(index -> index + " " + "long ".repeat(4_000))
                .toArray(String[]::new);
        try (SseClient stalledClient = new SseClient(getEventsUrl());
                SseClient fastClient = new SseClient(getEventsUrl())) {
            publishItems(titles);
            assertThat(fastClient.readTitles(titles.length)).hasSize(titles.length);
            assertThat(stalledClient.readTitles(titles.length))
                    .doesNotHaveDuplicates()
                    .hasSize(titles.length);
        }
    }

    @Test
    void replacingKeyClosesStreamsAndHubSubscriptions() throws IOException {
        startWithSubscriber("");
        try (SseClient keyClient = new SseClient(getEventsUrl());
                SseClient tokenClient = new SseClient(getEventsUrl(), "Authorization: Bearer " + client.token())) {
            client.requestJson("POST", "/api/feeds/f/key", "");
            assertThat(keyClient.readTitles(1)).isEmpty();
            awaitSubscribers(0);
            publishItems("One");
            assertThat(tokenClient.readTitles(1)).containsExactly("One");
            assertThat(webhook.posts).isEmpty();
        }
    }

    @Test
    void hubVerifiesSignsAndRetriesAcrossRestart() throws IOException {
        startWithSubscriber("&hub.secret=s%26s&hub.lease_seconds=3600");
        String topic = roses.url("f");
        assertThat(webhook.challenges.get(0))
                .containsAllEntriesOf(
                        Map.of("own", "1", "hub.mode", "subscribe", "hub.topic", topic, "hub.lease_seconds", "3600"));
        String expectedLinkHeader =
                "<" + roses.access().getBaseUrl() + "/hub>; rel=\"hub\", <" + topic + ">; rel=\"self\"";
        assertThat(client.sendGet(topic).headers().firstValue("Link")).contains(expectedLinkHeader);

        webhook.status = 503;
        publishItems("One", "Old");
        webhook.awaitPosts(1);
        FakeWebhookServer.Post post = webhook.posts.get(0);
        assertThat(post.getHeader("Link")).isEqualTo(expectedLinkHeader);
        assertThat(post.getHeader("X-Hub-Signature"))
                .isEqualTo("sha256="
                        + HexFormat.of()
                                .formatHex(Hmac.of(256, "s&s", post.body().getBytes(UTF_8))));
        webhook.status = 200;
        startEngine(FEED, "One", "Old");
        assertThat(webhook.awaitPosts(2)).containsExactly(List.of("One"), List.of("One"));

        clock.advance(Duration.ofHours(1));
        awaitSubscribers(0);
    }

    @Test
    void hubSubscriptionEndsOnUnsubscribeOr410() throws IOException {
        startWithSubscriber("");
        sendHubRequest("unsubscribe", roses.url("f"), "");
        awaitSubscribers(0);
        sendHubRequest("subscribe", roses.url("f").replace(".atom", ".json"), "");
        awaitSubscribers(1);
        webhook.status = 410;
        publishItems("One", "Old");
        assertThat(webhook.awaitPosts(1)).containsExactly(List.of("One", "Old"));
        awaitSubscribers(0);
    }

    @Test
    void hubRejectsTopicWithoutKeyAndPrivateCallback() throws IOException {
        startEngine(FEED);
        assertThat(sendHubRequest("subscribe", roses.url("f").split("\\?", 2)[0], ""))
                .isEqualTo(404);
        assertThat(sendHubRequest("subscribe", roses.url("f") + "&a=>\r\nb", ""))
                .isEqualTo(404);
        assertThat(sendHubRequest("publish", roses.url("f"), "")).isEqualTo(400);
        assertThat(sendHubRequest("subscribe", roses.url("f"), "")).isEqualTo(202);
        await().during(Duration.ofMillis(300)).until(webhook.challenges::isEmpty);
    }

    @Test
    void engineSubscribesToAnotherEngineThroughHub() throws IOException {
        int port;
        try (java.net.ServerSocket socket = new java.net.ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = socket.getLocalPort();
        }
        settings = settings.with(Setting.ALLOW_PRIVATE, "127.0.0.1:" + port);
        startEngine(FEED, "Old");
        try (Roses subscriberEngine = Roses.builder()
                .environment(Map.of())
                .clock(clock)
                .messages(messages::add)
                .settings(Settings.defaults()
                        .with(Setting.PORT, Integer.toString(port))
                        .with(Setting.BASE_URL, "http://127.0.0.1:" + port)
                        .with(
                                Setting.DATA_DIRECTORY,
                                directory.resolve("second").toString()))
                .start()) {
            subscriberEngine.execute("create feed copy from '" + roses.url("f") + "'");
            awaitSubscribers(1);
            publishItems("One", "Old");
            await().untilAsserted(() -> assertThat(subscriberEngine.read("copy", 5))
                    .extracting(Item::title)
                    .containsExactly("One", "Old"));
        }
    }
}
