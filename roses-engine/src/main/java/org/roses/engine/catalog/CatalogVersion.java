package org.roses.engine.catalog;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.catalog.CatalogDiff;

/**
 * One change of the catalog that is durable and ready to be applied in memory.
 *
 * @param assignments the assignment of each feed among the definitions of {@code diff}
 * @param changedLists the OPML lists whose members have changed
 * @param timestamp the timestamp for the undated items in the initial polls of new sources
 */
public record CatalogVersion(
        CatalogDiff diff,
        Map<Identifier, FeedAssignment> assignments,
        List<Location> changedLists,
        SourceDirectory sources,
        long timestamp) {
    /** The stored facts about sources, as of this version. */
    public interface SourceDirectory {
        int getSourceId(Location source);

        /** Returns the locations, not the source ids, of the members of the list with the id {@code list}. */
        Map<Location, List<String>> getMembers(Location list);
    }

    public FeedAssignment getAssignment(Identifier feed) {
        return requireNonNull(assignments.get(feed));
    }

    public CatalogVersion withAssignments(Map<Identifier, FeedAssignment> newAssignments) {
        return new CatalogVersion(diff, newAssignments, changedLists, sources, timestamp);
    }
}
