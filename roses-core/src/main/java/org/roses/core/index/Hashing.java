package org.roses.core.index;

/** Computes capacities and initial slots for open-addressing hash tables. */
public final class Hashing {
    private Hashing() {}

    /** Returns a power of two that gives a load factor of at most 0.5. */
    public static int computeCapacity(int entryCount) {
        return Integer.highestOneBit(Math.max(1, 2 * entryCount - 1)) << 1;
    }

    public static int computeShift(int capacity) {
        return Long.numberOfLeadingZeros(capacity) + 1;
    }

    /** Fibonacci hashing: uses the high bits of the product, which are the best distributed. */
    public static int computeSlot(long key, int shift) {
        return (int) ((key * 0x9E3779B97F4A7C15L) >>> shift);
    }
}
