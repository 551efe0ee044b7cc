package org.roses.bench.serving;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.IntStream;
import org.roses.bench.workload.Corpus;
import org.roses.core.RosesException;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.OutputFormat;
import org.roses.server.Roses;

/** A source on loopback that publishes the next articles of a corpus on demand. */
final class FakeLiveSource implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Corpus corpus;
    private volatile byte[] document = new byte[0];
    private volatile long lastResponseNanos;
    private int publishedCount;

    FakeLiveSource(Corpus corpus) throws IOException {
        this.corpus = corpus;
        prepareDocument(0);
        server.createContext("/", exchange -> {
            try (exchange) {
                lastResponseNanos = System.nanoTime();
                exchange.getResponseHeaders().add("Connection", "close");
                exchange.sendResponseHeaders(200, document.length);
                exchange.getResponseBody().write(document);
            }
        });
        server.start();
    }

    String getUrl() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    }

    /**
     * Publishes {@code itemCount} items, and blocks until {@code roses}, which has this source registered as
     * {@code sourceName}, serves them.
     */
    void publishItems(int itemCount, Roses roses, String sourceName) {
        prepareDocument(itemCount);
        String error = roses.refresh(sourceName).error();
        if (!error.isEmpty()) {
            throw new RosesException(error);
        }
    }

    /** Returns the {@link System#nanoTime} at which the last response started. */
    long getLastResponseNanos() {
        return lastResponseNanos;
    }

    private void prepareDocument(int itemCount) {
        List<StreamItem> streamItems = IntStream.range(publishedCount, publishedCount + itemCount)
                .mapToObj(itemId -> corpus.articles()
                        .get(itemId % corpus.articles().size())
                        .toStreamItem(
                                itemId, 0, 1_790_000_000_000L + 1_000L * itemId, "https://news.example/" + itemId))
                .toList();
        publishedCount += itemCount;
        document = OutputFormat.RSS.renderPage(
                new FeedPage("urn:news", "news", "News", FeedPage.Links.NONE, FeedMetadata.NONE, streamItems));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
