package org.roses.cluster.message;

import com.fasterxml.jackson.annotation.JsonTypeName;

/** All later records of the partition are processed with at least this catalog {@code version}. */
@JsonTypeName("Marker")
public record VersionBarrier(long version) implements MessageSerde.Message {}
