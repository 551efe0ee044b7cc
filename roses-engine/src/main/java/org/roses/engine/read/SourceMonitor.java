package org.roses.engine.read;

import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import org.roses.core.algebra.Location;
import org.roses.core.source.SourceStatus;

/** The polling status of all sources, wherever they are polled. Thread-safe. */
public interface SourceMonitor {
    Collection<SourceStatus> getStatuses();

    Optional<SourceStatus> findStatus(Location source);

    /** Keeps sources, and the members of OPML lists, from becoming idle while a user previews them. */
    void markPreviewed(Set<Location> inputs);
}
