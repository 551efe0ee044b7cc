package org.roses.acquisition.push;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.roses.core.algebra.Location;
import org.roses.core.source.Lease;

/** The parts of WebSub subscribing that depend on where leases are stored and where sources are polled. */
public interface WebSubBackend {
    /** Returns the committed leases. The backend keeps the table up to date. */
    LeaseTable getLeases();

    /** Loads the stored leases into the table. Called once, after the sources are loaded. */
    void restoreLeases();

    /**
     * Stores the lease of {@code source}, or removes it if {@code lease} is empty, and passes its expiration time to
     * the poll schedule. Completes when the table has the change. May block.
     */
    CompletableFuture<?> saveLease(Location source, Optional<Lease> lease);

    /** Returns whether this process requests, renews and removes the lease of {@code source}. */
    boolean ownsLease(Location source);

    /** Waits briefly for the leases that other processes have stored. Completes with whether the table has them. */
    CompletableFuture<Boolean> awaitReplication();

    /** Completes when the items of a pushed document are committed. */
    CompletableFuture<?> submitPush(Location source, byte[] document, String contentType);
}
