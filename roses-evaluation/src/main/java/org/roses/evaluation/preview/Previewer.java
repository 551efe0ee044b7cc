package org.roses.evaluation.preview;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.MemoryLimits;
import org.roses.core.WorkMeter;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.operator.FeedCandidate;
import org.roses.evaluation.retrieval.ItemReader;

/** Previews one unsaved feed, without modifying the store. */
public final class Previewer {
    // Deadlines for finding the results and the dropped items, as fractions of the time budget. Counting uses the
    // remainder.
    private static final double RESULTS_DEADLINE = 0.9;
    private static final double DROPPED_DEADLINE = 0.95;
    // The other deadlines are checked between items. This one also aborts the evaluation of one costly item.
    private static final double ABORT_DEADLINE = 3;
    private static final long WORK_PER_DEADLINE_CHECK = 1_000_000;

    private final PreviewPlan previewPlan;
    private final ItemReader itemReader;
    private final Supplier<TimeBudget> budgetFactory;
    private final MatchExplainer explainer;

    /**
     * @param budgetFactory starts a time budget. A requested item that is older than a partial preview's range gets a
     *     separate budget.
     */
    public Previewer(PreviewPlan previewPlan, ItemReader itemReader, Supplier<TimeBudget> budgetFactory) {
        this.previewPlan = previewPlan;
        this.itemReader = itemReader;
        this.budgetFactory = budgetFactory;
        this.explainer = new MatchExplainer(previewPlan, itemReader);
    }

    /**
     * Runs the preview.
     *
     * @param limit the maximum number of results, and of dropped items, to return
     * @param requestedPositions the positions of the items that have the requested id
     */
    public Preview runPreview(int limit, List<StreamPosition> requestedPositions) {
        TimeBudget budget = budgetFactory.get();
        WorkMeter meter = new WorkMeter() {
            private long uncheckedWork;

            @Override
            protected void addWork(long units) {
                uncheckedWork += units;
                if (uncheckedWork >= WORK_PER_DEADLINE_CHECK) {
                    uncheckedWork = 0;
                    if (budget.getElapsedFraction() >= ABORT_DEADLINE) {
                        throw new AbortedException("the preview timed out");
                    }
                }
            }
        };
        try {
            return meter.measure(() -> computePreview(limit, requestedPositions));
        } catch (WorkMeter.AbortedException _) {
            List<Preview.StepCount> counts = Lists.map(previewPlan.getSteps(), step -> step.toStepCount(0, 0));
            return new Preview(true, counts, List.of(), List.of(), Optional.empty());
        }
    }

    private Preview computePreview(int limit, List<StreamPosition> requestedPositions) {
        PreviewFilterExecutor filterExecutor = new PreviewFilterExecutor(previewPlan, itemReader, budgetFactory.get());
        Optional<PreviewOperatorExecutor> operatorExecutor =
                previewPlan.getStatefulSteps().isEmpty()
                        ? Optional.empty()
                        : Optional.of(new PreviewOperatorExecutor(previewPlan, filterExecutor, StreamPosition.END));
        PositionRange pageRange = PositionRange.ofNewest(limit, StreamPosition.END);

        List<Preview.ItemDecision> results = collectDecisions(
                operatorExecutor
                        .map(executor -> streamDecisions(executor, true, filterExecutor))
                        .orElseGet(() -> filterExecutor
                                .streamKeptItems(previewPlan.getLastStatelessStep(), pageRange, RESULTS_DEADLINE)
                                .map(trace -> explainer.explainItem(trace)))
                        .filter(decision -> isFirstWithId(decision.streamItem(), filterExecutor, operatorExecutor)),
                limit,
                filterExecutor);
        List<Preview.ItemDecision> droppedByOperators = operatorExecutor
                .map(executor ->
                        collectDecisions(streamDecisions(executor, false, filterExecutor), limit, filterExecutor))
                .orElse(List.of());
        List<Preview.ItemDecision> droppedByFilters = collectDecisions(
                filterExecutor.streamDroppedItems(pageRange, DROPPED_DEADLINE).map(explainer::explainItem),
                limit,
                filterExecutor);
        List<Preview.ItemDecision> dropped = Stream.concat(droppedByOperators.stream(), droppedByFilters.stream())
                .sorted(Comparator.comparing(decision -> decision.streamItem().position(), Comparator.reverseOrder()))
                .limit(limit)
                .toList();
        List<Preview.StepCount> counts = buildStepCounts(filterExecutor.countKeptItems(), operatorExecutor);
        Optional<Preview.ItemDecision> requestedItem = requestedPositions.stream()
                .map(position -> explainItem(position, filterExecutor, operatorExecutor))
                .max(Comparator.comparing(Preview.ItemDecision::kept)
                        .thenComparingInt(decision -> decision.trace().size()));
        return new Preview(filterExecutor.isPartial(), counts, results, dropped, requestedItem);
    }

    private static List<Preview.ItemDecision> collectDecisions(
            Stream<Preview.ItemDecision> decisions, int limit, PreviewFilterExecutor filterExecutor) {
        return decisions
                .limit(limit)
                .map(Preview.ItemDecision::truncateItem)
                .takeWhile(filterExecutor.createByteLimit(
                        MemoryLimits.PREVIEW_BYTES,
                        decision -> decision.streamItem().estimateBytes()))
                .toList();
    }

    /** A feed serves each item id once: the item with the earliest position. */
    private boolean isFirstWithId(
            StreamItem streamItem,
            PreviewFilterExecutor filterExecutor,
            Optional<PreviewOperatorExecutor> operatorExecutor) {
        return itemReader.findPositionsById(streamItem.item().id()).stream()
                .filter(otherPosition -> otherPosition.compareTo(streamItem.position()) < 0)
                .noneMatch(otherPosition -> operatorExecutor
                        .map(executor -> executor.getCandidates().stream()
                                .anyMatch(candidate -> candidate.isKept()
                                        && candidate.getPosition().equals(otherPosition)))
                        .orElseGet(() ->
                                filterExecutor.traceItem(otherPosition).isKeptBy(previewPlan.getLastStatelessStep())));
    }

    private Stream<Preview.ItemDecision> streamDecisions(
            PreviewOperatorExecutor operatorExecutor, boolean kept, PreviewFilterExecutor filterExecutor) {
        return operatorExecutor.getCandidates().stream()
                .filter(candidate -> candidate.isKept() == kept)
                .map(candidate -> explainer.explainItem(filterExecutor.traceItem(candidate.getPosition()), candidate));
    }

    private List<Preview.StepCount> buildStepCounts(
            long[] keptCounts, Optional<PreviewOperatorExecutor> operatorExecutor) {
        return Lists.map(previewPlan.getSteps(), step -> switch (step.kind()) {
            case INPUT, UNION -> step.toStepCount(keptCounts[step.index()], 0);
            case FILTER ->
                step.toStepCount(
                        keptCounts[step.index()],
                        keptCounts[step.getFirstInput().index()] - keptCounts[step.index()]);
            case WINDOW, JOIN, DISTINCT ->
                step.toStepCount(
                        operatorExecutor.orElseThrow().getKeptCount(step),
                        operatorExecutor.orElseThrow().getDroppedCount(step));
        });
    }

    private Preview.ItemDecision explainItem(
            StreamPosition position,
            PreviewFilterExecutor filterExecutor,
            Optional<PreviewOperatorExecutor> operatorExecutor) {
        ItemTrace trace = filterExecutor.traceItem(position);
        if (operatorExecutor.isEmpty() || !trace.isKeptBy(previewPlan.getLastStatelessStep())) {
            return explainer.explainItem(trace);
        }
        StreamPosition nextPosition =
                new StreamPosition(position.timestamp(), position.date(), position.sourceId(), position.itemId() + 1);
        return findCandidate(operatorExecutor.get(), position)
                .or(() -> findCandidate(
                        new PreviewOperatorExecutor(
                                previewPlan,
                                new PreviewFilterExecutor(previewPlan, itemReader, budgetFactory.get()),
                                nextPosition),
                        position))
                .map(candidate -> explainer.explainItem(trace, candidate))
                .orElseGet(() -> new Preview.ItemDecision(
                        trace.getItem().getStreamItem(),
                        false,
                        "Unknown: the item passes the filters, but the preview timed out.",
                        List.of()));
    }

    private static Optional<FeedCandidate> findCandidate(
            PreviewOperatorExecutor operatorExecutor, StreamPosition position) {
        return operatorExecutor.getCandidates().stream()
                .filter(candidate -> candidate.getPosition().equals(position))
                .findAny();
    }
}
