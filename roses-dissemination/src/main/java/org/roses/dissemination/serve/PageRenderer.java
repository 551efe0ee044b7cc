package org.roses.dissemination.serve;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.zip.GZIPOutputStream;
import org.roses.core.MemoryLimits;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.Item;
import org.roses.core.item.ItemBatches;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.text.Body;
import org.roses.core.text.Fingerprint;
import org.roses.core.web.Response;
import org.roses.dissemination.render.FeedPage;
import org.roses.dissemination.render.PageSummary;
import org.roses.dissemination.render.Writable;
import org.roses.dissemination.serve.FeedResponseCache.CacheKey;

/**
 * Creates the response for a feed page. A page that fits into memory is rendered once. A larger one is only scanned,
 * for its header and its ETag, and is then rendered for each client while it is sent. Thread-safe.
 */
final class PageRenderer {
    /** The item size at which a page ends before its {@code limit}, with a link to the next page. */
    private static final long MAX_PAGE_BYTES = 1L << 30;

    private final FeedPageFactory pageFactory;
    private final Executor blockingExecutor;
    private final PageStreamer streamer;

    /** @param contentHash changes when the content does */
    record RenderedPage(Response response, long contentHash) {}

    PageRenderer(FeedPageFactory pageFactory, Executor blockingExecutor) {
        this.pageFactory = pageFactory;
        this.blockingExecutor = blockingExecutor;
        this.streamer =
                new PageStreamer(blockingExecutor, MemoryLimits.STREAMED_PAGE_BYTES, PageStreamer.STALL_TIMEOUT);
    }

    /** Must be called on {@code blockingExecutor}. The future is complete unless the page is streamed. */
    CompletableFuture<RenderedPage> renderPage(ServedFeed feed, CacheKey key) {
        FeedReader feedReader = pageFactory.feedReader();
        List<StreamPosition> positions = feedReader.readPositions(feed, key.before(), key.limit() + 1);
        List<StreamPosition> pagePositions = positions.subList(0, Math.min(positions.size(), key.limit()));
        List<StreamItem> items = feedReader.readItems(feed, pagePositions, MemoryLimits.BUFFERED_PAGE_BYTES);
        if (ItemBatches.estimateBytes(items) >= MemoryLimits.BUFFERED_PAGE_BYTES) {
            return new PageScan(feed, key, positions).addItems(items);
        }
        FeedPage page = createEmptyPage(feed, key, positions, items.size()).withItems(items);
        byte[] body = Writable.toBytes(out -> writePage(page, key, out));
        return CompletableFuture.completedFuture(new RenderedPage(
                addHeaders(Response.of(200, key.format().getContentType(), body), page, key),
                new Fingerprint().add(body).toLong()));
    }

    /** The page has the first {@code itemCount} of {@code positions}. */
    private FeedPage createEmptyPage(ServedFeed feed, CacheKey key, List<StreamPosition> positions, int itemCount) {
        Optional<StreamPosition> nextCursor =
                itemCount < positions.size() ? Optional.of(positions.get(itemCount - 1)) : Optional.empty();
        return pageFactory.createEmptyPage(feed, key.format(), key.limit(), key.before(), nextCursor);
    }

    private static void writePage(FeedPage page, CacheKey key, OutputStream out) throws IOException {
        try (OutputStream encodedOut = key.gzip() ? new GZIPOutputStream(out, 16_384) : out) {
            key.format().writePage(page, encodedOut);
        }
    }

    private static Response addHeaders(Response response, FeedPage page, CacheKey key) {
        Response encoded = key.gzip() ? response.withHeader("Content-Encoding", "gzip") : response;
        return page.links().hub().isEmpty()
                ? encoded
                : encoded.withHeader("Link", FeedPageFactory.formatLinkHeader(page.links()));
    }

    /** Reads a large page in one task per batch, so that other requests run in between. */
    private final class PageScan {
        private final ServedFeed feed;
        private final CacheKey key;
        private final List<StreamPosition> positions;
        private final List<PageStreamer.Entry> entries = new ArrayList<>();
        private final Fingerprint fingerprint = new Fingerprint();
        private PageSummary summary = PageSummary.EMPTY;
        private long byteCount;

        PageScan(ServedFeed feed, CacheKey key, List<StreamPosition> positions) {
            this.feed = feed;
            this.key = key;
            this.positions = positions;
        }

        CompletableFuture<RenderedPage> addItems(List<StreamItem> items) {
            summary = summary.addItems(items);
            for (StreamItem item : items) {
                entries.add(new PageStreamer.Entry(item.position(), item.estimateBytes()));
                byteCount += entries.getLast().byteCount();
                // The hash code of a body would have to derive its text.
                Item fields = item.item();
                fingerprint
                        .add(item.withItem(fields.withContent(Body.NONE, fields.extensions()))
                                .hashCode())
                        .add(fields.summary().getSource())
                        .add(fields.content().getSource());
            }
            List<StreamPosition> remaining = positions.subList(entries.size(), Math.min(positions.size(), key.limit()));
            if (remaining.isEmpty() || byteCount >= MAX_PAGE_BYTES) {
                return CompletableFuture.completedFuture(createStreamedPage());
            }
            return CompletableFuture.supplyAsync(
                            () -> pageFactory.feedReader().readItems(feed, remaining, ItemBatches.MAX_BYTES),
                            blockingExecutor)
                    .thenCompose(this::addItems);
        }

        private RenderedPage createStreamedPage() {
            FeedPage page = createEmptyPage(feed, key, positions, entries.size());
            Response response = Response.ofFiniteStream(
                    key.format().getContentType(),
                    stream -> streamer.startStream(
                            stream,
                            entries,
                            position -> pageFactory.feedReader().readItem(feed, position),
                            (items, out) -> writePage(page.withItems(items, summary), key, out)));
            fingerprint.add(Writable.toBytes(out -> writePage(page, key, out)));
            return new RenderedPage(addHeaders(response, page, key), fingerprint.toLong());
        }
    }
}
