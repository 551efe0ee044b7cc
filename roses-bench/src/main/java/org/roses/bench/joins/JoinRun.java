package org.roses.bench.joins;

import static java.util.stream.Collectors.joining;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.roses.bench.measure.Measurements;
import org.roses.bench.workload.RosesFeeds;
import org.roses.core.RosesException;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.settings.Settings;
import org.roses.core.text.Literals;
import org.roses.core.text.TokenizedText;
import org.roses.evaluation.Evaluator;
import org.roses.evaluation.explain.Explanation;
import org.roses.evaluation.plan.PlanOptions;

/**
 * Runs feeds with one kind of join, or one feed with {@code distinct}, in ROSES and in the peer on the same stream. The
 * window is full before timing starts. The time of ROSES includes all its work: analysing and filtering each item, and
 * window insertion and eviction. The time of the peer includes only the search.
 *
 * @param pairCount the number of timed main items, each preceded by a window item
 */
record JoinRun(List<StreamItem> streamItems, int windowSize, int pairCount) {
    private static final int ROUNDS = 6;
    private static final int BATCH_SIZE = 64;
    private static final String REGISTER_SOURCES_SCRIPT =
            "register feed 'posts' as posts; register feed 'news' as news;";

    /** Rates are main items per second: the median of all rounds after one warm-up round. */
    record Result(
            double rosesRate, double peerRate, double matchesPerItem, double rejectedFraction, double heapMegabytes) {
        double getRatio() {
            return rosesRate / peerRate;
        }
    }

    /**
     * Feed n accepts the main items whose title contains the word {@code filters.get(n)}, or all main items if that
     * word is empty.
     */
    Result measureJoin(String condition, PairPredicate predicate, List<String> filters, double seconds) {
        String script = IntStream.range(0, filters.size())
                .mapToObj(feedId -> "create feed q%d from news join last %d items on posts with [%s]%s;"
                        .formatted(
                                feedId,
                                windowSize,
                                condition,
                                filters.get(feedId).isEmpty()
                                        ? ""
                                        : " where title contains " + Literals.quoteString(filters.get(feedId))))
                .collect(joining("\n"));
        int[] postIndexes = IntStream.range(0, streamItems.size())
                .filter(itemIndex -> streamItems.get(itemIndex).position().sourceId() == 0)
                .toArray();
        List<IntList> feedIdsByItem = getMatchingFeeds(filters);
        NestedLoop loop = new NestedLoop(predicate, windowSize);
        return measureRate(
                script,
                itemIndex -> streamItems.get(itemIndex).position().sourceId() == 1,
                seconds,
                (itemIndex, rosesResult) -> {
                    IntList feedIds = feedIdsByItem.get(itemIndex - getPrefillCount());
                    IntList matches = feedIds.isEmpty()
                            ? feedIds
                            : loop.findMatches(
                                    itemIndex,
                                    postIndexes,
                                    -Arrays.binarySearch(postIndexes, itemIndex) - 1,
                                    PlanNode.Join.MAX_MATCHES);
                    return () -> IntOpenHashSet.of(rosesResult.feedIds())
                                    .equals(matches.isEmpty() ? IntSet.of() : new IntOpenHashSet(feedIds))
                            && Arrays.stream(rosesResult.feedIds())
                                    .allMatch(feedId -> getMatchedItemIds(rosesResult.getJoinMatches(feedId))
                                            .equals(matches));
                });
    }

    /**
     * The peer's window consists of the items that ROSES kept, so the peer does not have to process the whole stream.
     */
    Result measureDistinct(String clause, PairPredicate predicate, double seconds) {
        IntArrayList keptIndexes = new IntArrayList();
        NestedLoop loop = new NestedLoop(predicate, windowSize);
        return measureRate(
                "create feed q0 from posts | news " + clause + " last " + windowSize + " items",
                itemIndex -> true,
                seconds,
                keptIndexes,
                (itemIndex, rosesResult) -> {
                    int searchIndex = Arrays.binarySearch(keptIndexes.elements(), 0, keptIndexes.size(), itemIndex);
                    boolean isDuplicate = !loop.findMatches(
                                    itemIndex,
                                    keptIndexes.elements(),
                                    searchIndex < 0 ? -searchIndex - 1 : searchIndex,
                                    1)
                            .isEmpty();
                    return () -> isDuplicate == (rosesResult.feedIds().length == 0);
                });
    }

    /** Runs the peer's search for one item, and returns an untimed check against the result of ROSES. */
    private interface Peer {
        BooleanSupplier search(int itemIndex, MatchResult rosesResult);
    }

    private Result measureRate(String script, IntPredicate isMain, double seconds, Peer peer) {
        return measureRate(script, isMain, seconds, new IntArrayList(), peer);
    }

    private Result measureRate(String script, IntPredicate isMain, double seconds, IntList keptIndexes, Peer peer) {
        double heapBefore = Measurements.measureHeapMegabytes();
        RosesFeeds roses =
                new RosesFeeds(Evaluator.createFixed(PlanOptions.of(Settings.defaults())), REGISTER_SOURCES_SCRIPT);
        roses.updatePlan(roses.applyStatements(script));
        List<MatchResult> results = new ArrayList<>(streamItems.size());
        matchItems(roses, 0, getPrefillCount(), results, keptIndexes);
        DoubleArrayList rosesRates = new DoubleArrayList();
        DoubleArrayList peerRates = new DoubleArrayList();
        for (int round = 0; round < ROUNDS; round++) {
            int from = getPrefillCount() + 2 * (pairCount * round / ROUNDS);
            int to = getPrefillCount() + 2 * (pairCount * (round + 1) / ROUNDS);
            int[] mainIndexes = IntStream.range(from, to).filter(isMain).toArray();
            rosesRates.add(mainIndexes.length
                    / Measurements.measureSeconds(() -> matchItems(roses, from, to, results, keptIndexes)));
            peerRates.add(measurePeer(mainIndexes, results, peer, seconds));
        }
        double matchCount = results.stream()
                .skip(getPrefillCount())
                .flatMap(result -> result.feedIdsByJoinMatch().keySet().stream())
                .mapToInt(joinMatch -> joinMatch.matches().size())
                .sum();
        results.clear();
        double heapMegabytes = Measurements.measureHeapMegabytes() - heapBefore;
        Explanation.Probe probe = roses.getEvaluator()
                .createSnapshot()
                .createExplanation(Optional.empty(), 1, Location::toString)
                .operators()
                .probes()
                .get(0);
        rosesRates.removeDouble(0);
        peerRates.removeDouble(0);
        return new Result(
                Measurements.getPercentile(rosesRates, 50),
                Measurements.getPercentile(peerRates, 50),
                matchCount / pairCount,
                probe.turnedAway() / (double) probe.observedItems(),
                heapMegabytes);
    }

    private void matchItems(RosesFeeds roses, int from, int to, List<MatchResult> results, IntList keptIndexes) {
        for (int batchStart = from; batchStart < to; batchStart += BATCH_SIZE) {
            roses.matchItems(streamItems.subList(batchStart, Math.min(to, batchStart + BATCH_SIZE)), matchResult -> {
                if (matchResult.feedIds().length > 0) {
                    keptIndexes.add(results.size());
                }
                results.add(matchResult);
            });
        }
    }

    /** Runs the peer on a round's items for at most about {@code seconds}, and returns its items per second. */
    private static double measurePeer(int[] mainIndexes, List<MatchResult> results, Peer peer, double seconds) {
        List<BooleanSupplier> checks = new ArrayList<>();
        long startNanos = System.nanoTime();
        double elapsedSeconds;
        do {
            int itemIndex = mainIndexes[checks.size()];
            checks.add(peer.search(itemIndex, results.get(itemIndex)));
            elapsedSeconds = (System.nanoTime() - startNanos) / 1e9;
        } while (elapsedSeconds < seconds && checks.size() < mainIndexes.length);
        if (!checks.stream().allMatch(BooleanSupplier::getAsBoolean)) {
            throw new RosesException(
                    "ROSES and the nested loop disagree on an item at index " + mainIndexes[0] + " or later");
        }
        return checks.size() / elapsedSeconds;
    }

    /** Returns, for each timed item, the ids of the feeds whose filters it passes. The peer gets these precomputed. */
    private List<IntList> getMatchingFeeds(List<String> filters) {
        return streamItems.stream()
                .skip(getPrefillCount())
                .<IntList>map(streamItem -> {
                    Set<String> words = new HashSet<>(
                            TokenizedText.of(streamItem.item().title()).toList());
                    return IntArrayList.toList(IntStream.range(0, filters.size())
                            .filter(feedId -> filters.get(feedId).isEmpty() || words.contains(filters.get(feedId))));
                })
                .toList();
    }

    private int getPrefillCount() {
        return streamItems.size() - 2 * pairCount;
    }

    private static IntList getMatchedItemIds(List<JoinMatch> joins) {
        return IntArrayList.toList(joins.stream()
                .flatMap(joinMatch -> joinMatch.matches().stream())
                .mapToInt(position -> (int) position.itemId()));
    }
}
