package org.roses.server.http;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Collects a request body in blocks, which count against the {@link UploadBudget}. Not thread-safe. */
final class RequestBody {
    private static final int BLOCK_SIZE = 16 << 10;

    private final UploadBudget budget;
    private final List<byte[]> blocks = new ArrayList<>();
    private int size;

    RequestBody(UploadBudget budget) {
        this.budget = budget;
    }

    int size() {
        return size;
    }

    /** Throws an {@code HttpException} if the budget has no room for {@code content}. */
    void appendContent(ByteBuf content) {
        budget.reserveBytes(size, (long) size + content.readableBytes());
        while (content.isReadable()) {
            int offset = size % BLOCK_SIZE;
            if (offset == 0) {
                blocks.add(new byte[BLOCK_SIZE]);
            }
            int length = Math.min(BLOCK_SIZE - offset, content.readableBytes());
            content.readBytes(blocks.getLast(), offset, length);
            size += length;
        }
    }

    /** Returns the complete body, which counts against the budget until {@link #releaseMemory} is called. */
    byte[] takeBytes() {
        ByteBuffer bytes = ByteBuffer.allocate(size);
        blocks.forEach(block -> bytes.put(block, 0, Math.min(BLOCK_SIZE, bytes.remaining())));
        blocks.clear();
        return bytes.array();
    }

    void releaseMemory() {
        budget.releaseBody(size);
        blocks.clear();
        size = 0;
    }
}
