package org.roses.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.item.Item;

/** A source without a name repeats no item when its URL changes. */
class ReplacedSourceTest extends AbstractEngineTest {
    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
    private final String subscription = "subscribe to f output webhook '" + webhook.url + "';";
    private final Instant date = clock.instant().plusSeconds(30);

    /** The id of an item is {@code idPrefix} and its index. */
    private String serveItems(String path, String idPrefix, String... titles) {
        return site.serveDocument(
                path,
                IntStream.range(0, titles.length)
                        .mapToObj(index -> """
                                <item><guid isPermaLink='false'>%s%d</guid><title>%s</title><pubDate>%s</pubDate>
                                <link>https://e.example%s/%2$d</link><description>On %3$s</description></item>
                                """.formatted(idPrefix, index, titles[index], date, path))
                        .collect(Collectors.joining("", "<rss><channel>", "</channel></rss>")));
    }

    private void pollList(String memberUrl) {
        clock.advance(Duration.ofMinutes(1));
        site.serveDocument("/list", "<opml><body><outline xmlUrl='" + memberUrl + "'/></body></opml>");
        roses.refresh("list");
    }

    private void startWithList() throws IOException {
        String url = site.serveDocument("/list", "<opml><body/></opml>");
        startEngine("register opml " + url + " as list; create public feed f from list;" + subscription);
    }

    private void awaitDeliveries(String... expectedTitles) {
        await().untilAsserted(() -> assertThat(webhook.posts.stream().flatMap(post -> post.getTitles().stream()))
                .containsExactlyInAnyOrder(expectedTitles));
    }

    @ParameterizedTest
    @CsvSource({"id-, id-", "https://old.example/, https://new.example/"})
    void memberWithNewUrlRepeatsNoItem(String oldIdPrefix, String newIdPrefix) throws IOException {
        startWithList();
        pollList(serveItems("/old", oldIdPrefix, "one", "two"));
        awaitDeliveries("one", "two");

        // The second item has the same publisher's id, but is another article.
        pollList(serveItems("/new", newIdPrefix, "one", "three"));
        assertThat(getTitles("f")).containsExactlyInAnyOrder("one", "two", "three");
        awaitDeliveries("one", "two", "three");
    }

    @Test
    void inlineLocationThatChangesBetweenStartsKeepsItemIds() throws IOException {
        startEngine("create feed f from '" + serveItems("/old", "id-") + "';" + subscription);
        serveItems("/old", "id-", "one");
        clock.advance(Duration.ofHours(7));
        awaitDeliveries("one");
        Item first = roses.read("f", 1).getFirst();

        startEngine("create feed f from '" + serveItems("/new", "id-", "one", "two") + "';" + subscription);
        await().until(() -> getTitles("f").size() == 2);
        assertThat(roses.read("f", 2)).map(Item::id).contains(first.id());
        awaitDeliveries("one", "two");
    }

    @Test
    void idWithTokenOfFormerUrlIsNotTakenOver() throws IOException {
        startWithList();
        pollList(serveItems("/0ld1t0ken2x", "https://e.example/0ld1t0ken2x/", "one"));
        pollList(serveItems("/n3w1t0ken2x", "https://e.example/n3w1t0ken2x/", "one"));
        roses.execute("create public feed g from list where link contains 'n3w1t0ken2x'");
        assertThat(client.sendGet("/feeds/g.json").body())
                .contains("withheld/0")
                .doesNotContain("t0ken");
    }

    @Test
    void storedItemThatReturnsAfterItsFingerprintExpiredIsNotRepeated() throws IOException {
        startEngine("create feed f from world where title contains 'keep';" + subscription);
        publishItems("one keep");
        for (String prefix : List.of("a", "b", "c")) {
            publishItems(Stream.iterate(0, index -> index + 1)
                    .limit(1_300)
                    .map(index -> prefix + index)
                    .toArray(String[]::new));
        }
        publishItems("two keep", "one keep");
        assertThat(getTitles("f")).containsExactly("two keep", "one keep");
        awaitDeliveries("one keep", "two keep");
    }
}
