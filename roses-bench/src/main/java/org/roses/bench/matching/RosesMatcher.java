package org.roses.bench.matching;

import java.util.function.Consumer;
import org.roses.bench.workload.RosesFeeds;
import org.roses.bench.workload.Workload;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.filter.FilterPlanWalker;

/** Matches a workload with the ROSES evaluator. */
public final class RosesMatcher implements BenchmarkMatcher {
    private final Workload workload;
    private final RosesFeeds feeds;
    private int batchSize = FilterPlanWalker.MAX_BATCH_SIZE;

    public RosesMatcher(Workload workload, Evaluator evaluator) {
        this.workload = workload;
        this.feeds = new RosesFeeds(evaluator, workload.createRegistrationScript());
    }

    public RosesFeeds getFeeds() {
        return feeds;
    }

    void setBatchSize(int itemCount) {
        batchSize = itemCount;
    }

    @Override
    public int getBatchSize() {
        return batchSize;
    }

    @Override
    public void matchItems(int from, int to, Consumer<int[]> results) {
        feeds.matchItems(
                workload.streamItems().subList(from, to), matchResult -> results.accept(matchResult.feedIds()));
    }
}
