package org.roses.evaluation.operator;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roses.core.Lists;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.item.StreamPosition;

/** An item and its matches in each join that it has probed, which all feeds that share the join reuse. */
public final class ProbeCache {
    final Map<SharedJoin, Matches> matchesByJoin = new HashMap<>();

    private final AnalysedItem item;

    /** The window items that one probe found and their positions, newest first. */
    record Matches(List<AnalysedItem> items, List<StreamPosition> positions) {
        private static final Matches NONE = new Matches(List.of(), List.of());

        static Matches of(List<AnalysedItem> items) {
            return items.isEmpty()
                    ? NONE
                    : new Matches(
                            items,
                            Lists.map(items, match -> match.getStreamItem().position()));
        }
    }

    public ProbeCache(AnalysedItem item) {
        this.item = item;
    }

    public AnalysedItem getItem() {
        return item;
    }
}
