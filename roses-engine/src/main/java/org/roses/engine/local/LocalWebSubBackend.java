package org.roses.engine.local;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.roses.acquisition.push.LeaseTable;
import org.roses.acquisition.push.WebSubBackend;
import org.roses.core.algebra.Location;
import org.roses.core.source.Lease;
import org.roses.engine.source.AcquisitionService;
import org.roses.store.Store;

/** Keeps WebSub leases in the store of the process that polls every source. */
record LocalWebSubBackend(Store store, AcquisitionService acquisition, LeaseTable leases) implements WebSubBackend {
    @Override
    public LeaseTable getLeases() {
        return leases;
    }

    @Override
    public void restoreLeases() {
        store.read(snapshot -> snapshot.sources().getLeases())
                .forEach((source, lease) ->
                        applyLease(source, Optional.of(lease)).join());
    }

    @Override
    public CompletableFuture<?> saveLease(Location source, Optional<Lease> lease) {
        store.update(transaction -> transaction.sources().saveLease(source, lease));
        return applyLease(source, lease);
    }

    @Override
    public boolean ownsLease(Location source) {
        return true;
    }

    @Override
    public CompletableFuture<Boolean> awaitReplication() {
        return CompletableFuture.completedFuture(true);
    }

    @Override
    public CompletableFuture<?> submitPush(Location source, byte[] document, String contentType) {
        return acquisition.submitPush(source, document, contentType);
    }

    private CompletableFuture<Void> applyLease(Location source, Optional<Lease> lease) {
        leases.setLease(source, lease);
        return acquisition
                .getPoller()
                .setPushExpiry(source, lease.map(Lease::expirationTime).orElse(0L));
    }
}
