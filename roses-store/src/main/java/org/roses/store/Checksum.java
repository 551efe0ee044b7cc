package org.roses.store;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The last four bytes of each blob of derived data: the CRC-32C of the payload, XORed with the hash of an id of the
 * segment or chunk that owns the blob.
 */
final class Checksum {
    private Checksum() {}

    static byte[] append(long ownerId, byte[] payload) {
        return ByteBuffer.allocate(payload.length + Integer.BYTES)
                .put(payload)
                .putInt(compute(ownerId, payload))
                .array();
    }

    /** Returns the payload of {@code blob}, or empty if its checksum is wrong. */
    static Optional<byte[]> findPayload(long ownerId, byte @Nullable [] blob) {
        if (blob == null || blob.length < Integer.BYTES) {
            return Optional.empty();
        }
        int storedChecksum = ByteBuffer.wrap(blob).getInt(blob.length - Integer.BYTES);
        return Optional.of(Arrays.copyOf(blob, blob.length - Integer.BYTES))
                .filter(payload -> compute(ownerId, payload) == storedChecksum);
    }

    /** Returns the payload of {@code blob}, or throws {@link DamagedDataException}. */
    static byte[] verify(long ownerId, byte @Nullable [] blob) {
        return findPayload(ownerId, blob).orElseThrow(() -> new DamagedDataException("a blob has a wrong checksum"));
    }

    private static int compute(long ownerId, byte[] payload) {
        CRC32C crc = new CRC32C();
        crc.update(payload);
        return (int) crc.getValue() ^ Long.hashCode(ownerId);
    }
}
