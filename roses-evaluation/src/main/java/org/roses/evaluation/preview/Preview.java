package org.roses.evaluation.preview;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.item.Annotation;
import org.roses.core.item.Extension;
import org.roses.core.item.Item;
import org.roses.core.item.StreamItem;
import org.roses.core.text.Body;
import org.roses.core.text.VisibleText;

/**
 * The result of a preview.
 *
 * @param partial whether the time or memory limit was reached. If so, the counts cover only the evaluated items, and results may
 *     be missing.
 * @param steps the steps in topological order, so the last is the feed itself
 * @param results the result items, newest first
 * @param dropped the newest items of the main stream that are not results
 * @param requestedItem the decision for the requested item, if one was requested and is stored
 */
public record Preview(
        boolean partial,
        List<StepCount> steps,
        List<ItemDecision> results,
        List<ItemDecision> dropped,
        Optional<ItemDecision> requestedItem) {
    public Preview asPartial() {
        return new Preview(true, steps, results, dropped, requestedItem);
    }

    /**
     * Estimates the rate from the timestamps of the returned results or, if those are all the results, from their
     * fraction of the main stream.
     */
    public double estimateItemsPerDay(long now) {
        StepCount feedStep = steps.getLast();
        if (feedStep.keptCount > results.size()) {
            return computeDailyRate(results.stream(), results.size(), now);
        }
        List<StepCount> mainSteps = new ArrayList<>(List.of(feedStep));
        for (int index = 0; index < mainSteps.size(); index++) {
            mainSteps.get(index).inputIndexes.stream()
                    .map(steps::get)
                    .filter(input -> input.kind != Kind.WINDOW && !mainSteps.contains(input))
                    .forEach(mainSteps::add);
        }
        long inputItemCount = mainSteps.stream()
                .filter(step -> step.kind == Kind.INPUT)
                .mapToLong(StepCount::keptCount)
                .sum();
        return inputItemCount == 0
                ? 0
                : computeDailyRate(
                                Stream.concat(results.stream(), dropped.stream()),
                                Math.max(results.size(), dropped.size()),
                                now)
                        * feedStep.keptCount
                        / inputItemCount;
    }

    /** Items without a publication date may have arrived at the same time, so their time span is at least one day. */
    private static double computeDailyRate(Stream<ItemDecision> decisions, int sampleSize, long now) {
        List<StreamItem> streamItems = decisions
                .map(ItemDecision::streamItem)
                .sorted(Comparator.comparing(StreamItem::position).reversed())
                .limit(sampleSize)
                .toList();
        if (streamItems.isEmpty()) {
            return 0;
        }
        StreamItem oldest = streamItems.getLast();
        Duration minDuration = oldest.item().published().isPresent() ? Duration.ofMinutes(1) : Duration.ofDays(1);
        return streamItems.size()
                * (double) Duration.ofDays(1).toMillis()
                / Math.max(
                        minDuration.toMillis(),
                        now - Math.min(oldest.getDate(), oldest.position().timestamp()));
    }

    /** The number of items that one step keeps and drops. Steps are identified by their index in {@code steps}. */
    public record StepCount(
            int stepIndex, Kind kind, String text, List<Integer> inputIndexes, long keptCount, long droppedCount) {}

    /** The kind of a step. An input is a source, a feed, or a large union of them. */
    public enum Kind {
        INPUT,
        FILTER,
        UNION,
        WINDOW,
        JOIN,
        DISTINCT
    }

    /**
     * Explains why an item is or is not a result.
     *
     * @param streamItem the item, with its annotations. The content of a long item may be truncated.
     * @param trace the decisions of the filters, joins and {@code distinct} that the item reached
     */
    public record ItemDecision(StreamItem streamItem, boolean kept, String reason, List<StepDecision> trace) {
        private static final int MAX_ITEM_BYTES = 100_000;
        private static final int MAX_TEXT_LENGTH = 20_000;

        /** Reduces a long item to the start of its text and the names of its extensions. */
        ItemDecision truncateItem() {
            Item item = streamItem.item();
            if (item.estimateBytes() <= MAX_ITEM_BYTES) {
                return this;
            }
            Item truncatedItem = item.withContent(
                    Body.ofText(VisibleText.truncate(item.getBody().text(), MAX_TEXT_LENGTH)),
                    Lists.map(item.extensions(), extension -> new Extension(extension.name(), List.of(), List.of())));
            return new ItemDecision(streamItem.withItem(truncatedItem), kept, reason, trace);
        }
    }

    /**
     * The decision of one step on one item.
     *
     * @param words the normalized words of the item that determined the decision
     * @param matches the items that a join matched, or the item that this one duplicates
     */
    public record StepDecision(int stepIndex, boolean kept, List<String> words, List<Annotation> matches) {}
}
