package org.roses.server.http;

import org.roses.core.web.HttpException;
import org.roses.core.web.Response;

/**
 * Bounds the total size of the request bodies in memory. Only received bytes count, so a client that announces a body
 * and sends nothing holds nothing. Large bodies cannot use the last quarter, which keeps room for ordinary statements.
 * Thread-safe.
 */
final class UploadBudget {
    /** A body up to this size is never rejected. It is smaller than the headers that any connection may send. */
    private static final int EXEMPT_BYTES = 16 << 10;

    private static final int LARGE_BODY_BYTES = 1 << 20;

    private final long maxBytes;
    private long usedBytes;

    UploadBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /**
     * Throws a 503 error unless a body can grow from {@code oldSize} to {@code newSize}. A body that is alone can always
     * grow, because its route has its own limit.
     */
    synchronized void checkCapacity(long oldSize, long newSize) {
        long otherBytes = usedBytes - getCharge(oldSize);
        long limit = newSize > LARGE_BODY_BYTES ? maxBytes / 4 * 3 : maxBytes;
        if (newSize > EXEMPT_BYTES && otherBytes > 0 && otherBytes + newSize > limit) {
            throw new HttpException(Response.error(
                            503,
                            "Other uploads hold " + (otherBytes >> 10) + " KB of the server's upload budget of "
                                    + (limit >> 10) + " KB, so this request does not fit. Retry later.")
                    .withHeader("Retry-After", "5"));
        }
    }

    /** Records that a body has grown from {@code oldSize} to {@code newSize}, or throws like {@link #checkCapacity}. */
    synchronized void reserveBytes(long oldSize, long newSize) {
        checkCapacity(oldSize, newSize);
        usedBytes += getCharge(newSize) - getCharge(oldSize);
    }

    synchronized void releaseBody(long size) {
        usedBytes -= getCharge(size);
    }

    private static long getCharge(long size) {
        return size > EXEMPT_BYTES ? size : 0;
    }
}
