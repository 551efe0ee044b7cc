package org.roses.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.settings.Setting;
import org.roses.core.syntax.Script;
import org.roses.server.FakeWebhookServer;
import org.roses.server.Roses;
import org.roses.server.scripts.ScriptFiles;

class ClusterImportTest extends ClusterTestBase {
    private final FakeWebhookServer webhook = new FakeWebhookServer(site, "/hook");

    @BeforeEach
    void useTwoPartitions() {
        settings = settings.with(Setting.CLUSTER_PARTITIONS, "2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void deliversPendingAndMissedItemsOnce(boolean isFromNode) {
        Roses old = isFromNode ? startNode("old") : startSingleEngine("old");
        registerSources(old, "a");
        old.execute("register opml " + site.serveDocument("/list", "<opml><body><outline xmlUrl='/a'/></body></opml>")
                + " as list; create feed f from list distinct on title");
        old.refresh("list");
        publishItems(old, "a", "Earlier");
        old.execute("subscribe to f output webhook '" + webhook.url + "' as hook");
        publishItems(old, "a", "Delivered", "Earlier");
        awaitPendingCount(old, 0);
        webhook.status = 503;
        publishItems(old, "a", "Claimed", "Delivered", "Earlier");
        webhook.awaitPosts(2);
        publishItems(old, "a", "Pending", "Delivered", "Earlier");
        old.close();
        String claimedKey = webhook.posts.getLast().getHeader("Idempotency-Key");
        webhook.posts.clear();
        webhook.status = 200;
        site.serveDocument("/a", LoopbackHttpServer.createRss("Missed", "Pending", "Delivered", "Earlier"));
        clock.advance(Duration.ofHours(1));
        settings = settings.with(Setting.CLUSTER_NAME, settings.get(Setting.CLUSTER_NAME) + "-new");

        Roses node = importDirectory(List.of());
        node.refresh("a");

        await().until(() -> readTitles(node, "f").size() >= 5);
        awaitPendingCount(node, 0);
        assertThat(readTitles(node, "f")).containsExactly("Missed", "Pending", "Claimed", "Delivered", "Earlier");
        assertThat(webhook.getAcceptedTitles()).containsExactly("Claimed", "Pending", "Missed");
        assertThat(webhook.posts.getFirst().getHeader("Idempotency-Key")).isEqualTo(claimedKey);
    }

    @Test
    void feedsKeepItemsOfFormerListMembers() {
        String list = "<opml><body><outline xmlUrl='/%s'/></body></opml>";
        Stream.of("A", "B", "C").forEach(name -> site.serveDocument("/" + name, LoopbackHttpServer.createRss(name)));
        Roses old = startSingleEngine("old");
        old.execute("register opml " + site.serveDocument("/list", list.formatted("A"))
                + " as list; create feed f from list distinct on title");
        old.refresh("list");
        site.serveDocument("/list", list.formatted("B"));
        old.refresh("list");
        old.close();

        Roses node = importDirectory(List.of());
        site.serveDocument("/list", list.formatted("C"));
        node.refresh("list");
        node.execute("create feed g from list distinct on title last 9 days");

        await().untilAsserted(() -> assertThat(List.of("f", "g"))
                .allSatisfy(feed -> assertThat(readTitles(node, feed)).containsExactlyInAnyOrder("A", "B", "C")));
    }

    @Test
    void sourceInScriptDirectoryContinuesUnderFilesDirectory() throws IOException {
        String document = "<rss><channel>%s<item><title>Earlier</title></item></channel></rss>";
        Files.writeString(directory.resolve("a.xml"), document.formatted(""));
        Path script = Files.writeString(
                directory.resolve("main.roses"),
                "register feed 'a.xml' as a; create feed f from a; subscribe to f output webhook '" + webhook.url
                        + "' as hook every 1 day");
        try (Roses old = Roses.builder()
                .settings(settings.with(
                        Setting.DATA_DIRECTORY, directory.resolve("old").toString()))
                .scripts(script)
                .clock(clock)
                .start()) {
            old.refresh("a");
            clock.advance(Duration.ofMinutes(1));
            Files.writeString(directory.resolve("a.xml"), document.formatted("<item><title>Pending</title></item>"));
            old.refresh("a");
        }
        Files.writeString(
                directory.resolve("old/files/a.xml"), document.formatted("<item><title>Missed</title></item>"));
        assertThatThrownBy(() -> importDirectory(List.of())).hasMessageContaining("no statement declares them: hook");

        Roses node = importDirectory(new ScriptFiles(List.of(script), settings).readScripts());
        node.refresh("a");

        assertThat(readTitles(node, "f")).containsExactly("Missed", "Pending", "Earlier");
        awaitPendingCount(node, 2);
        assertThat(webhook.posts).isEmpty();
    }

    private Roses importDirectory(List<Script> scripts) {
        return createNode("node")
                .startServing(
                        broker.getClientSettings(),
                        Optional.of(new ClusterNode.ImportSource(directory.resolve("old"), scripts)));
    }

    private static void awaitPendingCount(Roses node, int expected) {
        await().untilAsserted(() -> assertThat(createClient(node)
                        .requestJson("GET", "/api/subscriptions/hook", "")
                        .get("waiting")
                        .asInt())
                .isEqualTo(expected));
    }
}
