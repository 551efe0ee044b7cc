package org.roses.engine.lifecycle;

import java.util.List;
import org.roses.engine.catalog.CatalogChange;
import org.roses.evaluation.normalization.StandingQuery;

/** Evaluates feeds on behalf of {@link FeedLifecycle}: in this process, or in the partitions of a cluster. Called on the catalog thread. */
public interface FeedRunner {
    /**
     * Follows a change of the catalog, and cancels the backfills of the feeds that it removes.
     *
     * @param resumed the added feeds that need no backfill
     * @param stopped the removed feeds that were live
     */
    void applyChange(CatalogChange change, List<StandingQuery> resumed, List<StandingQuery> stopped);

    /**
     * Starts the backfill of {@code feeds}, which are in dependency order. Later, on the catalog thread, the outcome for each
     * is reported to {@link FeedLifecycle#completeBackfill} or {@link FeedLifecycle#failBackfill}.
     */
    void startBackfill(List<StandingQuery> feeds, FeedLifecycle lifecycle);

    /** Returns whether the live feed {@code feedId} has not evaluated all committed items, so no backfill can read it. */
    default boolean isLagging(int feedId) {
        return false;
    }

    /** Returns whether no backfill, not even a cancelled one, can still write to the store. */
    default boolean isIdle() {
        return true;
    }

    /** Returns whether a backfill withdraws the items whose edits its feeds missed while they were soft-deleted. */
    default boolean checksMissedEdits() {
        return false;
    }
}
