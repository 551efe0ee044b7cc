package org.roses.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.UUID;

/** A hash of a sequence of values that is stable across machines and releases, so it can be stored. */
public final class Fingerprint {
    private final MessageDigest digest = createSha256Digest();
    private final ByteBuffer numberBuffer = ByteBuffer.allocate(Long.BYTES);

    public static MessageDigest createSha256Digest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException exception) {
            throw new AssertionError("Every JVM has SHA-256", exception);
        }
    }

    public static long of(String text) {
        return new Fingerprint().add(text).toLong();
    }

    public Fingerprint add(String text) {
        return add(text.getBytes(UTF_8));
    }

    public Fingerprint add(byte[] bytes) {
        add(bytes.length);
        digest.update(bytes);
        return this;
    }

    public Fingerprint add(long number) {
        digest.update(numberBuffer.putLong(0, number).array());
        return this;
    }

    /** Returns the hash, and resets this fingerprint to the empty sequence. */
    public long toLong() {
        return ByteBuffer.wrap(digest.digest()).getLong();
    }

    /** The hash as the URN of a name-based UUID (RFC 9562, version 8). */
    public String toUrn() {
        ByteBuffer bits = ByteBuffer.wrap(digest.digest());
        long high = (bits.getLong() & ~0xF000L) | 0x8000L;
        long low = (bits.getLong() >>> 2) | Long.MIN_VALUE;
        return "urn:uuid:" + new UUID(high, low);
    }
}
