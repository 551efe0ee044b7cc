package org.roses.acquisition.fetch;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.brotli.dec.BrotliInputStream;
import org.roses.core.RosesException;

/** The supported compression formats of documents. */
enum ContentEncoding {
    GZIP,
    BROTLI,
    ZSTD,
    ZLIB,
    RAW_DEFLATE;

    static final int MAGIC_LENGTH = 4;

    static final String ACCEPT_ENCODING = "gzip, br";

    /**
     * Detects gzip and zstd from {@code magicBytes} only, because headers often misreport them. Unknown tokens in
     * {@code contentEncoding}, such as a charset, are ignored.
     */
    static Optional<ContentEncoding> detectEncoding(byte[] magicBytes, String contentEncoding) {
        int magic = ByteBuffer.wrap(Arrays.copyOf(magicBytes, MAGIC_LENGTH)).getInt();
        if (magic >>> 16 == 0x1F8B) {
            return Optional.of(GZIP);
        }
        // A zstd stream starts with a data frame or a skippable frame (RFC 8878, section 3.1).
        if (magic == 0x28B52FFD || (magic & 0xF0FFFFFF) == 0x502A4D18) {
            return Optional.of(ZSTD);
        }
        List<String> tokens = List.of(contentEncoding.toLowerCase(Locale.ROOT).split("[,\\s]+"));
        // Servers send "deflate" with or without the zlib header (RFC 1950, section 2.2).
        boolean hasZlibHeader = (magic >>> 24 & 0x8F) == 8 && (magic >>> 16) % 31 == 0;
        return tokens.contains("br")
                ? Optional.of(BROTLI)
                : Optional.of(hasZlibHeader ? ZLIB : RAW_DEFLATE).filter(_ -> tokens.contains("deflate"));
    }

    void decompressBody(InputStream compressed, SpillingBuffer output) {
        try (InputStream decompressed = switch (this) {
            case GZIP -> new GZIPInputStream(compressed, SpillingBuffer.CHUNK_SIZE);
            case BROTLI -> new BrotliInputStream(compressed);
            case ZSTD -> new ZstdInputStreamNoFinalizer(compressed);
            case ZLIB -> new InflaterInputStream(compressed);
            case RAW_DEFLATE ->
                new InflaterInputStream(compressed, new Inflater(true)) {
                    @Override
                    public void close() {
                        inf.end();
                    }
                };
        }) {
            output.writeAll(decompressed);
        } catch (IOException exception) {
            throw new RosesException("the compressed document is corrupt or truncated", exception);
        } catch (LinkageError error) {
            throw new RosesException(
                    "the zstd library could not be loaded; java.io.tmpdir must be writable and not noexec", error);
        }
    }
}
