package org.roses.engine.partition;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.time.Clock;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.settings.Settings;
import org.roses.engine.commit.RetentionService;
import org.roses.engine.pipeline.Backfill;
import org.roses.engine.pipeline.ChangeKind;
import org.roses.engine.pipeline.EvaluationStage;
import org.roses.engine.pipeline.ItemBatch;
import org.roses.engine.pipeline.OperatorResult;
import org.roses.engine.pipeline.ResultBatch;
import org.roses.engine.read.ListMemberships;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.cost.CostLedger;
import org.roses.evaluation.normalization.StandingQuery;
import org.roses.evaluation.plan.PlanOptions;
import org.roses.evaluation.retrieval.ItemReader;

/** The feeds of one partition, and the evaluator for those whose backfill has completed. */
public final class OperatorStage {
    private final OperatorState store;
    private final Evaluator evaluator;
    private final Map<Integer, StandingQuery> liveFeeds = new HashMap<>();
    private final Map<Integer, PartitionAssignment.Feed> assignedFeeds = new LinkedHashMap<>();
    private final RetentionService retention;
    private long version = -1;

    public OperatorStage(OperatorState store, CostLedger costLedger, Settings settings, Clock clock) {
        this.store = store;
        this.evaluator = Evaluator.createFixed(PlanOptions.of(settings), costLedger);
        this.retention = new RetentionService(
                new OperatorRetention(store, evaluator, assignedFeeds, liveFeeds.keySet()), 0, settings, clock);
    }

    /** Returns the catalog version of the last applied assignment. */
    public long getVersion() {
        return version;
    }

    /** Stops the feeds that have been removed. The first call resumes the feeds that the state records as live. */
    public void applyAssignment(PartitionAssignment assignment) {
        Set<Integer> previousIds = Set.copyOf(version < 0 ? store.getLiveFeedIds() : assignedFeeds.keySet());
        assignedFeeds.clear();
        assignment.feeds().forEach(feed -> assignedFeeds.put(feed.query().getTargetId(), feed));
        List<Integer> removedIds = previousIds.stream()
                .filter(feedId -> !assignedFeeds.containsKey(feedId))
                .toList();
        removedIds.forEach(feedId -> store.setLive(feedId, false));
        List<StandingQuery> resumed = version < 0 ? getFeeds(previousIds::contains) : List.of();
        evaluator.updateQueries(
                resumed,
                removedIds.stream()
                        .flatMap(feedId -> Stream.ofNullable(liveFeeds.remove(feedId)))
                        .toList());
        resumed.forEach(feed -> liveFeeds.put(feed.getTargetId(), feed));
        assignment.listVersions().forEach((list, changeVersion) -> {
            if (changeVersion > version) {
                evaluator.unloadWindowsOn(list);
            }
        });
        version = assignment.version();
        store.setVersion(version);
        // A sweep in progress does not know what the new feeds need.
        retention.restartSweep();
        if (!removedIds.isEmpty()) {
            retention.requestSweep();
        }
    }

    /** Evaluates and stores new and edited items. Only those in {@code notifiableIds} are delivered to subscriptions. */
    public List<OperatorResult> evaluateItems(Collection<StreamItem> items, Set<Long> notifiableIds) {
        ItemBatch batch =
                ItemBatch.of(items.stream().map(this::withStoredPosition).toList(), ChangeKind.NEW);
        ResultBatch evaluated = EvaluationStage.evaluateBatch(evaluator, batch, store);
        evaluated.entries().forEach(this::removeOutdatedResults);
        List<OperatorResult> results = storeResults(
                evaluated,
                item -> notifiableIds.contains(item.position().itemId())
                        ? OperatorResult.NotificationMode.NOW
                        : OperatorResult.NotificationMode.NEVER);
        batch.getItems().forEach(store::putItem);
        return results;
    }

    /** Stores an item for a backfill to replay, with the results that it has in the feeds that the new ones read. */
    public void addBackfillInput(StreamItem received, MatchResult upstreamResults) {
        StreamItem item = withStoredPosition(received);
        if (store.findItem(item.position().itemId())
                .filter(stored -> stored.modifiedAt() >= item.modifiedAt())
                .isEmpty()) {
            store.putItem(item);
        }
        store.addResults(item, upstreamResults, this::storesResultsOf);
    }

    /**
     * Prepares the backfill of some feeds and of the copies that they need. It can be repeated after an interruption.
     *
     * @param processedUntil the time up to which the copies keep the decisions of their originals
     */
    public PartitionBackfill startBackfill(List<Integer> feedIds, long processedUntil, ListMemberships memberships) {
        retention.restartSweep();
        Set<Integer> requiredIds = new HashSet<>(feedIds);
        getFeeds(Set.copyOf(feedIds)::contains)
                .forEach(feed -> requiredIds.addAll(FeedDependencies.getUpstreamFeedIds(feed)));
        List<StandingQuery> feeds = getFeeds(feedId -> requiredIds.contains(feedId) && !liveFeeds.containsKey(feedId));
        ItemReader itemReader = store.withMemberships(memberships);
        Backfill backfill = new Backfill(
                evaluator.forkForBackfill(feeds).get(),
                itemReader,
                feeds.stream()
                        .map(StandingQuery::getTargetId)
                        .filter(feedId -> !isOwned(feedId))
                        .collect(Collectors.toMap(feedId -> feedId, _ -> processedUntil)));
        if (!feeds.isEmpty()) {
            BitSet sourceIds = itemReader.getSourceIds(FeedDependencies.getSources(feeds));
            backfill.addItems(store.getPositionsAfter(StreamPosition.START, Integer.MAX_VALUE).stream()
                    .filter(position -> sourceIds.get(position.sourceId()))
                    .toList());
        }
        return new PartitionBackfill(feeds, backfill, memberships);
    }

    public List<OperatorResult> replayNextBatch(PartitionBackfill backfill) {
        return storeResults(backfill.replay().evaluateNextBatch(), _ -> OperatorResult.NotificationMode.AS_STORED);
    }

    /** Makes the feeds of {@code backfill} live, and returns the ids of those that this partition owns. */
    public List<Integer> finishBackfill(PartitionBackfill backfill) {
        backfill.memberships().findReducedLists().forEach(backfill.replay()::unloadWindowsOn);
        backfill.replay().mergeInto(evaluator, backfill.feeds());
        for (StandingQuery feed : backfill.feeds()) {
            liveFeeds.put(feed.getTargetId(), feed);
            store.setLive(feed.getTargetId(), true);
        }
        return backfill.feeds().stream()
                .map(StandingQuery::getTargetId)
                .filter(this::isOwned)
                .toList();
    }

    /** Returns whether more steps remain. Must not be called during a backfill. */
    public boolean runRetentionStep() {
        return retention.runStep(store.getCurrentTimeMillis());
    }

    /** Returns the feeds in dependency order. */
    private List<StandingQuery> getFeeds(IntPredicate idFilter) {
        return assignedFeeds.values().stream()
                .map(PartitionAssignment.Feed::query)
                .filter(feed -> idFilter.test(feed.getTargetId()))
                .toList();
    }

    private boolean isOwned(int feedId) {
        return assignedFeeds.containsKey(feedId)
                && requireNonNull(assignedFeeds.get(feedId)).owned();
    }

    private boolean storesResultsOf(int feedId) {
        return assignedFeeds.containsKey(feedId)
                && requireNonNull(assignedFeeds.get(feedId)).storesResults();
    }

    /** Removes an edited item from the live feeds that it no longer matches. A serving node does so on its own. */
    private void removeOutdatedResults(ResultBatch.Entry entry) {
        MatchResult stored = store.readMatchResult(entry.item());
        if (stored.feedIds().length > 0) {
            IntSet matchedIds = new IntOpenHashSet(entry.matches().feedIds());
            store.retainResults(
                    entry.item(), stored, feedId -> matchedIds.contains(feedId) || !liveFeeds.containsKey(feedId));
        }
    }

    /** Returns the results to publish, which are those of the feeds that this partition owns. */
    private List<OperatorResult> storeResults(
            ResultBatch batch, Function<StreamItem, OperatorResult.NotificationMode> notificationMode) {
        List<OperatorResult> results = new ArrayList<>();
        for (ResultBatch.Entry entry : batch.entries()) {
            store.addResults(entry.item(), entry.matches(), this::storesResultsOf);
            MatchResult published = entry.matches().filterFeeds(this::isOwned);
            if (published.feedIds().length > 0) {
                results.add(new OperatorResult(
                        entry.item().position().itemId(), published, notificationMode.apply(entry.item())));
            }
        }
        return results;
    }

    /** An item keeps its first position here. A serving node may have given it a later timestamp than its source's partition did. */
    private StreamItem withStoredPosition(StreamItem item) {
        return store.findItem(item.position().itemId())
                .map(stored -> new StreamItem(stored.position(), stored.acquiredAt(), item.modifiedAt(), item.item()))
                .orElse(item);
    }
}
