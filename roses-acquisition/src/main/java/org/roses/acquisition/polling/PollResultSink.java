package org.roses.acquisition.polling;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.roses.core.algebra.Location;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceState;

/** Consumes poll results and provides the known items that they stored. */
public interface PollResultSink {
    /**
     * Returns the serialized known items of a source as of its last accepted poll, or an empty buffer before the
     * initial poll. May block.
     */
    ByteBuffer loadKnownItems(Location location);

    /**
     * Completes with the result to accept in place of {@code result}. The result does not count towards the limit on pending items until
     * then, because it may be waiting for other requests of the same poller.
     */
    default CompletableFuture<PollResult> prepareResult(PollResult result) {
        return CompletableFuture.completedFuture(result);
    }

    /**
     * Accepts the result of a poll that started from {@code previousState}. The future completes when the result is durable, or fails, for example with a
     * {@link StalePollException}.
     */
    CompletableFuture<Void> accept(PollResult result, SourceState previousState);
}
