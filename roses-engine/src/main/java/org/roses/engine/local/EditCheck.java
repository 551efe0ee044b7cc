package org.roses.engine.local;

import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.List;
import java.util.stream.IntStream;
import org.roses.core.WorkMeter;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Source;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.evaluation.cost.CostMeter;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.retrieval.Interpreter;
import org.roses.evaluation.retrieval.ItemReader;

/**
 * Decides from which feeds a stored item must be withdrawn.
 *
 * @param containingIds the feeds whose stored results contain the item
 * @param unmatchedIds those of them that the item's new version has not reached
 */
record EditCheck(StreamItem item, Source source, IntSet containingIds, IntSet unmatchedIds) {
    private static final int BUDGET_DIVISOR = 32;

    static EditCheck read(ResultBatch.Entry entry, ItemReader itemReader) {
        StreamItem item = entry.item();
        IntSet containingIds =
                new IntOpenHashSet(itemReader.readMatchResult(item).feedIds());
        IntSet unmatchedIds = new IntOpenHashSet(containingIds);
        IntStream.of(entry.matches().feedIds()).forEach(unmatchedIds::remove);
        return new EditCheck(item, itemReader.getSource(item.position().sourceId()), containingIds, unmatchedIds);
    }

    /** Returns the ids of those of {@code feeds} whose filters the item fails. */
    IntSet findFailingFeeds(List<StandingQuery> feeds) {
        return Interpreter.findFailingFeeds(item, source, feeds, containingIds::contains);
    }

    /** Returns those of {@code feeds} for which {@link #findFailingFeeds} is too costly for the shared path. */
    List<StandingQuery> findCostlyFeeds(List<StandingQuery> feeds, int budgetPercent) {
        long maxWork = CostMeter.computeBudget(List.of(item)) / 100 * budgetPercent / BUDGET_DIVISOR;
        return feeds.isEmpty() || WorkMeter.tryWithinLimit(maxWork, () -> findFailingFeeds(feeds))
                ? List.of()
                : feeds.stream()
                        .filter(feed -> !WorkMeter.tryWithinLimit(maxWork, () -> findFailingFeeds(List.of(feed))))
                        .toList();
    }
}
