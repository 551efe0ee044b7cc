package org.roses.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Reads the encoding of {@link BinaryWriter}. */
final class BinaryReader {
    private final byte[] bytes;
    private int offset;

    BinaryReader(byte[] bytes) {
        this.bytes = bytes;
    }

    boolean hasRemaining() {
        return offset < bytes.length;
    }

    /** Skips {@code expected} if the input continues with it, and returns whether it does. */
    boolean trySkip(byte[] expected) {
        int end = Math.min(bytes.length, offset + expected.length);
        boolean isPresent = Arrays.equals(bytes, offset, end, expected, 0, expected.length);
        offset = isPresent ? end : offset;
        return isPresent;
    }

    long readUnsigned() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte currentByte = bytes[offset++];
            value |= (currentByte & 0x7FL) << shift;
            if (currentByte >= 0) {
                return value;
            }
        }
    }

    int readUnsignedInt() {
        return Math.toIntExact(readUnsigned());
    }

    long readSigned() {
        long zigzag = readUnsigned();
        return zigzag >>> 1 ^ -(zigzag & 1);
    }

    String readString() {
        int length = readUnsignedInt();
        offset += length;
        return new String(bytes, offset - length, length, UTF_8);
    }

    byte[] readByteArray() {
        int length = readUnsignedInt();
        offset += length;
        return Arrays.copyOfRange(bytes, offset - length, offset);
    }

    /** Returns a view of the underlying array, without copying. */
    ByteBuffer readBytes() {
        int length = readUnsignedInt();
        offset += length;
        return ByteBuffer.wrap(bytes, offset - length, length);
    }

    <T> List<T> readList(Supplier<T> elementReader) {
        int size = readUnsignedInt();
        List<T> elements = new ArrayList<>(size);
        for (int index = 0; index < size; index++) {
            elements.add(elementReader.get());
        }
        return List.copyOf(elements);
    }
}
