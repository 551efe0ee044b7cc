package org.roses.core.item;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads items in batches that are bounded by {@link StreamItem#estimateBytes}. */
public final class ItemBatches {
    /** The size at which a batch of stored items ends. */
    public static final int MAX_BYTES = 8 << 20;

    private ItemBatches() {}

    /**
     * Reads the items of a prefix of {@code keys}. The prefix ends with the item that reaches {@code maxBytes}, so it
     * is empty only if {@code keys} is.
     */
    public static <K> List<StreamItem> readBatch(Iterable<K> keys, Function<K, StreamItem> itemReader, long maxBytes) {
        List<StreamItem> items = new ArrayList<>();
        long byteCount = 0;
        for (K key : keys) {
            items.add(itemReader.apply(key));
            byteCount += items.getLast().estimateBytes();
            if (byteCount >= maxBytes) {
                break;
            }
        }
        return items;
    }

    /**
     * Passes {@code items} to {@code batchConsumer} in at least one batch. Adjacent items with the same source and
     * timestamp, which came from one document, stay together.
     */
    public static void forEachBatch(Iterator<StreamItem> items, Consumer<List<StreamItem>> batchConsumer) {
        List<StreamItem> batch = new ArrayList<>();
        long byteCount = 0;
        while (items.hasNext()) {
            StreamItem item = items.next();
            if (byteCount >= MAX_BYTES
                    && !isSamePoll(item.position(), batch.getLast().position())) {
                batchConsumer.accept(batch);
                batch = new ArrayList<>();
                byteCount = 0;
            }
            batch.add(item);
            byteCount += item.estimateBytes();
        }
        batchConsumer.accept(batch);
    }

    private static boolean isSamePoll(StreamPosition position, StreamPosition other) {
        return position.timestamp() == other.timestamp() && position.sourceId() == other.sourceId();
    }

    public static long estimateBytes(List<StreamItem> items) {
        return items.stream().mapToLong(StreamItem::estimateBytes).sum();
    }
}
