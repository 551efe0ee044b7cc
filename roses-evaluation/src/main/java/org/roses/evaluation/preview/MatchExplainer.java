package org.roses.evaluation.preview;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.Annotation;
import org.roses.core.item.Item;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.operator.FeedCandidate;
import org.roses.evaluation.retrieval.ItemReader;

/** Explains why a previewed feed keeps or drops an item. */
record MatchExplainer(PreviewPlan previewPlan, ItemReader itemReader) {
    private static final int MAX_WORD_COUNT = 50;

    /** Explains an item that reached no join or {@code distinct}. */
    Preview.ItemDecision explainItem(ItemTrace trace) {
        return explainItem(trace, FeedCandidate.createTraced(trace.getItem()));
    }

    Preview.ItemDecision explainItem(ItemTrace trace, FeedCandidate candidate) {
        AnalysedItem item = trace.getItem();
        List<Preview.StepDecision> decisions = new ArrayList<>();
        previewPlan
                .streamStepsOfKind(Preview.Kind.FILTER)
                .filter(step -> step.onMainStream() && trace.isKeptBy(step.getFirstInput()))
                .forEach(step -> decisions.add(new Preview.StepDecision(
                        step.index(),
                        trace.isKeptBy(step),
                        limitWords(MatchedWords.findWords(step.getPredicate(), item)),
                        List.of())));
        List<Step> statefulSteps = previewPlan.getStatefulSteps();
        List<FeedCandidate.Outcome> outcomes = candidate.getOutcomes();
        for (int index = 0; index < outcomes.size(); index++) {
            decisions.add(toStepDecision(statefulSteps.get(index), item, outcomes.get(index)));
        }
        boolean kept = trace.isKeptBy(previewPlan.getLastStatelessStep()) && candidate.isKept();
        return new Preview.ItemDecision(
                item.getStreamItem().withAnnotations(kept ? createAnnotations(trace, candidate) : List.of()),
                kept,
                kept ? formatKeptReason(decisions) : formatDroppedReason(decisions),
                decisions);
    }

    /** Only the matches inherited from input feeds are read from the store. The others are in memory. */
    private List<Annotation> createAnnotations(ItemTrace trace, FeedCandidate candidate) {
        Map<StreamPosition, Item> matchedItems = new HashMap<>();
        candidate.getOutcomes().stream()
                .flatMap(outcome -> outcome.matches().stream())
                .map(AnalysedItem::getStreamItem)
                .forEach(match -> matchedItems.put(match.position(), match.item()));
        return Annotation.of(
                JoinMatch.merge(
                        trace.getJoinMatchesAfter(previewPlan.getLastStatelessStep()), candidate.getJoinMatches()),
                position -> matchedItems.computeIfAbsent(
                        position,
                        _ -> itemReader.readItem(position).withoutContent().item()));
    }

    private static Preview.StepDecision toStepDecision(Step step, AnalysedItem item, FeedCandidate.Outcome outcome) {
        PlanNode.StatefulOperator operator = outcome.operator();
        return new Preview.StepDecision(
                step.index(),
                outcome.kept(),
                limitWords(outcome.matches().stream()
                        .flatMap(match -> MatchedWords.findWords(operator.condition(), item.withWindowItem(match)))),
                Lists.map(
                        outcome.matches(),
                        match -> Annotation.of(
                                operator.name(), match.getStreamItem().item())));
    }

    private static List<String> limitWords(Stream<String> matchedWords) {
        return matchedWords.distinct().limit(MAX_WORD_COUNT).toList();
    }

    private String formatKeptReason(List<Preview.StepDecision> decisions) {
        List<Preview.StepDecision> passedDecisions =
                decisions.stream().filter(Preview.StepDecision::kept).toList();
        return passedDecisions.isEmpty()
                ? "Kept: no filter or operator applies to the item."
                : "Kept: "
                        + passedDecisions.stream().map(this::describeDecision).collect(joining("; ")) + ".";
    }

    private String formatDroppedReason(List<Preview.StepDecision> decisions) {
        return decisions.stream()
                .filter(decision -> !decision.kept())
                .reduce((earlier, later) -> later)
                .map(lastDecision -> "Dropped: " + describeDecision(lastDecision) + ".")
                .orElse("Dropped: the item is not in any main input of the feed.");
    }

    private String describeDecision(Preview.StepDecision decision) {
        Step step = previewPlan.getSteps().get(decision.stepIndex());
        List<Annotation> matches = decision.matches();
        return switch (step.expression()) {
            case PlanNode.Filter _ -> "the filter [" + step.text() + "] is " + decision.kept();
            case PlanNode.Join join ->
                "the " + join.kind() + " '" + join.name() + "' "
                        + (!decision.kept() && join.emitsItem(!matches.isEmpty())
                                ? "waits for a lookup"
                                : matches.isEmpty() ? "has no match" : "matches " + formatTitles(matches));
            case PlanNode.Distinct _ ->
                "the item is " + (matches.isEmpty() ? "not a duplicate" : "a duplicate of " + formatTitles(matches));
            case PlanNode.Scan _,
                    PlanNode.Reference _,
                    PlanNode.MaterializedStream _,
                    PlanNode.Union _,
                    PlanNode.Window _ ->
                throw new IllegalStateException("A " + step.kind() + " step makes no decision");
        };
    }

    private static String formatTitles(List<Annotation> matches) {
        return "“" + matches.get(0).getLabel() + "”"
                + (matches.size() > 1 ? " and " + (matches.size() - 1) + " more" : "");
    }
}
