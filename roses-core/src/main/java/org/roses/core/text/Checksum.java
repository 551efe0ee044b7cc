package org.roses.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * A fast 64-bit hash that is stable across releases: two concatenated CRCs, which processors compute in hardware. It
 * distinguishes texts from one publisher. Use {@link Fingerprint} where another party could exploit a collision.
 */
public final class Checksum {
    private final CRC32 high = new CRC32();
    private final CRC32C low = new CRC32C();

    private Checksum() {}

    /** Returns 0 for an empty {@code text}. */
    public static long of(String text) {
        return ofParts(text.getBytes(UTF_8));
    }

    /** Returns the checksum of the concatenation of {@code parts}. */
    public static long ofParts(byte[]... parts) {
        Checksum checksum = new Checksum();
        for (byte[] part : parts) {
            checksum.addRange(part, 0, part.length);
        }
        return checksum.getValue();
    }

    public static long ofRange(byte[] bytes, int start, int end) {
        return new Checksum().addRange(bytes, start, end).getValue();
    }

    private Checksum addRange(byte[] bytes, int start, int end) {
        high.update(bytes, start, end - start);
        low.update(bytes, start, end - start);
        return this;
    }

    private long getValue() {
        return high.getValue() << 32 | low.getValue();
    }

    /** Combines a sequence of hashes into one hash. */
    public static long combine(long... hashes) {
        long hash = hashes.length;
        for (long value : hashes) {
            hash = (hash ^ value) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 29;
        }
        return hash;
    }
}
