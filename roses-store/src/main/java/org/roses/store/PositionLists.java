package org.roses.store;

import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.roses.core.item.StreamPosition;

/** A list of positions for each result set, without an object for any list or element. Not thread-safe. */
final class PositionLists {
    private static final int BLOCK_LENGTH = 8;
    private static final int NONE = -1;

    private final List<StreamPosition> positions = new ArrayList<>();
    // A block has the offset of the last element of its list's previous block, or NONE, and then the elements. An
    // element is an index in `positions`, or NONE if it was removed.
    private final IntArrayList blocks = new IntArrayList();
    private final Int2IntOpenHashMap lastOffsetByResultSet = new Int2IntOpenHashMap();

    PositionLists() {
        lastOffsetByResultSet.defaultReturnValue(NONE);
    }

    void add(StreamPosition position, IntList resultSetIds) {
        for (int index = 0; index < resultSetIds.size(); index++) {
            int offset = lastOffsetByResultSet.addTo(resultSetIds.getInt(index), 1) + 1;
            if (offset % BLOCK_LENGTH == 0) {
                blocks.add(offset - 1);
                offset = blocks.size();
                while (blocks.size() % BLOCK_LENGTH != 0) {
                    blocks.add(NONE);
                }
                lastOffsetByResultSet.put(resultSetIds.getInt(index), offset);
            }
            blocks.set(offset, positions.size());
        }
        positions.add(position);
    }

    /** Removes the last occurrence of {@code position}, if any. */
    void remove(StreamPosition position, int resultSetId) {
        for (int offset = lastOffsetByResultSet.get(resultSetId); offset != NONE; offset = getPreviousOffset(offset)) {
            if (blocks.getInt(offset) != NONE
                    && positions.get(blocks.getInt(offset)).equals(position)) {
                blocks.set(offset, NONE);
                return;
            }
        }
    }

    void removeAll(int resultSetId) {
        lastOffsetByResultSet.remove(resultSetId);
    }

    /** Returns a copy of a list, in insertion order. */
    List<StreamPosition> getPositions(int resultSetId) {
        List<StreamPosition> list = new ArrayList<>();
        for (int offset = lastOffsetByResultSet.get(resultSetId); offset != NONE; offset = getPreviousOffset(offset)) {
            if (blocks.getInt(offset) != NONE) {
                list.add(positions.get(blocks.getInt(offset)));
            }
        }
        Collections.reverse(list);
        return list;
    }

    /** Returns the ids of the result sets that have a list, in ascending order. */
    int[] getResultSetIds() {
        return lastOffsetByResultSet.keySet().intStream().sorted().toArray();
    }

    void clear() {
        positions.clear();
        blocks.clear();
        lastOffsetByResultSet.clear();
    }

    private int getPreviousOffset(int offset) {
        return offset % BLOCK_LENGTH == 1 ? blocks.getInt(offset - 1) : offset - 1;
    }
}
