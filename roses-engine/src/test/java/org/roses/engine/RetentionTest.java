package org.roses.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.syntax.Script;
import org.roses.engine.api.EngineService;
import org.roses.engine.local.LocalRuntime;
import org.roses.store.DataDirectory;
import org.roses.store.Store;

class RetentionTest {
    private final ManualClock clock = new ManualClock();
    private final List<String> messages = new CopyOnWriteArrayList<>();
    private Settings settings = Settings.defaults();
    private Store.Batching batching = new Store.Batching(200, 4);
    private DataDirectory dataDirectory;
    private LocalRuntime runtime;
    private EngineService engine;
    private Store store;

    @TempDir
    Path directory;

    private void reopenEngine() {
        closeEngine();
        dataDirectory = DataDirectory.open(directory);
        runtime = LocalRuntime.open(
                dataDirectory,
                batching,
                new EngineContext(settings, Map.of(), clock, new ConsumerLogger(messages::add)),
                new SimpleMeterRegistry());
        engine = new EngineService(runtime);
        store = runtime.getEngine().getState().store();
        runtime.loadScripts(List.of()).join();
    }

    @AfterEach
    void closeEngine() {
        if (engine != null) {
            runtime.close();
            dataDirectory.close();
        }
    }

    private void startWithFeeds(String feeds) throws IOException {
        reopenEngine();
        for (String source : List.of("a", "b")) {
            Files.writeString(dataDirectory.getFilesDirectory().resolve(source), LoopbackHttpServer.createRss());
        }
        engine.executeStatements("register feed 'a' as a; register feed 'b' as b;" + feeds)
                .join();
        publishItems("a");
        publishItems("b");
    }

    private void publishItems(String source, String... titles) throws IOException {
        clock.advance(Duration.ofMinutes(1));
        Files.writeString(dataDirectory.getFilesDirectory().resolve(source), LoopbackHttpServer.createRss(titles));
        assertThat(engine.refreshSource(engine.findSource(source).orElseThrow().source())
                        .join()
                        .sourcePoll()
                        .orElseThrow()
                        .outcome())
                .isNotEqualTo("failed");
    }

    private void advanceDays(int days) {
        clock.advance(Duration.ofDays(days));
        do {
            await().pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> store.getUnindexedCount() == 0);
        } while (runtime.getEngine().getState().catalog().getExecutor().call(runtime.getEngine()::runRetentionStep));
    }

    /** Returns the stored titles as a new feed finds them, through the index. */
    private List<String> getStoredTitles() {
        engine.executeStatements("create feed probe from a | b where title contains 'x'")
                .join();
        List<String> titles = readFeed("probe");
        engine.executeStatements("drop feed probe").join();
        assertThat(store.readLatestItems(1_000)).hasSameSizeAs(titles);
        return titles;
    }

    private List<String> readFeed(String feed) {
        return Lists.map(
                engine.getFeedReader().readPage(engine.getFeeds().get(new Identifier(feed)), StreamPosition.END, 1_000),
                streamItem -> streamItem.item().title().split(" ", 2)[0]
                        + streamItem.annotations().stream()
                                .map(annotation -> "+" + annotation.title().split(" ", 2)[0])
                                .collect(joining()));
    }

    private long queryLong(String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("roses.db"));
                PreparedStatement statement = connection.prepareStatement(query);
                ResultSet row = statement.executeQuery()) {
            row.next();
            return row.getLong(1);
        }
    }

    @Test
    void deletesUnreferencedItemThirtyDaysAfterLastSeen() throws IOException {
        startWithFeeds("create feed f from a where title contains 'kept'");
        publishItems("a", "pinned x", "slow x", "kept x", "brief x");
        publishItems("a", "pinned x", "slow x");
        advanceDays(20);
        publishItems("a", "pinned x");
        advanceDays(9);
        assertThat(getStoredTitles()).containsExactly("pinned", "slow", "kept", "brief");
        advanceDays(2);
        assertThat(getStoredTitles()).containsExactly("pinned", "slow", "kept");
        advanceDays(20);
        assertThat(getStoredTitles()).containsExactly("pinned", "kept");
        reopenEngine();
        assertThat(readFeed("f")).containsExactly("kept");

        engine.executeStatements("drop feed f").join();
        advanceDays(2);
        assertThat(getStoredTitles()).containsExactly("pinned");
    }

    @Test
    void windowsAnnotationsAndOutboxRetainItems() throws IOException {
        try (LoopbackHttpServer server = new LoopbackHttpServer()) {
            startWithFeeds("""
        create feed counted from a join last 2 items on b[title contains 'c'] with [title similar window.title];
        create feed timed from a join last 50 days on a[title contains 't'] with [title similar(0.9) window.title];
        create feed sent from b where title contains 'mail'; subscribe to sent output webhook '%s' every 1 year""".formatted(server.serveStatus("/hook", 200)));
            publishItems("b", "b1 x c lava etna");
            publishItems("a", "a1 x lava etna", "a2 x t");
            publishItems("b", "b5 x c", "b4 x c ash fuji", "b3 x c", "b2 x mail", "b0 x");
            engine.executeStatements("create or replace feed sent from b where title contains 'nothing'")
                    .join();
            publishItems("a");
            publishItems("b");
            advanceDays(40);
            assertThat(getStoredTitles()).containsExactly("b5", "b4", "b2", "a1", "a2", "b1");
            advanceDays(20);
            reopenEngine();
            assertThat(getStoredTitles()).containsExactly("b5", "b4", "b2", "a1", "b1");
            publishItems("a", "a3 x ash fuji");
            assertThat(readFeed("counted")).containsExactly("a3+b4", "a1+b1");
        }
    }

    @Test
    void resultRetentionLimitRemovesOldItemsFromFeeds() throws IOException {
        settings = settings.with(Setting.KEEP_RESULTS, "100 days");
        startWithFeeds("create feed f from a");
        publishItems("a", "pinned x", "old x");
        advanceDays(60);
        publishItems("a", "newer x", "pinned x");
        advanceDays(45);
        reopenEngine();
        publishItems("a", "pinned x edited");
        assertThat(readFeed("f")).containsExactly("newer");
        assertThat(getStoredTitles()).containsExactly("newer", "pinned");
    }

    @Test
    void reregisteredSourceIsReimportedAfterRetentionPeriod() throws IOException {
        startWithFeeds("");
        publishItems("b", "one x");
        engine.executeStatements("drop source b").join();
        advanceDays(31);
        assertThat(store.readLatestItems(10)).isEmpty();
        engine.executeStatements("register feed 'b' as b").join();
        publishItems("b", "one x");
        assertThat(getStoredTitles()).containsExactly("one");
    }

    private void publishList(String... members) throws IOException {
        Files.writeString(
                dataDirectory.getFilesDirectory().resolve("l"),
                Stream.of(members)
                        .map("<outline xmlUrl='%s'/>"::formatted)
                        .collect(joining("", "<opml><body>", "</body></opml>")));
        engine.findSource("l")
                .ifPresent(list -> engine.refreshSource(list.source()).join());
    }

    private void startWithList(String feeds) throws IOException {
        startWithFeeds("");
        Files.writeString(dataDirectory.getFilesDirectory().resolve("m"), LoopbackHttpServer.createRss("gone x"));
        publishList("m", "a");
        engine.executeStatements("register opml 'l' as l;" + feeds).join();
        publishList("m", "a");
    }

    @Test
    void windowRetainsItemsOfRemovedMemberAcrossRestart() throws IOException {
        startWithList(
                "create feed v from l distinct on title; create feed j from b join last 5 items on v with [title = window.title]");
        publishList("a");
        reopenEngine();
        publishItems("a", "new x");
        publishItems("b", "gone x");
        advanceDays(2);
        assertThat(readFeed("v")).containsExactly("new", "gone");
        assertThat(readFeed("j")).containsExactly("gone+gone");
        assertThat(messages).isEmpty();
    }

    @Test
    void memberReaddedAfterRetentionPeriodIsNotDuplicated() throws IOException {
        startWithList(
                "create feed every from l; create feed twins from l join last 1 year on l with [title = window.title]");
        publishList("a");
        advanceDays(31);
        publishList("m", "a");
        assertThat(store.readLatestItems(10)).hasSize(1);
        assertThat(readFeed("twins")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"5 items", "1 year"})
    void resultRetentionLimitKeepsResultsRequiredByWindows(String window) throws IOException {
        settings = settings.with(Setting.KEEP_RESULTS, "10 days");
        startWithFeeds(
                "create feed v from b distinct on title last 1 day; create feed d from a | b distinct on title last "
                        + window + "; create feed j from a join last " + window + " on v with [title = window.title]");
        publishItems("b", "same x");
        publishItems("b");
        advanceDays(61);
        advanceDays(2);
        reopenEngine();
        publishItems("a", "same x");
        assertThat(readFeed("j")).containsExactly("same+same");
        assertThat(engine.getFeedReader().readPage(engine.getFeeds().get(new Identifier("d")), StreamPosition.END, 10))
                .singleElement()
                .matches(result -> result.acquiredAt() < clock.millis() - 1_000_000);
    }

    @Test
    void softDeletedFeedRetainsWindowUntilPurged() throws IOException {
        startWithFeeds("");
        List<Script> scripts = List.of(new Script(
                "s",
                "create feed j from a join last 1 year on b with [title = window.title]",
                directory,
                Script.Owner.FILE));
        runtime.reloadScripts(scripts).join();
        publishItems("b", "same x", "other x");
        publishItems("b");
        advanceDays(40);
        reopenEngine();
        advanceDays(2);
        advanceDays(2);
        runtime.reloadScripts(scripts).join();
        publishItems("a", "same x");
        assertThat(readFeed("j")).containsExactly("same+same");
        runtime.reloadScripts(List.of()).join();
        advanceDays(31);
        engine.executeStatements("create feed waker from b where title contains 'nothing'")
                .join();
        advanceDays(2);
        assertThat(getStoredTitles()).containsExactly("same");
    }

    @Test
    void itemsOfADormantFeedThatOutlivesRetentionAreNotNewAgain() throws IOException {
        startWithFeeds("");
        publishItems("a", "dormant x", "departed x");
        publishItems("a", "dormant x");
        advanceDays(40);
        assertThat(getStoredTitles()).containsExactly("dormant");
        publishItems("a", "fresh x", "dormant x", "departed x");
        assertThat(getStoredTitles()).containsExactly("fresh", "dormant");
    }

    @Test
    void renamedItemIsRetainedWhileItIsInItsDocument() throws IOException {
        startWithFeeds("");
        for (String source : List.of("a", "b")) {
            Files.writeString(
                    dataDirectory.getFilesDirectory().resolve(source),
                    "<rss><channel><item><guid>urn:1</guid><title>%s x</title><link>http://%1$s.example/</link></item></channel></rss>"
                            .formatted(source));
            engine.refreshSource(engine.findSource(source).orElseThrow().source())
                    .join();
        }
        advanceDays(40);
        assertThat(getStoredTitles()).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void deletedItemsThatReappearEditedKeepTheirIds() throws IOException {
        startWithFeeds("create feed f from a where title contains 'edited'");
        publishItems("a", "one x", "two x");
        publishItems("a");
        advanceDays(32);
        publishItems("a", "one x edited", "two x edited");
        assertThat(readFeed("f")).containsExactly("one", "two");
        assertThat(store.findPositions("urn:story:one")).hasSize(1);
    }

    @Test
    void deletedItemThatReappearsEditedIsNew() throws IOException {
        startWithFeeds("create feed f from a where title contains 'match'");
        publishItems("a", "back x");
        publishItems("a");
        advanceDays(32);
        publishItems("a", "back x match");
        publishItems("a", "back x match again");
        assertThat(readFeed("f")).containsExactly("back");
        assertThat(getStoredTitles()).containsExactly("back");
    }

    /** One item in a hundred is retained permanently. {@code -Ditems=2000} sets the number of items per day. */
    @Test
    @Tag("slow")
    void heapAndDiskUsageStayBoundedOverOneYear() throws IOException, SQLException {
        int itemsPerDay = Integer.getInteger("items", 100);
        batching = new Store.Batching(itemsPerDay * 50, itemsPerDay * 4);
        startWithFeeds("create feed rare from a where title contains 'rare'");
        Random random = new Random(3);
        List<long[]> monthlySamples = new ArrayList<>();
        for (int day = 0; day < 360; day++) {
            int today = day;
            Supplier<String> word = () -> "vocabulary" + (today * 50 + random.nextInt(500));
            engine.executeStatements("create or replace feed f" + day % 10
                            + " from a left join last 3 days on b with [title similar window.title] where title contains '"
                            + word.get() + "' distinct on similar title")
                    .join();
            for (String source : List.of("a", "b")) {
                publishItems(
                        source,
                        IntStream.range(0, itemsPerDay / 2)
                                .mapToObj(item -> source + today + "-" + item + (item % 50 == 0 ? " rare " : " ")
                                        + Stream.generate(word).limit(8).collect(joining(" ")))
                                .toArray(String[]::new));
            }
            advanceDays(1);
            if (day % 30 == 29) {
                ManagementFactory.getMemoryMXBean().gc();
                monthlySamples.add(new long[] {
                    queryLong("SELECT count(*) FROM item"),
                    queryLong("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"),
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
                });
            }
        }
        monthlySamples.forEach(sample ->
                System.out.printf("%,d items, %,d bytes on disk, %,d in the heap%n", sample[0], sample[1], sample[2]));
        long[] month4Sample = monthlySamples.get(3);
        long[] month12Sample = monthlySamples.get(11);
        long expectedRetainedCount = 240L * itemsPerDay / 100;
        assertThat(month12Sample[0] - month4Sample[0]).isBetween(expectedRetainedCount / 2, expectedRetainedCount * 2);
        assertThat(month12Sample[1] - month4Sample[1]).isLessThan(expectedRetainedCount * 1_500);
        assertThat(month12Sample[2] - month4Sample[2]).isLessThan(3 << 20);
        assertThat(messages).isEmpty();
    }
}
