package org.roses.engine.read;

import java.util.stream.IntStream;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;

/** Includes in each OPML list the items that its former members had when they left it. Thread-safe. */
public final class BackfillItemReader extends SqliteItemReader {
    private final SqliteItemReader original;
    private final ListMemberships memberships;

    BackfillItemReader(SqliteItemReader original, ListMemberships memberships) {
        super(original);
        this.original = original;
        this.memberships = memberships;
    }

    public ListMemberships getMemberships() {
        return memberships;
    }

    @Override
    public StreamItem readItem(StreamPosition position) {
        return original.readItem(position);
    }

    @Override
    public Source getItemSource(StreamPosition position) {
        return memberships.getItemSource(position);
    }

    @Override
    public IntStream getSourceIds(Location input) {
        return memberships.getSourceIds(input);
    }
}
