package org.roses.evaluation.retrieval;

import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.MatchResult;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;

/** The read interface of the store that evaluation uses. It exposes only committed data, and any call may block. */
public interface ItemReader {
    /** Returns the current time in milliseconds since the epoch. */
    long getCurrentTimeMillis();

    /** Returns the source with id {@code sourceId}. */
    Source getSource(int sourceId);

    /** Returns the source with which the item at {@code position} is evaluated. */
    default Source getItemSource(StreamPosition position) {
        return getSource(position.sourceId());
    }

    /**
     * Returns the id of the source at {@code input}, or the ids of an OPML list's members. Empty if {@code input} was
     * never registered.
     */
    IntStream getSourceIds(Location input);

    /** Returns the source ids of all {@code inputs}. */
    default BitSet getSourceIds(Set<Location> inputs) {
        BitSet sourceIds = new BitSet();
        inputs.forEach(input -> getSourceIds(input).forEach(sourceIds::set));
        return sourceIds;
    }

    /** Returns a snapshot of the index segments, which cover all stored items. */
    List<IndexSegment> getIndexSegments();

    StreamItem readItem(StreamPosition position);

    /** Returns whether any version of the item at {@code position} is stored. Does not block. */
    boolean isStored(StreamPosition position);

    /** Returns the positions of the feed's results in {@code range}, newest first. */
    List<StreamPosition> readResultPositions(int feedId, PositionRange range);

    /** Returns the feeds whose results contain {@code streamItem}. */
    MatchResult readMatchResult(StreamItem streamItem);

    /** Returns the positions of the items, from any source, whose id is {@code id}. */
    List<StreamPosition> findPositionsById(String id);

    /**
     * Returns a function that finds a superset of the stored items of {@code stream} in a range, newest first. The
     * function is not thread-safe.
     */
    default Function<PositionRange, Stream<StreamPosition>> createCandidateFinder(PlanNode stream) {
        return new SegmentScan(getIndexSegments(), CandidateSelector.selectCandidates(this, List.of(stream)))
                ::streamNewestFirst;
    }

    /** Like {@link #readItem}, and charges the {@link WorkMeter} for reading and analysing the item. */
    default StreamItem readMeteredItem(StreamPosition position) {
        StreamItem item = readItem(position);
        WorkMeter.charge(20_000 + 2 * item.estimateBytes());
        return item;
    }

    default AnalysedItem readAnalysedItem(StreamPosition position) {
        return new AnalysedItem(readMeteredItem(position), getItemSource(position));
    }
}
