package org.roses.cluster.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.feed.HubSubscription;
import org.roses.core.feed.OutboxCommand;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Lease;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceState;
import org.roses.dissemination.dispatch.RetryState;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.OperatorResult;
import org.roses.store.ExportedRow;

/** A record of the result log. Every serving node applies all records in order, so their stores are consistent. */
@SuppressWarnings("ArrayRecordComponent") // These records are never compared.
public sealed interface ResultLogRecord extends MessageSerde.Message {
    /** A record that tells how far a partition has advanced. */
    sealed interface ProgressRecord extends ResultLogRecord {}

    /** A record about the outbox, or about a subscription to the cluster's hub. */
    sealed interface DeliveryRecord extends ResultLogRecord {}

    /** A record for which the node that allocated {@code requestId} waits. */
    sealed interface Response extends ResultLogRecord {
        long requestId();
    }

    /** One catalog change. */
    @JsonTypeName("Edition")
    record CatalogVersion(@JsonProperty("entries") Map<String, CatalogRecord> records) implements ResultLogRecord {}

    /**
     * Follows the proposal's {@link CatalogVersion}, if it was accepted. A node also sends this record without a
     * proposal, to detect when it has applied all earlier records.
     */
    @JsonTypeName("Verdict")
    record ProposalResult(@JsonProperty("id") long requestId, boolean accepted) implements Response {}

    /** Follows a requested poll or push. {@code poll} is empty after a backoff of the host, or a failed push. */
    @JsonTypeName("Answer")
    record RefreshResponse(
            @JsonProperty("id") long requestId,
            @JsonProperty("source") int sourceId,
            Optional<PollResult.Summary> poll) implements Response {}

    /**
     * All later items of {@code partition} are matched against every result set whose id is below
     * {@code resultSetCount}.
     */
    @JsonTypeName("Marked")
    record Watermark(
            int partition,
            @JsonProperty("stamp") long timestamp,
            @JsonProperty("lists") int resultSetCount) implements ProgressRecord {}

    /** Follows the items of a poll. */
    @JsonTypeName("Polled")
    record PollCompleted(
            @JsonProperty("source") int sourceId,
            SourceState state,
            @JsonProperty("channel") Optional<FeedMetadata> metadata)
            implements ResultLogRecord {}

    /** Items of one source, oldest first, and the operator partitions that they were routed to. */
    @JsonTypeName("Filtered")
    record FilterResults(
            int partition,
            @JsonProperty("stamp") long timestamp,
            List<Match> matches,
            @JsonProperty("routedTo") Set<Integer> targetPartitions)
            implements ProgressRecord {}

    /**
     * The output of a partition's operators. {@code processedUntil} maps each source partition to the timestamp of its
     * last processed items.
     */
    @JsonTypeName("Decided")
    record OperatorResults(
            int partition,
            @JsonProperty("stamp") long timestamp,
            @JsonProperty("outcomes") List<OperatorResult> results,
            @JsonProperty("upTo") Map<Integer, Long> processedUntil)
            implements ProgressRecord {}

    /** The result sets contain all results of their backfill input. */
    @JsonTypeName("Filled")
    record BackfillCompleted(@JsonProperty("lists") List<Integer> resultSetIds) implements ResultLogRecord {}

    /** The next poll time by source id. */
    @JsonTypeName("Scheduled")
    record ScheduleUpdate(@JsonProperty("nextPolls") Map<Integer, Long> nextPollTimes) implements ResultLogRecord {}

    /** The id hashes of a source's old items that recently appeared in the source. */
    @JsonTypeName("Upstream")
    record RetainedItems(
            @JsonProperty("source") int sourceId,
            @JsonProperty("ids") long[] idHashes) implements ResultLogRecord {}

    /** Follows all {@link RetainedItems} of the retention pass that {@code partition} started at {@code time}. */
    @JsonTypeName("Swept")
    record RetentionCompleted(int partition, long time) implements ProgressRecord {}

    /** A command for the outbox of a subscription. */
    sealed interface OutboxRecord extends DeliveryRecord, Response {
        Identifier subscription();

        OutboxCommand command();
    }

    record OutboxChanged(
            long requestId,
            Identifier subscription,
            @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME) OutboxCommand command)
            implements OutboxRecord {}

    /** Determines the items of a subscription's next delivery. Only earlier versions write it. */
    @JsonTypeName("Claim")
    record DeliveryClaim(
            @JsonProperty("id") long requestId,
            Identifier subscription,
            @JsonProperty("most") int maxItems) implements OutboxRecord {
        @Override
        public OutboxCommand command() {
            return new OutboxCommand.Claim(0, maxItems);
        }
    }

    /** The delivery that ends with {@code lastItemId} succeeded. Only earlier versions write it. */
    @JsonTypeName("Delivered")
    record DeliveryCompleted(
            @JsonProperty("id") long requestId,
            Identifier subscription,
            @JsonProperty("lastItem") long lastItemId,
            long time,
            @JsonProperty("turnTaken") boolean intervalConsumed)
            implements OutboxRecord {
        @Override
        public OutboxCommand command() {
            return new OutboxCommand.Acknowledge(lastItemId, time, intervalConsumed);
        }
    }

    /** The retry state of a subscription on one node. */
    @JsonTypeName("Attempted")
    record RetryStateChanged(
            @JsonProperty("node") long nodeId,
            Identifier subscription,
            @JsonProperty("attempts") RetryState retryState) implements DeliveryRecord {}

    /** Ends a subscription's backoff after a failed delivery. */
    @JsonTypeName("Retry")
    record RetryRequest(Identifier subscription) implements DeliveryRecord {}

    /** The current state of a subscription to the cluster's WebSub hub, or its removal if {@code ended}. */
    @JsonTypeName("Followed")
    record HubSubscriptionChanged(
            @JsonProperty("id") long requestId,
            @JsonProperty("follower") HubSubscription hubSubscription,
            boolean ended)
            implements DeliveryRecord, Response {}

    /**
     * The current lease of a source at its WebSub hub, or its removal if {@code lease} is empty. It reaches the log
     * through the source's partition, which stores the expiration time for its poll schedule.
     */
    record LeaseChanged(long requestId, String sourceKey, Optional<Lease> lease) implements Response {
        public Location getSource() {
            return Location.Remote.ofKey(sourceKey);
        }
    }

    /** Data of an import. The rows of a polled source reach the log through its partition, which stores them too. */
    record RowsImported(
            long requestId,
            @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME) List<ExportedRow> rows) implements Response {}

    /** An item, and the result sets of the filter-only feeds that it matches. */
    record Match(
            @JsonProperty("element") StreamItem item,
            ChangeKind kind,
            @JsonProperty("lists") int[] resultSetIds) {}
}
