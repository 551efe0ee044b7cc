package org.roses.evaluation.operator;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.window.Probe;
import org.roses.evaluation.window.WindowSource;

/**
 * The feeds that have joins or {@code distinct}. Equal windows and equal probes are shared between feeds. Not
 * thread-safe.
 */
public final class OperatorRegistry {
    private final Int2ObjectMap<StatefulFeed> feeds = new Int2ObjectOpenHashMap<>();
    private final Int2ObjectMap<SharedWindow> windows = new Int2ObjectOpenHashMap<>();
    private final Map<SharedJoin.Key, SharedJoin> joins = new HashMap<>();

    private final Map<Integer, Long> processedUntilByFeed = new HashMap<>();
    private List<WindowUsage> externalUsages = List.of();
    private boolean hasPreparedWindows;

    /** The fields that a window retains, and the probes that search it. */
    public record WindowUsage(int windowId, Set<Field> fields, List<Probe> probes) {}

    /** Creates the operators of the {@code added} feeds. Returns those feeds and a query for each new window. */
    public List<StandingQuery> addQueries(List<StandingQuery> added) {
        List<StandingQuery> queries = new ArrayList<>(added);
        for (StandingQuery query : added) {
            if (query.getOutput().isEmpty()) {
                continue;
            }
            PlanNode.FeedOutput output = query.getOutput().get();
            List<JoinOperator> feedJoins = new ArrayList<>();
            Optional<DistinctOperator> feedDistinct = Optional.empty();
            for (PlanNode.StatefulOperator operator : query.getStatefulOperators()) {
                switch (operator) {
                    case PlanNode.Join join -> feedJoins.add(new JoinOperator(join, acquireJoin(join, queries)));
                    case PlanNode.Distinct distinct ->
                        feedDistinct = Optional.of(DistinctOperator.create(distinct, output));
                }
            }
            feeds.put(query.getTargetId(), new StatefulFeed(output, feedJoins, feedDistinct));
        }
        return queries;
    }

    /**
     * Removes the operators of the {@code removed} feeds. Returns those feeds and a query for each window that is now
     * unused.
     */
    public List<StandingQuery> removeQueries(List<StandingQuery> removed) {
        List<StandingQuery> queries = new ArrayList<>(removed);
        for (StandingQuery query : removed) {
            StatefulFeed feed = feeds.remove(query.getTargetId());
            for (JoinOperator join : feed == null ? List.<JoinOperator>of() : feed.joins()) {
                SharedWindow window = join.getWindow();
                if (--join.sharedJoin().referenceCount == 0) {
                    joins.remove(SharedJoin.Key.of(join.plan()));
                }
                if (--window.referenceCount == 0) {
                    windows.remove(window.plan.id());
                    queries.add(StandingQuery.ofWindow(window.plan));
                }
            }
        }
        return queries;
    }

    /** Returns how this registry uses those of its windows that {@code queries} use too. */
    public List<WindowUsage> getWindowUsages(List<StandingQuery> queries) {
        Map<SharedWindow, List<Probe>> probesByWindow = new HashMap<>();
        queries.stream()
                .flatMap(query -> query.getWindows().stream())
                .flatMap(window -> Stream.ofNullable(windows.get(window.id())))
                .forEach(window -> probesByWindow.putIfAbsent(window, new ArrayList<>()));
        if (!probesByWindow.isEmpty()) {
            for (SharedJoin join : joins.values()) {
                List<Probe> probes = probesByWindow.get(join.window);
                if (probes != null) {
                    probes.add(join.probe);
                }
            }
        }
        return probesByWindow.entrySet().stream()
                .map(entry -> new WindowUsage(
                        entry.getKey().plan.id(), entry.getKey().window.getRetainedFields(), entry.getValue()))
                .toList();
    }

    /** Makes the windows serve the {@code usages} of another registry too, so that they can replace its windows. */
    public void addWindowUsages(List<WindowUsage> usages) {
        externalUsages = usages;
        usages.forEach(usage -> windows.get(usage.windowId()).window.retainFields(usage.fields()));
    }

    /**
     * For feeds that were added to both registries: takes the windows that are loaded only in {@code other} or whose
     * indexes it has {@link #loadWindows prepared}, and the counters of new joins.
     */
    public void mergeState(OperatorRegistry other) {
        for (SharedWindow source : other.windows.values()) {
            SharedWindow target = windows.get(source.plan.id());
            if ((!target.window.isLoaded() || (other.hasPreparedWindows && source.window.isLoaded()))
                    && source.window.getRetainedFields().containsAll(target.window.getRetainedFields())) {
                target.window = source.window;
            }
        }
        other.joins.forEach((key, source) -> {
            SharedJoin target = requireNonNull(joins.get(key));
            target.probe = target.referenceCount == source.referenceCount ? source.probe : target.probe;
        });
        for (StatefulFeed source : other.feeds.values()) {
            int feedId = source.output().getFeedId();
            feeds.put(
                    feedId, new StatefulFeed(source.output(), feeds.get(feedId).joins(), source.distinct()));
        }
    }

    /**
     * Prepares for a replay of all items, starting with the oldest. A {@code distinct} whose feed already has results
     * loads those from the store.
     */
    public void resetWindows(IntPredicate hasResults, Map<Integer, Long> processedUntil) {
        processedUntilByFeed.putAll(processedUntil);
        windows.values().forEach(sharedWindow -> sharedWindow.window.initializeAt(StreamPosition.START));
        for (StatefulFeed feed : feeds.values()) {
            feed.distinct()
                    .filter(distinct -> !hasResults.test(feed.output().getFeedId()))
                    .ifPresent(distinct -> distinct.window().window.initializeAt(StreamPosition.START));
        }
    }

    /** Loads all windows that are not in memory, and builds the indexes of their probes. */
    public void loadWindows(Function<PlanNode, WindowSource> sourceFactory) {
        BiConsumer<SharedWindow, Probe> loader =
                (window, probe) -> probe.prepareWindow(window.window, sourceFactory.apply(window.getStream()));
        joins.values().forEach(join -> loader.accept(join.window, join.probe));
        externalUsages.forEach(usage ->
                usage.probes().forEach(probe -> loader.accept(windows.get(usage.windowId()), probe)));
        hasPreparedWindows = true;
        feeds.values()
                .forEach(feed ->
                        feed.distinct().ifPresent(distinct -> loader.accept(distinct.window(), distinct.probe())));
    }

    /** Returns whether the feed processed this version of {@code streamItem} before the feed was soft-deleted. */
    public boolean hasProcessed(int feedId, StreamItem streamItem) {
        return !processedUntilByFeed.isEmpty()
                && Math.max(streamItem.acquiredAt(), streamItem.modifiedAt())
                        <= processedUntilByFeed.getOrDefault(feedId, Long.MIN_VALUE);
    }

    public boolean isEmpty() {
        return feeds.isEmpty();
    }

    /** Returns the operators of feed {@code feedId}, or empty if it has none. */
    public Optional<StatefulFeed> findFeed(int feedId) {
        return Optional.ofNullable(feeds.get(feedId));
    }

    public SharedWindow getWindow(int windowId) {
        return windows.get(windowId);
    }

    public Collection<SharedWindow> getJoinWindows() {
        return windows.values();
    }

    /** Returns the windows of all joins and {@code distinct} operators. */
    public Stream<SharedWindow> streamAllWindows() {
        return Stream.concat(
                windows.values().stream(),
                feeds.values().stream()
                        .flatMap(feed -> feed.distinct().stream())
                        .map(DistinctOperator::window));
    }

    /** Returns the positions of the items of each count window that is completely in memory. */
    public Map<PlanNode.Window, List<StreamPosition>> getCountWindowPositions() {
        Map<PlanNode.Window, List<StreamPosition>> positionsByWindow = new HashMap<>();
        streamAllWindows()
                .forEach(shared -> shared.window
                        .findCountedPositions()
                        .ifPresent(positions -> positionsByWindow.put(shared.plan, positions)));
        return positionsByWindow;
    }

    public OperatorSnapshot createSnapshot() {
        OperatorSnapshot snapshot = new OperatorSnapshot(
                new HashMap<>(),
                streamAllWindows()
                        .mapToLong(sharedWindow -> sharedWindow.window.getKeyCount())
                        .sum(),
                new HashMap<>(),
                new HashMap<>());
        windows.values()
                .forEach(sharedWindow ->
                        snapshot.itemCountByWindow().put(sharedWindow.plan.id(), sharedWindow.window.size()));
        joins.forEach((key, join) -> snapshot.joins().put(key, join.probe.getStatistics()));
        feeds.values()
                .forEach(feed -> feed.distinct()
                        .ifPresent(distinct -> snapshot.distincts()
                                .put(feed.output().getFeedId(), distinct.probe().getStatistics())));
        return snapshot;
    }

    private SharedJoin acquireJoin(PlanNode.Join join, List<StandingQuery> queries) {
        SharedWindow window = windows.get(join.window().id());
        if (window == null) {
            window = new SharedWindow(join.window());
            windows.put(join.window().id(), window);
            queries.add(StandingQuery.ofWindow(join.window()));
        }
        SharedJoin sharedJoin = joins.get(SharedJoin.Key.of(join));
        if (sharedJoin == null) {
            sharedJoin = new SharedJoin(window, join);
            joins.put(SharedJoin.Key.of(join), sharedJoin);
        }
        window.referenceCount++;
        sharedJoin.referenceCount++;
        return sharedJoin;
    }
}
