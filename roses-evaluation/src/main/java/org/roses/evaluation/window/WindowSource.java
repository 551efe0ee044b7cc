package org.roses.evaluation.window;

import java.util.Optional;
import java.util.stream.Stream;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;

/** Supplies the stored items that a window does not have in memory. */
public interface WindowSource {
    /** Returns the current time, which determines the range that a window loads on first use. */
    long getCurrentTimeMillis();

    /** Lazily reads the stream's stored items between the bounds of {@code range}, newest first. */
    Stream<AnalysedItem> readItems(PositionRange range);

    /** Returns whether {@link #findItem} can read the window's version of an item. Does not block. */
    default boolean isStored(StreamPosition position) {
        return false;
    }

    /** Reads an item for which {@link #isStored} was true. Returns empty if it has been deleted since. */
    default Optional<AnalysedItem> findItem(StreamPosition position) {
        return Optional.empty();
    }
}
