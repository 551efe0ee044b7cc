package org.roses.cluster.message;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.Optional;

/** A value in the catalog topic. The prefix of its key identifies its type. */
@SuppressWarnings("ArrayRecordComponent") // These records are never compared.
public sealed interface CatalogRecord extends MessageSerde.Message {
    /** Precedes an identifier's key. The value is a {@link Statement}. */
    String STATEMENT_PREFIX = "statement:";

    /** Precedes a location's key. The value is a {@link SourceId}. */
    String SOURCE_PREFIX = "source:";

    /** Precedes the key of a source binding. The value is a {@link Content} with the encoded binding. */
    String BINDING_PREFIX = "binding:";

    /** Precedes an OPML list's key. The value is a {@link Content} with the list's members. */
    String MEMBERS_PREFIX = "members:";

    /** Precedes a path under {@code files/}. The value is the file's {@link Content}. */
    String FILE_PREFIX = "file:";

    /** The key of the {@link Content} that holds the API token. */
    String TOKEN_KEY = "token";

    /**
     * The key of the {@link Content} that holds the installation id from which feed ids are derived. Present only if
     * the cluster was imported.
     */
    String INSTALLATION_KEY = "installation";

    /** The key of the {@link Version}, which is the last record of each change. */
    String VERSION_KEY = "version";

    /** A statement. {@code assignment} is empty for a source. */
    @JsonTypeName("Declared")
    record Statement(String text, @JsonProperty("slot") Optional<Placement> placement) implements CatalogRecord {}

    /** A source's id, which is never reused. */
    @JsonTypeName("Numbered")
    record SourceId(@JsonProperty("number") int id) implements CatalogRecord {}

    record Content(byte[] bytes) implements CatalogRecord {}

    /** Deletes the value of a key. */
    @JsonTypeName("Gone")
    record Tombstone() implements CatalogRecord {}

    /**
     * The version of the catalog.
     *
     * @param statementVersion the number of the last version created by a proposal rather than by a change of OPML list
     *     members
     * @param resultSetCount the number of result set ids allocated so far
     */
    record Version(
            long number,
            @JsonProperty("statements") long statementVersion,
            @JsonProperty("lists") int resultSetCount,
            @JsonProperty("stamp") long timestamp)
            implements CatalogRecord {
        public static final Version NONE = new Version(0, 0, 0, 0);
    }

    /**
     * The result set, partition and key assigned to a feed.
     *
     * @param resultSetId changes whenever the feed's stream is redefined, as in a single engine
     * @param assignedPartition the partition that evaluates the feed if it has a join or {@code distinct}, or depends
     *     on a feed that does; otherwise {@link #NO_PARTITION}
     */
    record Placement(
            @JsonProperty("list") int resultSetId,
            @JsonProperty("home") int assignedPartition,
            String key) {
        public static final int NO_PARTITION = -1;

        public boolean hasAssignedPartition() {
            return assignedPartition != NO_PARTITION;
        }
    }
}
