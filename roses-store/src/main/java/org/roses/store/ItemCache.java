package org.roses.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import org.roses.core.MemoryLimits;
import org.roses.core.item.Item;

/**
 * The recently served items by revision, so that their markup is sanitized once for all feeds and requests. It must be
 * given only committed rows, because a rollback frees its revisions. Thread-safe.
 */
final class ItemCache {
    private final Cache<Long, Item> itemsByRevision = Caffeine.newBuilder()
            .maximumWeight(MemoryLimits.ITEM_CACHE_BYTES)
            .weigher((Long _, Item item) -> (int) Math.min(Integer.MAX_VALUE, 2 * item.estimateBytes()))
            .executor(Runnable::run)
            .build();

    Item decodeItem(long revision, byte[] encoded) {
        Item item = itemsByRevision.getIfPresent(revision);
        if (item == null) {
            item = ItemCodec.read(encoded);
            if (item.summary().isCostlyToRender() || item.content().isCostlyToRender()) {
                itemsByRevision.put(revision, item);
            }
        }
        return item;
    }
}
