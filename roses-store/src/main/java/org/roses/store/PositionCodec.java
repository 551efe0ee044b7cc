package org.roses.store;

import java.util.ArrayList;
import java.util.List;
import org.roses.core.item.StreamPosition;

/**
 * The binary encodings of a list of positions. Each position is four integers: the timestamp delta from the previous
 * position, the date, the source id, and the item id delta from the previous position.
 */
enum PositionCodec {
    /** The date is relative to the timestamp. */
    PLAIN,
    /**
     * If the date is whole seconds, it is the seconds since the previous such date; otherwise it is as in {@link #PLAIN}.
     * The lowest bit tells which.
     */
    CHUNK;

    byte[] write(List<StreamPosition> positions) {
        BinaryWriter writer = new BinaryWriter();
        StreamPosition previous = new StreamPosition(0, 0, 0, 0);
        long previousSeconds = 0;
        for (StreamPosition position : positions) {
            writer.writeSigned(position.timestamp() - previous.timestamp());
            if (this == CHUNK && position.date() % 1_000 == 0) {
                writer.writeSigned((position.date() / 1_000 - previousSeconds) << 1 | 1);
                previousSeconds = position.date() / 1_000;
            } else {
                writer.writeSigned((position.date() - position.timestamp()) << (this == CHUNK ? 1 : 0));
            }
            writer.writeUnsigned(position.sourceId());
            writer.writeSigned(position.itemId() - previous.itemId());
            previous = position;
        }
        return writer.toBytes();
    }

    List<StreamPosition> read(byte[] encoded) {
        List<StreamPosition> positions = new ArrayList<>();
        StreamPosition position = new StreamPosition(0, 0, 0, 0);
        long seconds = 0;
        for (BinaryReader reader = new BinaryReader(encoded); reader.hasRemaining(); ) {
            long timestamp = position.timestamp() + reader.readSigned();
            long encodedDate = reader.readSigned();
            boolean isWholeSeconds = this == CHUNK && (encodedDate & 1) != 0;
            long dateDelta = this == CHUNK ? encodedDate >> 1 : encodedDate;
            seconds += isWholeSeconds ? dateDelta : 0;
            position = new StreamPosition(
                    timestamp,
                    isWholeSeconds ? 1_000 * seconds : timestamp + dateDelta,
                    reader.readUnsignedInt(),
                    position.itemId() + reader.readSigned());
            positions.add(position);
        }
        return positions;
    }
}
