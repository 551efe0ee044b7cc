package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.LoopbackHttpServer;

/** Of the items of an initial poll, a subscription receives those that are dated after its creation. */
class InitialPollDeliveryTest extends AbstractEngineTest {
    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
    private final String subscription = "subscribe to f output webhook '" + webhook.url + "' as hook;";
    private final Instant creationTime = clock.instant();

    private String serveDatedItems(String path) {
        String item = "<item><title>%s</title><pubDate>%s</pubDate></item>";
        return site.serveDocument(
                path,
                "<rss><channel>" + item.formatted("after", creationTime.plusSeconds(60))
                        + item.formatted("before", creationTime.minusSeconds(60))
                        + "<item><title>undated</title></item></channel></rss>");
    }

    private void assertOnlyLaterItemIsDelivered() {
        assertThat(getTitles("f")).contains("after", "before", "undated");
        await().until(() -> getSubscription("hook").get("waiting").asInt() == 0);
        assertThat(webhook.awaitPosts(1)).containsExactly(List.of("after"));
    }

    @ParameterizedTest
    @CsvSource({"a, false", "a, true", "a distinct on title, false"})
    void itemPublishedWhileInitialPollFailsIsDelivered(String query, boolean restart) throws IOException {
        String script = "register feed " + site.serveStatus("/a", 500) + " as a; create feed f from " + query + ";"
                + subscription;
        startEngine(script);
        roses.refresh("a");
        clock.advance(Duration.ofMinutes(2));
        if (restart) {
            startEngine(script);
        }
        serveDatedItems("/a");
        roses.refresh("a");
        assertOnlyLaterItemIsDelivered();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void newListMemberDeliversItemsDatedAfterSubscription(boolean polledBefore) throws IOException {
        String list = "<opml><body><outline xmlUrl='/s3cret'/>%s</body></opml>";
        String script = "register opml " + site.serveDocument("/list", list.formatted(""))
                + " as list; create feed f from list;" + subscription;
        startEngine(script);
        roses.refresh("list");
        clock.advance(Duration.ofMinutes(2));
        String memberUrl = serveDatedItems("/member");
        if (polledBefore) {
            roses.execute("register feed " + memberUrl + " as member");
            roses.refresh("member");
            startEngine(script);
        }
        site.serveDocument("/list", list.formatted("<outline xmlUrl='/member'/>"));
        roses.refresh("list");
        assertOnlyLaterItemIsDelivered();
    }

    @Test
    void newSearchRequestDeliversItemsDatedAfterSubscription() throws IOException {
        Files.writeString(
                directory.resolve("shop.ssdl"),
                "endpoint 'http://" + site.getHost() + "/{query}'; <query> ::= title not contains $ => '{1}';");
        site.serveDocument("/first", LoopbackHttpServer.createRss());
        startEngine("register search 'shop.ssdl' as shop");
        roses.execute("create feed f from shop where title not contains 'first';" + subscription);
        roses.refresh("shop");
        clock.advance(Duration.ofMinutes(2));
        serveDatedItems("/second");
        roses.execute("create or replace feed f from shop where title not contains 'second'");
        roses.refresh("shop");
        assertOnlyLaterItemIsDelivered();
    }

    @Test
    void storedItemsAreNotDeliveredToNewOrRedefinedSubscription() throws IOException {
        // The item "after" is dated in the future when it is acquired.
        startEngine("register feed " + serveDatedItems("/a") + " as a");
        roses.refresh("a");
        roses.execute("create feed f from a;" + subscription);
        roses.execute("create or replace feed f from a | world");
        publishItems("new");
        assertThat(webhook.awaitPosts(1)).containsExactly(List.of("new"));
    }
}
