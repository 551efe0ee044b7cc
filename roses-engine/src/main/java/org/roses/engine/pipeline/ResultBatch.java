package org.roses.engine.pipeline;

import java.util.List;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;

/** Evaluated items with the result sets that they belong to, in stream order. */
public record ResultBatch(List<Entry> entries) {
    public record Entry(StreamItem item, ChangeKind kind, MatchResult matches) {}
}
