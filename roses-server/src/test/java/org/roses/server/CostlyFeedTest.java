package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roses.core.settings.Setting;
import tools.jackson.databind.JsonNode;

/** A nested-loop join under 1% of the budget, as the HTTP API shows it. */
class CostlyFeedTest extends AbstractEngineTest {
    private static final String QUERY =
            "world join last 30 days on world with [window.title matches '\\d{9}' or link = window.link]";

    @Test
    void costlyFeedIsNamedAndSendsItsEventsLater() throws IOException {
        settings = settings.with(Setting.BUDGET_PERCENT, "1");
        startEngine("create feed all from world; create feed costly from " + QUERY);
        String[] titles = IntStream.range(0, 100)
                .mapToObj(index -> "t" + index + (index == 0 ? " 123456789" : ""))
                .toArray(String[]::new);

        try (SseClient events = new SseClient(roses.url("costly").replace(".atom", "/events"))) {
            publishItems(titles);
            assertThat(events.readTitles(99)).doesNotHaveDuplicates().doesNotContain(titles[0]);
        }

        assertThat(messages).anyMatch(message -> message.contains("'costly'") && message.contains("is lagging"));
        await().until(() -> getState("costly").equals("live"));
        assertThat(client.requestJson("GET", "/api/plan", "")
                        .at("/costliestFeeds/0/feed")
                        .asString())
                .isEqualTo("costly");
        assertThat(client.sendWithToken("GET", "/api/plan?format=text", "").body())
                .contains("Costliest feeds");
        assertThat(client.sendWithToken("GET", "/metrics", "").body())
                .contains("roses_feed_work_seconds{feed=\"costly\"", "roses_feeds_lagging 0")
                .doesNotContain("feed=\"all\"");
    }

    @Test
    void previewOfOneCostlyItemIsAborted() throws IOException {
        settings = settings.with(Setting.PREVIEW_MILLIS, "50");
        Random random = new Random(0);
        startEngine(
                "",
                "t1 "
                        + random.ints(500_000, 'a', 'c')
                                .mapToObj(Character::toString)
                                .collect(Collectors.joining()));
        // Each pattern needs a new DFA state for nearly every character.
        String condition = IntStream.range(900, 1_000)
                .mapToObj(count -> "title matches 'a.{" + count + "}[0-9]'")
                .collect(Collectors.joining(" or "));

        JsonNode preview = client.requestJson("POST", "/api/preview", "create feed f from world where " + condition);

        assertThat(preview.get("partial").asBoolean()).isTrue();
    }

    private String getState(String feed) {
        return client.requestJson("GET", "/api/feeds/" + feed, "").get("state").asString();
    }
}
