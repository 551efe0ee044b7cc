package org.roses.cluster.serving;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.roses.acquisition.push.LeaseTable;
import org.roses.acquisition.push.WebSubBackend;
import org.roses.core.algebra.Location;
import org.roses.core.source.Lease;
import org.roses.store.Store;

/**
 * Replicates WebSub leases to every serving node through the log, so that any of them can answer a hub. Pushed
 * documents go to the node that polls their source.
 */
record ClusterWebSubBackend(
        Store store, SourceStatusRegistry statuses, SourceClient sourceClient, LeaderElection leaderElection)
        implements WebSubBackend {
    @Override
    public LeaseTable getLeases() {
        return statuses.getLeases();
    }

    @Override
    public void restoreLeases() {
        store.read(snapshot -> snapshot.sources().getLeases())
                .forEach((source, lease) -> statuses.updateLease(source, Optional.of(lease)));
    }

    @Override
    public CompletableFuture<?> saveLease(Location source, Optional<Lease> lease) {
        return sourceClient.saveLease(source, lease);
    }

    @Override
    public boolean ownsLease(Location source) {
        return leaderElection.ownsKey(source.key());
    }

    @Override
    public CompletableFuture<Boolean> awaitReplication() {
        return sourceClient.requestClient().awaitReplication();
    }

    @Override
    public CompletableFuture<?> submitPush(Location source, byte[] document, String contentType) {
        return sourceClient.requestPush(source, document, contentType);
    }
}
