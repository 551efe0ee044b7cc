package org.roses.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roses.core.UnavailableException;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.fixtures.LoopbackHttpServer;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.SourceBinding;
import org.roses.store.FeedDao;
import org.roses.store.Store;

class StatementFailureTest extends LocalRuntimeTestBase {
    private static final String STATEMENTS = "register feed 'a.xml' as a; create feed replaced from a;"
            + " create feed dropped from a where title contains 'two'";
    private static final String FAILING_STATEMENTS = "register feed 'b.xml' as b; create feed added from a | b;"
            + " drop feed dropped; create or replace feed replaced from a where title contains 'one';"
            + " subscribe to added output file 'added.xml'";

    private final AtomicInteger remainingFailures = new AtomicInteger();

    @BeforeEach
    void createFeeds() throws IOException {
        for (String name : List.of("a.xml", "b.xml")) {
            Files.writeString(
                    dataDirectory.getFilesDirectory().resolve(name), LoopbackHttpServer.createRss("one", "two"));
        }
        engine.executeStatements(STATEMENTS).join();
        refreshSource("a");
        // The registry notifies this listener in the last step of applying a committed catalog version.
        runtime.getEngine().getFeedRegistry().setSubscriptionListener((_, _) -> {
            if (remainingFailures.getAndDecrement() > 0) {
                throw new OutOfMemoryError();
            }
        });
    }

    @Test
    void requestThatRunsOutOfMemoryLeavesNoStatements() {
        List<String> expectedFeeds = describeFeeds();
        remainingFailures.set(1);
        assertThatThrownBy(engine.executeStatements(FAILING_STATEMENTS)::join)
                .hasCauseInstanceOf(OutOfMemoryError.class);

        await().untilAsserted(() -> assertThat(describeFeeds()).isEqualTo(expectedFeeds));
        assertThat(engine.findSource("b")).isEmpty();
        assertThat(engine.getStorageError()).isEmpty();
        engine.executeStatements("create feed other from a").join();
        engine.executeStatements("drop feed other").join();
        assertFeedsAfterRestart(expectedFeeds);
    }

    @Test
    void statementsAreRefusedUntilRestartIfMemoryCannotBeReverted() {
        List<String> expectedFeeds = describeFeeds();
        remainingFailures.set(2);
        assertThatThrownBy(engine.executeStatements(FAILING_STATEMENTS)::join)
                .hasCauseInstanceOf(OutOfMemoryError.class);

        assertThatThrownBy(engine.executeStatements("create feed other from a")::join)
                .hasCauseInstanceOf(UnavailableException.class);
        assertThat(engine.getStorageError().orElseThrow()).contains("Restart");
        assertFeedsAfterRestart(expectedFeeds);
    }

    @Test
    void failedRequestLeavesSourceAtItsOldLocation() {
        List<String> expectedFeeds = describeFeeds();
        remainingFailures.set(1);
        String statements = "drop source a; register feed 'b.xml' as a; subscribe to replaced output file 'out.xml'";
        assertThatThrownBy(engine.executeStatements(statements)::join).hasCauseInstanceOf(OutOfMemoryError.class);
        assertThat(engine.findSource("a").orElseThrow().source().binding())
                .isEqualTo(SourceBinding.of(new Location.File(directory.resolve("data/files/a.xml"), "files/a.xml")));
        assertFeedsAfterRestart(expectedFeeds);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void failedRequestKeepsPendingItemsOfDroppedSubscription(boolean subscribeAgain) throws IOException {
        Identifier name = Identifier.ofSubscription("s");
        String subscribe = "subscribe to a output webhook '" + site.serveStatus("/hook", 200) + "' every 1 year as s";
        engine.executeStatements(subscribe).join();
        Files.writeString(
                dataDirectory.getFilesDirectory().resolve("a.xml"),
                LoopbackHttpServer.createRss("three", "one", "two"));
        refreshSource("a");
        String statements = "drop subscription s;" + (subscribeAgain ? subscribe : "");
        remainingFailures.set(1);

        assertThatThrownBy(engine.executeStatements(statements)::join).hasCauseInstanceOf(OutOfMemoryError.class);

        assertThat(engine.getStorageError()).isEmpty();
        assertThat(runtime.getEngine().getState().store().countPendingItems(name))
                .isEqualTo(1);
        closeEngine();
        openEngine();
        Store store = runtime.getEngine().getState().store();
        assertThat(store.countPendingItems(name)).isEqualTo(1);
        engine.executeStatements(statements).join();
        assertThat(store.countPendingItems(name)).isZero();
        assertThat(store.read(snapshot -> snapshot.feeds().findAll()).values()).noneMatch(FeedDao.Row::softDeleted);
    }

    private void assertFeedsAfterRestart(List<String> expectedFeeds) {
        closeEngine();
        openEngine();
        await().untilAsserted(() -> assertThat(describeFeeds()).isEqualTo(expectedFeeds));
        assertThat(engine.getCatalogReader().getDeclarations()).hasSize(3);
    }

    private List<String> describeFeeds() {
        return engine.getFeeds().values().stream()
                .map(feed -> feed.declaration().getText() + " " + feed.key() + " "
                        + engine.getFeedReader()
                                .readPage(feed, StreamPosition.END, 10)
                                .size())
                .toList();
    }
}
