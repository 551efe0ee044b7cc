package org.roses.evaluation.preview;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.MemoryLimits;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldValue;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.operator.DistinctOperator;
import org.roses.evaluation.operator.FeedCandidate;
import org.roses.evaluation.operator.JoinOperator;
import org.roses.evaluation.operator.OperatorExecutor;
import org.roses.evaluation.window.Window;
import org.roses.evaluation.window.WindowSource;

/**
 * Loads a preview's windows, and passes as many of the newest items before a position to an {@link OperatorExecutor} as
 * the time budget allows.
 */
final class PreviewOperatorExecutor {
    // Deadlines for reading the main items, reading the windows and running the joins, as fractions of the time budget.
    private static final double MAIN_READ_DEADLINE = 0.35;
    private static final double WINDOW_READ_DEADLINE = 0.6;
    private static final double JOIN_DEADLINE = 0.85;

    // The deadline is extended until this many items are joined, so that the time spent indexing the windows is not
    // wasted.
    private static final int MIN_JOINED_ITEMS = 200;
    private static final double EXTENDED_JOIN_DEADLINE = 1.25;

    /** The preview's windows are preloaded, so this source returns no further items. */
    private static final WindowSource EMPTY_WINDOW_SOURCE = new WindowSource() {
        @Override
        public long getCurrentTimeMillis() {
            throw new IllegalStateException("A preview window must be preloaded, but it tried to load from its source");
        }

        @Override
        public Stream<AnalysedItem> readItems(PositionRange range) {
            return Stream.empty();
        }
    };

    private final PreviewFilterExecutor filterExecutor;
    private final OperatorExecutor executor = new OperatorExecutor(_ -> EMPTY_WINDOW_SOURCE);
    private final List<FeedCandidate> candidates = new ArrayList<>();

    // The counts of the join and distinct steps, and the item counts of the window steps, by step index.
    private final long[] keptCounts;
    private final long[] droppedCounts;

    PreviewOperatorExecutor(PreviewPlan previewPlan, PreviewFilterExecutor filterExecutor, StreamPosition endPosition) {
        this.filterExecutor = filterExecutor;
        this.keptCounts = new long[previewPlan.getSteps().size()];
        this.droppedCounts = new long[keptCounts.length];
        List<Step> statefulSteps = previewPlan.getStatefulSteps();
        List<Field> fields = statefulSteps.stream()
                .flatMap(step -> step.getPredicate().getFields())
                .map(Field::baseField)
                .distinct()
                .toList();
        List<AnalysedItem> mainItems = filterExecutor
                .streamKeptItems(
                        previewPlan.getLastStatelessStep(),
                        PositionRange.ofNewest(Integer.MAX_VALUE, endPosition),
                        MAIN_READ_DEADLINE)
                .map(trace -> trace.getItem().projectFields(fields))
                .takeWhile(
                        filterExecutor.createByteLimit(MemoryLimits.PREVIEW_BYTES, item -> estimateBytes(item, fields)))
                .toList();
        if (mainItems.isEmpty()) {
            return;
        }
        List<Step> joins = previewPlan.streamStepsOfKind(Preview.Kind.JOIN).toList();
        runJoins(
                mainItems,
                IntStream.range(0, joins.size())
                        .mapToObj(index -> loadJoin(
                                joins.get(index),
                                mainItems,
                                MemoryLimits.PREVIEW_BYTES / joins.size(),
                                MAIN_READ_DEADLINE
                                        + (WINDOW_READ_DEADLINE - MAIN_READ_DEADLINE) * (index + 1) / joins.size()))
                        .toList());
        previewPlan.streamStepsOfKind(Preview.Kind.DISTINCT).forEach(this::removeDuplicates);
        for (FeedCandidate candidate : candidates) {
            List<FeedCandidate.Outcome> outcomes = candidate.getOutcomes();
            for (int index = 0; index < outcomes.size(); index++) {
                long[] counts = outcomes.get(index).kept() ? keptCounts : droppedCounts;
                counts[statefulSteps.get(index).index()]++;
            }
        }
    }

    /** Returns the evaluated items, newest first. */
    List<FeedCandidate> getCandidates() {
        return candidates;
    }

    /** Returns the number of items that a join or {@code distinct} step kept, or that a window step received. */
    long getKeptCount(Step step) {
        return keptCounts[step.index()];
    }

    long getDroppedCount(Step step) {
        return droppedCounts[step.index()];
    }

    /**
     * Reads the window's stream backwards from the newest main item until the oldest main item's window is complete.
     */
    private JoinOperator loadJoin(Step step, List<AnalysedItem> mainItems, long maxBytes, double deadline) {
        JoinOperator join = JoinOperator.createUnshared((PlanNode.Join) step.expression());
        Window window = join.getWindow().getWindow();
        Set<Field> windowFields = window.getRetainedFields();
        PositionRange oldestItemRange = window.getRangeAt(getTimestamp(mainItems.getLast()));
        PositionRange requiredRange = new PositionRange(
                oldestItemRange.from(),
                window.getRangeAt(getTimestamp(mainItems.get(0))).before(),
                Integer.MAX_VALUE);
        Deque<AnalysedItem> items = new ArrayDeque<>();
        int[] remainingCount = {oldestItemRange.limit()};
        Predicate<AnalysedItem> byteLimit =
                filterExecutor.createByteLimit(maxBytes, item -> estimateBytes(item, windowFields));
        boolean windowFull = filterExecutor
                .streamKeptItems(step.inputs().get(1).getFirstInput(), requiredRange, deadline)
                .anyMatch(trace -> {
                    items.addFirst(trace.getItem().projectFields(windowFields));
                    StreamPosition position = items.getFirst().getStreamItem().position();
                    return (oldestItemRange.contains(position) && --remainingCount[0] == 0)
                            || !byteLimit.test(items.getFirst());
                });
        boolean truncated = windowFull || (filterExecutor.isPartial() && !filterExecutor.hasTime(deadline));
        window.initializeAt(
                !truncated
                        ? requiredRange.from()
                        : items.isEmpty()
                                ? requiredRange.before()
                                : items.getFirst().getStreamItem().position());
        items.forEach(item -> executor.addToWindow(join.getWindow(), item));
        keptCounts[step.inputs().get(1).index()] = items.size();
        return join;
    }

    /** Stops at the first item whose window is incomplete, unless the newest item's window is incomplete too. */
    private void runJoins(List<AnalysedItem> mainItems, List<JoinOperator> joins) {
        boolean requireFullWindows = isCovered(mainItems.get(0), joins);
        for (AnalysedItem item : mainItems) {
            if (!candidates.isEmpty()
                    && (!filterExecutor.hasTime(
                                    candidates.size() < MIN_JOINED_ITEMS ? EXTENDED_JOIN_DEADLINE : JOIN_DEADLINE)
                            || (requireFullWindows && !isCovered(item, joins)))) {
                return;
            }
            FeedCandidate candidate = FeedCandidate.createTraced(item);
            executor.applyJoins(joins, candidate);
            candidates.add(candidate);
        }
    }

    private void removeDuplicates(Step step) {
        DistinctOperator distinct = DistinctOperator.create((PlanNode.Distinct) step.expression(), step.expression());
        Window window = distinct.window().getWindow();
        window.initializeAt(StreamPosition.START);
        for (FeedCandidate candidate : candidates.reversed()) {
            executor.applyDistinct(distinct, candidate);
            window.evictExpired(getTimestamp(candidate.getItem()));
        }
    }

    private static boolean isCovered(AnalysedItem item, List<JoinOperator> joins) {
        return joins.stream()
                .map(join -> join.getWindow().getWindow())
                .allMatch(window -> window.coversRange(window.getRangeAt(getTimestamp(item))));
    }

    /** {@code item} has only {@code fields}. Their words take about as much memory as their text. */
    private static long estimateBytes(AnalysedItem item, Collection<Field> fields) {
        long byteCount = item.getStreamItem().estimateBytes();
        for (Field field : fields) {
            for (FieldValue value : item.getValues(field)) {
                byteCount += 4L * value.getText().length();
            }
        }
        return byteCount;
    }

    private static long getTimestamp(AnalysedItem item) {
        return item.getStreamItem().position().timestamp();
    }
}
