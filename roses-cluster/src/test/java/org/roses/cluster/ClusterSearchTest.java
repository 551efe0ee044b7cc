package org.roses.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.server.Roses;
import org.roses.server.TestClient;

/** Search sources and lookups. */
class ClusterSearchTest extends ClusterTestBase {
    @Test
    void searchSourceIsPolledByOneNode() throws IOException {
        Roses first = startNode("first");
        Roses second = startNode("second");
        awaitBalancedPartitions(first, second);
        List<String> queries = new CopyOnWriteArrayList<>();
        String searchUrl = site.registerHandler("/shop", exchange -> {
            queries.add(exchange.getRequestURI().getQuery());
            LoopbackHttpServer.sendResponse(
                    exchange,
                    200,
                    LoopbackHttpServer.createRss(
                                    exchange.getRequestURI().getQuery().substring(2))
                            .getBytes(UTF_8));
        });
        Files.writeString(
                directory.resolve("second/files/shop.ssdl"),
                "endpoint '" + searchUrl + "?{query}'; <query> ::= title contains $ => 'q={1}';");
        second.execute(
                "register search 'shop.ssdl' as shop; create feed f from shop where title contains 'dreams' distinct on title");
        second.awaitFirstRead("shop");
        assertThat(readTitles(second, "f")).containsExactly("dreams");
        first.execute("create feed g from shop where title contains 'types' distinct on title");
        assertThat(readTitles(first, "g")).containsExactly("types");
        assertThat(queries).containsExactly("q=dreams", "q=types");
    }

    @Test
    void joinLooksUpStoredAndLiveItemsAtTheNodeThatPollsTheSearchSource() throws IOException {
        Roses node = startNode("node");
        TestClient worker = new TestClient(
                createNode("worker").startWorker(broker.getClientSettings()),
                node.access().getToken());
        await().until(() -> readMetric(worker, "roses_cluster_partitions") == 2);
        List<String> queries = new CopyOnWriteArrayList<>();
        String searchUrl = site.registerHandler("/shop", exchange -> {
            String word = exchange.getRequestURI().getQuery().substring(2);
            queries.add(word);
            LoopbackHttpServer.sendResponse(
                    exchange,
                    200,
                    LoopbackHttpServer.createRss("about" + word + " " + word)
                            .replace("</item>", "<pubDate>Mon, 01 Jun 2026 00:00:00 GMT</pubDate></item>")
                            .getBytes(UTF_8));
        });
        Files.writeString(
                directory.resolve("node/files/shop.ssdl"),
                "endpoint '" + searchUrl + "?{query}'; <query> ::= title contains $ => 'q={1}';");
        // The hosts are spread over the partitions, so some main sources are polled by the other node.
        List<LoopbackHttpServer> hosts =
                IntStream.range(2, 8).mapToObj(LoopbackHttpServer::new).toList();
        hosts.forEach(host -> closeActions.push(host::close));
        for (int index = 0; index < hosts.size(); index++) {
            node.execute("register feed "
                    + hosts.get(index).serveDocument("/feed", LoopbackHttpServer.createRss("old" + index)) + " as s"
                    + index + " every 1 year");
            node.awaitFirstRead("s" + index);
        }

        node.execute(
                "register search 'shop.ssdl' as shop with lookups; create feed talk from s0 | s1 | s2 | s3 | s4 | s5"
                        + " join last 5 years on shop with [window.title contains title]");
        node.awaitFirstRead("shop");
        for (int index = 0; index < hosts.size(); index++) {
            hosts.get(index).serveDocument("/feed", LoopbackHttpServer.createRss("new" + index, "old" + index));
            node.refresh("s" + index);
        }

        List<String> words = IntStream.range(0, hosts.size())
                .boxed()
                .flatMap(index -> Stream.of("old" + index, "new" + index))
                .toList();
        assertThat(readTitles(node, "talk"))
                .containsExactlyInAnyOrderElementsOf(Lists.map(words, word -> word + "+about" + word));
        assertThat(queries).containsExactlyInAnyOrderElementsOf(words);
        assertThat(messages).isEmpty();
    }
}
