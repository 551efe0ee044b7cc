package org.roses.engine.api;

import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import org.roses.engine.catalog.CatalogState;
import org.roses.engine.commit.Indexer;
import org.roses.engine.commit.ResultApplier;
import org.roses.engine.read.SqliteItemReader;
import org.roses.engine.source.InitialPollTracker;
import org.roses.store.Store;

/** The data that an engine serves, with the components that write and read it. It is the same in every runtime. */
public record EngineState(
        Store store,
        Path filesDirectory,
        CatalogState catalog,
        SqliteItemReader itemReader,
        ResultApplier resultApplier,
        Indexer indexer,
        InitialPollTracker initialPolls)
        implements AutoCloseable {
    /** The state takes ownership of {@code store}. */
    public static EngineState of(
            Store store, Path filesDirectory, CatalogState catalog, SqliteItemReader itemReader, MeterRegistry meters) {
        return new EngineState(
                store,
                filesDirectory,
                catalog,
                itemReader,
                new ResultApplier(store, catalog, meters),
                new Indexer(store, meters),
                new InitialPollTracker());
    }

    @Override
    public void close() {
        indexer.close();
        store.flushResultChunks();
        store.close();
    }
}
