package org.roses.acquisition.polling;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.roses.acquisition.schedule.ScheduleEntry;
import org.roses.core.source.PollResult;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;

/** The poller's mutable state for one source. Confined to the poller's thread. */
final class PolledSource {
    final ScheduleEntry scheduleEntry;
    Phase phase = Phase.IDLE;
    boolean removed;

    /** The number of consecutive polls whose result was stale. */
    int stalePollCount;

    // Whether every waiter for the next poll needs only the new requests of a search source.
    boolean catchingUp;

    // The callers that wait for a poll that has not started, and the unprocessed documents from a hub.
    final List<CompletableFuture<Optional<PollResult>>> waiters = new ArrayList<>(0);
    final Queue<PendingPush> pendingPushes = new ArrayDeque<>(0);

    // Completes after the initial poll, or when a poll was due during the host's backoff.
    final CompletableFuture<Void> initialPollFuture = new CompletableFuture<>();

    // Constant from when the source is queued until its permit is released.
    private String host = "";

    enum Phase {
        IDLE,
        QUEUED,
        POLLING
    }

    /** A {@code task} that submits items without fetching the source. */
    record PendingPush(
            BiFunction<Source, SourceState, CompletableFuture<PollResult>> task,
            CompletableFuture<Optional<PollResult>> resultFuture) {}

    PolledSource(ScheduleEntry scheduleEntry) {
        this.scheduleEntry = scheduleEntry;
    }

    Source getSource() {
        return scheduleEntry.getSource();
    }

    SourceState getState() {
        return scheduleEntry.getState();
    }

    /** Returns the host and port of the resolved location. Each file counts as a separate host. */
    String getHost() {
        if (phase == Phase.IDLE) {
            host = getState()
                    .resolvedLocation()
                    .getEffectiveLocation(getSource())
                    .toString();
        }
        return host;
    }
}
