package org.roses.engine.source;

import java.util.concurrent.CompletableFuture;
import org.roses.core.source.PollResult;

/** Asynchronous work that a poll waits for before or after its commit. May be called on any thread. */
public interface CommitHook {
    /** Completes with the poll to commit in place of {@code poll}. */
    default CompletableFuture<PollResult> beforeCommit(PollResult poll) {
        return CompletableFuture.completedFuture(poll);
    }

    CompletableFuture<Void> afterCommit(PollResult poll);
}
