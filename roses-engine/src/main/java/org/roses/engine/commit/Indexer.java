package org.roses.engine.commit;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.roses.core.Threads;
import org.roses.store.Store;
import org.roses.store.StoreException;

/** Updates the store's word index on a dedicated thread. Queries scan the items that are not indexed yet. */
public final class Indexer implements AutoCloseable {
    private final ExecutorService executor = Executors.newSingleThreadExecutor(Threads.createThreadFactory("index"));
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final Store store;

    public Indexer(Store store, MeterRegistry meters) {
        this.store = store;
        Gauge.builder("roses.index.behind", store, Store::getUnindexedCount)
                .description("Stored items that are not in the word index yet")
                .register(meters);
    }

    /** Must be called after items have been stored. */
    public void scheduleIndexing() {
        if (scheduled.compareAndSet(false, true)) {
            Threads.tryExecute(executor, this::indexPendingItems);
        }
    }

    private void indexPendingItems() {
        scheduled.set(false);
        try {
            boolean hasMore = true;
            while (hasMore && !executor.isShutdown()) {
                hasMore = store.indexNextBatch();
            }
        } catch (StoreException exception) {
            // Storing items fails too and reports the error. The next successful write schedules indexing again.
        }
    }

    @Override
    public void close() {
        Threads.shutdownAndAwait(executor);
    }
}
