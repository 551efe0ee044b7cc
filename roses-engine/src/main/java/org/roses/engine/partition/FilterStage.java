package org.roses.engine.partition;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import org.roses.core.RosesException;
import org.roses.core.Threads;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.settings.Settings;
import org.roses.core.source.SourceTable;
import org.roses.engine.catalog.CatalogChange;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.ItemBatch;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.explain.PlanSnapshot;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.retrieval.InMemoryItemReader;

/**
 * One node's filter trees, at the newest catalog version that the node has. A task may use a newer version than its
 * last barrier requires, because a result set ignores duplicate items and a removed result set ignores all items.
 * Thread-safe.
 */
public final class FilterStage implements AutoCloseable {
    private final ExecutorService planningExecutor = Executors.newCachedThreadPool(Threads.createThreadFactory("plan"));
    private final PartitionRouter router = new PartitionRouter();
    private final Map<Location, Long> listVersions = new HashMap<>();
    private final SourceTable sources;
    private final Evaluator evaluator;
    private volatile Version version = new Version(0, 0, 0);

    /** The number of a catalog version, the number of result sets that it has allocated, and its timestamp. */
    public record Version(long number, int resultSetCount, long timestamp) {}

    /**
     * For each item, the result sets of the filter-only feeds that it matches; for each partition, the items that its
     * operators need.
     */
    public record RoutingResult(long version, ResultBatch results, Map<Integer, List<StreamItem>> itemsByPartition) {}

    public FilterStage(SourceTable sources, Settings settings) {
        this.sources = sources;
        this.evaluator = Evaluator.createAdaptive(settings, planningExecutor);
    }

    /** Matching continues while the new feeds are planned. */
    public void applyChange(
            CatalogChange change, Version newVersion, Function<Identifier, OptionalInt> partitionOfFeed) {
        List<StandingQuery> added = change.feeds().added();
        Evaluator forkedEvaluator = forkEvaluator(added).get();
        synchronized (this) {
            evaluator.updateQueries(List.of(), change.feeds().removed());
            evaluator.mergeBackfill(added, forkedEvaluator);
            change.removedSources().forEach(evaluator::removeSourceStatistics);
            change.feeds().removed().forEach(router::remove);
            added.forEach(
                    feed -> partitionOfFeed.apply(feed.name()).ifPresent(partition -> router.add(feed, partition)));
            change.version().changedLists().forEach(list -> listVersions.put(list, newVersion.number()));
            version = newVersion;
            notifyAll();
        }
    }

    public Version getVersion() {
        return version;
    }

    /** Returns the ledger of this node, to which its {@link OperatorStage}s add too. */
    public CostLedger getCostLedger() {
        return evaluator.getCostLedger();
    }

    public SourceTable getSourceTable() {
        return sources;
    }

    /**
     * Blocks until the catalog reaches {@code minVersion}. A node lags only briefly, just after taking over a task from
     * another node.
     */
    public void awaitVersion(long minVersion) {
        if (version.number() < minVersion) {
            synchronized (this) {
                try {
                    while (version.number() < minVersion && !planningExecutor.isShutdown()) {
                        wait();
                    }
                } catch (InterruptedException exception) {
                    Thread.currentThread().interrupt();
                }
                if (version.number() < minVersion) {
                    throw new RosesException("the node is stopping");
                }
            }
        }
    }

    /**
     * An edited item is routed to every partition that reads its source, because it may have to be removed from a
     * window.
     */
    public synchronized RoutingResult filterAndRoute(ItemBatch batch) {
        RoutingResult result = new RoutingResult(version.number(), new ResultBatch(new ArrayList<>()), new TreeMap<>());
        evaluator.filterItems(batch.getItems(), new InMemoryItemReader(sources::get), (outputIds, index) -> {
            StreamItem item = batch.entries().get(index).item();
            ChangeKind kind = batch.entries().get(index).kind();
            Set<Integer> partitions = new HashSet<>();
            int directCount = 0;
            for (int outputId : outputIds) {
                if (router.isRouted(outputId)) {
                    partitions.addAll(router.getPartitions(outputId));
                } else {
                    outputIds[directCount++] = StandingQuery.toTargetId(outputId);
                }
            }
            if (kind == ChangeKind.EDITED) {
                router.getPartitions(sources.get(item.position().sourceId())).forEach(partitions::add);
            }
            int[] resultSetIds = directCount == outputIds.length ? outputIds : Arrays.copyOf(outputIds, directCount);
            result.results.entries().add(new ResultBatch.Entry(item, kind, new MatchResult(resultSetIds, Map.of())));
            partitions.forEach(partition -> result.itemsByPartition
                    .computeIfAbsent(partition, _ -> new ArrayList<>())
                    .add(item));
        });
        return result;
    }

    public synchronized PartitionAssignment getAssignment(int partition) {
        return new PartitionAssignment(version.number(), router.getFeeds(partition), Map.copyOf(listVersions));
    }

    public synchronized List<PlanNode.Window> getWindows() {
        return evaluator.getWindows();
    }

    public synchronized PlanSnapshot getSnapshot() {
        return evaluator.createSnapshot();
    }

    private synchronized Supplier<Evaluator> forkEvaluator(List<StandingQuery> feeds) {
        return evaluator.forkForBackfill(feeds);
    }

    @Override
    public synchronized void close() {
        planningExecutor.shutdownNow();
        notifyAll();
    }
}
