package org.roses.store;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Compresses with Zstandard. Its contexts are pooled, because creating one costs more than a typical item. Thread-safe. */
final class ZstdCodec {
    private static final int LEVEL = 1;
    private static final Queue<ZstdCompressCtx> IDLE_COMPRESSORS = new ConcurrentLinkedQueue<>();
    private static final Queue<ZstdDecompressCtx> IDLE_DECOMPRESSORS = new ConcurrentLinkedQueue<>();

    private ZstdCodec() {}

    static byte[] compress(byte[] bytes) {
        ZstdCompressCtx context = Objects.requireNonNullElseGet(
                IDLE_COMPRESSORS.poll(),
                () -> new ZstdCompressCtx().setLevel(LEVEL).setChecksum(true));
        try {
            return context.compress(bytes);
        } finally {
            IDLE_COMPRESSORS.add(context);
        }
    }

    /** Decompresses {@code bytes} from {@code offset}, and verifies the checksum. */
    static byte[] decompress(byte[] bytes, int offset) {
        ZstdDecompressCtx context = Objects.requireNonNullElseGet(IDLE_DECOMPRESSORS.poll(), ZstdDecompressCtx::new);
        try {
            int length = bytes.length - offset;
            return context.decompress(
                    bytes, offset, length, Math.toIntExact(Zstd.getFrameContentSize(bytes, offset, length)));
        } finally {
            IDLE_DECOMPRESSORS.add(context);
        }
    }
}
