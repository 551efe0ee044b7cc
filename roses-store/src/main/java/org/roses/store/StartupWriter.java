package org.roses.store;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs the writes of a startup, which a full disk must not fail. */
public final class StartupWriter {
    private final Store store;
    private final Database writer;
    private final WriteLock writeLock;
    private final Map<String, Integer> createdSourceIds;

    private record Run<T>(Transaction transaction, T result) {}

    /** {@code createdSourceIds} receives the ids of new sources by location key, because their rows may be deferred. */
    StartupWriter(Store store, Database writer, WriteLock writeLock, Map<String, Integer> createdSourceIds) {
        this.store = store;
        this.writer = writer;
        this.writeLock = writeLock;
        this.createdSourceIds = createdSourceIds;
    }

    /**
     * Like {@link Store#write}, but if the commit fails on a full disk, this method still returns the result, and
     * {@code action} runs again before any later write. It must make the same changes each time.
     *
     * @throws StoreException if the disk is full and the changes do not fit in the page cache
     */
    public <T> T writeOrDefer(Function<Transaction, T> action) {
        List<Run<T>> firstRun = new ArrayList<>();
        Runnable write = () -> {
            Transaction transaction = store.createTransaction();
            T result = action.apply(transaction);
            transaction.results().flush();
            if (firstRun.isEmpty()) {
                firstRun.add(new Run<>(transaction, result));
            }
        };
        return writeLock.runExclusively(() -> {
            try {
                writer.updateInTransaction(write);
            } catch (StoreException exception) {
                if (firstRun.isEmpty() || !exception.isDiskFull()) {
                    throw exception;
                }
                writer.deferWrite(write);
            }
            Run<T> run = firstRun.getFirst();
            createdSourceIds.putAll(run.transaction.sources().getCreatedIds());
            store.publishChanges(run.transaction);
            return run.result;
        });
    }

    /** Like {@link #writeOrDefer}, for an action without a result. */
    public void updateOrDefer(Consumer<Transaction> action) {
        writeOrDefer(transaction -> {
            action.accept(transaction);
            return transaction;
        });
    }
}
