package org.roses.engine.partition;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.roses.engine.pipeline.Backfill;
import org.roses.engine.read.ListMemberships;
import org.roses.evaluation.normalization.StandingQuery;

/** A backfill in progress in an {@link OperatorStage}. */
public record PartitionBackfill(List<StandingQuery> feeds, Backfill replay, ListMemberships memberships) {
    /** Returns whether {@code assignment} still contains any of the feeds. */
    public boolean isRequiredBy(PartitionAssignment assignment) {
        Set<Integer> feedIds = feeds.stream().map(StandingQuery::getTargetId).collect(Collectors.toSet());
        return assignment.feeds().stream()
                .anyMatch(feed -> feedIds.contains(feed.query().getTargetId()));
    }
}
