package org.roses.engine.pipeline;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/** The metrics of acquired items. */
public final class ItemCounters {
    private final Counter newItems;
    private final Counter editedItems;

    public ItemCounters(MeterRegistry meters) {
        this.newItems = Counter.builder("roses.items")
                .description("Items acquired")
                .tag("kind", "new")
                .register(meters);
        this.editedItems = Counter.builder("roses.items")
                .description("Items acquired")
                .tag("kind", "edited")
                .register(meters);
    }

    /** Counts the items of a batch that {@link PositionStage} has built. */
    public void countItems(ItemBatch batch) {
        long newCount = batch.entries().stream()
                .filter(entry -> entry.kind() == ChangeKind.NEW)
                .count();
        long editedCount = batch.entries().stream()
                .filter(entry -> entry.kind() == ChangeKind.EDITED)
                .count();
        newItems.increment((double) newCount);
        editedItems.increment((double) editedCount);
    }
}
