package org.roses.engine.local;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.roses.acquisition.polling.Poller;
import org.roses.core.algebra.Location;

/** Polls the sources whose items could not be stored again, without waiting for their backoff. Thread-safe. */
final class FailedCommitRetrier {
    private final Set<Location> failedSources = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean retryInProgress = new AtomicBoolean();

    void markFailed(Location source) {
        failedSources.add(source);
    }

    void markStored(Location source) {
        failedSources.remove(source);
    }

    /** Must be called every few seconds. If {@code storageFailing} is set, only one source is retried. */
    void retryFailedPolls(Poller poller, boolean storageFailing) {
        if (!failedSources.isEmpty() && retryInProgress.compareAndSet(false, true)) {
            List<Location> sourcesToRetry = failedSources.stream()
                    .limit(storageFailing ? 1 : Long.MAX_VALUE)
                    .toList();
            sourcesToRetry.forEach(failedSources::remove);
            var _ = CompletableFuture.allOf(
                            sourcesToRetry.stream().map(poller::refreshSource).toArray(CompletableFuture[]::new))
                    .whenComplete((_, failure) -> retryInProgress.set(false));
        }
    }
}
