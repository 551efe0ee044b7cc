package org.roses.acquisition.push;

import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.core.algebra.Location;
import org.roses.core.source.Lease;

/** The leases in memory, by source and by token. Thread-safe. */
public final class LeaseTable {
    private final Map<Location, Lease> leasesBySource = new ConcurrentHashMap<>();
    private final Map<String, SourceLease> leasesByToken = new ConcurrentHashMap<>();

    /** A lease and the location of its source. */
    record SourceLease(Location source, Lease lease) {}

    /** Replaces the lease of {@code source}, or removes it if {@code lease} is empty. */
    public synchronized void setLease(Location source, Optional<Lease> lease) {
        Optional<String> previousToken = findLease(source).map(Lease::token);
        leasesBySource.compute(source, (_, _) -> lease.orElse(null));
        lease.ifPresent(value -> leasesByToken.put(value.token(), new SourceLease(source, value)));
        if (!previousToken.equals(lease.map(Lease::token))) {
            previousToken.ifPresent(leasesByToken::remove);
        }
    }

    public Optional<Lease> findLease(Location source) {
        return Optional.ofNullable(leasesBySource.get(source));
    }

    Optional<SourceLease> findByToken(String token) {
        return Optional.ofNullable(leasesByToken.get(token));
    }

    /** Returns a mutable copy of the sources that have a lease. */
    Set<Location> copySources() {
        return new HashSet<>(leasesBySource.keySet());
    }
}
