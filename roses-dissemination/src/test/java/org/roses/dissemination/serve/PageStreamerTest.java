package org.roses.dissemination.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.roses.core.fixtures.ItemBuilder;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.web.ResponseStream;

class PageStreamerTest {
    private static final int ITEM_COUNT = 10;
    private static final int ITEM_BYTES = 1 << 20;

    private final PageStreamer streamer = new PageStreamer(Runnable::run, 4 * ITEM_BYTES, Duration.ofMillis(5));

    private static final class FakeClient implements ResponseStream {
        final CompletableFuture<Void> writeFuture = new CompletableFuture<>();
        final CompletableFuture<Void> writeStarted = new CompletableFuture<>();
        final CompletableFuture<Void> closeFuture = new CompletableFuture<>();
        final CompletableFuture<Object> outcome = new CompletableFuture<>();
        final AtomicInteger readCount = new AtomicInteger();
        final AtomicInteger byteCount = new AtomicInteger();

        @Override
        public CompletableFuture<Void> write(byte[] bytes) {
            byteCount.addAndGet(bytes.length);
            writeStarted.complete(null);
            return writeFuture.copy();
        }

        @Override
        public void finish() {
            outcome.complete("finished");
        }

        @Override
        public void abort(Throwable cause) {
            outcome.complete(cause);
        }

        @Override
        public void close() {
            closeFuture.complete(null);
        }

        @Override
        public CompletableFuture<Void> getCloseFuture() {
            return closeFuture;
        }
    }

    /** The client receives nothing until its {@code writeFuture} completes. */
    private FakeClient startStream(int storedCount) {
        FakeClient client = new FakeClient();
        Function<StreamPosition, StreamItem> itemReader = _ -> {
            if (client.readCount.incrementAndGet() > storedCount) {
                throw new NoSuchElementException();
            }
            return ItemBuilder.item("a").buildStreamItem();
        };
        streamer.startStream(
                client,
                Collections.nCopies(ITEM_COUNT, new PageStreamer.Entry(StreamPosition.START, ITEM_BYTES)),
                itemReader,
                (items, out) -> {
                    try (OutputStream body = out) {
                        for (StreamItem _ : items) {
                            body.write(new byte[ITEM_BYTES]);
                        }
                    }
                });
        client.writeStarted.join();
        return client;
    }

    @Test
    void readsNoItemAheadOfTheClient() {
        FakeClient client = startStream(ITEM_COUNT);
        assertThat(client.readCount).hasValue(1);

        client.writeFuture.complete(null);

        assertThat(client.outcome.join()).isEqualTo("finished");
        assertThat(client.byteCount).hasValue(ITEM_COUNT * ITEM_BYTES);
    }

    @Test
    void stalledClientIsAbortedWhenAnotherNeedsTheBudget() {
        FakeClient stalledClient = startStream(ITEM_COUNT);
        FakeClient client = startStream(ITEM_COUNT);
        client.writeFuture.complete(null);

        assertThat(client.outcome.join()).isEqualTo("finished");
        assertThat(stalledClient.outcome.join()).isInstanceOf(IOException.class);
    }

    @Test
    void disconnectEndsTheStream() {
        FakeClient client = startStream(ITEM_COUNT);

        client.close();

        assertThat(client.outcome.join()).isInstanceOf(IOException.class);
        assertThat(client.readCount).hasValue(1);
    }

    @Test
    void deletedItemAbortsTheResponse() {
        FakeClient client = startStream(2);

        client.writeFuture.complete(null);

        assertThat(client.outcome.join()).isInstanceOf(IOException.class);
    }
}
