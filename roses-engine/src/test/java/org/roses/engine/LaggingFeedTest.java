package org.roses.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.roses.core.algebra.Identifier;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.cost.CostLedger;

/** A lagging feed loses no result and no delivery, and can be dropped. */
class LaggingFeedTest extends CostlyFeedFixture {
    @Test
    void laggingFeedDelaysNoOtherFeedAndReturnsWithAllResults() throws IOException {
        executeStatements(JOIN_FEED);
        startLag("posts", "p1 night train");
        publishItems("films", "f1 night train", "f2 red harbour");
        StreamPosition cursor = engine.getFeedReader().getCurrentCursor();
        publishItems("posts", "p2 red harbour");
        publishItems("films", "f3 red harbour");
        executeStatements("create feed reader from talk");

        assertThat(readFeed("all")).hasSize(3);
        assertThat(readFeed("talk")).isEmpty();
        assertThat(engine.isLagging(getFeed("talk"))).isTrue();
        assertThat(engine.findCostliestFeeds(_ -> true, 1))
                .extracting(CostLedger.FeedCost::feed, CostLedger.FeedCost::lagging)
                .containsExactly(Tuple.tuple("talk", true));

        finishLag();
        assertThat(readFeed("talk")).containsExactly("f3 red harbour", "f1 night train");
        assertThat(engine.getFeedReader().readEvents(getFeed("talk"), cursor, 10))
                .hasSize(2);
        waitUntil(() -> readFeed("reader").size() == 2);
    }

    @Test
    void editsAndDeliveriesSurviveARestart() throws IOException {
        executeStatements(PHRASE_FEED + createSubscribeStatement());
        publishItems("films", "f1 night train");
        finishLag();
        startLag("films", "f2 night train");
        publishItems("films", "f1 train night", "f3 night train");

        closeEngine();
        openEngine();
        assertThat(engine.isLagging(getFeed("trains"))).isTrue();
        assertThat(readFeed("trains")).containsExactly("f1 train night");

        finishLag();
        assertThat(readFeed("trains")).containsExactly("f3 night train", "f2 night train");
        assertThat(store.countPendingItems(Identifier.ofKey("S:s"))).isEqualTo(2);
    }

    @Test
    void subscriptionThatIsRedefinedWhileLaggingGetsTheMissedItems() throws IOException {
        executeStatements(PHRASE_FEED + createSubscribeStatement());
        startLag("films", "f1 night train");
        CompletableFuture<?> update = engine.executeStatements("create or replace feed trains from films");
        waitUntil(() -> engine.countLaggingFeeds() == 0);

        isCostly = false;
        update.join();
        assertThat(store.countPendingItems(Identifier.ofKey("S:s"))).isEqualTo(1);
    }

    @Test
    void retentionKeepsTheBacklogAndItsWindows() throws IOException {
        executeStatements(JOIN_FEED + "drop feed all");
        publishItems("posts", "p1 night train");
        finishLag();
        publishItems("posts");
        finishLag();
        startLag("films", "f1 night train");
        publishItems("films");
        // Stops the catch-up, as if retention ran between two of its steps.
        runtime.cancelReplays();
        waitUntil(costlyThreads::isEmpty);
        clock.advance(Duration.ofDays(400));
        ConfinedExecutor catalogExecutor =
                runtime.getEngine().getState().catalog().getExecutor();
        catalogExecutor.run(runtime::runMaintenance);
        waitUntil(() -> store.getUnindexedCount() == 0 && !catalogExecutor.call(runtime.getEngine()::runRetentionStep));

        closeEngine();
        openEngine();
        finishLag();
        assertThat(readFeed("talk")).containsExactly("f1 night train");
    }

    @Test
    void droppingALaggingFeedEndsItsWorkAndKeepsTheRestOfItsGroup() throws IOException {
        executeStatements(JOIN_FEED + PHRASE_FEED);
        startLag("films", "f1 night train");
        executeStatements("drop feed talk; drop feed trains");
        waitUntil(costlyThreads::isEmpty);
        assertThat(engine.countLaggingFeeds()).isZero();

        isCostly = false;
        executeStatements(JOIN_FEED + PHRASE_FEED);
        startLag("films", "f2 night train");
        executeStatements("drop feed talk");
        finishLag();
        assertThat(readFeed("trains")).hasSize(2);
    }
}
