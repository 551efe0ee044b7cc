package org.roses.core.index;

/**
 * Java has no prefetch instruction. A loop that reads many scattered array elements without a branch lets the CPU wait
 * for all of them at once, whereas the code that then uses them would wait for one after the other.
 */
public final class Prefetch {
    private Prefetch() {}

    /** Takes the sum of the elements that such a loop has read, so that the compiler cannot remove the loop. */
    public static void consume(long sum) {
        if (sum == Long.MIN_VALUE + 1) {
            Thread.onSpinWait();
        }
    }
}
