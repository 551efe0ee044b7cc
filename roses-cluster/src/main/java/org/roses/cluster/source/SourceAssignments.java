package org.roses.cluster.source;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.acquisition.polling.StalePollException;
import org.roses.core.algebra.Location;

/** The partition of each source that this node polls. Thread-safe. */
final class SourceAssignments {
    private final Map<Location, AssignedPartition> partitions = new ConcurrentHashMap<>();

    /** Throws a {@link StalePollException} if this node does not poll {@code source}. */
    AssignedPartition getPartition(Location source) {
        return Optional.ofNullable(partitions.get(source)).orElseThrow(() -> new StalePollException(Optional.empty()));
    }

    boolean contains(Location source) {
        return partitions.containsKey(source);
    }

    List<Location> getSources(AssignedPartition partition) {
        return partitions.entrySet().stream()
                .filter(entry -> entry.getValue().equals(partition))
                .map(Map.Entry::getKey)
                .toList();
    }

    void put(Location source, AssignedPartition partition) {
        partitions.put(source, partition);
    }

    void remove(Location source) {
        partitions.remove(source);
    }
}
