package org.roses.acquisition.polling;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roses.core.MemoryLimits;
import org.roses.core.item.Item;
import org.roses.core.source.PollResult;

/**
 * Applies backpressure: parsing blocks while the items that are parsed but not yet stored exceed a size limit.
 * Thread-safe.
 */
final class PendingItemLimiter {
    private long pendingBytes;

    CompletableFuture<Void> trackPendingItems(
            PollResult result, Function<PollResult, CompletableFuture<Void>> storeAction) {
        long byteCount = result.changes().stream()
                .flatMap(changes -> Stream.concat(
                        changes.newItems().stream(), changes.edits().stream().map(PollResult.Edit::item)))
                .mapToLong(Item::estimateBytes)
                .sum();
        CompletableFuture<Void> storeFuture = storeAction.apply(result);
        adjustPendingSize(byteCount);
        return storeFuture.whenComplete((ignored, failure) -> adjustPendingSize(-byteCount));
    }

    synchronized void awaitCapacity() {
        try {
            while (pendingBytes > MemoryLimits.PENDING_ITEM_BYTES) {
                wait();
            }
        } catch (InterruptedException exception) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void adjustPendingSize(long delta) {
        pendingBytes += delta;
        notifyAll();
    }
}
