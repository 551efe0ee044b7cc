package org.roses.dissemination.serve;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.roses.core.Lists;
import org.roses.core.Threads;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.web.ResponseStream;

/**
 * Sends large pages, each on a virtual thread that reads one item at a time and blocks while its client is not reading.
 * All streams share a memory budget. A stream whose client has stalled is aborted if another one waits for the budget.
 * Thread-safe.
 */
final class PageStreamer {
    static final Duration STALL_TIMEOUT = Duration.ofSeconds(5);

    private static final int CHUNK_SIZE = 64 << 10;

    /** The output buffers and the gzip state of one stream. */
    private static final int STREAM_OVERHEAD_BYTES = 512 << 10;

    /** Rendering an item copies its markup. */
    private static final int RENDERING_FACTOR = 3;

    private final Executor blockingExecutor;
    private final int maxBytes;
    private final Duration stallTimeout;
    private final Semaphore streamPermits;
    private final Semaphore bytePermits;

    /** An item of a page, and its {@link StreamItem#estimateBytes size}. */
    record Entry(StreamPosition position, long byteCount) {}

    /** Writes a page with {@code items} and closes {@code out}. */
    interface PageWriter {
        void writePage(List<StreamItem> items, OutputStream out) throws IOException;
    }

    /** Items are read on {@code blockingExecutor}. {@code maxBytes} bounds the items, and separately the buffers. */
    PageStreamer(Executor blockingExecutor, int maxBytes, Duration stallTimeout) {
        this.blockingExecutor = blockingExecutor;
        this.maxBytes = maxBytes;
        this.stallTimeout = stallTimeout;
        this.streamPermits = new Semaphore(Math.max(1, maxBytes / STREAM_OVERHEAD_BYTES), true);
        this.bytePermits = new Semaphore(maxBytes, true);
    }

    void startStream(
            ResponseStream stream,
            List<Entry> entries,
            Function<StreamPosition, StreamItem> itemReader,
            PageWriter writer) {
        Thread.ofVirtual().name("roses-page").start(() -> new PageOutput(stream, itemReader).sendPage(entries, writer));
    }

    private final class PageOutput extends OutputStream {
        private final ResponseStream stream;
        private final Function<StreamPosition, StreamItem> itemReader;
        private final CompletableFuture<Void> closeFuture;
        private volatile CompletableFuture<Void> pendingWrite = CompletableFuture.completedFuture(null);
        private int reservedBytes;
        private boolean stalled;
        // Stays true after a failed read, when a writer must not make the truncated document look complete.
        private boolean reading;

        PageOutput(ResponseStream stream, Function<StreamPosition, StreamItem> itemReader) {
            this.stream = stream;
            this.itemReader = itemReader;
            this.closeFuture = stream.getCloseFuture();
        }

        void sendPage(List<Entry> entries, PageWriter writer) {
            var _ = closeFuture.thenRun(() -> pendingWrite.complete(null));
            streamPermits.acquireUninterruptibly();
            try {
                writer.writePage(Lists.mapLazily(entries, this::readItem), new BufferedOutputStream(this, CHUNK_SIZE));
                stream.finish();
            } catch (IOException | RuntimeException | Error failure) {
                // Retention may have deleted an item since the page was scanned.
                boolean isExpected = isClientGone() || failure instanceof NoSuchElementException;
                stream.abort(isExpected ? new IOException(failure) : failure);
            } finally {
                bytePermits.release(reservedBytes);
                streamPermits.release();
            }
        }

        /** The previous item has been written, so its reservation ends. */
        private StreamItem readItem(Entry entry) {
            bytePermits.release(reservedBytes);
            reservedBytes = (int) Math.min(maxBytes, RENDERING_FACTOR * entry.byteCount());
            bytePermits.acquireUninterruptibly(reservedBytes);
            if (isClientGone()) {
                throw new UncheckedIOException(createDisconnectException());
            }
            reading = true;
            StreamItem item = Threads.joinUnwrapped(
                    CompletableFuture.supplyAsync(() -> itemReader.apply(entry.position()), blockingExecutor));
            reading = false;
            return item;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int start = offset; start < offset + length && !reading; start += CHUNK_SIZE) {
                if (!isClientGone()) {
                    pendingWrite = stream.write(
                            Arrays.copyOfRange(bytes, start, Math.min(offset + length, start + CHUNK_SIZE)));
                }
                awaitPendingWrite();
            }
        }

        private void awaitPendingWrite() throws IOException {
            while (!isClientGone()) {
                try {
                    pendingWrite.get(stallTimeout.toMillis(), TimeUnit.MILLISECONDS);
                    return;
                } catch (TimeoutException _) {
                    stalled = streamPermits.hasQueuedThreads() || bytePermits.hasQueuedThreads();
                } catch (InterruptedException | ExecutionException exception) {
                    throw new IOException(exception);
                }
            }
            throw createDisconnectException();
        }

        private boolean isClientGone() {
            return stalled || closeFuture.isDone();
        }

        private static IOException createDisconnectException() {
            return new IOException("The client has disconnected or stalled");
        }
    }
}
