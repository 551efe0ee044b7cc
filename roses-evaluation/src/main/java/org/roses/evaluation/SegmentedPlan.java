package org.roses.evaluation;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.roses.core.algebra.AnalysedItem;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.explain.PlanSnapshot;
import org.roses.evaluation.filter.FilterPlanWalker;
import org.roses.evaluation.filter.MatchCollector;
import org.roses.evaluation.filter.MatchCounters;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.operator.OperatorSnapshot;
import org.roses.evaluation.plan.PlanOptions;
import org.roses.evaluation.statistics.Sample;
import org.roses.evaluation.statistics.StatisticsCollector;

/**
 * The running plan: one large segment, followed by progressively smaller segments for the feeds added since it was
 * built.
 *
 * <p>Segments are immutable. A new feed gets a small segment immediately, and a dropped feed is only excluded from the
 * results. Segments are rebuilt in the background: small ones are merged when they have grown, and all are merged when
 * the cost has drifted. A new segment is installed between two batches and produces the same results, so no result is
 * lost or duplicated. Not thread-safe.
 */
final class SegmentedPlan {
    /** A segment of up to this many feeds is replanned synchronously when a feed is added. */
    private static final int MAX_SMALL_SEGMENT_SIZE = 8;
    /** A segment is merged with the later segments when its size is at most this multiple of their total size. */
    private static final int MERGE_SIZE_RATIO = 8;
    /** Up to this many feeds are merged synchronously, which can be faster than scheduling a background thread. */
    private static final int MAX_SYNCHRONOUS_MERGE_SIZE = 100;
    /**
     * Additional segments with fewer feeds are planned without the sample, because indexing it would take longer than
     * planning.
     */
    static final int MIN_FEEDS_FOR_SAMPLING = 500;

    private final PlanOptions options;
    private final StatisticsCollector statisticsCollector;
    private final DriftDetector driftDetector;
    private final Executor backgroundExecutor;
    private final MatchCollector matchCollector = new MatchCollector();
    private final List<PlanSegment> segments = new ArrayList<>();
    private final List<RebuildTask> rebuildTasks = new ArrayList<>();
    private int liveQueryCount;
    private int lastBatchSize;
    // Whether replanning is due as soon as the sample has only the most recent items.
    private boolean awaitsSample;
    private boolean drifted;
    private long rebuildCount;
    private MatchCounters replacedSegmentCounters = MatchCounters.ZERO;

    private record RebuildTask(List<PlanSegment> inputSegments, CompletableFuture<PlanSegment> result) {}

    SegmentedPlan(
            PlanOptions options,
            StatisticsCollector statisticsCollector,
            DriftDetector driftDetector,
            Executor backgroundExecutor) {
        this.options = options;
        this.statisticsCollector = statisticsCollector;
        this.driftDetector = driftDetector;
        this.backgroundExecutor = backgroundExecutor;
    }

    void updateQueries(List<StandingQuery> added, List<StandingQuery> removed) {
        updateEnabledOutputs(added, removed);
        if (!added.isEmpty()) {
            appendQueries(added);
        }
        rebuildIfDue();
    }

    /**
     * Adds queries that another thread has planned. Reuses the segments of {@code otherPlan} unless they are small
     * enough to replan immediately.
     */
    void mergePlan(List<StandingQuery> added, SegmentedPlan otherPlan) {
        if (otherPlan.segments.stream().mapToInt(PlanSegment::size).sum() <= MAX_SMALL_SEGMENT_SIZE) {
            updateQueries(added, List.of());
            return;
        }
        updateEnabledOutputs(added, List.of());
        otherPlan.segments.forEach(
                segment -> replaceSegments(segments.size(), 0, segment.withMatchCollector(matchCollector)));
        rebuildIfDue();
    }

    private void updateEnabledOutputs(List<StandingQuery> added, List<StandingQuery> removed) {
        removed.forEach(query -> matchCollector.setOutputEnabled(query.outputId(), false));
        added.forEach(query -> matchCollector.setOutputEnabled(query.outputId(), true));
        liveQueryCount += added.size() - removed.size();
        installCompletedRebuilds();
    }

    /** Matches at most {@link FilterPlanWalker#MAX_BATCH_SIZE} items and returns their output ids by item index. */
    MatchCollector matchBatch(List<AnalysedItem> batch) {
        boolean installed = !rebuildTasks.isEmpty() && installCompletedRebuilds();
        // While the first segment is being rebuilt, drift is not measured: only the cost of its replacement matters.
        awaitsSample |= !isRebuildingAll()
                && driftDetector.isReplanDue(
                        lastBatchSize,
                        statisticsCollector.getSampleSize(),
                        liveQueryCount,
                        () -> getMatchCounters().cost());
        statisticsCollector.setSkippingAllowed(!awaitsSample);
        boolean replanDue = awaitsSample && statisticsCollector.isContiguous();
        awaitsSample &= !replanDue;
        drifted |= replanDue;
        if (installed || replanDue) {
            rebuildIfDue();
        }
        lastBatchSize = batch.size();
        matchCollector.clear();
        for (int index = 0; index < segments.size(); index++) {
            segments.get(index).walker().walkBatch(batch);
        }
        return matchCollector;
    }

    /** Like {@link #matchBatch}, for items from the output of feed {@code feedId}. */
    MatchCollector matchOutput(int feedId, List<AnalysedItem> batch) {
        matchCollector.clear();
        segments.forEach(segment -> segment.walker().walkOutput(feedId, batch));
        return matchCollector;
    }

    /** Returns the feeds, without the queries of their windows. */
    List<StandingQuery> getFeeds() {
        List<StandingQuery> queries = collectLiveQueries(segments, matchCollector.getDisabledOutputIds());
        queries.removeIf(query -> StandingQuery.isWindow(query.outputId()));
        return queries;
    }

    boolean readsOutputOf(int feedId) {
        for (PlanSegment segment : segments) {
            if (segment.compiledPlan().getInputFeedIds().contains(feedId)) {
                return true;
            }
        }
        return false;
    }

    boolean readsAnyOutput() {
        return segments.stream()
                .anyMatch(segment -> !segment.compiledPlan().getInputFeedIds().isEmpty());
    }

    MatchCounters getMatchCounters() {
        return segments.stream()
                .map(segment -> segment.walker().getMatchCounters())
                .reduce(replacedSegmentCounters, MatchCounters::plus);
    }

    PlanSnapshot createSnapshot(OperatorSnapshot operators, CostLedger costs) {
        installCompletedRebuilds();
        List<PlanSnapshot.Part> parts = segments.stream()
                .map(segment -> new PlanSnapshot.Part(
                        segment.compiledPlan().getPlan(),
                        segment.walker().getItemCount(),
                        segment.walker().getTreeStatistics()))
                .toList();
        return new PlanSnapshot(
                options,
                parts,
                matchCollector.getDisabledOutputIds(),
                statisticsCollector.getItemsPerDay(),
                operators,
                costs,
                rebuildCount);
    }

    private void appendQueries(List<StandingQuery> added) {
        int lastIndex = segments.size() - 1;
        if (lastIndex >= findFirstIdleIndex()
                && segments.get(lastIndex).size() + added.size() <= MAX_SMALL_SEGMENT_SIZE) {
            mergeSynchronously(lastIndex, added);
        } else {
            replaceSegments(
                    lastIndex + 1,
                    0,
                    PlanSegment.build(
                            added,
                            options,
                            lastIndex < 0 ? statisticsCollector.getSample() : selectSample(added.size()),
                            matchCollector));
        }
    }

    /** Builds one segment from the segments at and after {@code startIndex} and the {@code added} queries. */
    private void mergeSynchronously(int startIndex, List<StandingQuery> added) {
        List<StandingQuery> mergedQueries = new ArrayList<>();
        segments.subList(startIndex, segments.size()).forEach(segment -> mergedQueries.addAll(segment.getQueries()));
        mergedQueries.addAll(added);
        replaceSegments(
                startIndex,
                segments.size() - startIndex,
                PlanSegment.build(mergedQueries, options, Sample.EMPTY, matchCollector));
    }

    private Sample selectSample(long feedCount) {
        return feedCount < MIN_FEEDS_FOR_SAMPLING ? Sample.EMPTY : statisticsCollector.getSample();
    }

    /**
     * Rebuilds the longest suffix of idle segments that violates the size ratio, or all segments if the cost has
     * drifted or many feeds were dropped.
     */
    private void rebuildIfDue() {
        int firstIdleIndex = findFirstIdleIndex();
        int startIndex = segments.size();
        long tailSize = 0;
        long plannedQueryCount = 0;
        for (int index = segments.size() - 1; index >= firstIdleIndex; index--) {
            int size = segments.get(index).size();
            boolean mergeEligible = tailSize >= MAX_SYNCHRONOUS_MERGE_SIZE
                    || (tailSize >= MAX_SMALL_SEGMENT_SIZE && tailSize + size <= MAX_SYNCHRONOUS_MERGE_SIZE);
            if (mergeEligible && tailSize * MERGE_SIZE_RATIO >= size) {
                startIndex = index;
            }
            tailSize += size;
            plannedQueryCount += segments.get(index).getQueries().size();
        }
        if (firstIdleIndex == 0
                && (drifted || plannedQueryCount > liveQueryCount + liveQueryCount / 4 + MAX_SMALL_SEGMENT_SIZE)) {
            startIndex = 0;
        }
        if (startIndex < segments.size()) {
            rebuildFrom(startIndex);
        }
    }

    private void rebuildFrom(int startIndex) {
        List<PlanSegment> inputSegments = List.copyOf(segments.subList(startIndex, segments.size()));
        long size = inputSegments.stream().mapToLong(PlanSegment::size).sum();
        if (startIndex > 0 && size <= MAX_SYNCHRONOUS_MERGE_SIZE) {
            mergeSynchronously(startIndex, List.of());
            return;
        }
        BitSet excludedOutputIds = matchCollector.getDisabledOutputIds();
        Sample sample = startIndex == 0 ? statisticsCollector.getSample() : selectSample(size);
        drifted &= startIndex > 0;
        CompletableFuture<PlanSegment> result = new CompletableFuture<>();
        rebuildTasks.add(new RebuildTask(inputSegments, result));
        backgroundExecutor.execute(() -> {
            try {
                result.complete(PlanSegment.build(
                        collectLiveQueries(inputSegments, excludedOutputIds), options, sample, matchCollector));
            } finally {
                // An exception propagates to the thread's uncaught exception handler, which reports it.
                result.cancel(false);
            }
        });
    }

    /** An output id that was removed and added again occurs in two segments; the most recently added query is used. */
    private static List<StandingQuery> collectLiveQueries(List<PlanSegment> inputSegments, BitSet excludedOutputIds) {
        List<StandingQuery> liveQueries = new ArrayList<>();
        inputSegments.forEach(segment -> liveQueries.addAll(segment.getQueries()));
        Collections.reverse(liveQueries);
        liveQueries.removeIf(query -> {
            boolean excluded = excludedOutputIds.get(query.outputId());
            excludedOutputIds.set(query.outputId());
            return excluded;
        });
        Collections.reverse(liveQueries);
        return liveQueries;
    }

    /** A rebuild that failed (out of memory) leaves its input segments in use. The next change or drift retries it. */
    private boolean installCompletedRebuilds() {
        boolean installed = false;
        for (Iterator<RebuildTask> iterator = rebuildTasks.iterator(); iterator.hasNext(); ) {
            RebuildTask rebuildTask = iterator.next();
            if (rebuildTask.result().isDone()) {
                iterator.remove();
                if (!rebuildTask.result().isCompletedExceptionally()) {
                    replaceSegments(
                            indexOf(rebuildTask),
                            rebuildTask.inputSegments().size(),
                            rebuildTask.result().join());
                    rebuildCount++;
                    installed = true;
                }
            }
        }
        return installed;
    }

    private void replaceSegments(int startIndex, int count, PlanSegment replacement) {
        List<PlanSegment> replacedSegments = segments.subList(startIndex, startIndex + count);
        replacedSegments.forEach(segment -> replacedSegmentCounters =
                replacedSegmentCounters.plus(segment.walker().getMatchCounters()));
        replacedSegments.clear();
        segments.add(startIndex, replacement);
        if (startIndex == 0) {
            lastBatchSize = 0;
            driftDetector.resetBaseline(
                    replacement.sampleSize(),
                    replacement.heldOutCost(),
                    getMatchCounters().cost());
        }
    }

    private boolean isRebuildingAll() {
        return !rebuildTasks.isEmpty() && indexOf(rebuildTasks.get(0)) == 0;
    }

    /** Returns the index after the last segment that is being rebuilt. */
    private int findFirstIdleIndex() {
        return rebuildTasks.stream()
                .mapToInt(rebuildTask ->
                        indexOf(rebuildTask) + rebuildTask.inputSegments().size())
                .max()
                .orElse(0);
    }

    private int indexOf(RebuildTask rebuildTask) {
        int index = 0;
        while (segments.get(index).compiledPlan()
                != rebuildTask.inputSegments().get(0).compiledPlan()) {
            index++;
        }
        return index;
    }
}
