package org.roses.engine.source;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;

/** The parts of a lookup that depend on where items are stored and where the search source is polled. */
public interface LookupBackend {
    /** The maximum number of stored main items whose lookups are planned together. */
    int MAX_BATCH_SIZE = 1_000;

    /** Returns the items of {@code inputs} that this process has stored, newest first. May block. */
    Stream<StreamItem> streamStoredItems(Set<Location> inputs);

    /** Returns the id hashes of the items with a pending lookup, of a source that this process polls. May block. */
    List<Long> findPendingIdHashes(Location source);

    /** Returns the stored item whose id has {@code idHash}, of a source that this process polls. May block. */
    Optional<StreamItem> findItem(Location source, long idHash);

    /**
     * Has the process that polls {@code search} look up the matches of {@code mainItems}, and completes when the
     * responses are stored or have failed. {@code localLookup} does that in this process.
     */
    CompletableFuture<Void> routeLookup(
            Location search, List<StreamItem> mainItems, Supplier<CompletableFuture<Void>> localLookup);
}
