package org.roses.cluster.source;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.roses.acquisition.polling.StalePollException;

/**
 * A partition while it is assigned to this node: the poller's access to its store, and the polls sent to it but not yet
 * processed. Thread-safe.
 */
final class AssignedPartition {
    private final SourceStore store;
    private final Map<Long, CompletableFuture<Void>> pendingRequests = new ConcurrentHashMap<>();
    private volatile boolean revoked;

    AssignedPartition(SourceStore store) {
        this.store = store;
    }

    int getPartition() {
        return store.getPartition();
    }

    /** Throws {@link StalePollException} once the partition is revoked. */
    <T> T withStore(Function<SourceStore, T> action) {
        synchronized (store) {
            if (revoked) {
                throw new StalePollException(Optional.empty());
            }
            return action.apply(store);
        }
    }

    /** The future completes when the task has processed the poll with {@code requestId}. */
    CompletableFuture<Void> registerRequest(long requestId) {
        return withStore(_ -> pendingRequests.computeIfAbsent(requestId, _ -> new CompletableFuture<>()));
    }

    /** Does nothing for a poll that another node sent. */
    void completeRequest(long requestId, Optional<Throwable> error) {
        Optional.ofNullable(pendingRequests.remove(requestId))
                .ifPresent(future -> error.ifPresentOrElse(future::completeExceptionally, () -> future.complete(null)));
    }

    boolean isRevoked() {
        return revoked;
    }

    void markRevoked() {
        synchronized (store) {
            revoked = true;
        }
        List.copyOf(pendingRequests.keySet())
                .forEach(
                        requestId -> completeRequest(requestId, Optional.of(new StalePollException(Optional.empty()))));
    }
}
