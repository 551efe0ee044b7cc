package org.roses.bench.factorization;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Optional;
import org.roses.bench.matching.RosesMatcher;
import org.roses.bench.measure.Measurements;
import org.roses.bench.workload.Workload;
import org.roses.core.algebra.Location;
import org.roses.core.settings.Setting;
import org.roses.core.settings.Settings;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.explain.Explanation;
import org.roses.evaluation.factorization.CostModel;
import org.roses.evaluation.factorization.Factorizer;
import org.roses.evaluation.factorization.FilterNode;
import org.roses.evaluation.factorization.GraphTooLargeException;
import org.roses.evaluation.factorization.Selectivity;
import org.roses.evaluation.plan.PlanOptions;

/**
 * The result of one algorithm under one cost model on one workload. The plan is built from the first half of the items,
 * and its cost is measured on the second half. Costs are per item.
 *
 * @param seconds the time spent in the factorizer; the minimum of several runs if a run is short
 * @param checksum a hash of the matches, equal for equal results
 */
record FactorizationRun(
        double estimatedCost, double measuredCost, double seconds, double itemsPerSecond, long checksum) {
    private static final int MAX_MEASURED_ITEMS = 2_000;
    private static final int MAX_REPETITIONS = 10;

    /** Returns empty if the algorithm rejects the workload. Each measurement takes about {@code durationSeconds}. */
    static Optional<FactorizationRun> run(
            Workload workload, String algorithm, String costModel, double durationSeconds) {
        PlanOptions planOptions = PlanOptions.of(
                Settings.defaults().with(Setting.ALGORITHM, algorithm).with(Setting.COST_MODEL, costModel));
        int itemCount = workload.streamItems().size();
        int sampleSize = itemCount / 2;
        String script = workload.createFeedScript();
        double minSeconds = Double.POSITIVE_INFINITY;
        long startNanos = System.nanoTime();
        int repetitions = 0;
        RosesMatcher roses;
        do {
            TimingFactorizer timingFactorizer = new TimingFactorizer(planOptions.factorizer());
            roses = new RosesMatcher(
                    workload,
                    Evaluator.createFixed(new PlanOptions(algorithm, timingFactorizer, planOptions.indexed())));
            roses.getFeeds().observeItems(workload.streamItems().subList(0, sampleSize));
            roses.getFeeds().updatePlan(roses.getFeeds().applyStatements(script));
            if (timingFactorizer.rejected) {
                return Optional.empty();
            }
            minSeconds = Math.min(minSeconds, timingFactorizer.seconds);
        } while (++repetitions < MAX_REPETITIONS && System.nanoTime() - startNanos < durationSeconds * 1e9);

        long[] checksum = {0};
        roses.matchItems(sampleSize, Math.min(itemCount, sampleSize + MAX_MEASURED_ITEMS), queryIds -> {
            checksum[0] = 31 * checksum[0]
                    + Arrays.stream(queryIds)
                            .mapToLong(queryId -> (queryId + 1L) * (queryId + 7919L))
                            .sum();
        });
        Explanation.Summary summary = roses.getFeeds()
                .getEvaluator()
                .createSnapshot()
                .createExplanation(Optional.empty(), 1, Location::toString)
                .summary();
        double rate = 0;
        if (planOptions.indexed()) {
            roses.measureRate(durationSeconds, itemCount, 0);
            rate = roses.measureRate(durationSeconds, itemCount, 0);
        }
        return Optional.of(new FactorizationRun(
                summary.estimatedCost(), requireNonNull(summary.observedCost()), minSeconds, rate, checksum[0]));
    }

    private static final class TimingFactorizer implements Factorizer {
        private final Factorizer delegate;
        double seconds;
        boolean rejected;

        TimingFactorizer(Factorizer delegate) {
            this.delegate = delegate;
        }

        @Override
        public void factorizeTree(FilterNode root, CostModel model, Selectivity selectivity) {
            try {
                seconds += rejected
                        ? 0
                        : Measurements.measureSeconds(() -> delegate.factorizeTree(root, model, selectivity));
            } catch (GraphTooLargeException exception) {
                rejected = true;
            }
        }
    }
}
