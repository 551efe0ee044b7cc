package org.roses.evaluation.retrieval;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;
import org.roses.core.item.TopNCollector;

/**
 * Scans selected entries of index segments in position order. A segment is read only if it can contribute to the
 * result. Not thread-safe.
 */
public final class SegmentScan {
    private static final int MIN_PAGE_SIZE = 32;
    private static final int MAX_FIRST_PAGE_SIZE = 1_024;
    private static final int MAX_PAGE_SIZE = 65_536;

    private final List<IndexSegment> segmentsNewestFirst;
    private final Function<IndexSegment, RoaringBitmap> entrySelector;
    private final IdentityHashMap<IndexSegment, RoaringBitmap> selectedEntries = new IdentityHashMap<>();

    public SegmentScan(List<IndexSegment> segments, Function<IndexSegment, RoaringBitmap> entrySelector) {
        this.segmentsNewestFirst = segments.stream()
                .sorted(Comparator.comparingLong(IndexSegment::maxTimestamp)
                        .thenComparingLong(IndexSegment::firstRevision)
                        .reversed())
                .toList();
        this.entrySelector = entrySelector;
    }

    /**
     * Streams all positions between the bounds of {@code range}, newest first. The page size grows as the stream is
     * consumed.
     */
    public static Stream<StreamPosition> streamPages(
            PositionRange range, Function<PositionRange, List<StreamPosition>> pageReader) {
        record Page(int size, List<StreamPosition> positions) {}
        BiFunction<StreamPosition, Integer, Page> pageLoader =
                (before, size) -> new Page(size, pageReader.apply(new PositionRange(range.from(), before, size)));
        return Stream.iterate(
                        pageLoader.apply(
                                range.before(), Math.max(MIN_PAGE_SIZE, Math.min(MAX_FIRST_PAGE_SIZE, range.limit()))),
                        page -> !page.positions().isEmpty(),
                        page -> page.positions().size() < page.size()
                                ? new Page(0, List.of())
                                : pageLoader.apply(
                                        page.positions().get(page.size() - 1),
                                        Math.min(MAX_PAGE_SIZE, 4 * page.size())))
                .flatMap(page -> page.positions().stream());
    }

    /**
     * Streams the positions between the bounds of {@code range}, newest first. The range's limit is only a hint for the
     * page size.
     */
    public Stream<StreamPosition> streamNewestFirst(PositionRange range) {
        return streamPages(range, this::readPage);
    }

    public List<StreamPosition> listOldestFirst() {
        List<StreamPosition> positions = new ArrayList<>();
        for (IndexSegment segment : segmentsNewestFirst) {
            RoaringBitmap entries = entrySelector.apply(segment);
            if (!entries.isEmpty()) {
                entries.stream()
                        .mapToObj(segment.contents().getPositions()::get)
                        .forEach(positions::add);
            }
        }
        Collections.sort(positions);
        return positions;
    }

    private List<StreamPosition> readPage(PositionRange range) {
        TopNCollector collector = new TopNCollector(range);
        for (IndexSegment segment : segmentsNewestFirst) {
            if (collector.mayAcceptTimestamps(segment.minTimestamp(), segment.maxTimestamp())) {
                RoaringBitmap entries = selectedEntries.computeIfAbsent(segment, entrySelector);
                if (!entries.isEmpty()) {
                    segment.contents().getPositions().collectPositions(entries, collector);
                }
            }
        }
        return collector.getPositions();
    }
}
