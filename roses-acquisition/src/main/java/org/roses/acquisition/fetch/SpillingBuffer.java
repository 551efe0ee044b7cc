package org.roses.acquisition.fetch;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.RosesException;
import org.roses.core.settings.ByteSizes;
import org.roses.core.settings.Setting;

/**
 * Buffers one response body. The bytes stay in memory while the {@link MemoryBudget} allows and otherwise spill to a
 * temporary file, so that many concurrent unbounded responses cannot exhaust the heap. Thread-safe.
 */
final class SpillingBuffer implements AutoCloseable {
    static final int CHUNK_SIZE = 1 << 16;

    /** A gzipped file may be gzipped again for transfer. */
    private static final int MAX_COMPRESSION_LAYERS = 2;

    private final MemoryBudget memoryBudget;
    private final int maxSize;
    private final List<byte[]> chunks = new ArrayList<>();
    private @Nullable FileChannel spillFile;
    private int inMemoryBytes;
    private int size;
    private boolean closed;
    private Runnable releaseAction = () -> {};

    SpillingBuffer(MemoryBudget memoryBudget, int maxSize) {
        this.memoryBudget = memoryBudget;
        this.maxSize = maxSize;
    }

    /** Throws if {@code additionalBytes} would make the size exceed {@code maxSize}. */
    void checkCapacity(long additionalBytes) {
        if (additionalBytes > maxSize - size) {
            throw new RosesException("the document is larger than " + ByteSizes.formatSize(maxSize) + " ("
                    + Setting.MAX_DOCUMENT_SIZE.key() + ")");
        }
    }

    synchronized void write(byte[] chunk) {
        checkCapacity(chunk.length);
        if (closed) {
            throw new CancellationException();
        }
        size += chunk.length;
        if (spillFile == null && memoryBudget.tryReserveBuffer(chunk.length)) {
            chunks.add(chunk);
            inMemoryBytes += chunk.length;
            return;
        }
        try {
            if (spillFile == null) {
                spillFile = FileChannel.open(
                        Files.createTempFile("roses", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            for (ByteBuffer buffer = ByteBuffer.wrap(chunk); buffer.hasRemaining(); ) {
                spillFile.write(buffer);
            }
        } catch (IOException failure) {
            throw createTempFileException(failure);
        }
    }

    void writeAll(InputStream input) throws IOException {
        for (byte[] chunk = input.readNBytes(CHUNK_SIZE); chunk.length > 0; chunk = input.readNBytes(CHUNK_SIZE)) {
            write(chunk);
        }
    }

    /**
     * Returns the decompressed document, after waiting for the memory to parse it. That memory stays reserved until the
     * buffer is closed.
     */
    synchronized byte[] readDocument(String contentEncoding) {
        return readDocument(contentEncoding, MAX_COMPRESSION_LAYERS);
    }

    private byte[] readDocument(String contentEncoding, int remainingLayers) {
        try {
            Optional<ContentEncoding> encoding = ContentEncoding.detectEncoding(
                    openStream().readNBytes(ContentEncoding.MAGIC_LENGTH), contentEncoding);
            if (encoding.isPresent() && remainingLayers > 0) {
                SpillingBuffer decompressed = new SpillingBuffer(memoryBudget, maxSize);
                releaseAction = decompressed::close;
                encoding.get().decompressBody(openStream(), decompressed);
                return decompressed.readDocument("", remainingLayers - 1);
            }
            releaseAction = memoryBudget.reserveParseMemory(size, size < 4 * CHUNK_SIZE ? 0 : estimateNodeCount());
            byte[] document = new byte[size];
            openStream().readNBytes(document, 0, size);
            return document;
        } catch (IOException failure) {
            throw createTempFileException(failure);
        }
    }

    /** Estimates the number of nodes that a parser would create. */
    private int estimateNodeCount() throws IOException {
        InputStream input = openStream();
        int markupCount = 0;
        int commaCount = 0;
        for (byte[] chunk = input.readNBytes(CHUNK_SIZE); chunk.length > 0; chunk = input.readNBytes(CHUNK_SIZE)) {
            for (byte value : chunk) {
                markupCount += value == '<' || value == '=' ? 1 : 0;
                commaCount += value == ',' ? 1 : 0;
            }
        }
        return Math.max(markupCount, commaCount);
    }

    /** The caller must not close the stream, because that would delete the spill file. */
    private InputStream openStream() throws IOException {
        List<InputStream> streams = new ArrayList<>(Lists.map(chunks, ByteArrayInputStream::new));
        if (spillFile != null) {
            streams.add(new FilterInputStream(Channels.newInputStream(spillFile.position(0))) {
                @Override
                public void close() {}
            });
        }
        return new SequenceInputStream(Collections.enumeration(streams));
    }

    @Override
    public synchronized void close() {
        closed = true;
        chunks.clear();
        memoryBudget.releaseBuffer(inMemoryBytes);
        inMemoryBytes = 0;
        releaseAction.run();
        releaseAction = () -> {};
        try {
            if (spillFile != null) {
                spillFile.close();
            }
        } catch (IOException failure) {
            throw createTempFileException(failure);
        }
    }

    private static RosesException createTempFileException(IOException failure) {
        return new RosesException("a temporary file could not be used: " + RosesException.getReason(failure), failure);
    }
}
