package org.roses.store;

import java.nio.ByteBuffer;
import java.util.BitSet;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.index.WordIndex;

/** The binary encoding of a posting's entries: their count, then the gaps between them or, if they are many, a bit set. */
final class EntryListCodec {
    // From this count, the bit set of a full segment is no larger than the gaps.
    private static final int MIN_BIT_SET_COUNT = 2_048;

    private EntryListCodec() {}

    static byte[] write(char[] ascendingEntries) {
        BinaryWriter writer = new BinaryWriter();
        writer.writeUnsigned(ascendingEntries.length);
        if (ascendingEntries.length >= MIN_BIT_SET_COUNT) {
            BitSet bits = new BitSet();
            for (char entry : ascendingEntries) {
                bits.set(entry);
            }
            writer.writeBytes(bits.toByteArray());
        } else {
            for (int index = 0; index < ascendingEntries.length; index++) {
                writer.writeUnsigned(ascendingEntries[index] - (index == 0 ? 0 : ascendingEntries[index - 1]));
            }
        }
        return writer.toBytes();
    }

    static RoaringBitmap read(ByteBuffer encoded) {
        byte[] bytes = new byte[encoded.remaining()];
        encoded.get(bytes);
        BinaryReader reader = new BinaryReader(bytes);
        int count = reader.readUnsignedInt();
        if (count >= MIN_BIT_SET_COUNT) {
            return BitSetUtil.bitmapOf(BitSet.valueOf(reader.readBytes()));
        }
        char[] entries = new char[count];
        for (int index = 0, entry = 0; index < count; index++) {
            entry += reader.readUnsignedInt();
            entries[index] = (char) entry;
        }
        return WordIndex.toBitmap(entries);
    }
}
