package org.roses.engine.pipeline;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.List;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.retrieval.ItemReader;

/** Runs items through the filter trees, joins and {@code distinct} operators of an evaluator. */
public final class EvaluationStage {
    private EvaluationStage() {}

    /** The results must be readable through {@code itemReader} before {@code evaluator} gets its next batch. */
    public static ResultBatch evaluateBatch(Evaluator evaluator, ItemBatch batch, ItemReader itemReader) {
        List<ResultBatch.Entry> results = new ArrayList<>(batch.entries().size());
        evaluator.matchItems(
                batch.getItems(),
                itemReader,
                (item, matches) -> results.add(new ResultBatch.Entry(
                        item, batch.entries().get(results.size()).kind(), matches)));
        return new ResultBatch(results);
    }

    /** Returns the timer for the evaluation of live items. */
    public static Timer createTimer(MeterRegistry meters) {
        return Timer.builder("roses.evaluate")
                .description("Time to match a batch's items against all feeds")
                .register(meters);
    }
}
