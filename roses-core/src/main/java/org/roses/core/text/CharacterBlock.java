package org.roses.core.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Finds the words among 64 characters without a branch for each character, which would be mispredicted at the end of
 * almost every word. Not thread-safe.
 */
final class CharacterBlock {
    static final int LENGTH = Long.SIZE;

    private static final VarHandle LONG_VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final long HIGH_BITS = 0x8080808080808080L;
    // For each character: itself for an ASCII letter or digit, 0 for any other ASCII character, otherwise 0x80.
    private static final byte[] CODES = new byte[Character.MAX_VALUE + 1];

    static {
        Arrays.fill(CODES, 128, CODES.length, (byte) 0x80);
        for (char ascii = 0; ascii < 128; ascii++) {
            CODES[ascii] = Characters.isAsciiLetterOrDigit(ascii) ? (byte) ascii : 0;
        }
    }

    // One code for each character, and padding so that eight codes can be read as a long at any offset.
    private final byte[] codes = new byte[LENGTH + Long.BYTES];

    /**
     * Loads {@code length} characters, at most {@link #LENGTH}. Returns a mask whose bit n is set if character n is a
     * letter, a digit or not ASCII.
     */
    long load(char[] chars, int start, int length) {
        for (int index = 0; index < length; index++) {
            codes[index] = CODES[chars[start + index]];
        }
        long mask = 0;
        for (int offset = 0; offset < length; offset += Long.BYTES) {
            long bytes = (long) LONG_VIEW.get(codes, offset);
            long nonZeroBits = (((bytes & ~HIGH_BITS) + ~HIGH_BITS) | bytes) & HIGH_BITS;
            // The multiplication gathers one bit of each byte in the top byte, in reverse order.
            mask |= (((nonZeroBits >>> 7) * 0x8040201008040201L) >>> 56) << offset;
        }
        return mask & (-1L >>> (LENGTH - length));
    }

    /**
     * Returns the positive {@link TokenizedText#computeKey key} of {@code length} characters whose bits are set, or 0 if
     * they have none.
     */
    long packKey(int offset, int length) {
        long bytes = (long) LONG_VIEW.get(codes, offset) >>> (Long.SIZE - Byte.SIZE * Math.min(length, Long.BYTES));
        long key = (bytes & 0x7F007F007F007F00L) >>> 1 | (bytes & 0x007F007F007F007FL);
        key = (key & 0x3FFF00003FFF0000L) >>> 2 | (key & 0x00003FFF00003FFFL);
        key = (key & 0x0FFFFFFF00000000L) >>> 4 | (key & 0x000000000FFFFFFFL);
        if (length <= Long.BYTES) {
            return (bytes & HIGH_BITS) == 0 ? key : 0;
        }
        byte lastCode = codes[offset + Long.BYTES];
        return length <= TokenizedText.MAX_PACKED_LENGTH && (bytes & HIGH_BITS) == 0 && lastCode > 0
                ? key << 7 | lastCode
                : 0;
    }
}
