package org.roses.core.index;

import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import org.roaringbitmap.RoaringBitmap;

/** Maps each key to a bitmap of ids. A key is removed with its last id. Not thread-safe. */
public final class InvertedIndex {
    private static final RoaringBitmap EMPTY_BITMAP = new RoaringBitmap();

    private final Long2ObjectOpenHashMap<RoaringBitmap> idsByKey = new Long2ObjectOpenHashMap<>(4);
    // The domain vector has one bit per key hash. Bits cannot be cleared, so it is rebuilt when its capacity is
    // exhausted.
    private BloomFilter domainVector = new BloomFilter(0);
    private int remainingDomainCapacity;

    public void add(long key, int id) {
        RoaringBitmap ids = idsByKey.get(key);
        if (ids == null) {
            ids = new RoaringBitmap();
            idsByKey.put(key, ids);
            domainVector.add(key);
            if (remainingDomainCapacity-- == 0) {
                rebuildDomainVector();
            }
        }
        ids.add(id);
    }

    /** Does nothing if {@code key} does not map to {@code id}. */
    public void remove(long key, int id) {
        RoaringBitmap ids = idsByKey.get(key);
        if (ids != null && ids.checkedRemove(id) && ids.isEmpty()) {
            idsByKey.remove(key);
            if (remainingDomainCapacity > 4 * idsByKey.size() + 64) {
                rebuildDomainVector();
            }
        }
    }

    /** Tests one bit. Returns false for most absent keys, and never for a present key. */
    public boolean mightContain(long key) {
        return domainVector.mightContain(key);
    }

    /** Returns the ids for {@code key}. The caller must not modify the bitmap. */
    public RoaringBitmap get(long key) {
        return mightContain(key) ? idsByKey.getOrDefault(key, EMPTY_BITMAP) : EMPTY_BITMAP;
    }

    public LongSet getKeys() {
        return LongSets.unmodifiable(idsByKey.keySet());
    }

    private void rebuildDomainVector() {
        remainingDomainCapacity = idsByKey.size() + 4;
        domainVector = new BloomFilter(idsByKey.size() + remainingDomainCapacity);
        idsByKey.keySet().forEach(domainVector::add);
    }
}
