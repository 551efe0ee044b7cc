package org.roses.store;

import java.util.List;
import org.roses.core.item.FeedMetadata;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Secret;
import org.roses.core.source.SourceState;

/** Data that a cluster imports from another store. Kafka stores these records under their type and component names. */
@SuppressWarnings("ArrayRecordComponent") // These records are never compared.
public sealed interface ExportedRow {
    /** Returns the source that the row belongs to, or 0. */
    int sourceId();

    /** Returns the approximate size of the row. */
    default long estimateBytes() {
        return switch (this) {
            case SourceRow source -> 10_000L + source.fingerprints.length;
            case ItemRow item -> 2 * item.item.estimateBytes();
            case MetadataRow metadata -> 100L + metadata.value.length;
        };
    }

    /** {@code fingerprints} is empty if the store belongs to a cluster node. */
    record SourceRow(
            int sourceId,
            SourceState state,
            byte[] fingerprints,
            FeedMetadata metadata,
            List<Secret> secrets,
            List<SourceDao.FormerMember> formerMemberships)
            implements ExportedRow {}

    /**
     * An item.
     *
     * @param originalIdHash the hash of the id that the item had before it was {@link ItemDao#renameItem renamed}, or 0
     * @param originalId that id if it is still stored, otherwise the current id
     */
    record ItemRow(StreamItem item, long originalIdHash, String originalId) implements ExportedRow {
        @Override
        public int sourceId() {
            return item.position().sourceId();
        }
    }

    /** An entry for the {@link MetadataDao} of the importing store. */
    record MetadataRow(String name, byte[] value) implements ExportedRow {
        @Override
        public int sourceId() {
            return 0;
        }
    }
}
