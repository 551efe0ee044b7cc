package org.roses.evaluation;

import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.MatchResult;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.core.source.Source;
import org.roses.core.text.TokenizedTextPool;
import org.roses.evaluation.cost.CostKeys;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.cost.CostMeter;
import org.roses.evaluation.explain.PlanSnapshot;
import org.roses.evaluation.filter.FilterPlanWalker;
import org.roses.evaluation.filter.MatchCollector;
import org.roses.evaluation.filter.MatchCounters;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.operator.OperatorRegistry;
import org.roses.evaluation.operator.SharedWindow;
import org.roses.evaluation.plan.PlanOptions;
import org.roses.evaluation.retrieval.ItemReader;
import org.roses.evaluation.retrieval.WindowLoader;
import org.roses.evaluation.statistics.StatisticsCollector;
import org.roses.evaluation.window.Window;

/** Matches items against all feeds at once. Synchronous, and not thread-safe. */
public final class Evaluator {
    /** The preferred number of items per call to {@link #matchItems}. */
    private static final int PREFERRED_BATCH_SIZE = 1_024;

    private final PlanOptions options;
    private final StatisticsCollector statisticsCollector;
    private final SegmentedPlan segmentedPlan;
    private final OperatorRegistry operators = new OperatorRegistry();
    // One pool for each item of a batch, so that the items can be tokenized concurrently.
    private final List<TokenizedTextPool> tokenizedTextPools = new ArrayList<>();
    private final boolean collectsStatistics;
    private final CostMeter costMeter;
    private OptionalInt budgetPercent = OptionalInt.empty();

    private Evaluator(
            PlanOptions options,
            StatisticsCollector statisticsCollector,
            DriftDetector driftDetector,
            Executor backgroundExecutor,
            CostLedger costLedger) {
        this.options = options;
        this.costMeter = new CostMeter(costLedger);
        this.statisticsCollector = statisticsCollector;
        this.collectsStatistics = driftDetector.isEnabled();
        this.segmentedPlan = new SegmentedPlan(options, statisticsCollector, driftDetector, backgroundExecutor);
    }

    /**
     * Creates an evaluator that collects statistics from the matched items and replans on {@code backgroundExecutor}
     * while matching continues.
     */
    public static Evaluator createAdaptive(Settings settings, Executor backgroundExecutor) {
        DriftDetector driftDetector = new DriftDetector(settings.get(Setting.DRIFT_PERCENT) / 100.0);
        return new Evaluator(
                PlanOptions.of(settings),
                new StatisticsCollector(),
                driftDetector,
                backgroundExecutor,
                new CostLedger());
    }

    /**
     * Creates an evaluator for a single job. It plans from the items passed to {@link #recordItem} beforehand and never
     * replans.
     */
    public static Evaluator createFixed(PlanOptions options) {
        return createFixed(options, new CostLedger());
    }

    /** Like {@link #createFixed(PlanOptions)}, and adds the work to {@code costLedger}. */
    public static Evaluator createFixed(PlanOptions options, CostLedger costLedger) {
        return new Evaluator(
                options, new StatisticsCollector(), DriftDetector.createDisabled(), Runnable::run, costLedger);
    }

    /**
     * Splits a long sequence of items into batches for {@link #matchItems}. Items with equal timestamps stay in the
     * same batch.
     */
    public static <T> List<List<T>> splitIntoBatches(List<T> itemsOldestFirst, ToLongFunction<T> timestampExtractor) {
        List<List<T>> batches = new ArrayList<>();
        for (int startIndex = 0, endIndex = 1; endIndex <= itemsOldestFirst.size(); endIndex++) {
            if (endIndex == itemsOldestFirst.size()
                    || (endIndex - startIndex >= PREFERRED_BATCH_SIZE
                            && timestampExtractor.applyAsLong(itemsOldestFirst.get(endIndex))
                                    != timestampExtractor.applyAsLong(itemsOldestFirst.get(endIndex - 1)))) {
                batches.add(itemsOldestFirst.subList(startIndex, endIndex));
                startIndex = endIndex;
            }
        }
        return batches;
    }

    public void updateQueries(List<StandingQuery> added, List<StandingQuery> removed) {
        List<StandingQuery> removedQueries = operators.removeQueries(removed);
        costMeter.enableAtoms(added);
        segmentedPlan.updateQueries(operators.addQueries(added), removedQueries);
    }

    /**
     * Limits the work of each later batch to {@code percent} of its {@link CostMeter#computeBudget budget}, if present.
     * The caller must then call {@link #findCostlyFeeds} after each batch.
     */
    public void setBudgetPercent(OptionalInt percent) {
        budgetPercent = percent;
    }

    /** Returns the feeds whose results of the last batch are invalid, because its budget did not suffice for them. */
    public List<StandingQuery> findCostlyFeeds() {
        return findCostlyFeeds(IntSet.of());
    }

    /** Like {@link #findCostlyFeeds()}, and includes the feeds with {@code feedIds} and those that read them. */
    public List<StandingQuery> findCostlyFeeds(IntSet feedIds) {
        Set<Object> keys = costMeter.getExhaustedKeys();
        return keys.isEmpty() && feedIds.isEmpty()
                ? List.of()
                : CostKeys.findDependentFeeds(segmentedPlan.getFeeds(), keys, feedIds);
    }

    /** Returns the number of atoms and operators that exceeded their share of the last batch's budget. */
    public int countExhaustedAccounts() {
        return costMeter.getExhaustedKeys().size();
    }

    /** Removes the result of {@link #findCostlyFeeds}, so that it causes no further work. */
    public void removeCostlyFeeds(List<StandingQuery> feeds) {
        costMeter.disableExhaustedAtoms();
        if (!feeds.isEmpty()) {
            updateQueries(List.of(), feeds);
        }
    }

    /** Returns the work of the last batch, in the units of {@link CostMeter#computeBudget}. */
    public long getBatchWork() {
        return costMeter.getBatchWork();
    }

    /** Returns the ledger that this evaluator shares with its forks. May be called on any thread. */
    public CostLedger getCostLedger() {
        return costMeter.getLedger();
    }

    /**
     * Returns a factory for an evaluator that has only the new {@code feeds}. That evaluator can plan and backfill on
     * another thread, and is then passed to {@link #mergeBackfill}.
     */
    public Supplier<Evaluator> forkForBackfill(List<StandingQuery> feeds) {
        StatisticsCollector sampleStatistics = feeds.size() < SegmentedPlan.MIN_FEEDS_FOR_SAMPLING
                ? new StatisticsCollector()
                : statisticsCollector.copySample();
        List<OperatorRegistry.WindowUsage> windowUsages = operators.getWindowUsages(feeds);
        return () -> {
            Evaluator backfillEvaluator = new Evaluator(
                    options, sampleStatistics, DriftDetector.createDisabled(), Runnable::run, getCostLedger());
            backfillEvaluator.updateQueries(feeds, List.of());
            backfillEvaluator.operators.addWindowUsages(windowUsages);
            return backfillEvaluator;
        };
    }

    /**
     * Adds {@code feeds} to this evaluator, reusing the plan and windows of {@code backfillEvaluator}, which must not
     * be used afterwards.
     */
    public void mergeBackfill(List<StandingQuery> feeds, Evaluator backfillEvaluator) {
        costMeter.enableAtoms(feeds);
        segmentedPlan.mergePlan(operators.addQueries(feeds), backfillEvaluator.segmentedPlan);
        operators.mergeState(backfillEvaluator.operators);
    }

    /**
     * Prepares the windows for a replay of all relevant stored items, starting with the oldest.
     *
     * @param processedUntilByFeed for each feed that was soft-deleted, the time up to which it had processed all items
     *     and edits
     */
    public void resetWindows(ItemReader itemReader, Map<Integer, Long> processedUntilByFeed) {
        operators.resetWindows(
                feedId -> !itemReader
                        .readResultPositions(feedId, PositionRange.ofNewest(1, StreamPosition.END))
                        .isEmpty(),
                processedUntilByFeed);
    }

    /** Adds an item to the statistics without matching it. */
    public void recordItem(Source source, StreamItem streamItem) {
        statisticsCollector.recordItem(source, streamItem);
    }

    public void removeSourceStatistics(Location source) {
        statisticsCollector.removeSource(source);
    }

    /**
     * Passes each item, in order, to {@code resultConsumer} with its matching feeds (unordered, without duplicates).
     * Large batches take less time per item. The results must be visible through {@code itemReader} before the next
     * call.
     *
     * @param streamItems new and edited items, in stream order
     */
    public void matchItems(
            List<StreamItem> streamItems, ItemReader itemReader, BiConsumer<StreamItem, MatchResult> resultConsumer) {
        costMeter.measureBatch(computeBudget(streamItems), () -> matchBatch(streamItems, itemReader, resultConsumer));
    }

    private long computeBudget(List<StreamItem> streamItems) {
        return budgetPercent.isEmpty()
                ? CostMeter.UNLIMITED
                : CostMeter.computeBudget(streamItems) / 100 * budgetPercent.getAsInt();
    }

    private void matchBatch(
            List<StreamItem> streamItems, ItemReader itemReader, BiConsumer<StreamItem, MatchResult> resultConsumer) {
        if (operators.isEmpty() && !segmentedPlan.readsAnyOutput()) {
            filterBatch(streamItems, itemReader, (outputIds, index) -> {
                Arrays.setAll(outputIds, outputIndex -> StandingQuery.toTargetId(outputIds[outputIndex]));
                resultConsumer.accept(streamItems.get(index), new MatchResult(outputIds, Map.of()));
            });
        } else if (!streamItems.isEmpty()) {
            OperatorBatch operatorBatch = new OperatorBatch(segmentedPlan, operators, itemReader, streamItems);
            filterBatch(streamItems, itemReader, (outputIds, index) -> operatorBatch.routeFromSource(index, outputIds));
            operatorBatch.runOperators(resultConsumer);
        }
    }

    public boolean hasJoinWindows() {
        return !operators.getJoinWindows().isEmpty();
    }

    /** Returns whether no join window reads the output of this evaluator's own operators. */
    public boolean canFillWindows() {
        return operators.getJoinWindows().stream()
                .flatMap(window -> PlanInputs.of(List.of(window.getStream())).outputs().stream())
                .allMatch(output -> operators.findFeed(output.getFeedId()).isEmpty());
    }

    /**
     * Adds {@code streamItems} to the join windows without evaluating them, so that items with equal timestamps can
     * then be passed to {@link #matchItems} in several batches. Requires {@link #canFillWindows}.
     */
    public void fillWindows(List<StreamItem> streamItems, ItemReader itemReader) {
        OperatorBatch operatorBatch = new OperatorBatch(segmentedPlan, operators, itemReader, streamItems);
        filterItems(streamItems, itemReader, (outputIds, index) -> operatorBatch.routeFromSource(index, outputIds));
        operatorBatch.evictExpired();
    }

    /** Reads all windows that are not in memory, so that no later batch has to. */
    public void loadWindows(ItemReader itemReader) {
        operators.loadWindows(stream -> new WindowLoader(itemReader, stream, LongSet.of()));
    }

    /** Evicts the window items that have expired at {@code now}. Windows that receive items do this automatically. */
    public void evictExpired(long now) {
        operators.streamAllWindows().map(SharedWindow::getWindow).forEach(window -> window.evictExpired(now));
    }

    /** Returns the join windows and, for each {@code distinct}, a window over its own feed. */
    public List<PlanNode.Window> getWindows() {
        return operators.streamAllWindows().map(SharedWindow::getPlan).toList();
    }

    /** See {@link OperatorRegistry#getCountWindowPositions}. */
    public Map<PlanNode.Window, List<StreamPosition>> getCountWindowPositions() {
        return operators.getCountWindowPositions();
    }

    /**
     * Discards all window contents so that they are reloaded from the store. Call it when matching failed or its
     * results could not be stored.
     */
    public void unloadWindows() {
        operators.streamAllWindows().map(SharedWindow::getWindow).forEach(Window::unloadItems);
    }

    /**
     * Discards the contents of the windows that read the OPML list at {@code listLocation}, after its members changed.
     */
    public void unloadWindowsOn(Location listLocation) {
        operators.getJoinWindows().stream()
                .filter(sharedWindow -> PlanInputs.of(List.of(sharedWindow.getStream()))
                        .sources()
                        .contains(listLocation))
                .forEach(sharedWindow -> sharedWindow.getWindow().unloadItems());
    }

    /** Returns a snapshot of the running plan. The call is cheap, and the snapshot can be explained on any thread. */
    public PlanSnapshot createSnapshot() {
        return segmentedPlan.createSnapshot(operators.createSnapshot(), getCostLedger());
    }

    /** Returns the cumulative work counters of the filter trees. */
    MatchCounters getMatchCounters() {
        return segmentedPlan.getMatchCounters();
    }

    /**
     * Passes to {@code outputIdConsumer} the {@link StandingQuery#outputId output ids} that each item reaches directly
     * from its source, with the item's index.
     */
    public void filterItems(
            List<StreamItem> streamItems, ItemReader itemReader, ObjIntConsumer<int[]> outputIdConsumer) {
        costMeter.measureBatch(
                computeBudget(streamItems), () -> filterBatch(streamItems, itemReader, outputIdConsumer));
    }

    private void filterBatch(
            List<StreamItem> streamItems, ItemReader itemReader, ObjIntConsumer<int[]> outputIdConsumer) {
        for (int startIndex = 0; startIndex < streamItems.size(); startIndex += FilterPlanWalker.MAX_BATCH_SIZE) {

            List<AnalysedItem> batch = new ArrayList<>();
            for (StreamItem streamItem : streamItems.subList(
                    startIndex, Math.min(streamItems.size(), startIndex + FilterPlanWalker.MAX_BATCH_SIZE))) {
                Source source = itemReader.getItemSource(streamItem.position());
                if (collectsStatistics) {
                    recordItem(source, streamItem);
                }
                batch.add(new AnalysedItem(streamItem, source, resetTextPool(batch.size())::tokenize));
            }
            MatchCollector matches = segmentedPlan.matchBatch(batch);
            for (int index = 0; index < batch.size(); index++) {
                outputIdConsumer.accept(matches.getOutputIds(index), startIndex + index);
            }
        }
    }

    private TokenizedTextPool resetTextPool(int itemIndex) {
        if (itemIndex == tokenizedTextPools.size()) {
            tokenizedTextPools.add(new TokenizedTextPool());
        }
        tokenizedTextPools.get(itemIndex).releaseAll();
        return tokenizedTextPools.get(itemIndex);
    }
}
