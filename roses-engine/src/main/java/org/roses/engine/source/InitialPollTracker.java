package org.roses.engine.source;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;
import org.roses.core.source.Source;

/** Tracks the sources whose initial poll has not ended, and when each poll was requested. Thread-safe. */
public final class InitialPollTracker {
    private final Map<Location, PendingPoll> pendingPolls = new ConcurrentHashMap<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    private record PendingPoll(Source source, long requestTime, int pollCount) {}

    /** {@code listener} runs after each initial poll, on any thread. */
    public void addListener(Runnable listener) {
        listeners.add(listener);
    }

    /** Each call must be followed by one call of {@link #endPoll}. */
    public void beginPoll(Source source, long requestTime) {
        pendingPolls.merge(
                source.location(),
                new PendingPoll(source, requestTime, 1),
                (existing, _) -> new PendingPoll(source, existing.requestTime(), existing.pollCount() + 1));
    }

    /** Does nothing unless a poll of {@code source} has begun. */
    public void endPoll(Location source) {
        if (!pendingPolls.containsKey(source)) {
            return;
        }
        pendingPolls.computeIfPresent(
                source,
                (_, existing) -> existing.pollCount() == 1
                        ? null
                        : new PendingPoll(existing.source(), existing.requestTime(), existing.pollCount() - 1));
        listeners.forEach(Runnable::run);
    }

    public Optional<Long> getRequestTime(Location source) {
        return Optional.ofNullable(pendingPolls.get(source)).map(PendingPoll::requestTime);
    }

    /** Returns the sources with a pending initial poll, and the OPML lists that contain any of them. */
    public Stream<Location> getPendingLocations() {
        return pendingPolls.values().stream().flatMap(pendingPoll -> pendingPoll.source().getInputLocations().stream());
    }
}
