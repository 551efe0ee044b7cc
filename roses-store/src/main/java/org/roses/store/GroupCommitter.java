package org.roses.store;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.roses.core.Lists;
import org.roses.core.Threads;

/** Accepts small writes from any thread. All pending writes share one transaction and therefore one fsync. */
public final class GroupCommitter implements AutoCloseable {
    private final ExecutorService executor = Executors.newSingleThreadExecutor(Threads.createThreadFactory("write"));
    private final BlockingQueue<PendingWrite<?>> queue = new LinkedBlockingQueue<>();
    private final Store store;

    private record PendingWrite<T>(Function<Transaction, T> action, CompletableFuture<T> future) {
        /** Applies the write and returns the callback to run after the commit. */
        Runnable run(Transaction transaction) {
            T result = action.apply(transaction);
            return () -> future.complete(result);
        }
    }

    public GroupCommitter(Store store) {
        this.store = store;
    }

    public <T> CompletableFuture<T> write(Function<Transaction, T> action) {
        PendingWrite<T> pendingWrite = new PendingWrite<>(action, new CompletableFuture<>());
        queue.add(pendingWrite);
        executor.execute(this::commitPendingWrites);
        return pendingWrite.future;
    }

    public CompletableFuture<Void> update(Consumer<Transaction> action) {
        return write(transaction -> {
                    action.accept(transaction);
                    return transaction;
                })
                .thenAccept(ignored -> {});
    }

    private void commitPendingWrites() {
        List<PendingWrite<?>> batch = new ArrayList<>();
        if (queue.drainTo(batch) > 0) {
            try {
                store.write(transaction -> Lists.map(batch, pendingWrite -> pendingWrite.run(transaction)))
                        .forEach(Runnable::run);
            } catch (RuntimeException | Error exception) {
                batch.forEach(pendingWrite -> pendingWrite.future.completeExceptionally(exception));
            }
        }
    }

    @Override
    public void close() {
        Threads.shutdownAndAwait(executor);
    }
}
