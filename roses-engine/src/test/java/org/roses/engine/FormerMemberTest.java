package org.roses.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.roses.core.Lists;
import org.roses.core.algebra.Identifier;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.PollResult;
import org.roses.engine.api.EngineState;
import org.roses.engine.source.CommitHook;
import org.roses.store.Backup;

/** A member leaves an OPML list. Its item repeats the tokens of the list and of the member. */
class FormerMemberTest extends LocalRuntimeTestBase {
    private static final String LIST_PATH = "/l1st2t0ken/list";
    private static final String EMPTY_LIST = "<opml><body/></opml>";

    @BeforeEach
    void registerList() {
        String memberUrl = site.serveDocument(
                "/m3mb3r1t0ken/feed",
                "<rss><channel><item><title>Episode</title>"
                        + "<link>https://e.example/l1st2t0ken/m3mb3r1t0ken/1</link></item></channel></rss>");
        String listUrl =
                site.serveDocument(LIST_PATH, "<opml><body><outline xmlUrl='" + memberUrl + "'/></body></opml>");
        engine.executeStatements("register opml " + listUrl + " as list; register opml "
                        + site.serveDocument("/other", EMPTY_LIST) + " as other;"
                        + "create public feed open from list; create feed both from list | other")
                .join();
        refreshSource("list");
        site.serveDocument(LIST_PATH, EMPTY_LIST);
    }

    @Test
    void memberIsRecordedIfProcessCrashesRightAfterCommitOfList() throws IOException {
        refreshAndRestartFromCommit("list");
        assertMemberIsRecorded();
    }

    @Test
    void itemsOfMovedMemberAreReplayedIfProcessCrashesRightAfterCommitOfList() throws IOException {
        engine.executeStatements("create feed target from other").join();
        refreshSource("other");
        site.serveDocument("/other", "<opml><body><outline xmlUrl='/m3mb3r1t0ken/feed'/></body></opml>");

        refreshAndRestartFromCommit("other");

        await().untilAsserted(() ->
                assertThat(readLinks("target")).containsExactly("https://e.example/l1st2t0ken/m3mb3r1t0ken/1"));
    }

    /** Restarts from the data that a crash right after the commit of the list's next poll would leave. */
    private void refreshAndRestartFromCommit(String list) throws IOException {
        EngineState state = runtime.getEngine().getState();
        runtime.getAcquisition().addHook(new CommitHook() {
            // The backup has the new members, which the catalog thread has not applied yet.
            @Override
            public CompletableFuture<PollResult> beforeCommit(PollResult poll) {
                if (!poll.source().isList()) {
                    return CompletableFuture.completedFuture(poll);
                }
                ByteBuffer oldMembers =
                        state.store().getFingerprints(poll.source().location());
                state.catalog().getExecutor().execute(() -> {
                    await().until(() -> !state.store()
                            .getFingerprints(poll.source().location())
                            .equals(oldMembers));
                    Backup.createBackup(directory.resolve("data"), directory.resolve("crashed"));
                });
                return CompletableFuture.completedFuture(poll);
            }

            @Override
            public CompletableFuture<Void> afterCommit(PollResult poll) {
                return CompletableFuture.completedFuture(null);
            }
        });
        refreshSource(list);
        closeEngine();
        Files.move(directory.resolve("data"), directory.resolve("replaced"));
        Files.move(directory.resolve("crashed"), directory.resolve("data"));
        openEngine();
    }

    @Test
    void memberThatLeftBeforeUpgradeIsDerivedFromResults() throws SQLException {
        refreshSource("list");
        closeEngine();
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("data/roses.db"));
                Statement statement = connection.createStatement()) {
            statement.executeUpdate("DELETE FROM former_member; DELETE FROM source_secret;"
                    + " INSERT OR REPLACE INTO counter VALUES ('unrecorded_members', 1)");
        }
        openEngine();

        assertMemberIsRecorded();
    }

    private void assertMemberIsRecorded() {
        engine.executeStatements("create feed later from list distinct on title; create feed unrelated from other")
                .join();
        assertThat(readLinks("open")).containsExactly("https://e.example/withheld/withheld/1");
        await().untilAsserted(() ->
                assertThat(readLinks("later")).containsExactly("https://e.example/l1st2t0ken/m3mb3r1t0ken/1"));
        assertThat(readLinks("unrelated")).isEmpty();
    }

    private List<String> readLinks(String feed) {
        return Lists.map(
                engine.getFeedReader().readPage(engine.getFeeds().get(new Identifier(feed)), StreamPosition.END, 100),
                streamItem -> streamItem.item().link());
    }
}
