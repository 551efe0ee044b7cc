package org.roses.engine.source;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.roses.acquisition.polling.PollResultSink;
import org.roses.core.algebra.Location;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceState;

/** Runs commit hooks, in order, around a runtime's sink. */
record HookedSink(PollResultSink sink, List<CommitHook> hooks) implements PollResultSink {
    @Override
    public ByteBuffer loadKnownItems(Location location) {
        return sink.loadKnownItems(location);
    }

    @Override
    public CompletableFuture<PollResult> prepareResult(PollResult poll) {
        CompletableFuture<PollResult> prepared = CompletableFuture.completedFuture(poll);
        for (CommitHook hook : hooks) {
            prepared = prepared.thenCompose(hook::beforeCommit);
        }
        return prepared;
    }

    @Override
    public CompletableFuture<Void> accept(PollResult poll, SourceState previousState) {
        CompletableFuture<Void> completion = sink.accept(poll, previousState);
        for (CommitHook hook : hooks) {
            completion = completion.thenCompose(_ -> hook.afterCommit(poll));
        }
        return completion;
    }
}
