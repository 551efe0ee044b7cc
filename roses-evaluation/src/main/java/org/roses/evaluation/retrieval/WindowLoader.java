package org.roses.evaluation.retrieval;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.window.WindowSource;

/** Loads the stored items of one stream for its window. Not thread-safe. */
public final class WindowLoader implements WindowSource {
    private final ItemReader itemReader;
    private final PlanNode stream;
    private final LongSet excludedItemIds;
    private @Nullable Function<PositionRange, Stream<AnalysedItem>> reader;

    /** @param excludedItemIds the ids of the items to skip */
    public WindowLoader(ItemReader itemReader, PlanNode stream, LongSet excludedItemIds) {
        this.itemReader = itemReader;
        this.stream = stream;
        this.excludedItemIds = excludedItemIds;
    }

    @Override
    public long getCurrentTimeMillis() {
        return itemReader.getCurrentTimeMillis();
    }

    @Override
    public Stream<AnalysedItem> readItems(PositionRange range) {
        if (reader == null) {
            reader = createReader();
        }
        return reader.apply(range);
    }

    @Override
    public boolean isStored(StreamPosition position) {
        return !excludedItemIds.contains(position.itemId()) && itemReader.isStored(position);
    }

    @Override
    public Optional<AnalysedItem> findItem(StreamPosition position) {
        try {
            return Optional.of(itemReader.readAnalysedItem(position));
        } catch (NoSuchElementException _) {
            return Optional.empty();
        }
    }

    /** A stream whose only input is one feed is read from that feed's stored results. */
    private Function<PositionRange, Stream<AnalysedItem>> createReader() {
        PlanInputs inputs = PlanInputs.of(List.of(stream));
        Function<PositionRange, Stream<StreamPosition>> candidateFinder;
        if (inputs.sources().isEmpty() && inputs.outputs().size() == 1) {
            int feedId = inputs.outputs().iterator().next().getFeedId();
            candidateFinder = range ->
                    SegmentScan.streamPages(range, pageRange -> itemReader.readResultPositions(feedId, pageRange));
        } else {
            candidateFinder = itemReader.createCandidateFinder(stream);
        }
        Interpreter interpreter = new Interpreter(itemReader, inputs);
        return range -> candidateFinder
                .apply(range)
                .filter(position -> !excludedItemIds.contains(position.itemId()))
                .map(itemReader::readAnalysedItem)
                .filter(item -> stream instanceof PlanNode.FeedOutput
                        || interpreter.createMatcher(item).isInStream(stream));
    }
}
