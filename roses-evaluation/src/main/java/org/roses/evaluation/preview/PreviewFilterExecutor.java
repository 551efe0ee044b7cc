package org.roses.evaluation.preview;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.PlanNode;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.retrieval.CandidateSelector;
import org.roses.evaluation.retrieval.CandidateSet;
import org.roses.evaluation.retrieval.IndexPredicateEvaluator;
import org.roses.evaluation.retrieval.Interpreter;
import org.roses.evaluation.retrieval.ItemReader;
import org.roses.evaluation.retrieval.SegmentScan;

/** Evaluates a preview's stateless steps on the index, and reads the items that the index cannot decide. */
final class PreviewFilterExecutor {
    private final PreviewPlan previewPlan;
    private final ItemReader itemReader;
    private final TimeBudget timeBudget;
    private final Interpreter interpreter;
    private final List<IndexSegment> segments = new ArrayList<>();
    private final IdentityHashMap<IndexSegment, CandidateSet[]> candidatesBySegment = new IdentityHashMap<>();
    private boolean partial;

    /**
     * Evaluates the index segments from newest to oldest, and skips the remaining ones after a third of the time
     * budget.
     */
    PreviewFilterExecutor(PreviewPlan previewPlan, ItemReader itemReader, TimeBudget timeBudget) {
        this.previewPlan = previewPlan;
        this.itemReader = itemReader;
        this.timeBudget = timeBudget;
        this.interpreter = new Interpreter(itemReader, PlanInputs.of(previewPlan.getInputs()));
        CandidateSelector selector = new CandidateSelector(itemReader, previewPlan.getInputs());
        List<IndexSegment> allSegments = itemReader.getIndexSegments();
        for (int index = allSegments.size() - 1; index >= 0 && (segments.isEmpty() || hasTime(1 / 3.0)); index--) {
            segments.add(allSegments.get(index));
            candidatesBySegment.put(allSegments.get(index), evaluateSteps(allSegments.get(index), selector));
        }
    }

    boolean isPartial() {
        return partial;
    }

    /**
     * Returns whether the elapsed fraction of the budget is below {@code deadline}. Called before each remaining unit
     * of work, so a false result marks the preview as partial.
     */
    boolean hasTime(double deadline) {
        boolean hasTimeLeft = timeBudget.getElapsedFraction() < deadline;
        partial |= !hasTimeLeft;
        return hasTimeLeft;
    }

    /**
     * Returns a stateful predicate that accepts values until their sizes reach {@code maxBytes}. A rejection marks the
     * preview as partial.
     */
    <T> Predicate<T> createByteLimit(long maxBytes, ToLongFunction<T> sizeEstimator) {
        AtomicLong byteCount = new AtomicLong();
        return value -> {
            boolean hasCapacity = byteCount.getAndAdd(sizeEstimator.applyAsLong(value)) < maxBytes;
            partial |= !hasCapacity;
            return hasCapacity;
        };
    }

    ItemTrace traceItem(StreamPosition position) {
        return new ItemTrace(previewPlan, itemReader.readAnalysedItem(position), interpreter);
    }

    /**
     * Streams the items that a stateless {@code step} keeps, newest first, until {@code deadline} (a fraction of the
     * budget).
     */
    Stream<ItemTrace> streamKeptItems(Step step, PositionRange range, double deadline) {
        return readItems(candidatesByStep -> candidatesByStep[step.index()].possible(), range, deadline)
                .filter(trace -> trace.isKeptBy(step));
    }

    /** Like {@link #streamKeptItems}, for the items of the main inputs that the filters drop. */
    Stream<ItemTrace> streamDroppedItems(PositionRange range, double deadline) {
        List<Step> inputs = previewPlan
                .streamStepsOfKind(Preview.Kind.INPUT)
                .filter(Step::onMainStream)
                .toList();
        Step lastStatelessStep = previewPlan.getLastStatelessStep();
        return readItems(
                        candidatesByStep -> RoaringBitmap.andNot(
                                RoaringBitmap.or(inputs.stream()
                                        .map(input -> candidatesByStep[input.index()].possible())
                                        .iterator()),
                                candidatesByStep[lastStatelessStep.index()].certain()),
                        range,
                        deadline)
                .filter(trace ->
                        !trace.isKeptBy(lastStatelessStep) && inputs.stream().anyMatch(trace::isKeptBy));
    }

    /**
     * Returns the number of items that each stateless step keeps. An item that is undecided at any step is not counted
     * at any step until it is read.
     */
    long[] countKeptItems() {
        List<Step> steps =
                previewPlan.getSteps().stream().filter(Step::isStateless).toList();
        Function<CandidateSet[], RoaringBitmap> undecidedSelector = candidatesByStep -> RoaringBitmap.or(steps.stream()
                .map(step -> candidatesByStep[step.index()].getUndecided())
                .iterator());
        long[] keptCounts = new long[previewPlan.getSteps().size()];
        for (CandidateSet[] candidatesByStep : candidatesBySegment.values()) {
            RoaringBitmap undecided = undecidedSelector.apply(candidatesByStep);
            steps.forEach(step -> keptCounts[step.index()] +=
                    RoaringBitmap.andNotCardinality(candidatesByStep[step.index()].certain(), undecided));
        }
        readItems(undecidedSelector, PositionRange.ALL, 1)
                .forEach(trace -> steps.forEach(step -> keptCounts[step.index()] += trace.isKeptBy(step) ? 1 : 0));
        return keptCounts;
    }

    private Stream<ItemTrace> readItems(
            Function<CandidateSet[], RoaringBitmap> entrySelector, PositionRange range, double deadline) {
        return new SegmentScan(
                        segments, segment -> entrySelector.apply(requireNonNull(candidatesBySegment.get(segment))))
                .streamNewestFirst(range)
                .takeWhile(position -> hasTime(deadline))
                .map(this::traceItem);
    }

    private CandidateSet[] evaluateSteps(IndexSegment segment, CandidateSelector selector) {
        Function<PlanNode, CandidateSet> inputEvaluator = selector.bindSegment(segment);
        CandidateSet[] candidatesByStep =
                new CandidateSet[previewPlan.getSteps().size()];
        for (Step step : previewPlan.getSteps()) {
            candidatesByStep[step.index()] = switch (step.kind()) {
                case INPUT -> inputEvaluator.apply(step.expression());
                case FILTER ->
                    new IndexPredicateEvaluator(segment)
                            .filterCandidates(
                                    candidatesByStep[step.getFirstInput().index()], step.getPredicate());
                case UNION ->
                    step.inputs().stream()
                            .map(input -> candidatesByStep[input.index()])
                            .reduce(CandidateSet.EMPTY, CandidateSet::or);
                case WINDOW, JOIN, DISTINCT -> CandidateSet.EMPTY;
            };
        }
        return candidatesByStep;
    }
}
