package org.roses.evaluation.retrieval;

import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.roses.core.algebra.Location;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.MatchResult;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;

/** An empty reader for a single run, whose items arrive in stream order and are not stored. */
public final class InMemoryItemReader implements ItemReader {
    private final IntFunction<Source> sourceById;

    /** @param sourceById returns the source with a given id */
    public InMemoryItemReader(IntFunction<Source> sourceById) {
        this.sourceById = sourceById;
    }

    /** Returns a time before any item, so that a window is complete from the start. */
    @Override
    public long getCurrentTimeMillis() {
        return Long.MIN_VALUE / 2;
    }

    @Override
    public Source getSource(int sourceId) {
        return sourceById.apply(sourceId);
    }

    @Override
    public IntStream getSourceIds(Location input) {
        return IntStream.empty();
    }

    @Override
    public List<IndexSegment> getIndexSegments() {
        return List.of();
    }

    @Override
    public StreamItem readItem(StreamPosition position) {
        throw new NoSuchElementException("No item is stored at position " + position);
    }

    @Override
    public boolean isStored(StreamPosition position) {
        return false;
    }

    @Override
    public List<StreamPosition> readResultPositions(int feedId, PositionRange range) {
        return List.of();
    }

    @Override
    public MatchResult readMatchResult(StreamItem streamItem) {
        return MatchResult.NONE;
    }

    @Override
    public List<StreamPosition> findPositionsById(String id) {
        return List.of();
    }
}
