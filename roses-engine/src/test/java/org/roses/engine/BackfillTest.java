package org.roses.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Settings;
import org.roses.core.source.Source;
import org.roses.engine.api.EngineService;
import org.roses.engine.api.EngineState;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.local.LocalRuntime;
import org.roses.engine.pipeline.OperatorResult;
import org.roses.engine.read.SqliteItemReader;
import org.roses.store.DataDirectory;
import org.roses.store.Store;

/** Blocks a backfill while it reads its first stored item, so that each test controls the concurrent operations. */
class BackfillTest {
    private static final String SOURCES =
            "register feed 'films.xml' as films; register feed 'posts.xml' as posts; create feed all from films | posts;";
    private static final String JOIN_STATEMENT =
            "create feed talk from films join last 1 week on posts with [title similar window.title]";

    private final ManualClock clock = new ManualClock();
    private final Semaphore readStarted = new Semaphore(0);
    private final CountDownLatch readReleased = new CountDownLatch(1);
    private final AtomicBoolean blockNextRead = new AtomicBoolean();
    private final AtomicBoolean failNextRead = new AtomicBoolean();
    private DataDirectory dataDirectory;
    private LocalRuntime runtime;
    private EngineService engine;

    @TempDir
    Path directory;

    @BeforeEach
    void setUp() throws IOException {
        openEngine();
        engine.executeStatements(SOURCES).join();
        publishItems("posts", "p1 night train");
        publishItems("films", "f1 night train");
    }

    @AfterEach
    void tearDown() {
        readReleased.countDown();
        runtime.close();
        dataDirectory.close();
    }

    @Test
    void backfillDoesNotBlockLiveItemsOrCatalogUpdates() throws IOException {
        CompletableFuture<CatalogDiff> update = executeAndBlockBackfill(JOIN_STATEMENT);
        publishItems("posts", "p2 red harbour", "p1 day boat");
        publishItems("films", "f3 night train", "f2 red harbour", "f1 night train");
        engine.executeStatements("create feed other from films").join();
        assertThat(readFeed("all")).hasSize(5);
        assertThat(readFeed("other")).hasSize(3);
        assertThat(readFeed("talk")).isEmpty();
        assertThat(update).isNotDone();

        readReleased.countDown();
        update.join();
        publishItems("films", "f4 day boat");
        assertThat(readFeed("talk")).contains("f4 [p1]", "f2 [p2]").noneMatch(result -> result.startsWith("f3"));
    }

    @Test
    void itemThatFailsTheFilterAfterAnEditDuringBackfillIsNotServed() throws IOException {
        CompletableFuture<CatalogDiff> update =
                executeAndBlockBackfill("create feed trains from films where title contains 'train'");
        publishItems("films", "f2 day train", "f1 night boat");
        readReleased.countDown();
        update.join();
        assertThat(readFeed("trains")).containsExactly("f2 []");
    }

    @Test
    void operatorResultForAnEarlierVersionOfAnItemIsNotServed() throws IOException {
        engine.executeStatements("create feed boats from films where title contains 'boat' distinct on title")
                .join();
        publishItems("films", "f1 night bus");
        EngineState state = runtime.getEngine().getState();
        OperatorResult outdated = new OperatorResult(
                state.store().findPositions("urn:story:f1").getFirst().itemId(),
                new MatchResult(
                        new int[] {
                            engine.getFeeds().get(new Identifier("boats")).resultSetId()
                        },
                        Map.of()),
                OperatorResult.NotificationMode.NOW);
        state.store()
                .update(transaction ->
                        state.resultApplier().applyOperatorResults(List.of(outdated), clock.millis(), transaction));
        assertThat(readFeed("boats")).isEmpty();
    }

    @Test
    void memberThatLeavesItsListDuringBackfillKeepsItsItems() throws IOException {
        Path list = dataDirectory.getFilesDirectory().resolve("list.opml");
        Files.writeString(list, "<opml><body><outline xmlUrl='posts.xml'/></body></opml>");
        engine.executeStatements("register opml 'list.opml' as list").join();
        Source listSource = engine.findSource("list").orElseThrow().source();
        engine.refreshSource(listSource).join();
        CompletableFuture<CatalogDiff> update = executeAndBlockBackfill("create feed listed from list");

        Files.writeString(list, "<opml><body/></opml>");
        engine.refreshSource(listSource).join();
        readReleased.countDown();
        update.join();
        publishItems("posts", "p2 red harbour", "p1 night train");

        assertThat(readFeed("listed")).containsExactly("p1 []");
    }

    @Test
    void dependentFeedReceivesAllBackfilledResults() {
        CompletableFuture<CatalogDiff> viewUpdate = executeAndBlockBackfill(JOIN_STATEMENT);
        CompletableFuture<CatalogDiff> dependentUpdate = engine.executeStatements("create feed user from talk");
        engine.executeStatements("create feed other from films").join();
        assertThat(dependentUpdate).isNotDone();
        readReleased.countDown();
        CompletableFuture.allOf(viewUpdate, dependentUpdate).join();
        assertThat(readFeed("user")).containsExactly("f1 [p1]");
    }

    @Test
    void feedReplacedDuringBackfillHasOnlyNewResults() throws IOException {
        CompletableFuture<CatalogDiff> firstUpdate = executeAndBlockBackfill(JOIN_STATEMENT);
        engine.executeStatements("create or replace feed talk from posts").join();
        firstUpdate.join();
        readReleased.countDown();
        publishItems("films", "f2 night train");
        assertThat(readFeed("talk")).containsExactly("p1 []");
    }

    @ParameterizedTest
    @CsvSource({"'', 1", "public, 0"})
    void replacedFeedServesOldResultsDuringBackfillUnlessMadePublic(String visibility, int expectedCount) {
        engine.executeStatements("create feed talk from posts").join();
        CompletableFuture<CatalogDiff> update =
                executeAndBlockBackfill(JOIN_STATEMENT.replace("create", "create or replace " + visibility));
        await().until(() -> engine.getFeeds()
                .get(new Identifier("talk"))
                .declaration()
                .getText()
                .contains("join"));
        assertThat(readFeed("talk")).hasSize(expectedCount);
        readReleased.countDown();
        update.join();
        assertThat(readFeed("talk")).containsExactly("f1 [p1]");
    }

    @Test
    void backfillInterruptedByShutdownRunsAtNextStart() {
        CompletableFuture<CatalogDiff> update = executeAndBlockBackfill(JOIN_STATEMENT);
        CompletableFuture<Void> closed = CompletableFuture.runAsync(runtime::close);
        await().until(() -> catchThrowable(() -> engine.replaceKey(new Identifier("none"))) != null);
        readReleased.countDown();
        closed.join();
        assertThat(update).isCompleted();
        dataDirectory.close();
        openEngine();
        assertThat(readFeed("talk")).containsExactly("f1 [p1]");
    }

    @Test
    void failedBackfillIsRetriedWithoutBlockingOtherFeeds() {
        failNextRead.set(true);
        assertThat(engine.executeStatements(JOIN_STATEMENT)).succeedsWithin(Duration.ofMinutes(1));
        assertThat(engine.getFeeds().get(new Identifier("talk")).backfilled()).isFalse();
        engine.executeStatements("create feed other from films; create feed user from talk")
                .join();
        assertThat(readFeed("other")).hasSize(1);
        assertThat(engine.getFeeds().get(new Identifier("user")).backfilled()).isFalse();
        runtime.getEngine().getState().catalog().getExecutor().execute(runtime::runMaintenance);
        await().untilAsserted(() -> assertThat(readFeed("user")).containsExactly("f1 [p1]"));
    }

    private CompletableFuture<CatalogDiff> executeAndBlockBackfill(String statement) {
        blockNextRead.set(true);
        CompletableFuture<CatalogDiff> update = engine.executeStatements(statement);
        readStarted.acquireUninterruptibly();
        return update;
    }

    private void openEngine() {
        dataDirectory = DataDirectory.open(directory);
        EngineContext context =
                new EngineContext(Settings.defaults(), Map.of(), clock, new ConsumerLogger(message -> {}));
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        Store store = new Store(dataDirectory, Store.Batching.DEFAULT, context.logger());
        CatalogState catalog = new CatalogState(Map.of(), new ConfinedExecutor("catalog", context.logger()));
        SqliteItemReader itemReader = new SqliteItemReader(store, catalog.getSourceTable(), clock) {
            @Override
            public StreamItem readItem(StreamPosition position) {
                StreamItem streamItem = super.readItem(position);
                if (failNextRead.getAndSet(false)) {
                    throw new RosesException("simulated disk failure");
                }
                if (blockNextRead.getAndSet(false)) {
                    readStarted.release();
                    LoopbackHttpServer.awaitLatch(readReleased);
                }
                return streamItem;
            }
        };
        runtime = new LocalRuntime(
                EngineState.of(store, dataDirectory.getFilesDirectory(), catalog, itemReader, meters), context, meters);
        engine = new EngineService(runtime);
        runtime.loadScripts(List.of()).join();
    }

    private void publishItems(String source, String... titles) throws IOException {
        clock.advance(Duration.ofMinutes(1));
        Files.writeString(
                dataDirectory.getFilesDirectory().resolve(source + ".xml"), LoopbackHttpServer.createRss(titles));
        engine.refreshSource(engine.findSource(source).orElseThrow().source()).join();
    }

    private List<String> readFeed(String feed) {
        return Lists.map(
                engine.getFeedReader().readPage(engine.getFeeds().get(new Identifier(feed)), StreamPosition.END, 100),
                streamItem -> getIdSuffix(streamItem.item().id()) + " "
                        + Lists.map(streamItem.annotations(), match -> getIdSuffix(match.id())));
    }

    private static String getIdSuffix(String id) {
        return id.substring(id.lastIndexOf(':') + 1);
    }
}
