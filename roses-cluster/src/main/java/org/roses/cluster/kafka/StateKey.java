package org.roses.cluster.kafka;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.utils.Bytes;
import org.roses.core.item.StreamPosition;

/**
 * An immutable state store key whose byte order matches the order of its components. The first byte identifies the type
 * of the value.
 */
public record StateKey(Bytes bytes) implements Comparable<StateKey> {
    private static final int POSITION_BYTES = 3 * Long.BYTES + Integer.BYTES;

    public static StateKey of(char prefix) {
        return new StateKey(Bytes.wrap(new byte[] {(byte) prefix}));
    }

    public StateKey appendInt(int value) {
        return appendBytes(ByteBuffer.allocate(Integer.BYTES)
                .putInt(value ^ Integer.MIN_VALUE)
                .array());
    }

    public StateKey appendLong(long value) {
        return appendBytes(
                ByteBuffer.allocate(Long.BYTES).putLong(value ^ Long.MIN_VALUE).array());
    }

    public StateKey appendPosition(StreamPosition position) {
        return appendLong(position.timestamp())
                .appendLong(position.date())
                .appendInt(position.sourceId())
                .appendLong(position.itemId());
    }

    StateKey appendKey(StateKey other) {
        return appendBytes(other.bytes.get());
    }

    /** Returns a key that sorts after every key with this prefix. */
    public StateKey getUpperBound() {
        byte[] suffix = new byte[Byte.MAX_VALUE];
        Arrays.fill(suffix, (byte) -1);
        return appendBytes(suffix);
    }

    /** Decodes the int that follows the prefix byte. */
    public int readFirstInt() {
        return ByteBuffer.wrap(bytes.get()).getInt(1) ^ Integer.MIN_VALUE;
    }

    /** Decodes the stream position at the end of this key. */
    public StreamPosition readTrailingPosition() {
        ByteBuffer input = ByteBuffer.wrap(bytes.get()).position(bytes.get().length - POSITION_BYTES);
        return new StreamPosition(
                input.getLong() ^ Long.MIN_VALUE,
                input.getLong() ^ Long.MIN_VALUE,
                input.getInt() ^ Integer.MIN_VALUE,
                input.getLong() ^ Long.MIN_VALUE);
    }

    /** Decodes the long that starts at byte {@code index}. */
    public long readLong(int index) {
        return ByteBuffer.wrap(bytes.get()).getLong(index) ^ Long.MIN_VALUE;
    }

    @Override
    public int compareTo(StateKey other) {
        return bytes.compareTo(other.bytes);
    }

    private StateKey appendBytes(byte[] suffix) {
        byte[] result = Arrays.copyOf(bytes.get(), bytes.get().length + suffix.length);
        System.arraycopy(suffix, 0, result, bytes.get().length, suffix.length);
        return new StateKey(Bytes.wrap(result));
    }
}
