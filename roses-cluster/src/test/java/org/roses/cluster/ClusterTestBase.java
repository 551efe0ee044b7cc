package org.roses.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.Lists;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;
import org.roses.server.Roses;
import org.roses.server.TestClient;

/** Runs nodes in this process with a manual clock. Each test has its own cluster, on a shared broker. */
@Tag("slow")
abstract class ClusterTestBase {
    private static final AtomicInteger CLUSTER_COUNTER = new AtomicInteger();

    static LocalBroker broker;

    @RegisterExtension
    static final BeforeAllCallback START_BROKER = context -> {
        Awaitility.setDefaultTimeout(Duration.ofMinutes(1));
        broker = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(SharedBroker.class, _ -> SharedBroker.start(), SharedBroker.class)
                .broker();
    };

    final ManualClock clock = new ManualClock();
    final LoopbackHttpServer site = new LoopbackHttpServer();
    final List<String> messages = new CopyOnWriteArrayList<>();
    final Deque<Runnable> closeActions = new ArrayDeque<>();
    Settings settings = Settings.defaults()
            .with(Setting.PORT, "0")
            .with(Setting.CLUSTER_NAME, "test" + CLUSTER_COUNTER.incrementAndGet())
            .with(Setting.CLUSTER_PARTITIONS, "4")
            .with(Setting.CLUSTER_GRACE_MILLIS, "20");

    @TempDir
    Path directory;

    /** Stops after the last test class. */
    private record SharedBroker(Path directory, LocalBroker broker) implements AutoCloseable {
        static SharedBroker start() {
            try {
                Path directory = Files.createTempDirectory("roses-broker");
                return new SharedBroker(directory, new LocalBroker(directory));
            } catch (IOException exception) {
                throw new UncheckedIOException(exception);
            }
        }

        @Override
        public void close() throws IOException {
            broker.close();
            Utils.delete(directory.toFile());
        }
    }

    @AfterEach
    void stopNodes() {
        closeActions.forEach(Runnable::run);
        site.close();
    }

    ClusterNode createNode(String name) {
        ClusterNode node = new ClusterNode(new EngineContext(
                settings.with(Setting.DATA_DIRECTORY, directory.resolve(name).toString()),
                Map.of(),
                clock,
                new ConsumerLogger(messages::add)));
        closeActions.push(node::close);
        return node;
    }

    Roses startNode(String name) {
        return createNode(name).startServing(broker.getClientSettings(), Optional.empty());
    }

    /** Starts a single engine with the same clock. */
    Roses startSingleEngine(String name) {
        Roses singleEngine = Roses.builder()
                .settings(settings.with(
                        Setting.DATA_DIRECTORY, directory.resolve(name).toString()))
                .environment(Map.of())
                .clock(clock)
                .messages(messages::add)
                .start();
        closeActions.push(singleEngine::close);
        return singleEngine;
    }

    /** Waits until the source partitions are evenly distributed across {@code nodes}. */
    static void awaitBalancedPartitions(Roses... nodes) {
        await().until(() -> Stream.of(nodes)
                .allMatch(node -> readMetric(createClient(node), "roses_cluster_partitions") == 4.0 / nodes.length));
    }

    static TestClient createClient(Roses node) {
        return new TestClient("http://127.0.0.1:" + node.port(), node.access().getToken());
    }

    static double readMetric(TestClient client, String name) {
        return client.sendWithToken("GET", "/metrics", "")
                .body()
                .lines()
                .filter(line -> line.startsWith(name + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
                .sum();
    }

    void publishItems(Roses node, String source, String... titles) {
        clock.advance(Duration.ofMinutes(1));
        site.serveDocument("/" + source, LoopbackHttpServer.createRss(titles));
        assertThat(node.refresh(source).error()).isEmpty();
    }

    /** Registers empty sources and waits for their initial polls. */
    void registerSources(Roses node, String... sources) {
        node.execute(Stream.of(sources)
                .map(name -> "register feed " + site.serveDocument("/" + name, LoopbackHttpServer.createRss()) + " as "
                        + name + " every 1 year")
                .collect(joining(";")));
        Stream.of(sources).forEach(node::awaitFirstRead);
    }

    /** Returns the first word of each item's title, followed by the first words of its annotations' titles. */
    static List<String> readTitles(Roses node, String feed) {
        return Lists.map(
                node.readAnnotated(feed, 1_000),
                item -> item.item().title().split(" ", 2)[0]
                        + item.annotations().stream()
                                .map(annotation -> "+" + annotation.title().split(" ", 2)[0])
                                .collect(joining()));
    }
}
