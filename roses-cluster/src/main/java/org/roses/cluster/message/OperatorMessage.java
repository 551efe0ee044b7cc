package org.roses.cluster.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.store.SourceDao.FormerMember;

/** A message for a partition that runs joins and {@code distinct}s. The topic also carries {@link VersionBarrier}s. */
public sealed interface OperatorMessage extends MessageSerde.Message {
    /** The sender's catalog version. */
    long version();

    /**
     * The new and edited items of one poll.
     *
     * @param sourcePartition the partition of the items' source
     * @param notifiable false for items that are only republished
     */
    @JsonTypeName("Routed")
    record RoutedItems(
            long version,
            @JsonProperty("from") int sourcePartition,
            @JsonProperty("stamp") long timestamp,
            @JsonProperty("news") boolean notifiable,
            @JsonProperty("elements") List<StreamItem> items)
            implements OperatorMessage {}

    /** Stored items that are the backfill input of new feeds. */
    @JsonTypeName("Seeds")
    record BackfillItems(
            long version, @JsonProperty("seeds") List<BackfillItem> items) implements OperatorMessage {}

    /**
     * Follows the {@link BackfillItems} for {@code resultSetIds}.
     *
     * @param processedUntil the backfill input contains the upstream feeds' results for all items up to this time
     */
    @JsonTypeName("Start")
    record StartBackfill(
            long version,
            @JsonProperty("lists") List<Integer> resultSetIds,
            @JsonProperty("decidedUntil") long processedUntil)
            implements OperatorMessage {}

    /** Like {@link StartBackfill}, with the current and former {@code members} of the feeds' OPML lists. */
    @JsonTypeName("StartWithMembers")
    record StartListBackfill(long version, List<Integer> resultSetIds, long processedUntil, List<FormerMember> members)
            implements OperatorMessage {}

    /** An item, and the upstream feeds of the new feeds that contain it. */
    record BackfillItem(
            @JsonProperty("element") StreamItem item,
            @JsonProperty("membership") MatchResult matchResult) {}
}
