package org.roses.evaluation;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.evaluation.clause.IntSets;
import org.roses.evaluation.operator.ProbeCache;
import org.roses.evaluation.retrieval.ItemReader;

/** The state of one item in an {@link OperatorBatch}, including the feeds that it has matched. */
final class ItemContext {
    final int index;
    final StreamItem streamItem;

    private final ItemReader itemReader;
    private final IntArrayList matchedFeedIds = new IntArrayList(0);
    private final Map<JoinMatch, IntList> feedIdsByJoinMatch = new HashMap<>();
    private @Nullable ProbeCache probeCache;

    private @Nullable Int2ObjectMap<List<JoinMatch>> storedMatchesByFeed;
    private boolean routedThroughOutput;

    ItemContext(int index, StreamItem streamItem, ItemReader itemReader) {
        this.index = index;
        this.streamItem = streamItem;
        this.itemReader = itemReader;
    }

    /**
     * Returns the analysed item. It stays valid for the whole batch, unlike the pooled analysis that the filter trees
     * use.
     */
    AnalysedItem getAnalysedItem() {
        return getProbeCache().getItem();
    }

    ProbeCache getProbeCache() {
        if (probeCache == null) {
            probeCache = new ProbeCache(new AnalysedItem(streamItem, itemReader.getItemSource(streamItem.position())));
        }
        return probeCache;
    }

    /** Records that the item was routed through a feed's output, so it may reach a feed by several paths. */
    void markRoutedThroughOutput() {
        routedThroughOutput = true;
    }

    /** Records that a feed with operators already contains the item, with {@code joinMatches}. */
    void addStoredResult(int feedId, List<JoinMatch> joinMatches) {
        if (storedMatchesByFeed == null) {
            storedMatchesByFeed = new Int2ObjectOpenHashMap<>();
        }
        storedMatchesByFeed.put(feedId, joinMatches);
    }

    /** Returns null unless {@link #addStoredResult} was called for {@code feedId}. */
    @Nullable
    List<JoinMatch> findStoredMatches(int feedId) {
        return storedMatchesByFeed == null ? null : storedMatchesByFeed.get(feedId);
    }

    void addMatchedFeed(int feedId, List<JoinMatch> joinMatches) {
        matchedFeedIds.add(feedId);
        for (JoinMatch joinMatch : joinMatches) {
            feedIdsByJoinMatch
                    .computeIfAbsent(joinMatch, _ -> new IntArrayList(1))
                    .add(feedId);
        }
    }

    MatchResult toMatchResult() {
        return new MatchResult(
                routedThroughOutput ? IntSets.toSortedSet(matchedFeedIds.toIntArray()) : matchedFeedIds.toIntArray(),
                feedIdsByJoinMatch);
    }
}
