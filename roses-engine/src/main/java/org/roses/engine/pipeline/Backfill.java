package org.roses.engine.pipeline;

import java.util.List;
import java.util.Map;
import org.roses.core.algebra.Location;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.retrieval.ItemReader;

/** Replays stored items to new feeds in an evaluator of their own, one batch at a time. Not thread-safe. */
public final class Backfill {
    private final Evaluator evaluator;
    private final ItemReader itemReader;
    private final ReplayQueue queue;

    /**
     * @param evaluator runs the new feeds and no others
     * @param evaluatedUntil by feed id, the time up to which a join or {@code distinct} must keep its stored decisions
     */
    public Backfill(Evaluator evaluator, ItemReader itemReader, Map<Integer, Long> evaluatedUntil) {
        this.evaluator = evaluator;
        this.itemReader = itemReader;
        this.queue = new ReplayQueue(evaluator, itemReader, itemReader::readMeteredItem);
        evaluator.resetWindows(itemReader, evaluatedUntil);
    }

    /** Adds items to replay, in stream order. */
    public void addItems(List<StreamPosition> positions) {
        queue.addItems(positions);
    }

    public boolean hasNextBatch() {
        return queue.hasNextBatch();
    }

    /** The caller must store the results before it evaluates another batch. */
    public ResultBatch evaluateNextBatch() {
        return EvaluationStage.evaluateBatch(
                evaluator, ItemBatch.of(queue.readNextBatch(), ChangeKind.BACKFILLED), itemReader);
    }

    /** Discards the items to replay, after an aborted batch. The caller must add the unfinished ones again. */
    public void discardBatches() {
        queue.clear();
        evaluator.unloadWindows();
    }

    /** Discards the windows that read {@code list}, so that their next use reloads them. */
    public void unloadWindowsOn(Location list) {
        evaluator.unloadWindowsOn(list);
    }

    /** Makes {@code feeds} live in {@code liveEvaluator}, with the plan and windows of this backfill. */
    public void mergeInto(Evaluator liveEvaluator, List<StandingQuery> feeds) {
        liveEvaluator.mergeBackfill(feeds, evaluator);
    }
}
