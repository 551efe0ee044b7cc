package org.roses.engine.local;

import java.util.List;
import java.util.Optional;
import org.roses.core.Lists;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.SourceBindings;
import org.roses.core.source.OpmlMembers;
import org.roses.core.source.SourceUsage;
import org.roses.engine.api.EngineState;
import org.roses.store.Store;

/** The sources that were in use when the engine last stopped. */
record StoredSourceUsage(Store store, SourceBindings bindings) implements SourceUsage {
    /** Loads the stored source bindings into the catalog of {@code state}. Runs on the catalog thread. */
    static StoredSourceUsage restore(EngineState state) {
        state.store()
                .read(snapshot -> snapshot.sources().getBindings(state.filesDirectory()))
                .forEach((key, binding) -> state.catalog().setSourceBinding(key, Optional.of(binding)));
        return new StoredSourceUsage(state.store(), state.catalog().getCatalog().getSourceBindings());
    }

    @Override
    public boolean isRegistered(Location sourceId) {
        return store.read(snapshot -> snapshot.sources().isPolled(sourceId));
    }

    @Override
    public List<Location> getMembers(Location listId) {
        return Lists.map(OpmlMembers.decodeLocations(listId, store.getFingerprints(listId)), bindings::getSourceId);
    }
}
