package org.roses.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.roses.core.Lists;
import org.roses.core.item.Item;
import org.roses.server.FakeWebhookServer;
import org.roses.server.Roses;

class ClusterIdentityTest extends ClusterTestBase {
    private void publishArticle(Roses node, String source, String title) {
        clock.advance(Duration.ofMinutes(1));
        site.serveDocument(
                "/" + source,
                "<rss><channel><item><guid>urn:shared</guid><title>%s</title><link>http://%s.example/</link></item></channel></rss>"
                        .formatted(title, source));
        node.refresh(source);
    }

    @Test
    void editThatFailsTheFilterLeavesTheFeedAndReturnsWithoutDelivery() {
        FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");
        Roses originalNode = startNode("node");
        registerSources(originalNode, "a");
        originalNode.execute("create feed open from a where title not contains 'filled';"
                + "create feed unique from open distinct on title; create feed reader from unique;"
                + "subscribe to reader output webhook '" + webhook.url + "'");
        List<String> feeds = List.of("open", "unique", "reader");
        publishItems(originalNode, "a", "A baker");
        webhook.awaitPosts(1);
        publishItems(originalNode, "a", "A filled");
        assertThat(feeds)
                .allSatisfy(feed -> assertThat(readTitles(originalNode, feed)).isEmpty());
        originalNode.close();

        Roses node = startNode("node");
        publishItems(node, "a", "B smith", "A baker again");
        assertThat(feeds).allSatisfy(feed -> assertThat(readTitles(node, feed)).containsExactly("B", "A"));
        await().until(() -> webhook.posts.getLast().getTitles().contains("B smith"));
        assertThat(webhook.posts)
                .allSatisfy(post -> assertThat(post.getTitles()).hasSize(1));
    }

    @Test
    void twoArticlesUnderOneUriHaveTheSameIdsOnEveryNode() {
        Roses first = startNode("first");
        registerSources(first, "a", "b", "c");
        first.execute("create feed f from a | b | c; create feed g from f distinct on link");
        publishArticle(first, "a", "Alpha");
        publishArticle(first, "b", "Beta");
        publishArticle(first, "c", "Beta");
        List<String> ids = Lists.map(first.read("f", 10), Item::id);
        assertThat(ids).hasSize(2).doesNotHaveDuplicates().endsWith("urn:shared");
        publishArticle(first, "b", "Gamma");
        for (Roses node : List.of(first, startNode("second"))) {
            for (String feed : List.of("f", "g")) {
                await().ignoreExceptions().until(() -> readTitles(node, feed), List.of("Gamma", "Alpha")::equals);
                assertThat(Lists.map(node.read(feed, 10), Item::id)).isEqualTo(ids);
            }
        }
    }
}
