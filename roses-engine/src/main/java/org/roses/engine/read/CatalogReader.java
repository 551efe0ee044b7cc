package org.roses.engine.read;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.Catalog;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.catalog.Suspension;
import org.roses.core.feed.ServedFeed;
import org.roses.core.item.Item;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;
import org.roses.engine.catalog.CatalogState;
import org.roses.store.FeedDao;
import org.roses.store.Store;

/** Gives the web application access to the declarations and the stored items. Any method may block. */
public record CatalogReader(CatalogState catalogState, Store store, SqliteItemReader itemReader, Path filesDirectory) {
    /** Returns all declarations, including the suspended ones, in unspecified order. */
    public List<Declaration> getDeclarations() {
        return catalogState.readCatalog(catalog -> Stream.concat(
                        catalog.getDeclarations(),
                        catalog.getSuspensions().stream().map(Suspension::declaration))
                .toList());
    }

    public Optional<Declaration> findDeclaration(Identifier name) {
        return catalogState.readCatalog(catalog -> catalog.findDefinition(name)
                .map(Definition::declaration)
                .or(() -> catalog.findSuspension(name).map(Suspension::declaration)));
    }

    /** Returns the suspended feeds and subscriptions by name. */
    public Map<Identifier, SuspendedFeed> getSuspendedFeeds() {
        Map<Identifier, SuspendedFeed> feeds = new HashMap<>();
        for (Suspension suspension : catalogState.readCatalog(Catalog::getSuspensions)) {
            Declaration.OfFeed feed = (Declaration.OfFeed) suspension.declaration();
            // A feed of a script has no key if it has never been in effect.
            String key = store.read(snapshot -> snapshot.feeds().find(feed.name()))
                    .map(FeedDao.Row::key)
                    .orElse("");
            feeds.put(
                    feed.name(),
                    new SuspendedFeed(
                            new ServedFeed(feed, key, FeedDao.EMPTY_RESULT_SET_ID, false),
                            suspension.getReason(),
                            store.countPendingItems(feed.name()),
                            store.read(snapshot -> snapshot.outbox().countDeadLetters(feed.name()))));
        }
        return feeds;
    }

    /** Returns the declarations that depend on {@code name}, directly or transitively, nearest first. */
    public List<Declaration> getDependents(Identifier name) {
        return catalogState.readCatalog(catalog -> catalog.findDependents(name));
    }

    /**
     * Returns the timestamps, from {@code minTimestamp} on, of the stored items of a source or of an OPML list's
     * members.
     */
    public LongStream getTimestamps(Source source, long minTimestamp) {
        return LongStream.of(itemReader.withReadLock(() -> itemReader
                .streamPositions(
                        Set.of(source.location()),
                        PositionRange.ALL.withLowerBound(StreamPosition.startOf(minTimestamp)))
                .mapToLong(StreamPosition::timestamp)
                .toArray()));
    }

    /** Returns the {@code count} most recently stored items. */
    public List<Item> getLatestItems(int count) {
        return Lists.map(store.readLatestItems(count), StreamItem::item);
    }

    /**
     * Saves a new file where statements sent over HTTP can read it, and returns its name, which ends in
     * {@code extension}.
     */
    public String saveFile(byte[] content, String extension) {
        String name = "imported/" + UUID.randomUUID() + "." + extension;
        try {
            Files.createDirectories(filesDirectory.resolve("imported"));
            Files.write(
                    filesDirectory.resolve(name),
                    content,
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.SYNC);
        } catch (IOException failure) {
            throw new RosesException(name + " cannot be written: " + RosesException.getReason(failure), failure);
        }
        return name;
    }

    /** Deletes a file created by {@link #saveFile}. */
    public void deleteFile(String name) {
        try {
            Files.deleteIfExists(filesDirectory.resolve(name));
        } catch (IOException failure) {
            throw new RosesException(name + " cannot be deleted: " + RosesException.getReason(failure), failure);
        }
    }
}
