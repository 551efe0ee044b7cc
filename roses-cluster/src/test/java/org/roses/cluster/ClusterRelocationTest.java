package org.roses.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.Item;
import org.roses.server.FakeWebhookServer;
import org.roses.server.Roses;

class ClusterRelocationTest extends ClusterTestBase {
    @Test
    void importedSourceThatHasMovedKeepsItsItemIds() {
        String document = "<rss><channel><item><title>one</title></item></channel></rss>";
        Roses singleEngine = startSingleEngine("single");
        singleEngine.execute("register feed " + site.serveDocument("/old", document) + " as a; create feed f from a");
        singleEngine.refresh("a");
        singleEngine.execute("drop source a; register feed " + site.serveDocument("/new", document) + " as a");
        String expectedId = singleEngine.read("f", 1).getFirst().id();
        singleEngine.close();

        Roses node = createNode("node")
                .startServing(
                        broker.getClientSettings(),
                        Optional.of(new ClusterNode.ImportSource(directory.resolve("single"), List.of())));
        node.refresh("a");
        assertThat(node.read("f", 10)).map(Item::id).containsExactly(expectedId);
    }

    @Test
    void movedNamesKeepItemsAndDeliveriesOnEveryNode() {
        FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
        Roses first = startNode("first");
        registerSources(first, "a");
        first.execute("register feed http://" + site.getHost() + "/a as b; create feed f from a;"
                + "create feed g from b distinct on title; subscribe to g output webhook '" + webhook.url + "'");
        publishItems(first, "a", "one");
        webhook.awaitPosts(1);
        publishItems(first, "a", "two");
        webhook.awaitPosts(2);

        // The name b leaves the shared location, and then the name a takes the source along.
        for (String name : List.of("b", "a")) {
            String url = site.serveDocument("/moved-" + name, LoopbackHttpServer.createRss("new-" + name, "two"));
            clock.advance(Duration.ofMinutes(1));
            first.execute("drop source " + name + "; register feed " + url + " as " + name);
            assertThat(first.refresh(name).error()).isEmpty();
        }
        assertThat(webhook.awaitPosts(3)).containsExactly(List.of("one"), List.of("two"), List.of("new-b"));
        first.execute("register opml "
                + site.serveDocument("/list", "<opml><body><outline xmlUrl='/a'/></body></opml>")
                + " as list; create feed h from list");
        first.refresh("list");

        first.close();
        Roses second = startNode("second");
        site.serveDocument("/moved-a", LoopbackHttpServer.createRss("last", "new-a"));
        clock.advance(Duration.ofMinutes(1));
        second.refresh("a");
        await().untilAsserted(() -> {
            assertThat(readTitles(second, "f")).containsExactly("last", "new-a", "two", "one");
            assertThat(readTitles(second, "g")).containsExactly("new-b", "two", "one");
            assertThat(readTitles(second, "h")).containsExactly("two");
        });
    }
}
