package org.roses.acquisition.polling;

import java.time.Clock;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.acquisition.schedule.ScheduleEntry;
import org.roses.core.algebra.Location;
import org.roses.core.source.SourceStatus;

/** The current status of each polled source. The poller's thread writes it, and any thread may read it. */
final class SourceStatusTable {
    private final Map<Location, SourceStatus> statuses = new ConcurrentHashMap<>();
    private final Clock clock;

    SourceStatusTable(Clock clock) {
        this.clock = clock;
    }

    void addStatus(ScheduleEntry entry) {
        statuses.put(entry.getSource().location(), entry.getStatus(clock.millis()));
    }

    /** Has no effect for a removed source, whose last poll may still be running. */
    void updateStatus(ScheduleEntry entry) {
        statuses.replace(entry.getSource().location(), entry.getStatus(clock.millis()));
    }

    void removeStatus(Location location) {
        statuses.remove(location);
    }

    Optional<SourceStatus> findStatus(Location location) {
        return Optional.ofNullable(statuses.get(location));
    }

    Collection<SourceStatus> getStatuses() {
        return Collections.unmodifiableCollection(statuses.values());
    }
}
