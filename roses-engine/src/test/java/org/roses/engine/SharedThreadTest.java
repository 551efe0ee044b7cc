package org.roses.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.StreamPosition;
import org.roses.core.syntax.Script;

/** Slow work does not run on the catalog thread or the pipeline thread. */
class SharedThreadTest extends CostlyFeedFixture {
    @Test
    void slowBackfillsDelayNoOtherStatementAndCanBeDropped() throws IOException {
        publishItems("films", "f1 night train");
        isCostly = true;
        int slowCount = Runtime.getRuntime().availableProcessors() + 4;
        for (int index = 0; index < slowCount; index++) {
            var _ = engine.executeStatements("create feed slow" + index + " from films");
        }
        waitUntil(() -> costlyThreads.size() == slowCount);

        executeStatements("create feed trivial from empty");
        executeStatements("drop feed slow0");

        waitUntil(() -> costlyThreads.size() == slowCount - 1);
    }

    @Test
    void largeWindowIsReloadedOffTheSharedPath() throws IOException {
        executeStatements(JOIN_FEED);
        publishItems(
                "posts",
                IntStream.range(0, 100)
                        .mapToObj(index -> "p" + index + " red harbour")
                        .toArray(String[]::new));
        finishLag();
        reopenEngine("1");
        messages.clear();

        publishItems("films", "f1 red harbour");
        assertThat(readFeed("talk")).hasSize(1);
        finishLag();
        publishItems("films", "f2 red harbour");

        assertThat(readFeed("talk")).hasSize(2);
        assertThat(messages)
                .filteredOn(message -> message.contains("is lagging"))
                .hasSize(1);
    }

    @Test
    void newIndexOfALoadedWindowIsBuiltOffTheSharedPathOnce() throws IOException {
        reopenEngine("1");
        executeStatements(JOIN_FEED);
        for (int batch = 0; batch < 4; batch++) {
            String suffix = batch + " " + "x".repeat(400);
            publishItems(
                    "posts",
                    IntStream.range(0, 30)
                            .mapToObj(index -> "p" + index + "b" + suffix)
                            .toArray(String[]::new));
        }
        Files.writeString(dataDirectory.getFilesDirectory().resolve("notes.xml"), LoopbackHttpServer.createRss());
        executeStatements("register feed 'notes.xml' as notes;"
                + "create feed same from notes join last 2 days on posts with [title = window.title]");
        publishItems("films", "f1 red harbour");
        finishLag();
        messages.clear();
        publishItems("notes", "p1b0 " + "x".repeat(400));
        finishLag();
        publishItems("notes", "p2b0 " + "x".repeat(400));
        publishItems("films", "f2 red harbour");
        assertThat(readFeed("same")).hasSize(2);
        assertThat(messages)
                .filteredOn(message -> message.contains("is lagging"))
                .hasSize(1);
    }

    @Test
    void costlyCheckOfAnEditLeavesTheSharedPath() throws IOException {
        reopenEngine("1");
        executeStatements("create feed costly from films where title matches '(\\w+\\W+){200}\\d{9}|^f1 night'"
                + " and title contains 'night'");
        publishItems("films", "f1 night train");
        finishLag();
        messages.clear();
        // The filter tree does not test the pattern, because the word is missing.
        publishItems("films", "f1 " + "a 1 ".repeat(200));
        finishLag();
        assertThat(readFeed("costly")).isEmpty();
        assertThat(messages).anyMatch(message -> message.contains("is lagging"));
    }

    @Test
    void retentionDoesNotScanALoadedCountWindow() throws IOException {
        reopenEngine("100");
        executeStatements("drop feed all; create feed talk from films"
                + " join last 1 items on posts[title matches 'night'] with [title similar window.title]");
        publishItems("posts", "p1 night train");
        publishItems("posts", "p2 night train");
        publishItems("posts");
        clock.advance(Duration.ofDays(400));
        publishItems("posts");
        ConfinedExecutor catalogExecutor =
                runtime.getEngine().getState().catalog().getExecutor();
        waitUntil(() -> store.getUnindexedCount() == 0 && !catalogExecutor.call(runtime.getEngine()::runRetentionStep));
        assertThat(isStored("p1")).isFalse();
        assertThat(isStored("p2")).isTrue();
        assertThat(readingThreadNames).noneMatch(name -> name.contains("catalog"));
    }

    @Test
    void restoredFeedChecksMissedEditsInItsBackfill() throws IOException {
        reopenEngine("100");
        List<Script> scripts =
                List.of(new Script("trains.roses", PHRASE_FEED, dataDirectory.getFilesDirectory(), Script.Owner.FILE));
        runtime.reloadScripts(scripts).join();
        publishItems("films", "f1 night train", "f2 night train");
        int resultSetId = getFeed("trains").resultSetId();
        runtime.reloadScripts(List.of()).join();
        publishItems("films", "f1 red harbour", "f2 night train");
        assertThat(store.readPage(resultSetId, StreamPosition.END, 10)).hasSize(2);
        isCostly = true;
        CompletableFuture<?> reload = runtime.reloadScripts(scripts);
        waitUntil(() -> !costlyThreads.isEmpty());
        assertThat(store.readPage(resultSetId, StreamPosition.END, 10)).hasSize(1);
        isCostly = false;
        reload.join();
        assertThat(readFeed("trains")).containsExactly("f2 night train");
    }

    @Test
    void reportsAStalledThread() {
        CountDownLatch released = new CountDownLatch(1);
        runtime.getEngine().getState().catalog().getExecutor().execute(() -> LoopbackHttpServer.awaitLatch(released));
        waitUntil(() -> runtime.findStall(Duration.ofMillis(20)).orElse("").contains("catalog thread"));
        assertThat(engine.findStall()).isEmpty();

        released.countDown();
        waitUntil(() -> runtime.findStall(Duration.ZERO).isEmpty());
    }
}
