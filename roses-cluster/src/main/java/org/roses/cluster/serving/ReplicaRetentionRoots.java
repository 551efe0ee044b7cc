package org.roses.cluster.serving;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.roses.cluster.catalog.CatalogReplica;
import org.roses.cluster.message.MessageSerde;
import org.roses.core.algebra.PlanNode;
import org.roses.engine.commit.RetentionRoots;
import org.roses.engine.partition.FilterStage;
import org.roses.store.Store;

/** The retention roots of a serving node. */
record ReplicaRetentionRoots(Store store, CatalogReplica replica, LogCheckpoint checkpoint, FilterStage filterStage)
        implements RetentionRoots {
    static final String METADATA_PREFIX = "upstream:";

    @Override
    public OptionalLong getWatermark() {
        return filterStage.getVersion().number() >= replica.getVersion().number()
                ? OptionalLong.of(checkpoint.getRetentionTime())
                : OptionalLong.empty();
    }

    @Override
    public List<PlanNode.Window> getWindows() {
        return filterStage.getWindows();
    }

    /** The source's partition has reported which of the expired items the source still lists. */
    @Override
    public LongSet getIdHashesSeenSince(int sourceId, long minTimestamp) {
        return new LongOpenHashSet(store.getMetadata(METADATA_PREFIX + sourceId)
                .map(bytes -> MessageSerde.deserialize(bytes, long[].class))
                .orElse(new long[0]));
    }

    @Override
    public boolean runExclusively(BooleanSupplier step) {
        return step.getAsBoolean();
    }
}
