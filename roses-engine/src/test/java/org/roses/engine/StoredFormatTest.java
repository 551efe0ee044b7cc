package org.roses.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.DeliveryBatch;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.feed.ServedFeed;
import org.roses.core.feed.SubscriptionStatus;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Settings;
import org.roses.core.source.PollResult;
import org.roses.core.text.Fingerprint;
import org.roses.dissemination.serve.FeedReader;
import org.roses.engine.api.EngineService;
import org.roses.engine.local.LocalRuntime;
import org.roses.store.DataDirectory;
import org.roses.store.Store;
import org.slf4j.helpers.NOPLogger;

/**
 * Every version must open the data directories of all earlier formats. Add a fixture for each new format, and never
 * regenerate an existing one.
 */
class StoredFormatTest {
    @TempDir
    Path directory;

    // No test polls the loopback URLs in the fixtures. If the engine did, the request would end at this server.
    @AutoClose
    private final LoopbackHttpServer proxy = new LoopbackHttpServer();

    @Test
    void opensFormat1Directory() throws IOException {
        copyFixture("format-1");
        // The fixture was written with index segments of four items, so that it contains some segments.
        try (DataDirectory dataDirectory = DataDirectory.open(directory);
                LocalRuntime runtime = openRuntime(dataDirectory, new Store.Batching(100, 4), "2026-12-16T12:00:00Z")) {
            EngineService engine = new EngineService(runtime);
            runtime.loadScripts(List.of()).join();
            ServedFeed hotFeed = engine.getFeeds().get(new Identifier("hot"));
            assertThat(hotFeed.key()).isEqualTo("Hy-BfRF4ukfpcfitatYBrGnW");
            assertThat(engine.getFeedReader().getMetadata(hotFeed).imageUrl())
                    .isEqualTo("https://radio.example/art.png");
            List<StreamItem> results = engine.getFeedReader().readPage(hotFeed, StreamPosition.END, 10);
            assertThat(results)
                    .extracting(streamItem -> streamItem.item().id())
                    .containsExactly("urn:radio:8", "urn:radio:6", "urn:radio:4", "urn:radio:2");
            Item oldestItem = results.get(3).item();
            assertThat(List.of(
                            oldestItem.getBody().text(),
                            oldestItem.enclosures().get(0).url(),
                            oldestItem.extensions().get(0).text(),
                            results.get(3).annotations().get(0).title()))
                    .containsExactly("Café notes", "https://radio.example/2.mp3", "2:00", "lava");
            assertThat(engine.previewFeed(
                                    "create feed cold from radio where title contains 'ice'", 10, Optional.empty())
                            .join()
                            .preview()
                            .results())
                    .hasSize(5);

            Path radioFile = dataDirectory.getFilesDirectory().resolve("radio.xml");
            Files.writeString(
                    radioFile,
                    Files.readString(radioFile)
                            .replace("</channel>", "<item><title>More lava</title></item></channel>"));
            assertThat(engine.refreshSource(
                                    engine.findSource("radio").orElseThrow().source())
                            .join()
                            .sourcePoll()
                            .orElseThrow()
                            .newItemCount())
                    .isEqualTo(1);
            assertThat(engine.getSubscriptions(Identifier.ofSubscription(""), _ -> true))
                    .singleElement()
                    .extracting(SubscriptionStatus::pendingCount)
                    .isEqualTo(5L);
        }
    }

    /**
     * The fixture has a feed for each kind of atom, window, join and {@code distinct}, because a digest hashes their
     * text. Each line of served.txt has the URL, the id and the item ids with which its writer served a feed.
     */
    @Test
    void format1FeedsOfEveryKindKeepDefinitionsKeysIdsAndPendingDeliveries() throws IOException, SQLException {
        copyFixture("format-1-language");
        String selectFeeds = "SELECT concat_ws(' ', name, key, list, filled, asleep_since) FROM feed";
        List<String> expectedFeeds = queryStrings(directory, selectFeeds);
        try (DataDirectory dataDirectory = DataDirectory.open(directory)) {
            try (LocalRuntime runtime = openRuntime(dataDirectory, Store.Batching.DEFAULT, "2027-01-09T00:00:00Z")) {
                EngineService engine = new EngineService(runtime);
                runtime.loadScripts(List.of()).join();
                for (String sourceName : List.of("news", "friends")) {
                    engine.refreshSource(
                                    engine.findSource(sourceName).orElseThrow().source())
                            .join();
                }
                assertThat(engine.getFeeds().values())
                        .map(feed -> formatServedFeed(engine.getFeedReader(), feed))
                        .containsExactlyElementsOf(Files.readAllLines(directory.resolve("served.txt")));
            }
            assertThat(queryStrings(directory, selectFeeds)).hasSize(30).isEqualTo(expectedFeeds);
            try (Store store = new Store(dataDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER)) {
                Identifier subscription = Identifier.ofSubscription("later");
                store.update(
                        transaction -> transaction.outbox().applyCommand(subscription, new OutboxCommand.Claim(0, 10)));
                assertThat(store.findClaimedBatch(subscription, DeliveryBatch.MAX_BYTES)
                                .orElseThrow()
                                .items())
                        .extracting(streamItem -> streamItem.item().id())
                        .containsExactly("urn:news:6", "urn:news:5");
            }
        }
    }

    /** The fixture's feeds have literals whose meaning or text has changed, and one has "*wahl" on a search source. */
    @Test
    void format1FeedsWhoseMeaningChangedKeepResultsUntilRedefined() throws IOException, SQLException {
        copyFixture("format-1-text");
        String selectFeeds = "SELECT concat_ws(' ', name, key, list, filled, asleep_since) FROM feed ORDER BY name";
        List<String> expectedFeeds = queryStrings(directory, selectFeeds);
        for (int startCount = 1; startCount <= 2; startCount++) {
            try (DataDirectory dataDirectory = DataDirectory.open(directory);
                    LocalRuntime runtime = openRuntime(dataDirectory, Store.Batching.DEFAULT, "2027-01-09T12:00:00Z")) {
                runtime.loadScripts(List.of()).join();
                assertThat(readTitles(new EngineService(runtime), "wildcard")).containsExactly("rais rates");
            }
            assertThat(queryStrings(directory, selectFeeds)).hasSize(13).isEqualTo(expectedFeeds);
        }
        try (DataDirectory dataDirectory = DataDirectory.open(directory);
                LocalRuntime runtime = openRuntime(dataDirectory, Store.Batching.DEFAULT, "2027-01-09T12:00:00Z")) {
            EngineService engine = new EngineService(runtime);
            runtime.loadScripts(List.of()).join();
            // The legacy digest of this statement equals the digest of the stored feed.
            engine.executeStatements("create or replace feed plain from news where title contains 'rais* rates'")
                    .join();
            assertThat(readTitles(engine, "plain")).containsExactlyInAnyOrder("rais rates", "Bank raises rates");
        }
    }

    private static List<String> readTitles(EngineService engine, String feedName) {
        ServedFeed feed = engine.getFeeds().get(new Identifier(feedName));
        return Lists.map(
                engine.getFeedReader().readPage(feed, StreamPosition.END, 10),
                streamItem -> streamItem.item().title());
    }

    @Test
    void sourceOfFormat1DirectoryKeepsItsItemsWhenItMoves() throws IOException {
        copyFixture("format-1-language");
        Files.move(directory.resolve("files/news.xml"), directory.resolve("files/moved.xml"));
        for (boolean isMoved : List.of(false, true)) {
            try (DataDirectory dataDirectory = DataDirectory.open(directory);
                    LocalRuntime runtime = openRuntime(dataDirectory, Store.Batching.DEFAULT, "2027-01-09T00:00:00Z")) {
                EngineService engine = new EngineService(runtime);
                runtime.loadScripts(List.of()).join();
                if (!isMoved) {
                    engine.executeStatements("drop source news; register feed 'moved.xml' as news")
                            .join();
                }
                assertThat(engine.refreshSource(
                                        engine.findSource("news").orElseThrow().source())
                                .join()
                                .sourcePoll()
                                .orElseThrow())
                        .satisfies(poll -> assertThat(poll.state().error()).isEmpty())
                        .extracting(PollResult.Summary::newItemCount)
                        .isEqualTo(0);
                assertThat(engine.getFeeds().values())
                        .map(feed -> formatServedFeed(engine.getFeedReader(), feed))
                        .containsExactlyElementsOf(Files.readAllLines(directory.resolve("served.txt")));
            }
        }
    }

    @Test
    void batchClaimedInFormat1KeepsItsItemsAndIdempotencyKey() throws IOException, SQLException {
        copyFixture("format-1-language");
        queryStrings(directory, "UPDATE subscription SET claimed = 1 RETURNING name");
        try (DataDirectory dataDirectory = DataDirectory.open(directory);
                Store store = new Store(dataDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER)) {
            Identifier subscription = Identifier.ofSubscription("later");
            store.update(
                    transaction -> transaction.outbox().applyCommand(subscription, new OutboxCommand.Claim(0, 10)));
            DeliveryBatch batch = store.findClaimedBatch(subscription, DeliveryBatch.MAX_BYTES)
                    .orElseThrow();
            assertThat(batch.items())
                    .extracting(streamItem -> streamItem.item().id())
                    .containsExactly("urn:news:5");
            assertThat("urn:uuid:" + batch.idempotencyKey())
                    .isEqualTo(new Fingerprint()
                            .add(store.getInstallationId())
                            .add(1)
                            .toUrn());
        }
    }

    @Test
    void migrationLogsPendingAndDeliveredItemsOfFormat1() throws IOException, SQLException {
        copyFixture("format-1-language");
        List<String> expectedItems = queryStrings(directory, "SELECT item FROM outbox ORDER BY item");
        // Format 1 recorded a delivery only by deleting its row.
        queryStrings(directory, "DELETE FROM outbox WHERE sequence = 1 RETURNING item");
        try (DataDirectory dataDirectory = DataDirectory.open(directory)) {
            new Store(dataDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER).close();
        }
        assertThat(queryStrings(directory, "SELECT item FROM delivery_log ORDER BY item"))
                .hasSize(2)
                .isEqualTo(expectedItems);
    }

    @Test
    void migratedSchemaEqualsNewSchema(@TempDir Path newDirectory) throws IOException, SQLException {
        copyFixture("format-1-language");
        for (Path path : List.of(directory, newDirectory)) {
            try (DataDirectory dataDirectory = DataDirectory.open(path)) {
                new Store(dataDirectory, Store.Batching.DEFAULT, NOPLogger.NOP_LOGGER).close();
            }
        }
        String selectSchema = "SELECT sql FROM sqlite_schema ORDER BY name";
        assertThat(queryStrings(directory, selectSchema)).isEqualTo(queryStrings(newDirectory, selectSchema));
    }

    private void copyFixture(String name) throws IOException {
        Path fixture = Path.of("src/test/resources", name);
        Files.createDirectory(directory.resolve("files"));
        try (Stream<Path> paths = Files.walk(fixture)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                Files.copy(file, directory.resolve(fixture.relativize(file)));
            }
        }
    }

    private LocalRuntime openRuntime(DataDirectory dataDirectory, Store.Batching batching, String time) {
        ManualClock clock = new ManualClock();
        clock.advance(Duration.between(clock.instant(), Instant.parse(time)));
        return LocalRuntime.open(
                dataDirectory,
                batching,
                new EngineContext(
                        Settings.defaults(), Map.of("all_proxy", proxy.getHost()), clock, NOPLogger.NOP_LOGGER),
                new SimpleMeterRegistry());
    }

    private static String formatServedFeed(FeedReader reader, ServedFeed feed) {
        return feed.getUrl("", "") + " " + reader.getFeedUri(feed)
                + reader.readPage(feed, StreamPosition.END, 100).stream()
                        .map(streamItem -> " " + streamItem.item().id())
                        .collect(joining());
    }

    private static List<String> queryStrings(Path dataDirectory, String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + dataDirectory.resolve("roses.db"));
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }
}
