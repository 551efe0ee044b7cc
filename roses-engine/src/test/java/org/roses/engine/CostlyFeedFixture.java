package org.roses.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.roses.core.Lists;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.ServedFeed;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.engine.api.EngineService;
import org.roses.engine.api.EngineState;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.local.LocalRuntime;
import org.roses.engine.read.SqliteItemReader;
import org.roses.store.DataDirectory;
import org.roses.store.Store;

/**
 * The budget is 0, so a feed with a pattern or a join lags after each batch. While {@code isCostly} is set, reading an
 * item on a backfill thread is a computation that does not end.
 */
abstract class CostlyFeedFixture {
    static final String JOIN_FEED =
            "create feed talk from films join last 2 days on posts with [title similar window.title];";
    static final String PHRASE_FEED = "create feed trains from films where title matches 'night train';";

    final ManualClock clock = new ManualClock();
    final Set<Thread> costlyThreads = ConcurrentHashMap.newKeySet();
    final Set<String> readingThreadNames = ConcurrentHashMap.newKeySet();
    final List<String> messages = new CopyOnWriteArrayList<>();

    @AutoClose
    private final LoopbackHttpServer site = new LoopbackHttpServer();

    volatile boolean isCostly;
    private String budgetPercent = "0";
    DataDirectory dataDirectory;
    LocalRuntime runtime;
    EngineService engine;
    Store store;

    @TempDir
    Path directory;

    @BeforeEach
    void setUp() throws IOException {
        openEngine();
        Files.writeString(dataDirectory.getFilesDirectory().resolve("empty.xml"), LoopbackHttpServer.createRss());
        executeStatements("register feed 'films.xml' as films; register feed 'posts.xml' as posts;"
                + "register feed 'empty.xml' as empty; create feed all from films");
        publishItems("posts");
        publishItems("films");
    }

    @AfterEach
    void closeEngine() {
        runtime.close();
        dataDirectory.close();
        assertThat(messages).noneMatch(message -> message.contains("failed"));
    }

    void reopenEngine(String newBudgetPercent) {
        closeEngine();
        budgetPercent = newBudgetPercent;
        openEngine();
    }

    void openEngine() {
        dataDirectory = DataDirectory.open(directory);
        EngineContext context = new EngineContext(
                Settings.defaults().with(Setting.BUDGET_PERCENT, budgetPercent),
                Map.of(),
                clock,
                new ConsumerLogger(messages::add));
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        store = new Store(dataDirectory, Store.Batching.DEFAULT, context.logger());
        CatalogState catalog = new CatalogState(Map.of(), new ConfinedExecutor("catalog", context.logger()));
        SqliteItemReader itemReader = new SqliteItemReader(store, catalog.getSourceTable(), clock) {
            @Override
            public StreamItem readItem(StreamPosition position) {
                try {
                    while (isCostly && Thread.currentThread().getName().contains("backfill")) {
                        costlyThreads.add(Thread.currentThread());
                        WorkMeter.charge(20_000_000);
                        LockSupport.parkNanos(1_000_000);
                    }
                } finally {
                    costlyThreads.remove(Thread.currentThread());
                }
                readingThreadNames.add(Thread.currentThread().getName());
                return super.readItem(position);
            }
        };
        runtime = new LocalRuntime(
                EngineState.of(store, dataDirectory.getFilesDirectory(), catalog, itemReader, meters), context, meters);
        engine = new EngineService(runtime);
        runtime.loadScripts(List.of()).join();
    }

    /** No delivery is due within a test. */
    String createSubscribeStatement() {
        return "subscribe to trains output webhook '" + site.serveDocument("/hook", "") + "' as s every 1 day";
    }

    void executeStatements(String statements) {
        assertThat(engine.executeStatements(statements)).succeedsWithin(Duration.ofMinutes(1));
    }

    void startLag(String source, String... titles) throws IOException {
        isCostly = true;
        var _ = startRefresh(source, titles);
        waitUntil(() -> !costlyThreads.isEmpty() && isStored(titles[0]));
    }

    boolean isStored(String title) {
        return !store.findPositions("urn:story:" + title.split(" ", 2)[0]).isEmpty();
    }

    void finishLag() {
        isCostly = false;
        waitUntil(() -> engine.countLaggingFeeds() == 0);
    }

    void publishItems(String source, String... titles) throws IOException {
        startRefresh(source, titles).join();
    }

    private CompletableFuture<?> startRefresh(String source, String... titles) throws IOException {
        clock.advance(Duration.ofMinutes(1));
        Files.writeString(
                dataDirectory.getFilesDirectory().resolve(source + ".xml"), LoopbackHttpServer.createRss(titles));
        return engine.refreshSource(engine.findSource(source).orElseThrow().source());
    }

    ServedFeed getFeed(String name) {
        return engine.getFeeds().get(new Identifier(name));
    }

    List<String> readFeed(String name) {
        return Lists.map(
                store.readPage(getFeed(name).resultSetId(), StreamPosition.END, 100),
                streamItem -> streamItem.item().title());
    }

    static void waitUntil(Callable<Boolean> condition) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }
}
