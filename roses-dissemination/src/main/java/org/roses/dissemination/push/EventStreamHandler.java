package org.roses.dissemination.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.roses.core.Threads;
import org.roses.core.algebra.Identifier;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.log.Failures;
import org.roses.core.web.PathPattern;
import org.roses.core.web.Response;
import org.roses.core.web.ResponseStream;
import org.roses.core.web.Route;
import org.roses.core.web.Route.Access;
import org.roses.core.web.ServerInfo;
import org.roses.core.web.ServerRequest;
import org.roses.dissemination.dispatch.CoalescingExecutor;
import org.roses.dissemination.render.JsonFeedWriter;
import org.roses.dissemination.serve.CursorCodec;
import org.roses.dissemination.serve.FeedCredentials;
import org.roses.dissemination.serve.FeedReader;
import org.slf4j.Logger;

/**
 * Handles {@code GET /feeds/NAME/events}. One thread serves all streams, and streams with the same cursor in a feed
 * share the encoded events.
 */
public final class EventStreamHandler implements AutoCloseable {
    private static final PathPattern PATH = new PathPattern("/feeds/{name}/events");

    // Proxies close idle connections.
    private static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(15);
    private static final int MAX_CACHED_BYTES = 4 << 20;
    private static final byte[] HEARTBEAT_COMMENT = ":\n\n".getBytes(UTF_8);

    private final ExecutorService executor;
    private final Executor serveExecutor;
    private final Set<Client> clients = ConcurrentHashMap.newKeySet();
    private final FeedReader feedReader;
    private final ServerInfo serverInfo;
    private final Logger logger;

    private static final class Client {
        final Identifier feedName;
        final FeedCredentials credentials;
        final ResponseStream responseStream;
        StreamPosition cursor;
        // The result set id and revision up to which the client has received all items.
        List<Integer> sentVersion = List.of();
        CompletableFuture<Void> pendingWrite;
        // Whether {@code requestServe} is called when {@code pendingWrite} completes.
        boolean callbackRegistered;

        Client(Identifier feedName, FeedCredentials credentials, StreamPosition cursor, ResponseStream responseStream) {
            this.feedName = feedName;
            this.credentials = credentials;
            this.cursor = cursor;
            this.responseStream = responseStream;
            // Sends the initial cursor, so that the client misses nothing even if it disconnects before its first
            // event.
            this.pendingWrite =
                    responseStream.write(("id: " + CursorCodec.formatCursor(cursor) + "\n\n").getBytes(UTF_8));
        }
    }

    /** What one pass over the clients has recently read and rendered. */
    private static final class PassCache {
        final Map<BatchKey, EventBatch> batches = new HashMap<>();
        final Map<StreamItem, byte[]> renderedItems = new HashMap<>();
        long byteCount;

        void clearIfFull() {
            if (byteCount >= MAX_CACHED_BYTES) {
                batches.clear();
                renderedItems.clear();
                byteCount = 0;
            }
        }
    }

    private record BatchKey(int resultSetId, StreamPosition cursor) {}

    @SuppressWarnings("ArrayRecordComponent") // The array is never compared or modified.
    private record EventBatch(byte[] bytes, StreamPosition nextCursor, List<Integer> sentVersion) {}

    /** {@code executor} must have a single thread. */
    EventStreamHandler(FeedReader feedReader, ServerInfo serverInfo, Logger logger, ExecutorService executor) {
        this.feedReader = feedReader;
        this.serverInfo = serverInfo;
        this.logger = logger;
        this.executor = executor;
        this.serveExecutor = new CoalescingExecutor(executor);
    }

    /** Creates a handler with its own thread, and subscribes it to the changes of {@code feedReader}. */
    public static EventStreamHandler start(
            FeedReader feedReader, ServerInfo serverInfo, Logger logger, MeterRegistry meterRegistry) {
        ScheduledExecutorService executor =
                Executors.newSingleThreadScheduledExecutor(Threads.createThreadFactory("events"));
        EventStreamHandler handler = new EventStreamHandler(feedReader, serverInfo, logger, executor);
        Gauge.builder("roses.streams", handler.clients, Set::size)
                .description("Open event streams")
                .register(meterRegistry);
        feedReader.addChangeListener(handler::requestServe);
        Threads.scheduleRepeating(executor, HEARTBEAT_INTERVAL, handler::sendHeartbeats);
        return handler;
    }

    public Route getRoute() {
        return new Route("GET", PATH.toString(), Access.FEED_KEY, this::handleRequest);
    }

    /** Signals that a client may have events to receive. */
    void requestServe() {
        serveExecutor.execute(this::serveClients);
    }

    /** Must be called on {@code executor}. */
    void sendHeartbeats() {
        clients.stream()
                .filter(client -> client.pendingWrite.isDone())
                .forEach(client -> writeToClient(client, HEARTBEAT_COMMENT));
    }

    private CompletableFuture<Response> handleRequest(ServerRequest request) {
        Identifier name = new Identifier(PATH.getParameter(request.getPath(), "name"));
        FeedCredentials credentials = FeedCredentials.of(request, serverInfo);
        if (credentials.findAuthorizedFeed(feedReader, name).isEmpty()) {
            return Response.notFound().toCompletedFuture();
        }
        StreamPosition cursor = request.getHeader("Last-Event-ID")
                .filter(eventId -> !eventId.isEmpty())
                .map(eventId -> StreamPosition.min(
                        CursorCodec.parseCursor(eventId, "Last-Event-ID must be the id of an event."),
                        feedReader.getCurrentCursor()))
                .orElseGet(feedReader::getCurrentCursor);
        return Response.ofStream(
                        "text/event-stream",
                        responseStream -> addClient(new Client(name, credentials, cursor, responseStream)))
                .withHeader("Cache-Control", "no-store")
                .withHeader("X-Accel-Buffering", "no")
                .toCompletedFuture();
    }

    private void addClient(Client client) {
        clients.add(client);
        var _ = client.responseStream.getCloseFuture().thenRun(() -> clients.remove(client));
        var _ = client.pendingWrite.thenRun(this::requestServe);
    }

    private void serveClients() {
        PassCache cache = new PassCache();
        for (Client client : clients) {
            try {
                client.credentials
                        .findAuthorizedFeed(feedReader, client.feedName)
                        .ifPresentOrElse(feed -> serveClient(client, feed, cache), client.responseStream::close);
            } catch (RuntimeException failure) {
                Failures.logFailure(logger, "Event stream of feed '" + client.feedName + "' failed", failure);
                client.responseStream.close();
            }
        }
    }

    private void serveClient(Client client, ServedFeed feed, PassCache cache) {
        if (!feed.backfilled() || client.sentVersion.equals(getFeedVersion(feed))) {
            return;
        }
        if (client.pendingWrite.isDone()) {
            BatchKey batchKey = new BatchKey(feed.resultSetId(), client.cursor);
            EventBatch events = cache.batches.get(batchKey);
            if (events == null) {
                cache.clearIfFull();
                events = readEvents(feed, client.cursor, cache);
                cache.batches.put(batchKey, events);
                cache.byteCount += events.bytes.length;
            }
            client.cursor = events.nextCursor;
            client.sentVersion = events.sentVersion;
            client.callbackRegistered = false;
            if (events.bytes.length > 0) {
                writeToClient(client, events.bytes);
            }
        }
        if (!client.callbackRegistered && !client.sentVersion.equals(getFeedVersion(feed))) {
            client.callbackRegistered = true;
            var _ = client.pendingWrite.thenRun(this::requestServe);
        }
    }

    private void writeToClient(Client client, byte[] bytes) {
        client.pendingWrite = client.responseStream.write(bytes);
        client.callbackRegistered = false;
    }

    private List<Integer> getFeedVersion(ServedFeed feed) {
        return List.of(feed.resultSetId(), feedReader.getRevision(feed));
    }

    private EventBatch readEvents(ServedFeed feed, StreamPosition cursor, PassCache cache) {
        List<Integer> version = getFeedVersion(feed);
        FeedUpdate update = FeedUpdate.readAfter(cursor, feed, feedReader);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        if (update.hasGap()) {
            out.writeBytes("event: gap\ndata: {}\n\n".getBytes(UTF_8));
        }
        update.items().forEach((position, streamItem) -> {
            out.writeBytes(("id: " + CursorCodec.formatCursor(position) + "\ndata: ").getBytes(UTF_8));
            out.writeBytes(cache.renderedItems.computeIfAbsent(streamItem, JsonFeedWriter::renderItem));
            out.writeBytes("\n\n".getBytes(UTF_8));
        });
        return new EventBatch(out.toByteArray(), update.nextCursor(), update.hasMore() ? List.of() : version);
    }

    @Override
    public void close() {
        Threads.shutdownAndAwait(executor);
    }
}
