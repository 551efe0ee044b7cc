package org.roses.engine.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.feed.ServedFeed;
import org.roses.core.fixtures.ManualClock;
import org.roses.core.fixtures.Scripts;
import org.roses.core.settings.Settings;
import org.roses.core.source.Source;
import org.roses.engine.ConfinedExecutor;
import org.roses.engine.ConsumerLogger;
import org.roses.engine.EngineContext;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.catalog.CatalogVersion;
import org.roses.engine.catalog.FeedAssignment;
import org.roses.engine.catalog.FeedWriter;
import org.roses.engine.catalog.ResultSetAllocator;
import org.roses.engine.commit.ResultWithdrawer;
import org.roses.engine.read.FeedRegistry;
import org.roses.engine.source.InitialPollTracker;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.store.DataDirectory;
import org.roses.store.Store;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/** The lifecycle on a real catalog and store, with backfills that the test completes or fails. */
class FeedLifecycleTest {
    private static final String SOURCES = "register feed 'a' as a; register feed 'b' as b;";

    private final List<String> messages = new CopyOnWriteArrayList<>();
    private final Logger logger = new ConsumerLogger(messages::add);
    private final ConfinedExecutor executor = new ConfinedExecutor("catalog", logger);
    private final CatalogState catalog = new CatalogState(Map.of(), executor);
    private final InitialPollTracker initialPolls = new InitialPollTracker();
    private final Map<String, Integer> resultSetIds = new HashMap<>();
    private final Queue<List<StandingQuery>> backfills = new ConcurrentLinkedQueue<>();
    private final List<String> stoppedFeeds = new CopyOnWriteArrayList<>();
    private DataDirectory dataDirectory;
    private Store store;
    private FeedRegistry registry;
    private FeedLifecycle lifecycle;

    @BeforeEach
    void createLifecycle(@TempDir Path directory) {
        dataDirectory = DataDirectory.open(directory);
        store = new Store(dataDirectory, Store.Batching.DEFAULT, logger);
        registry = new FeedRegistry(
                store,
                catalog,
                new EngineContext(Settings.defaults(), Map.of(), new ManualClock(), NOPLogger.NOP_LOGGER),
                new SimpleMeterRegistry());
        FeedRunner runner = new FeedRunner() {
            @Override
            public void applyChange(CatalogChange change, List<StandingQuery> resumed, List<StandingQuery> stopped) {
                stoppedFeeds.addAll(getNames(stopped));
            }

            @Override
            public void startBackfill(List<StandingQuery> feeds, FeedLifecycle caller) {
                backfills.add(feeds);
            }
        };
        lifecycle = new FeedLifecycle(
                runner,
                new FeedPublisher(store, registry, new ResultWithdrawer(catalog)),
                initialPolls,
                executor,
                logger);
        initialPolls.addListener(lifecycle::scheduleAdvance);
        executeStatements(SOURCES).join();
    }

    @AfterEach
    void closeStore() {
        executor.close();
        store.close();
        dataDirectory.close();
    }

    @Test
    void statementReturnsOnceItsFeedIsBackfilledAndServed() {
        CompletableFuture<Void> statement = executeStatements("create feed f from a");
        assertThat(getState("f")).isEqualTo(FeedState.BACKFILLING);
        assertThat(getServedFeed("f").backfilled()).isFalse();
        assertThat(statement).isNotDone();

        completeNextBackfill("f");

        assertThat(statement).isCompleted();
        assertThat(getState("f")).isEqualTo(FeedState.LIVE);
        assertThat(getServedFeed("f").resultSetId()).isEqualTo(resultSetIds.get("f"));
        assertThat(store.<Boolean>read(snapshot ->
                        snapshot.feeds().find(new Identifier("f")).orElseThrow().backfilled()))
                .isTrue();
    }

    @Test
    void statefulFeedAndItsReadersWaitForAnInitialPoll() {
        Source source = catalog.getSourceTable().get(1);
        initialPolls.beginPoll(source, 0);
        CompletableFuture<Void> statement = executeStatements(
                "create feed plain from a; create feed once from a distinct on title; create feed reader from once");
        completeNextBackfill("plain");

        assertThat(statement).isCompleted();
        assertThat(List.of(getState("once"), getState("reader"))).containsOnly(FeedState.WAITING);
        assertThat(lifecycle.isAwaited(source)).isTrue();

        initialPolls.endPoll(source.location());
        completeNextBackfill("once", "reader");
        assertThat(lifecycle.isAwaited(source)).isFalse();
    }

    @Test
    void feedIsQueuedUntilTheFeedThatItReadsIsLive() {
        var _ = executeStatements("create feed once from a distinct on title");
        CompletableFuture<Void> statement = executeStatements("create feed reader from once");
        assertThat(getState("reader")).isEqualTo(FeedState.QUEUED);

        completeNextBackfill("once");
        assertThat(statement).isNotDone();
        completeNextBackfill("reader");
        assertThat(statement).isCompleted();
    }

    @Test
    void failedGroupIsSplitAndRetried() {
        CompletableFuture<Void> statement = executeStatements("create feed f from a; create feed g from b");
        executor.run(() -> lifecycle.failBackfill(backfills.remove(), new RosesException("disk is full")));

        assertThat(statement).isCompletedExceptionally();
        assertThat(messages).singleElement().asString().contains("'f'", "disk is full");
        completeNextBackfill("g");
        assertThat(getState("f")).isEqualTo(FeedState.FAILED);

        executor.run(lifecycle::retryFailedBackfills);
        completeNextBackfill("f");
        assertThat(executor.call(lifecycle::isIdle)).isTrue();
    }

    @Test
    void redefinedFeedServesItsOldResultSetDuringTheBackfill() {
        var _ = executeStatements("create feed f from a");
        completeNextBackfill("f");
        int oldId = resultSetIds.get("f");

        var _ = executeStatements("create or replace feed f from b");

        assertThat(stoppedFeeds).containsExactly("f");
        assertThat(executor.call(() -> lifecycle.getState(oldId))).isEqualTo(FeedState.SUSPENDED);
        assertThat(getServedFeed("f").resultSetId()).isEqualTo(oldId);
        completeNextBackfill("f");
        assertThat(getServedFeed("f").resultSetId())
                .isEqualTo(resultSetIds.get("f"))
                .isNotEqualTo(oldId);
    }

    @Test
    void backfillOfADroppedFeedChangesNothing() {
        CompletableFuture<Void> statement = executeStatements("create feed f from a");
        executeStatements("drop feed f").join();
        assertThat(statement).isCompleted();

        completeNextBackfill("f");

        assertThat(getState("f")).isEqualTo(FeedState.SUSPENDED);
        assertThat(registry.getFeeds()).isEmpty();
        assertThat(stoppedFeeds).isEmpty();
    }

    @Test
    void rejectsCallsFromAnotherThread() {
        assertThatThrownBy(lifecycle::retryFailedBackfills)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("confined to the catalog thread");
    }

    @ParameterizedTest
    @EnumSource
    void everyStateCanBeSuspendedAndOnlyABackfillOrRestartMakesAFeedLive(FeedState state) {
        assertThat(state.canTransitionTo(FeedState.SUSPENDED)).isEqualTo(state != FeedState.SUSPENDED);
        assertThat(state.canTransitionTo(FeedState.LIVE))
                .isEqualTo(state == FeedState.BACKFILLING || state == FeedState.SUSPENDED);
    }

    private CompletableFuture<Void> executeStatements(String statements) {
        return executor.call(() -> {
            CatalogDiff diff = catalog.getCatalog().prepareUpdate(List.of(Scripts.createApiScript(statements)));
            Map<Identifier, FeedAssignment> assignments = store.write(transaction -> {
                diff.sources().forEach(source -> transaction.sources().getOrCreateId(source.location()));
                ResultSetAllocator allocator =
                        new ResultSetAllocator(diff, transaction.feeds().getResultSetCount());
                Map<Identifier, FeedAssignment> written = new FeedWriter(store, transaction, 0, 0)
                        .writeFeeds(diff, allocator::allocateStored, _ -> OptionalLong.empty());
                transaction.feeds().setResultSetCount(allocator.getResultSetCount());
                return written;
            });
            assignments.forEach((name, assignment) -> resultSetIds.put(name.toString(), assignment.resultSetId()));
            CatalogChange change = catalog.applyVersion(new CatalogVersion(
                    diff,
                    assignments,
                    List.of(),
                    new CatalogVersion.SourceDirectory() {
                        @Override
                        public int getSourceId(Location source) {
                            return store.getSource(source).sourceId();
                        }

                        @Override
                        public Map<Location, List<String>> getMembers(Location list) {
                            return Map.of();
                        }
                    },
                    0));
            lifecycle.applyChange(change);
            lifecycle.publishChange(change);
            return lifecycle.awaitActivation(assignments.values().stream().mapToInt(FeedAssignment::resultSetId));
        });
    }

    /** Completes the oldest backfill, and returns once the lifecycle has reacted. */
    private void completeNextBackfill(String... expectedFeeds) {
        executor.run(() -> {
            assertThat(getNames(backfills.element())).containsExactly(expectedFeeds);
            lifecycle.completeBackfill(backfills.remove());
        });
        executor.run(() -> {});
    }

    private FeedState getState(String feed) {
        return executor.call(() -> lifecycle.getState(resultSetIds.get(feed)));
    }

    private ServedFeed getServedFeed(String feed) {
        return registry.findFeed(new Identifier(feed)).orElseThrow();
    }

    private static List<String> getNames(List<StandingQuery> feeds) {
        return Lists.map(feeds, feed -> feed.name().toString());
    }
}
