package org.roses.engine.local;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.source.SourceTable;
import org.roses.engine.read.SqliteItemReader;
import org.roses.engine.source.LookupBackend;
import org.roses.store.Store;

/** A single process stores all items and polls all search sources. */
record LocalLookupBackend(SqliteItemReader itemReader, Store store, SourceTable sources) implements LookupBackend {
    @Override
    public Stream<StreamItem> streamStoredItems(Set<Location> inputs) {
        return itemReader.streamNewestItems(inputs, Integer.MAX_VALUE);
    }

    @Override
    public List<Long> findPendingIdHashes(Location source) {
        return store.read(snapshot -> snapshot.pendingLookups().findIdHashes(sources.getSourceId(source)));
    }

    @Override
    public Optional<StreamItem> findItem(Location source, long idHash) {
        return store.read(snapshot -> snapshot.items().find(sources.getSourceId(source), idHash));
    }

    @Override
    public CompletableFuture<Void> routeLookup(
            Location search, List<StreamItem> mainItems, Supplier<CompletableFuture<Void>> localLookup) {
        return localLookup.get();
    }
}
