package org.roses.evaluation.window;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.core.algebra.WindowSize;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;

/** A condition and the method for finding the window items that satisfy it. Not thread-safe. */
public final class Probe {
    private static final long WORK_PER_PROBE = 1_000;
    private static final long WORK_PER_LOOKUP = 100;
    private static final long WORK_PER_POSTING = 3;

    private final Predicate condition;
    private final JoinMethod method;
    private final int maxMatches;
    private final JoinCounters counters = new JoinCounters();

    /**
     * The estimates and counters of a probe.
     *
     * @param selectivity the estimated fraction of a window that the method selects
     * @param lookupCost the estimated cost of finding the candidates, in tests
     * @param indexingCost the estimated cost of adding one item to the indexes and removing it
     */
    public record Statistics(
            String method,
            int maxMatches,
            double selectivity,
            double lookupCost,
            double indexingCost,
            JoinCounters.Snapshot counts) {}

    private Probe(Predicate condition, int maxMatches) {
        this.condition = condition;
        this.method = JoinMethodPlanner.planMethod(condition);
        this.maxMatches = maxMatches;
    }

    public static Probe of(PlanNode.StatefulOperator operator) {
        return new Probe(operator.condition(), operator.getMaxMatches());
    }

    /** Returns the fields that the window must retain for this probe. */
    public List<Field> getWindowFields() {
        return condition
                .getFields()
                .filter(Field.WindowField.class::isInstance)
                .map(Field::baseField)
                .distinct()
                .toList();
    }

    /** Loads {@code window} and builds the indexes that this probe uses. */
    public void prepareWindow(Window window, WindowSource windowSource) {
        method.getIndexSpecs().forEach(window.ensureLoaded(windowSource)::getIndex);
    }

    /** Returns the newest items in {@code window} that match {@code mainItem}, newest first. */
    public List<AnalysedItem> findMatches(AnalysedItem mainItem, Window window, WindowSource windowSource) {
        return searchRanges(
                mainItem,
                window,
                List.of(window.getRangeAt(mainItem.getStreamItem().position().timestamp())),
                windowSource);
    }

    /**
     * Returns the item in {@code window} that {@code item} duplicates, or adds {@code item} if there is none. A late
     * item is also compared with the items kept after its timestamp, because those can no longer be dropped.
     */
    public Optional<AnalysedItem> findDuplicateOrAdd(AnalysedItem item, Window window, WindowSource windowSource) {
        StreamPosition position = item.getStreamItem().position();
        PositionRange itemRange = window.getRangeAt(position.timestamp());
        List<PositionRange> ranges = switch (window.getWindowSize()) {
            case WindowSize.Time(Duration duration) ->
                List.of(new PositionRange(
                        itemRange.from(),
                        StreamPosition.startOf(position.timestamp() + duration.toMillis()),
                        itemRange.limit()));
            case WindowSize.Count(int itemCount) ->
                List.of(
                        PositionRange.ofNewest(itemCount, position),
                        PositionRange.ofNewest(itemCount, StreamPosition.END));
        };
        Optional<AnalysedItem> duplicate =
                searchRanges(item, window, ranges, windowSource).stream().findFirst();
        if (duplicate.isEmpty()) {
            window.put(item, windowSource);
        }
        return duplicate;
    }

    public Statistics getStatistics() {
        double indexingCost = 2
                * method.getIndexSpecs()
                        .distinct()
                        .mapToDouble(WindowIndexSpec::estimateKeysPerValue)
                        .sum();
        String methodName = method.getIndexSpecs().findAny().isPresent() || method instanceof JoinMethod.NestedLoop
                ? method.toString()
                : method + ", then nested loop";
        return new Statistics(
                methodName,
                maxMatches,
                method.selectivity(),
                method.estimateCost(),
                indexingCost,
                counters.createSnapshot());
    }

    /** The second range is searched only if the window may have items later than {@code mainItem}. */
    private List<AnalysedItem> searchRanges(
            AnalysedItem mainItem, Window window, List<PositionRange> ranges, WindowSource windowSource) {
        long initialWorkCount = counters.lookupCount + counters.testCount;
        long initialIndexWork = getIndexWork();
        ProbeContext probeContext = new ProbeContext(mainItem, condition, method, maxMatches, counters);
        window.searchRange(ranges.get(0), probeContext, windowSource);
        if (ranges.size() > 1
                && !probeContext.isComplete()
                && window.mayHaveItemsFrom(mainItem.getStreamItem().position())) {
            window.searchRange(ranges.get(1), probeContext, windowSource);
        }
        counters.probeCount++;
        counters.rejectedCount += counters.lookupCount + counters.testCount == initialWorkCount ? 1 : 0;
        counters.matchedCount += probeContext.getMatches().isEmpty() ? 0 : 1;
        WorkMeter.charge(WORK_PER_PROBE + getIndexWork() - initialIndexWork);
        return probeContext.getMatches();
    }

    private long getIndexWork() {
        return WORK_PER_LOOKUP * counters.lookupCount + WORK_PER_POSTING * counters.postingCount;
    }
}
