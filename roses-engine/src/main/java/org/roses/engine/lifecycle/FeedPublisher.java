package org.roses.engine.lifecycle;

import java.util.List;
import java.util.function.IntFunction;
import org.roses.core.feed.ServedFeed;
import org.roses.engine.catalog.CatalogVersion;
import org.roses.engine.catalog.FeedAssignment;
import org.roses.engine.commit.ResultWithdrawer;
import org.roses.engine.read.FeedRegistry;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.store.FeedDao;
import org.roses.store.Store;

/** Decides which result set each feed serves, and records finished backfills in the store. */
public record FeedPublisher(Store store, FeedRegistry registry, ResultWithdrawer withdrawer) {

    void publishVersion(CatalogVersion version, IntFunction<FeedState> states) {
        registry.applyDiff(version.diff(), feed -> {
            FeedAssignment assignment = version.getAssignment(feed.name());
            switch (states.apply(assignment.resultSetId())) {
                case LIVE -> registry.put(new ServedFeed(feed, assignment.key(), assignment.resultSetId(), true));
                case QUEUED, BACKFILLING -> registry.putBackfilling(feed, assignment.key());
                case WAITING, FAILED, SUSPENDED ->
                    registry.put(new ServedFeed(feed, assignment.key(), FeedDao.EMPTY_RESULT_SET_ID, false));
            }
        });
    }

    /** Serves nothing new if the store cannot be written. */
    void publishBackfilled(List<StandingQuery> feeds, boolean hasCheckedEdits) {
        store.update(transaction -> {
            if (!hasCheckedEdits) {
                withdrawer.withdrawMissedEdits(feeds, transaction);
            }
            feeds.forEach(feed -> transaction.feeds().markBackfilled(feed.name()));
        });
        feeds.forEach(feed -> registry.publishResultSet(feed.name(), feed.getTargetId()));
    }
}
