package org.roses.cluster.operator;

import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.cluster.kafka.StateKey;
import org.roses.cluster.kafka.TaskStateStore;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.index.IndexSegment;
import org.roses.core.item.MatchResult;
import org.roses.core.item.PositionRange;
import org.roses.core.item.StreamItem;
import org.roses.core.item.StreamPosition;
import org.roses.core.source.Source;
import org.roses.core.source.SourceTable;
import org.roses.engine.partition.OperatorState;
import org.roses.engine.read.ListMemberships;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.retrieval.ItemReader;
import org.roses.evaluation.retrieval.SegmentScan;

/** One partition's items and results, exposed to the evaluator. */
record OperatorStore(TaskStateStore stateStore, SourceTable sources, ListMemberships memberships, Clock clock)
        implements OperatorState {
    // Items and match results are keyed by item id. Item positions, each feed's results and the live feeds are stored
    // as keys without values.
    private static final StateKey ITEMS = StateKey.of('I');
    private static final StateKey MATCH_RESULTS = StateKey.of('M');
    private static final StateKey POSITIONS = StateKey.of('P');
    private static final StateKey RESULTS = StateKey.of('R');
    private static final StateKey LIVE_FEEDS = StateKey.of('L');
    private static final StateKey VERSION_KEY = StateKey.of('V');

    @Override
    public long getVersion() {
        return stateStore.getLong(VERSION_KEY);
    }

    @Override
    public void setVersion(long version) {
        stateStore.put(VERSION_KEY, version);
    }

    @Override
    public Set<Integer> getLiveFeedIds() {
        return stateStore.listKeys(LIVE_FEEDS).stream()
                .map(StateKey::readFirstInt)
                .collect(Collectors.toSet());
    }

    @Override
    public void setLive(int feedId, boolean live) {
        if (live) {
            stateStore.putKey(LIVE_FEEDS.appendInt(feedId));
        } else {
            stateStore.delete(LIVE_FEEDS.appendInt(feedId));
        }
    }

    @Override
    public Optional<StreamItem> findItem(long itemId) {
        return stateStore.get(ITEMS.appendLong(itemId), StreamItem.class);
    }

    @Override
    public void putItem(StreamItem item) {
        stateStore.put(ITEMS.appendLong(item.position().itemId()), item);
        stateStore.putKey(POSITIONS.appendPosition(item.position()));
    }

    @Override
    public void addResults(StreamItem item, MatchResult matches, IntPredicate isRetained) {
        if (IntStream.of(matches.feedIds()).noneMatch(isRetained)) {
            return;
        }
        MatchResult stored = readMatchResult(item);
        IntSet storedFeedIds = new IntOpenHashSet(stored.feedIds());
        MatchResult added = matches.filterFeeds(feedId -> isRetained.test(feedId) && !storedFeedIds.contains(feedId));
        if (added.feedIds().length > 0) {
            stateStore.put(getMatchResultKey(item), stored.merge(added));
            IntStream.of(added.feedIds()).forEach(feedId -> stateStore.putKey(getResultKey(feedId, item)));
        }
    }

    @Override
    public void retainResults(StreamItem item, MatchResult stored, IntPredicate isRetained) {
        MatchResult remaining = stored.filterFeeds(isRetained);
        if (remaining.feedIds().length < stored.feedIds().length) {
            IntStream.of(stored.feedIds())
                    .filter(isRetained.negate())
                    .forEach(feedId -> stateStore.delete(getResultKey(feedId, item)));
            if (remaining.feedIds().length == 0) {
                stateStore.delete(getMatchResultKey(item));
            } else {
                stateStore.put(getMatchResultKey(item), remaining);
            }
        }
    }

    @Override
    public void deleteItem(StreamPosition position) {
        stateStore.delete(ITEMS.appendLong(position.itemId()));
        stateStore.delete(POSITIONS.appendPosition(position));
    }

    @Override
    public List<StreamPosition> getPositionsAfter(StreamPosition lastPosition, int maxCount) {
        return stateStore.queryKeys(
                POSITIONS.appendPosition(lastPosition).getUpperBound(),
                POSITIONS.getUpperBound(),
                false,
                keys -> keys.limit(maxCount).map(StateKey::readTrailingPosition).toList());
    }

    @Override
    public Function<PositionRange, Stream<StreamPosition>> createCandidateFinder(PlanNode stream) {
        PlanInputs inputs = PlanInputs.of(List.of(stream));
        // A feed may contain items of sources that it no longer reads.
        IntPredicate sourceFilter = inputs.outputs().isEmpty() ? getSourceIds(inputs.sources())::get : sourceId -> true;
        return range -> SegmentScan.streamPages(range, page -> findNewestPositions(POSITIONS, page, sourceFilter));
    }

    @Override
    public List<StreamPosition> readResultPositions(int feedId, PositionRange range) {
        return findNewestPositions(RESULTS.appendInt(feedId), range, sourceId -> true);
    }

    private List<StreamPosition> findNewestPositions(StateKey prefix, PositionRange range, IntPredicate sourceFilter) {
        return stateStore.queryKeys(
                prefix.appendPosition(range.from()),
                prefix.appendPosition(range.before()),
                true,
                keys -> keys.map(StateKey::readTrailingPosition)
                        .filter(position -> range.contains(position) && sourceFilter.test(position.sourceId()))
                        .limit(range.limit())
                        .toList());
    }

    @Override
    public long getCurrentTimeMillis() {
        return clock.millis();
    }

    @Override
    public Source getSource(int sourceId) {
        return sources.get(sourceId);
    }

    @Override
    public IntStream getSourceIds(Location input) {
        return memberships.getSourceIds(input);
    }

    @Override
    public Source getItemSource(StreamPosition position) {
        return memberships.getItemSource(position);
    }

    @Override
    public ItemReader withMemberships(ListMemberships backfillMemberships) {
        return new OperatorStore(stateStore, sources, backfillMemberships, clock);
    }

    /** This store has no inverted index. */
    @Override
    public List<IndexSegment> getIndexSegments() {
        return List.of();
    }

    @Override
    public StreamItem readItem(StreamPosition position) {
        return findItem(position.itemId()).orElseThrow();
    }

    @Override
    public boolean isStored(StreamPosition position) {
        return stateStore.getBytes(POSITIONS.appendPosition(position)).isPresent();
    }

    @Override
    public MatchResult readMatchResult(StreamItem item) {
        return stateStore.get(getMatchResultKey(item), MatchResult.class).orElse(MatchResult.NONE);
    }

    /** Only previews call this method, and they run on a serving node's store. */
    @Override
    public List<StreamPosition> findPositionsById(String id) {
        return List.of();
    }

    private static StateKey getMatchResultKey(StreamItem item) {
        return MATCH_RESULTS.appendLong(item.position().itemId());
    }

    private static StateKey getResultKey(int feedId, StreamItem item) {
        return RESULTS.appendInt(feedId).appendPosition(item.position());
    }
}
