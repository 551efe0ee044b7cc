package org.roses.cluster.serving;

import java.time.Clock;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.acquisition.push.LeaseTable;
import org.roses.core.algebra.Location;
import org.roses.core.source.Lease;
import org.roses.core.source.Source;
import org.roses.core.source.SourceState;
import org.roses.core.source.SourceStatus;
import org.roses.engine.EngineContext;
import org.roses.engine.api.EngineState;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.read.SourceMonitor;

/** The status and WebSub lease of each source. The catalog thread applies the log to it, and any thread may read. */
final class SourceStatusRegistry implements SourceMonitor {
    private final Map<Location, SourceStatus> statuses = new ConcurrentHashMap<>();
    private final LeaseTable leases = new LeaseTable();
    private final EngineState state;
    private final SourceClient sourceClient;
    private final Clock clock;
    private final boolean isWebSubEnabled;

    SourceStatusRegistry(EngineState state, SourceClient sourceClient, EngineContext context) {
        this.state = state;
        this.sourceClient = sourceClient;
        this.clock = context.clock();
        this.isWebSubEnabled = !context.getBaseUrl().isEmpty();
    }

    void applyChange(CatalogChange change) {
        change.removedSources().forEach(statuses::remove);
        change.removedSources().forEach(state.initialPolls()::endPoll);
        for (Source source : change.presentSources()) {
            SourceStatus previous = statuses.get(source.location());
            SourceState sourceState = previous != null
                    ? previous.state()
                    : state.store().getSource(source.location()).state();
            statuses.put(
                    source.location(),
                    createStatus(source, sourceState, previous != null ? previous.nextPollTime() : 0));
            if (previous == null
                    ? sourceState.lastPollTime() == 0
                    : state.initialPolls().getRequestTime(source.location()).isPresent()) {
                // The source may have joined other lists.
                state.initialPolls().endPoll(source.location());
                state.initialPolls().beginPoll(source, change.version().timestamp());
            }
        }
    }

    void updateState(int sourceId, SourceState sourceState) {
        statuses.computeIfPresent(
                getLocation(sourceId),
                (_, previous) -> createStatus(previous.source(), sourceState, previous.nextPollTime()));
        if (sourceState.lastPollTime() != 0) {
            endInitialPoll(sourceId);
        }
    }

    /** Records that the initial poll has ended, perhaps without a request. */
    void endInitialPoll(int sourceId) {
        state.initialPolls().endPoll(getLocation(sourceId));
    }

    void updateNextPoll(int sourceId, long nextPollTime) {
        statuses.computeIfPresent(
                getLocation(sourceId),
                (_, previous) -> createStatus(previous.source(), previous.state(), nextPollTime));
    }

    void updateLease(Location source, Optional<Lease> lease) {
        leases.setLease(source, lease);
        statuses.computeIfPresent(
                source, (_, previous) -> createStatus(previous.source(), previous.state(), previous.nextPollTime()));
    }

    LeaseTable getLeases() {
        return leases;
    }

    @Override
    public Collection<SourceStatus> getStatuses() {
        return Collections.unmodifiableCollection(statuses.values());
    }

    @Override
    public Optional<SourceStatus> findStatus(Location source) {
        return Optional.ofNullable(statuses.get(source));
    }

    @Override
    public void markPreviewed(Set<Location> inputs) {
        sourceClient.markPreviewed(inputs.stream().filter(statuses::containsKey).toList());
    }

    private SourceStatus createStatus(Source source, SourceState sourceState, long nextPollTime) {
        boolean pushEnabled = isWebSubEnabled
                && leases.findLease(source.location())
                        .filter(lease -> lease.expirationTime() > clock.millis())
                        .isPresent();
        return new SourceStatus(source, sourceState, nextPollTime, pushEnabled);
    }

    private Location getLocation(int sourceId) {
        return state.catalog().getSourceTable().get(sourceId).location();
    }
}
