package org.roses.cluster.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roses.core.algebra.Identifier;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.source.PollResult;
import org.roses.core.source.SourceState;

/**
 * A message for a source's partition. The topic also carries {@link VersionBarrier}s,
 * {@link ResultLogRecord.RefreshResponse}s, {@link ResultLogRecord.RowsImported} and
 * {@link ResultLogRecord.LeaseChanged} records.
 */
@SuppressWarnings("ArrayRecordComponent") // These records are never compared.
public sealed interface SourceMessage extends MessageSerde.Message {
    /** The sender's catalog version. */
    long version();

    /**
     * The result of a poll. It is discarded unless the source still has the {@code revision} that the poll started
     * from.
     */
    @JsonTypeName("Fetched")
    record PollCommit(
            long version,
            @JsonProperty("id") long requestId,
            @JsonProperty("source") int sourceId,
            long revision,
            SourceState state,
            @JsonProperty("found") Optional<PollChanges> changes)
            implements SourceMessage {}

    /** Requests a poll. If {@code refresh} is false, only requests a response when the initial poll has ended. */
    @JsonTypeName("Ask")
    record RefreshRequest(
            long version,
            @JsonProperty("id") long requestId,
            @JsonProperty("source") int sourceId,
            boolean refresh) implements SourceMessage {}

    /** A document that a hub has pushed with a valid signature. A {@link ResultLogRecord.RefreshResponse} follows. */
    record PushRequest(long version, long requestId, int sourceId, byte[] document, String contentType)
            implements SourceMessage {}

    /** The source was added to an OPML list, whose feeds must receive the source's stored items. */
    @JsonTypeName("Enlisted")
    record AddedToList(long version, @JsonProperty("source") int sourceId) implements SourceMessage {}

    /** Prevents the sources, and the members of those that are OPML lists, from becoming idle. */
    @JsonTypeName("Previewed")
    record SourcesPreviewed(
            long version, @JsonProperty("sources") List<Integer> sourceIds) implements SourceMessage {}

    /**
     * Asks the node that polls a search source to look up the matches of main items.
     *
     * @param feeds the feeds whose joins need the lookups, or empty for all feeds
     * @param replyPartition the partition whose poll waits for the response, or {@link #RESULT_LOG}
     */
    record LookupRequest(
            long version,
            long requestId,
            int sourceId,
            int replyPartition,
            List<Identifier> feeds,
            List<StreamItem> items)
            implements SourceMessage {
        public static final int RESULT_LOG = -1;
    }

    /**
     * Follows the results of a {@link LookupRequest} through the search source's partition, and goes on to the requester.
     *
     * @param timestamp later than that of every result, or 0 until the search source's partition has set it
     */
    record LookupResponse(long version, long requestId, int replyPartition, long timestamp) implements SourceMessage {}

    /**
     * The serialized form of a poll's item changes.
     *
     * @param initialIndexes the indexes of the initial items in {@code newItems}
     * @param fingerprintPatch the changes to the source's item fingerprints
     * @param requestTime the timestamp for undated items of an initial poll
     */
    record PollChanges(
            @JsonProperty("held") List<Integer> initialIndexes,
            @JsonProperty("fresh") List<Item> newItems,
            List<PollResult.Edit> edits,
            @JsonProperty("channel") Optional<FeedMetadata> metadata,
            @JsonProperty("known") PagePatch fingerprintPatch,
            @JsonProperty("asked") long requestTime) {}

    /** The new length of a byte array, and its changed pages by page index. */
    record PagePatch(int length, Map<Integer, byte[]> pages) {}
}
