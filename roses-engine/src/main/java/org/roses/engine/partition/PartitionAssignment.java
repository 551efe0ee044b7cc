package org.roses.engine.partition;

import java.util.List;
import java.util.Map;
import org.roses.core.algebra.Location;
import org.roses.evaluation.normalization.StandingQuery;

/**
 * The feeds that one partition's operators must run at a catalog version.
 *
 * @param listVersions for each OPML list, the last version that changed its members
 */
public record PartitionAssignment(long version, List<Feed> feeds, Map<Location, Long> listVersions) {
    /** A feed that is not {@code owned} is a copy, whose results are not published. */
    public record Feed(StandingQuery query, boolean owned) {
        /** Returns whether windows or other feeds can read the feed, so that the partition keeps its results. */
        boolean storesResults() {
            return query.getOutput().isPresent();
        }
    }
}
