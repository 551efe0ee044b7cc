package org.roses.engine.pipeline;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.roses.core.Lists;
import org.roses.core.item.StreamItem;

/** Items to evaluate together, in stream order. */
public record ItemBatch(List<Entry> entries) {
    public record Entry(StreamItem item, ChangeKind kind) {}

    public ItemBatch {
        entries = entries.stream()
                .sorted(Comparator.comparing(entry -> entry.item().position()))
                .toList();
    }

    public static ItemBatch of(Collection<StreamItem> items, ChangeKind kind) {
        return new ItemBatch(items.stream().map(item -> new Entry(item, kind)).toList());
    }

    public List<StreamItem> getItems() {
        return Lists.map(entries, Entry::item);
    }
}
