package org.roses.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Writes integers as LEB128 varints, and strings and lists with a length prefix. */
final class BinaryWriter {
    private static final int MAX_VARINT_BYTES = 10;

    private byte[] buffer = new byte[256];
    private int size;

    void writeUnsigned(long value) {
        ensureCapacity(MAX_VARINT_BYTES);
        long remainingBits = value;
        for (; (remainingBits & ~0x7FL) != 0; remainingBits >>>= 7) {
            buffer[size++] = (byte) (remainingBits | 0x80);
        }
        buffer[size++] = (byte) remainingBits;
    }

    /** Uses zigzag encoding: 0, -1, 1, -2 become 0, 1, 2, 3. */
    void writeSigned(long value) {
        writeUnsigned(value << 1 ^ value >> 63);
    }

    void writeString(String text) {
        writeBytes(text.getBytes(UTF_8));
    }

    void writeBytes(byte[] encoded) {
        writeUnsigned(encoded.length);
        writeRawBytes(encoded);
    }

    /** Writes {@code encoded} without its length. */
    void writeRawBytes(byte[] encoded) {
        ensureCapacity(encoded.length);
        System.arraycopy(encoded, 0, buffer, size, encoded.length);
        size += encoded.length;
    }

    <T> void writeList(List<T> elements, Consumer<T> elementWriter) {
        writeUnsigned(elements.size());
        elements.forEach(elementWriter);
    }

    int size() {
        return size;
    }

    byte[] toBytes() {
        return Arrays.copyOf(buffer, size);
    }

    private void ensureCapacity(int additionalBytes) {
        if (size + additionalBytes > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(2 * buffer.length, size + additionalBytes + 128));
        }
    }
}
