package org.roses.engine.catalog;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.roses.core.algebra.Identifier;
import org.roses.core.catalog.CatalogDiff;
import org.roses.core.catalog.Declaration;
import org.roses.core.catalog.Definition;
import org.roses.core.feed.Secrets;
import org.roses.store.FeedDao;

/**
 * Decides the key and result set of each feed in one catalog diff. A feed keeps its key until it is dropped, and keeps
 * its result set until its stream is redefined. Result set ids are never reused.
 */
public final class ResultSetAllocator {
    private final Set<Identifier> droppedNames;
    private final Set<Identifier> resetNames;
    private int resultSetCount;

    /** What a feed had before the diff. {@code digest} is that of its definition at the time. */
    public record Previous(String key, int resultSetId, long digest) {}

    /** {@code resultSetCount} is the number of ids allocated so far. */
    public ResultSetAllocator(CatalogDiff diff, int resultSetCount) {
        this.droppedNames = diff.dropped().stream().map(Declaration::name).collect(Collectors.toSet());
        this.resetNames = diff.findDependentsOfDroppedFeeds().stream()
                .map(Definition::getName)
                .collect(Collectors.toSet());
        this.resultSetCount = resultSetCount;
    }

    public FeedAssignment allocateFeed(Definition feed, Optional<Previous> previous) {
        if (previous.isEmpty() || droppedNames.contains(feed.getName())) {
            return new FeedAssignment(Secrets.generateSecret(), resultSetCount++, false);
        }
        boolean unchanged = previous.get().digest() == feed.digest() && !resetNames.contains(feed.getName());
        return new FeedAssignment(
                previous.get().key(), unchanged ? previous.get().resultSetId() : resultSetCount++, false);
    }

    /** Like {@link #allocateFeed}, for a feed whose history is its row in the store. */
    public FeedAssignment allocateStored(Definition feed, Optional<FeedDao.Row> stored) {
        return allocateFeed(feed, stored.map(row -> new Previous(row.key(), row.resultSetId(), row.digest())));
    }

    public int getResultSetCount() {
        return resultSetCount;
    }
}
