package org.roses.core.item;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The ids of the feeds that one item matches.
 *
 * @param feedIdsByJoinMatch for each join match, the ids of the feeds that it annotates
 */
@SuppressWarnings("ArrayRecordComponent") // An item can match a million feeds, and instances are never compared.
public record MatchResult(int[] feedIds, Map<JoinMatch, IntList> feedIdsByJoinMatch) {
    public static final MatchResult NONE = new MatchResult(new int[0], Map.of());

    /** Returns the result restricted to the feed ids that satisfy {@code feedFilter}. */
    public MatchResult filterFeeds(IntPredicate feedFilter) {
        int[] retainedIds = feedIds.clone();
        int retainedCount = 0;
        for (int feedId : feedIds) {
            if (feedFilter.test(feedId)) {
                retainedIds[retainedCount++] = feedId;
            }
        }
        if (retainedCount == feedIds.length) {
            return this;
        }
        Map<JoinMatch, IntList> joins = new HashMap<>();
        feedIdsByJoinMatch.forEach((joinMatch, annotatedFeedIds) -> joins.put(
                joinMatch, IntArrayList.toList(annotatedFeedIds.intStream().filter(feedFilter))));
        joins.values().removeIf(IntList::isEmpty);
        return new MatchResult(Arrays.copyOf(retainedIds, retainedCount), joins);
    }

    /** Returns the union with {@code other}, whose feed ids must be disjoint from these. */
    public MatchResult merge(MatchResult other) {
        Map<JoinMatch, IntList> joins = new HashMap<>();
        Stream.of(this, other)
                .forEach(result -> result.feedIdsByJoinMatch.forEach(
                        (joinMatch, annotatedFeedIds) -> joins.computeIfAbsent(joinMatch, key -> new IntArrayList())
                                .addAll(annotatedFeedIds)));
        return new MatchResult(
                IntStream.concat(IntStream.of(feedIds), IntStream.of(other.feedIds))
                        .toArray(),
                joins);
    }

    /** Returns the join matches for {@code feedId}. */
    public List<JoinMatch> getJoinMatches(int feedId) {
        return getJoinMatches(feedIdsByJoinMatch, feedId);
    }

    /** Returns the join matches of each feed that has any, by feed id. */
    public Int2ObjectMap<List<JoinMatch>> getJoinMatchesByFeed() {
        Int2ObjectMap<List<JoinMatch>> matchesByFeed = new Int2ObjectOpenHashMap<>();
        feedIdsByJoinMatch.forEach((joinMatch, annotatedFeedIds) -> annotatedFeedIds.forEach(feedId ->
                matchesByFeed.computeIfAbsent(feedId, key -> new ArrayList<>(1)).add(joinMatch)));
        matchesByFeed.replaceAll((feedId, joins) -> JoinMatch.merge(joins));
        return matchesByFeed;
    }

    public static List<JoinMatch> getJoinMatches(Map<JoinMatch, IntList> feedIdsByJoinMatch, int feedId) {
        return feedIdsByJoinMatch.isEmpty()
                ? List.of()
                : JoinMatch.merge(feedIdsByJoinMatch.entrySet().stream()
                        .filter(entry -> entry.getValue().contains(feedId))
                        .map(Map.Entry::getKey)
                        .toList());
    }
}
