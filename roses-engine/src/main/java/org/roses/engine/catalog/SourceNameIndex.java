package org.roses.engine.catalog;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.source.Source;

/** Finds a source by any of its names or by its {@link Source#getId() id}. Thread-safe. */
final class SourceNameIndex {
    private final Map<Identifier, Location> locations = new ConcurrentHashMap<>();

    void put(Source source) {
        locations.put(new Identifier(source.getId()), source.location());
        source.names().forEach(name -> locations.put(name, source.location()));
    }

    /** Removes a name that is no longer declared. */
    void remove(Identifier name) {
        locations.remove(name);
    }

    /** Removes the id of a source that is no longer referenced. */
    void remove(Source source) {
        remove(new Identifier(source.getId()));
    }

    Optional<Location> find(String nameOrId) {
        return Optional.ofNullable(locations.get(new Identifier(nameOrId)));
    }
}
