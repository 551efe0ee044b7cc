package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A statement sent over HTTP is suspended while a name that it uses is missing from the scripts. */
class SuspensionTest extends AbstractEngineTest {
    private static final String VIEW = "create feed view from world;";
    private static final String DEPENDENT = "create feed dependent from f;";
    private static final String REASON = "it depends on 'view', which is no longer declared";

    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
    private String feedPath;

    @BeforeEach
    void startWithoutView() throws IOException {
        startEngine(VIEW, "one");
        roses.execute("create feed f from view; create feed other from world; subscribe to f output webhook '"
                + webhook.url + "' as hook");
        feedPath = roses.url("f").replaceFirst(".*/feeds/", "/feeds/");
        startEngine(DEPENDENT, "one");
    }

    @Test
    void logAndApiNameMissingDependency() {
        assertThat(getTitles("other")).containsExactly("one");
        assertThat(messages).anyMatch(message -> message.contains("The feed 'f' is suspended: " + REASON));
        assertThat(client.requestJson("GET", "/api/feeds", "").get("items"))
                .map(feed ->
                        feed.get("name").asString() + " " + feed.get("state").asString())
                .containsExactly("dependent suspended", "f suspended", "other live");
        assertThat(List.of(
                        client.requestJson("GET", "/api/feeds/f", ""),
                        getSubscription("hook"),
                        client.requestJson("GET", "/api/subscriptions?state=suspended", "")
                                .at("/items/0")))
                .allSatisfy(body -> assertThat(body.get("error").asString()).isEqualTo(REASON));
        assertThatThrownBy(() -> roses.execute("create feed g from f"))
                .hasMessageContaining("'f' is suspended: " + REASON);
    }

    @ParameterizedTest
    @ValueSource(strings = {"request", "reload", "restart"})
    void feedsResumeWithKeysItemsAndDeliveries(String method) throws IOException {
        publishItems("two");
        switch (method) {
            case "request" -> roses.execute(VIEW);
            case "reload" -> writeScript(VIEW + DEPENDENT);
            default -> startEngine(VIEW + DEPENDENT, "two");
        }
        assertThat(webhook.awaitPosts(1)).containsExactly(List.of("two"));
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(getTitles("dependent")).containsExactly("two", "one"));
        assertThat(client.getTitles(feedPath)).containsExactly("two", "one");
        startEngine(method.equals("request") ? DEPENDENT : VIEW + DEPENDENT, "two");
        assertThat(roses.feeds()).containsExactly("dependent", "f", "other", "view");
    }

    @Test
    void suspendedFeedOutlivesRetentionOfRemovedFeeds() throws IOException {
        clock.advance(Duration.ofDays(40));
        startEngine(VIEW, "one");
        assertThat(roses.url("f")).endsWith(feedPath);
    }

    @Test
    void suspendedDeclarationsCanBeDroppedOrReplaced() throws IOException {
        client.requestJson("DELETE", "/api/subscriptions/hook", "");
        roses.execute("create or replace feed f from world");
        assertThat(client.getTitles(feedPath)).containsExactly("one");
        assertThat(getTitles("dependent")).containsExactly("one");
        startEngine(DEPENDENT, "one");
        assertThat(client.requestJson("GET", "/api/subscriptions", "").get("items"))
                .isEmpty();
    }
}
