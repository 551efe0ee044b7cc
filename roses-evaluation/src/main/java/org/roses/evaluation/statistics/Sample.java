package org.roses.evaluation.statistics;

import java.util.List;
import java.util.stream.IntStream;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Source;

/** Recent items, oldest first. */
public record Sample(List<Entry> items) {
    public static final Sample EMPTY = new Sample(List.of());

    /** A sampled item and its source. */
    public record Entry(Source source, StreamItem streamItem) {
        public AnalysedItem toAnalysedItem() {
            return new AnalysedItem(streamItem, source);
        }
    }

    /**
     * Returns every eighth item if {@code heldOut}, otherwise the remaining items, so that a plan can be validated on
     * items that it was not built from.
     */
    public Sample selectSplit(boolean heldOut) {
        return new Sample(IntStream.range(0, items.size())
                .filter(index -> (index % 8 == 7) == heldOut)
                .mapToObj(items::get)
                .toList());
    }
}
