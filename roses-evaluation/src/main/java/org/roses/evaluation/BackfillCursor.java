package org.roses.evaluation;

import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.retrieval.CandidateSelector;
import org.roses.evaluation.retrieval.ItemReader;
import org.roses.evaluation.retrieval.SegmentScan;

/**
 * Returns the stored items that new feeds have not processed: first all relevant items, then those written since the
 * previous call. Not thread-safe.
 */
public final class BackfillCursor {
    private final ItemReader itemReader;
    private final List<PlanNode> streams = new ArrayList<>();
    private final Set<Location> sources;
    private long lastRevision = -1;

    public BackfillCursor(List<StandingQuery> feeds, ItemReader itemReader) {
        this.itemReader = itemReader;
        IntSet seenWindowIds = new IntOpenHashSet();
        for (StandingQuery feed : feeds) {
            streams.add(feed.getStatelessPart());
            for (PlanNode.Window window : feed.getWindows()) {
                if (seenWindowIds.add(window.id())) {
                    streams.add(window.stream());
                }
            }
        }
        this.sources = PlanInputs.ofTransitive(streams).sources();
    }

    /**
     * Returns the next positions, oldest first. Only the first call filters by the word index, because a later edit may
     * have to remove an item from a window.
     */
    public List<StreamPosition> next() {
        List<IndexSegment> segments = itemReader.getIndexSegments();
        long previousRevision = lastRevision;
        lastRevision =
                segments.stream().mapToLong(IndexSegment::getEndRevision).max().orElse(0);
        if (lastRevision <= Math.max(0, previousRevision)) {
            return List.of();
        }
        Function<IndexSegment, RoaringBitmap> sourceSelector = CandidateSelector.selectBySources(itemReader, sources);
        return new SegmentScan(
                        segments.stream()
                                .filter(segment -> segment.getEndRevision() > previousRevision)
                                .toList(),
                        previousRevision < 0
                                ? CandidateSelector.selectCandidates(itemReader, streams)
                                : segment -> RoaringBitmap.and(
                                        segment.getLiveEntriesSince(previousRevision), sourceSelector.apply(segment)))
                .listOldestFirst();
    }
}
