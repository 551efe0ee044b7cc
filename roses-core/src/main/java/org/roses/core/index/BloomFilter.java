package org.roses.core.index;

/** A Bloom filter with one bit per hash, small enough to fit in the CPU cache. */
public final class BloomFilter {
    private static final int BITS_PER_ENTRY = 16;
    private static final int MAX_BITS = 1 << 26;

    private final long[] bits;
    private final int shift;

    public BloomFilter(int expectedEntries) {
        int capacity = Hashing.computeCapacity(
                (int) Math.min(MAX_BITS, Math.max(64L, (long) expectedEntries * BITS_PER_ENTRY)));
        this.bits = new long[capacity / 64];
        this.shift = Hashing.computeShift(capacity);
    }

    public void add(long hash) {
        int bitIndex = Hashing.computeSlot(hash, shift);
        bits[bitIndex >>> 6] |= 1L << bitIndex;
    }

    public boolean mightContain(long hash) {
        return getBit(hash) != 0;
    }

    /** Returns 1 if {@link #mightContain} is true and otherwise 0, for loops that avoid branches. */
    public long getBit(long hash) {
        int bitIndex = Hashing.computeSlot(hash, shift);
        return bits[bitIndex >>> 6] >>> bitIndex & 1;
    }
}
