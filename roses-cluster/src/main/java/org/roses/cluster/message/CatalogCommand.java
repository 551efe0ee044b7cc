package org.roses.cluster.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.List;
import java.util.Map;

/** An input of the sequencer. The sequencer also forwards any {@link ResultLogRecord} unchanged. */
@SuppressWarnings("ArrayRecordComponent") // These records are never compared.
public sealed interface CatalogCommand extends MessageSerde.Message {
    /**
     * A validated catalog change. It is rejected if another proposal was accepted first.
     *
     * @param baseVersion the {@link CatalogRecord.Version#statementVersion} that the change was validated against
     * @param sourceKeys the keys of the locations that need source ids
     */
    record Proposal(
            long id,
            @JsonProperty("base") long baseVersion,
            @JsonProperty("lists") int resultSetCount,
            @JsonProperty("entries") Map<String, CatalogRecord> records,
            @JsonProperty("sources") List<String> sourceKeys)
            implements CatalogCommand {}

    /** The polled members of an OPML list, both serialized and as location keys. */
    @JsonTypeName("ListRead")
    record ListMembers(
            @JsonProperty("list") String listKey,
            byte[] members,
            @JsonProperty("sources") List<String> sourceKeys) implements CatalogCommand {}
}
