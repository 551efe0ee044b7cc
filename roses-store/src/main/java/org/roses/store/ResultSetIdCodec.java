package org.roses.store;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;

/** The binary encoding of result set ids: sorted and delta-encoded. */
final class ResultSetIdCodec {
    private ResultSetIdCodec() {}

    static byte[] write(int[] sortedIds) {
        BinaryWriter writer = new BinaryWriter();
        int previousId = 0;
        for (int resultSetId : sortedIds) {
            writer.writeUnsigned(resultSetId - previousId);
            previousId = resultSetId;
        }
        return writer.toBytes();
    }

    static IntList read(byte[] encoded) {
        IntList resultSetIds = new IntArrayList();
        int resultSetId = 0;
        for (BinaryReader reader = new BinaryReader(encoded); reader.hasRemaining(); ) {
            resultSetId += reader.readUnsignedInt();
            resultSetIds.add(resultSetId);
        }
        return resultSetIds;
    }
}
