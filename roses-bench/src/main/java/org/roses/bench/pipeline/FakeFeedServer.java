package org.roses.bench.pipeline;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.roses.bench.workload.Corpus;
import org.roses.core.item.FeedMetadata;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;

/**
 * Serves sources on loopback. In each round, each source has a different document whose items are all new. After the
 * last round, every response is 304.
 */
final class FakeFeedServer implements AutoCloseable {
    static final int SOURCE_COUNT = 200;
    static final int ITEMS_PER_DOCUMENT = 50;
    static final int ITEMS_PER_ROUND = SOURCE_COUNT * ITEMS_PER_DOCUMENT;

    private final List<HttpServer> servers = new ArrayList<>();
    private final ExecutorService executor = Executors.newSingleThreadExecutor();
    private final List<byte[]> documents;
    private final AtomicIntegerArray nextRoundBySource = new AtomicIntegerArray(SOURCE_COUNT);

    /** Listens on {@code hostCount} consecutive IP addresses, starting at 127.0.0.1. */
    FakeFeedServer(Corpus corpus, int rounds, int hostCount) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        this.documents = IntStream.range(0, rounds * SOURCE_COUNT)
                .mapToObj(documentIndex -> OutputFormat.RSS.renderPage(new FeedPage(
                        "urn:news",
                        "news",
                        "News",
                        FeedPage.Links.NONE,
                        FeedMetadata.NONE,
                        IntStream.range(documentIndex * ITEMS_PER_DOCUMENT, (documentIndex + 1) * ITEMS_PER_DOCUMENT)
                                .mapToObj(itemId -> corpus.articles()
                                        .get(itemId % corpus.articles().size())
                                        .toStreamItem(
                                                itemId,
                                                0,
                                                1_790_000_000_000L + 1_000L * itemId,
                                                "https://news.example/" + itemId))
                                .toList())))
                .toList();
        for (int host = 1; host <= hostCount; host++) {
            startServer(InetAddress.getByAddress(new byte[] {127, 0, 0, (byte) host}));
        }
    }

    private void startServer(InetAddress host) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(host, 0), SOURCE_COUNT);
        servers.add(server);
        server.setExecutor(executor);
        server.createContext("/", exchange -> {
            try (exchange) {
                int sourceId =
                        Integer.parseInt(exchange.getRequestURI().getPath().substring(1));
                int round = nextRoundBySource.getAndIncrement(sourceId);
                if (round * SOURCE_COUNT >= documents.size()) {
                    exchange.sendResponseHeaders(304, -1);
                    return;
                }
                byte[] document = documents.get(round * SOURCE_COUNT + sourceId);
                exchange.getResponseHeaders().add("ETag", "\"" + round + "\"");
                exchange.sendResponseHeaders(200, document.length);
                exchange.getResponseBody().write(document);
            }
        });
        server.start();
    }

    String getUrl(int sourceId) {
        InetSocketAddress socketAddress = servers.get(sourceId % servers.size()).getAddress();
        return "http://" + socketAddress.getAddress().getHostAddress() + ":" + socketAddress.getPort() + "/" + sourceId;
    }

    int getNextRound(int sourceId) {
        return nextRoundBySource.get(sourceId);
    }

    /** Makes each source's next response the document of {@code round}. */
    void setRound(int round) {
        IntStream.range(0, SOURCE_COUNT).forEach(sourceId -> nextRoundBySource.set(sourceId, round));
    }

    /** Calls {@code pollSource} {@code rounds} times for every source, on {@code threadCount} threads. */
    static void pollAllSources(int rounds, int threadCount, IntConsumer pollSource) {
        ExecutorService pool = Executors.newFixedThreadPool(threadCount);
        try {
            IntStream.range(0, threadCount)
                    .mapToObj(threadIndex -> CompletableFuture.runAsync(
                            () -> {
                                for (int round = 0; round < rounds; round++) {
                                    for (int sourceId = threadIndex; sourceId < SOURCE_COUNT; sourceId += threadCount) {
                                        pollSource.accept(sourceId);
                                    }
                                }
                            },
                            pool))
                    .toList()
                    .forEach(CompletableFuture::join);
        } finally {
            pool.shutdown();
        }
    }

    @Override
    public void close() {
        servers.forEach(server -> server.stop(0));
        executor.shutdown();
    }
}
