package org.roses.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.Scripts;
import org.roses.core.settings.Setting;
import org.roses.server.Roses;
import org.roses.server.TestClient;
import tools.jackson.databind.JsonNode;

/** The catalog and the results of feeds. */
class ClusterTest extends ClusterTestBase {
    @Test
    void eitherNodeUpdatesCatalogAndBothServeIdenticalResponses() {
        settings = settings.with(Setting.BASE_URL, "https://feeds.example");
        Roses first = startNode("first");
        Roses second = startNode("second");
        assertThat(second.access().getToken()).isEqualTo(first.access().getToken());
        registerSources(first, "a");
        IntStream.range(0, 10)
                .mapToObj(feed -> CompletableFuture.runAsync(
                        () -> (feed % 2 == 0 ? first : second).execute("create feed f" + feed + " from a"),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(Scripts.collectErrors(() -> second.execute("create feed f0 from a")))
                .singleElement()
                .asString()
                .contains("already declared");
        publishItems(second, "a", "C", "B", "A");
        await().until(() ->
                first.feeds().size() == 10 && readTitles(first, "f9").size() == 3);

        String path = first.url("f3").substring("https://feeds.example".length());
        String nextUrl = TestClient.parseJson(createClient(first)
                        .sendGet(path.replace(".atom", ".json") + "&limit=2")
                        .body())
                .get("next_url")
                .asString();
        assertThat(createClient(second).getTitles(nextUrl.substring("https://feeds.example".length())))
                .containsExactly("A");
        assertThat(createClient(second).sendGet(path).body())
                .isEqualTo(createClient(first).sendGet(path).body());
        assertThat(first.preview("create feed p from a where title contains 'b'", 5)
                        .results())
                .hasSize(1);
        assertThat(createClient(first)
                        .requestJson("GET", "/api/sources/a", "")
                        .get("lastNewItem")
                        .asString())
                .isNotEmpty();
        await().until(() -> createClient(first)
                .requestJson("GET", "/api/sources/a", "")
                .get("nextPoll")
                .asString()
                .startsWith("2027-12"));
        assertThat(createClient(first)
                        .sendWithToken("GET", "/api/plan?format=text", "")
                        .body())
                .contains("f3");

        createClient(second).requestJson("POST", "/api/feeds/f3/key", "");
        await().until(() -> createClient(first).sendGet(path).statusCode() == 404);
        assertThat(first.url("f3")).isEqualTo(second.url("f3"));
        assertThat(readTitles(first, "f3")).containsExactly("C", "B", "A");
        assertThat(messages).isEmpty();
    }

    /** With eight views, some are assigned to a different partition than the feed that reads them. */
    @Test
    void feedDependsOnOperatorsOfOtherPartitionsAndDropDeletesTheirState() {
        Roses node = startNode("node");
        registerSources(node, "a", "b");
        List<String> views = IntStream.range(0, 8).mapToObj(view -> "v" + view).toList();
        node.execute(views.stream()
                .map(view ->
                        "create feed %s from a[title contains '%1$s'] distinct on similar(0.5) title;".formatted(view))
                .collect(joining()));
        String[] titles = views.stream()
                .flatMap(view -> Stream.of("again" + view + " " + view + " x y", "old" + view + " " + view + " x y"))
                .toArray(String[]::new);
        publishItems(node, "a", titles);
        node.execute("create feed every from " + String.join(" | ", views)
                + "; create feed talk from b join last 100 items on every with [window.title contains title]");
        publishItems(
                node,
                "a",
                Stream.concat(Stream.of("new v3 other words", "thirdv5 v5 x y"), Stream.of(titles))
                        .toArray(String[]::new));
        publishItems(node, "b", "v3", "v5");
        assertThat(readTitles(node, "every"))
                .containsExactlyElementsOf(
                        Stream.concat(Stream.of("new"), views.stream().map(view -> "old" + view))
                                .toList());
        assertThat(readTitles(node, "talk")).containsExactly("v3+new+oldv3", "v5+oldv5");
        assertThat(readOperatorKeyPrefixes()).contains('I', 'R', 'M', 'L');

        node.execute("drop feed talk; drop feed every;"
                + views.stream().map(view -> "drop feed " + view).collect(joining(";")));
        await().untilAsserted(() -> assertThat(readOperatorKeyPrefixes()).containsExactlyInAnyOrder('O', 'V'));
    }

    /** Returns the prefixes of the keys that have a value in the operators' changelog. */
    private Set<Character> readOperatorKeyPrefixes() {
        String topic = settings.get(Setting.CLUSTER_NAME) + "-operators-changelog";
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.getAddress(), "auto.offset.reset", "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = IntStream.range(0, 4)
                    .mapToObj(partition -> new TopicPartition(topic, partition))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> endOffsets = consumer.endOffsets(partitions);
            Map<String, Character> prefixByKey = new HashMap<>();
            while (partitions.stream()
                    .anyMatch(partition -> consumer.position(partition) < endOffsets.get(partition))) {
                consumer.poll(Duration.ofMillis(100))
                        .forEach(record -> prefixByKey.compute(
                                record.partition() + Arrays.toString(record.key()),
                                (key, _) -> record.value() == null ? null : (char) record.key()[0]));
            }
            return Set.copyOf(prefixByKey.values());
        }
    }

    @Test
    void opmlListAddsItemsOfNewAndRegisteredMembersOnAnyNode() {
        Roses first = startNode("first");
        Roses second = startNode("second");
        registerSources(first, "a");
        publishItems(first, "a", "Known");
        LoopbackHttpServer otherSite = new LoopbackHttpServer(2);
        closeActions.push(otherSite::close);
        String member =
                "<outline xmlUrl='" + otherSite.serveDocument("/m", LoopbackHttpServer.createRss("Member")) + "'/>";
        JsonNode list = createClient(second)
                .requestJson("POST", "/api/lists?name=l", "<opml><body>" + member + "</body></opml>");
        assertThat(list.get("name").asString()).isEqualTo("l");
        first.execute("register opml "
                + site.serveDocument(
                        "/web",
                        "<opml><body><outline xmlUrl='" + site.serveDocument("/n", LoopbackHttpServer.createRss())
                                + "'/></body></opml>")
                + " as web; create feed plain from l | web; create feed once from l | web distinct on title");
        await().until(() -> readTitles(first, "once").equals(List.of("Member")));

        site.serveDocument("/web", "<opml><body><outline xmlUrl='http://" + site.getHost() + "/a'/></body></opml>");
        second.refresh("web");
        await().untilAsserted(() -> assertThat(List.of("plain", "once"))
                .allSatisfy(feed -> assertThat(readTitles(first, feed)).containsExactlyInAnyOrder("Member", "Known")));
        assertThat(messages).isEmpty();
    }

    @Test
    void deletesOldItemsUnlessFeedWindowOrSourceRetainsThem() {
        Roses node = startNode("node");
        registerSources(node, "a", "b");
        node.execute(
                "create feed f from a where title contains 'kept'; create feed j from a join last 1 year on b with [title = window.title]");
        publishItems(node, "a", "pinned", "kept", "brief");
        publishItems(node, "a", "pinned");
        publishItems(node, "b", "same");
        publishItems(node, "b");
        clock.advance(Duration.ofDays(40));
        // A catalog change makes the partitions check whether a retention pass is due.
        node.execute("create feed wakeup from f");
        await().untilAsserted(() -> assertThat(
                        node.preview("create feed p from a | b", 10).results())
                .extracting(result -> result.streamItem().item().title())
                .containsExactly("same", "pinned", "kept"));
        publishItems(node, "a", "same", "pinned");
        assertThat(readTitles(node, "j")).containsExactly("same+same");
    }
}
