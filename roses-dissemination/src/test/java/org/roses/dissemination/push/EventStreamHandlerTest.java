package org.roses.dissemination.push;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.Declaration;
import org.roses.core.feed.FeedEvent;
import org.roses.core.feed.ServedFeed;
import org.roses.core.fixtures.FakeRequest;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.fixtures.ManualExecutor;
import org.roses.core.fixtures.Scripts;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.web.HttpException;
import org.roses.core.web.Response;
import org.roses.core.web.ResponseStream;
import org.roses.core.web.ServerInfo;
import org.roses.dissemination.serve.FeedReader;
import org.slf4j.helpers.NOPLogger;

class EventStreamHandlerTest {
    private static final Declaration.OfFeed DECLARATION = (Declaration.OfFeed)
            Scripts.loadScripts("create feed news from 'a.xml'").declared().getFirst();

    private final FakeFeedReader feedReader = new FakeFeedReader();
    private final ManualExecutor executor = new ManualExecutor();
    private final EventStreamHandler handler =
            new EventStreamHandler(feedReader, new FakeServerInfo(), NOPLogger.NOP_LOGGER, executor);

    private static final class FakeServerInfo implements ServerInfo {
        @Override
        public String getBaseUrl() {
            return "http://localhost";
        }

        @Override
        public String getToken() {
            return "token";
        }
    }

    /** Serves one feed. The timestamp and id of an item are its index in {@code items}. */
    private static final class FakeFeedReader implements FeedReader {
        final List<StreamItem> items = new ArrayList<>();
        ServedFeed feed = new ServedFeed(DECLARATION, "key", 1, true);
        int readCount;
        boolean failing;

        void addItem(String title, boolean fromInitialPoll) {
            int index = items.size();
            long acquiredAt = fromInitialPoll ? index + 1 : index;
            items.add(new StreamItem(
                    new StreamPosition(index, index, 1, index),
                    acquiredAt,
                    index,
                    ItemBuilder.item(title).build()));
        }

        @Override
        public Optional<ServedFeed> findFeed(Identifier name) {
            return Optional.of(feed).filter(_ -> name.equals(feed.getName()));
        }

        @Override
        public int getRevision(ServedFeed servedFeed) {
            return items.size();
        }

        @Override
        public List<FeedEvent> readEvents(ServedFeed servedFeed, StreamPosition after, int maxCount) {
            if (failing) {
                throw new RosesException("the store cannot be read");
            }
            readCount++;
            return items.stream()
                    .skip(Math.max(0, items.size() - maxCount))
                    .filter(item -> item.position().compareTo(after) > 0)
                    .map(item -> new FeedEvent(item.position(), item.position()))
                    .toList();
        }

        @Override
        public List<StreamItem> readItems(ServedFeed servedFeed, List<StreamPosition> positions, long maxBytes) {
            return positions.stream()
                    .map(position -> items.get((int) position.itemId()))
                    .toList();
        }

        @Override
        public StreamPosition getCurrentCursor() {
            return StreamPosition.startOf(items.size());
        }

        @Override
        public List<StreamPosition> readPositions(ServedFeed servedFeed, StreamPosition before, int limit) {
            throw new UnsupportedOperationException();
        }

        @Override
        public FeedMetadata getMetadata(ServedFeed servedFeed) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int watchRevision(ServedFeed feed) {
            return getRevision(feed);
        }

        @Override
        public void addChangeListener(Runnable listener) {
            throw new UnsupportedOperationException();
        }

        @Override
        public String getFeedUri(ServedFeed servedFeed) {
            throw new UnsupportedOperationException();
        }
    }

    private static final class FakeClient implements ResponseStream {
        final List<String> writes = new ArrayList<>();
        final CompletableFuture<Void> closeFuture = new CompletableFuture<>();
        // Replacing this with an incomplete future stalls the client.
        CompletableFuture<Void> writeFuture = CompletableFuture.completedFuture(null);

        @Override
        public CompletableFuture<Void> write(byte[] bytes) {
            writes.add(new String(bytes, UTF_8));
            return writeFuture;
        }

        @Override
        public void finish() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void abort(Throwable cause) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {
            closeFuture.complete(null);
        }

        @Override
        public CompletableFuture<Void> getCloseFuture() {
            return closeFuture;
        }

        List<String> getTitles() {
            return findMatches("data: .*?\"title\":\"(\\w+)\"");
        }

        List<String> getEventIds() {
            return findMatches("(?m)^id: (.*)");
        }

        private List<String> findMatches(String regex) {
            return Pattern.compile(regex)
                    .matcher(String.join("", writes))
                    .results()
                    .map(match -> match.group(1))
                    .toList();
        }
    }

    private Response sendRequest(String feed, String key, Map<String, String> headers) {
        FakeRequest request = new FakeRequest("GET", "/feeds/" + feed + "/events", Map.of("key", key), headers);
        return handler.getRoute().handler().handleRequest(request).join();
    }

    private FakeClient connectClient(Map<String, String> headers) {
        FakeClient client = new FakeClient();
        sendRequest("news", "key", headers).streamWriter().orElseThrow().accept(client);
        executor.runPendingTasks();
        return client;
    }

    private void publishItems(String... titles) {
        List.of(titles).forEach(title -> feedReader.addItem(title, false));
        handler.requestServe();
        executor.runPendingTasks();
    }

    private static String[] createTitles(int count) {
        return IntStream.range(0, count).mapToObj(index -> "T" + index).toArray(String[]::new);
    }

    @Test
    void requiresFeedKeyOrToken() {
        assertThat(sendRequest("news", "wrong", Map.of()).status()).isEqualTo(404);
        assertThat(sendRequest("other", "key", Map.of()).status()).isEqualTo(404);
        assertThat(sendRequest("news", "", Map.of("Authorization", "Bearer token"))
                        .headers())
                .containsEntry("Content-Type", "text/event-stream")
                .containsEntry("Cache-Control", "no-store");
    }

    @Test
    void sendsCursorAndThenOnlyNewItems() {
        publishItems("Old");
        FakeClient client = connectClient(Map.of());
        assertThat(client.writes).containsExactly("id: 1\n\n");
        feedReader.addItem("FromInitialPoll", true);
        publishItems("A", "B");
        assertThat(client.getTitles()).containsExactly("A", "B");
    }

    @Test
    void resumesAfterLastEventId() {
        FakeClient client = connectClient(Map.of());
        publishItems("A", "B", "C");
        List<String> eventIds = client.getEventIds();
        assertThat(connectClient(Map.of("Last-Event-ID", eventIds.get(0))).getTitles())
                .containsExactly("A", "B", "C");
        assertThat(connectClient(Map.of("Last-Event-ID", eventIds.get(2))).getTitles())
                .containsExactly("C");
    }

    @Test
    void futureLastEventIdDoesNotSkipItems() {
        FakeClient client = connectClient(Map.of("Last-Event-ID", "999"));
        publishItems("A");
        assertThat(client.getTitles()).containsExactly("A");
    }

    @Test
    void rejectsMalformedLastEventId() {
        assertThatExceptionOfType(HttpException.class)
                .isThrownBy(() -> sendRequest("news", "key", Map.of("Last-Event-ID", "x")))
                .returns(400, exception -> exception.getResponse().status());
    }

    @Test
    void clientsWithSameCursorShareOneRead() {
        List<FakeClient> clients = List.of(connectClient(Map.of()), connectClient(Map.of()));
        feedReader.readCount = 0;
        publishItems("A");
        assertThat(clients).allSatisfy(client -> assertThat(client.getTitles()).containsExactly("A"));
        assertThat(feedReader.readCount).isEqualTo(1);
    }

    @Test
    void stalledClientBlocksNoOtherClientAndReceivesBacklogInBatches() {
        FakeClient stalled = connectClient(Map.of());
        FakeClient active = connectClient(Map.of());
        stalled.writeFuture = new CompletableFuture<>();
        String[] titles = createTitles(250);
        publishItems(titles);
        assertThat(active.getTitles()).containsExactly(titles);
        assertThat(stalled.getTitles()).hasSize(100);
        stalled.writeFuture.complete(null);
        executor.runPendingTasks();
        assertThat(stalled.getTitles()).containsExactly(titles);
    }

    @Test
    void reportsGapIfBacklogExceedsLimit() {
        FakeClient client = connectClient(Map.of());
        client.writeFuture = new CompletableFuture<>();
        publishItems(createTitles(10_001));
        assertThat(client.writes.getLast()).startsWith("event: gap\n");
        assertThat(client.getTitles()).startsWith("T1");
    }

    @Test
    void pausesDuringBackfill() {
        FakeClient client = connectClient(Map.of());
        feedReader.feed = new ServedFeed(DECLARATION, "key", 1, false);
        publishItems("A");
        assertThat(client.getTitles()).isEmpty();
        feedReader.feed = new ServedFeed(DECLARATION, "key", 2, true);
        publishItems();
        assertThat(client.getTitles()).containsExactly("A");
    }

    @Test
    void replacingKeyClosesOnlyStreamsWithoutToken() {
        FakeClient keyClient = connectClient(Map.of());
        FakeClient tokenClient = connectClient(Map.of("Authorization", "Bearer token"));
        feedReader.feed = feedReader.feed.withKey("new");
        publishItems("A");
        assertThat(keyClient.closeFuture).isDone();
        assertThat(keyClient.getTitles()).isEmpty();
        assertThat(tokenClient.getTitles()).containsExactly("A");
    }

    @Test
    void readFailureClosesStream() {
        FakeClient client = connectClient(Map.of());
        feedReader.failing = true;
        publishItems("A");
        assertThat(client.closeFuture).isDone();
    }

    @Test
    void sendsHeartbeatsOnlyToIdleOpenStreams() {
        FakeClient idle = connectClient(Map.of());
        FakeClient stalled = connectClient(Map.of());
        FakeClient closed = connectClient(Map.of());
        stalled.writeFuture = new CompletableFuture<>();
        closed.close();
        handler.sendHeartbeats();
        handler.sendHeartbeats();
        assertThat(idle.writes).containsExactly("id: 0\n\n", ":\n\n", ":\n\n");
        assertThat(stalled.writes).containsExactly("id: 0\n\n", ":\n\n");
        assertThat(closed.writes).containsExactly("id: 0\n\n");
    }
}
