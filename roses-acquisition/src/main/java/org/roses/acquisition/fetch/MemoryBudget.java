package org.roses.acquisition.fetch;

import java.util.concurrent.Semaphore;
import org.roses.core.MemoryLimits;
import org.roses.core.RosesException;

/** Divides the heap among the documents that are being downloaded or parsed. Thread-safe. */
final class MemoryBudget {
    private static final int MAX_BUFFERED_BYTES = 16 << 20;

    // Peak memory of parsing: copies of the text, and a tree node for each tag, attribute or JSON value.
    private static final int HEAP_BYTES_PER_BYTE = 4;
    private static final int HEAP_BYTES_PER_NODE = 100;

    private final long maxHeapBytes;
    private final int parseBudgetKilobytes;
    private final Semaphore bufferPermits = new Semaphore(MAX_BUFFERED_BYTES);
    private final Semaphore parsePermits;

    MemoryBudget(long maxHeapBytes) {
        this.maxHeapBytes = maxHeapBytes;
        this.parseBudgetKilobytes = (int) (Math.min(MemoryLimits.PARSING_BYTES, maxHeapBytes / 3) >> 10);
        this.parsePermits = new Semaphore(parseBudgetKilobytes, true);
    }

    /**
     * Tries to reserve {@code byteCount} bytes of buffer memory. On success, the caller must
     * {@link #releaseBuffer release} them.
     */
    boolean tryReserveBuffer(int byteCount) {
        return bufferPermits.tryAcquire(byteCount);
    }

    void releaseBuffer(int byteCount) {
        bufferPermits.release(byteCount);
    }

    /**
     * Blocks until there is enough memory to parse a document, and returns the action that releases the reservation.
     */
    Runnable reserveParseMemory(int byteCount, int nodeCount) {
        long requiredBytes = (long) HEAP_BYTES_PER_BYTE * byteCount + (long) HEAP_BYTES_PER_NODE * nodeCount;
        if (requiredBytes > maxHeapBytes / 3 * 2) {
            throw new RosesException("the document is too large for this heap: parsing requires about "
                    + (requiredBytes >> 20) + " MB (raise -Xmx in JAVA_OPTS)");
        }
        int permitCount = (int) Math.min(parseBudgetKilobytes, requiredBytes >> 10);
        parsePermits.acquireUninterruptibly(permitCount);
        return () -> parsePermits.release(permitCount);
    }
}
