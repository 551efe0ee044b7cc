package org.roses.evaluation.retrieval;

import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.MatchResult;
import org.roses.core.item.StreamItem;
import org.roses.core.source.Source;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;

/** Evaluates normal forms on one stored item at a time, without a plan. */
public final class Interpreter {
    private final ItemReader itemReader;
    private final PlanInputs inputs;

    /** @param inputs the inputs of all streams that will be evaluated */
    public Interpreter(ItemReader itemReader, PlanInputs inputs) {
        this.itemReader = itemReader;
        this.inputs = inputs;
    }

    /** Evaluates streams for one item. */
    public final class ItemMatcher {
        private final AnalysedItem item;
        private final Set<PlanNode> matchingSharedStreams = new HashSet<>();
        private @Nullable MatchResult matchResult;

        private ItemMatcher(AnalysedItem item, @Nullable MatchResult matchResult) {
            this.item = item;
            this.matchResult = matchResult;
            for (PlanNode.SharedStream shared : inputs.sharedStreams()) {
                if (shared.getUnionSources().isEmpty()
                        ? isInStream(shared.getBody())
                        : item.getSource().isIncludedIn(shared.getUnionSources())) {
                    matchingSharedStreams.add(shared);
                }
            }
        }

        public boolean isInStream(PlanNode stream) {
            return switch (stream) {
                case PlanNode.Scan scan -> item.getSource().getInputLocations().contains(scan.location());
                case PlanNode.Filter filter ->
                    isInStream(filter.input()) && filter.predicate().test(item);
                case PlanNode.Union union -> union.operands().stream().anyMatch(this::isInStream);
                case PlanNode.SharedStream _ -> matchingSharedStreams.contains(stream);
                case PlanNode.FeedOutput output ->
                    IntList.of(getMatchResult().feedIds()).contains(output.getFeedId());
                case PlanNode.Reference _, PlanNode.Window _, PlanNode.StatefulOperator _ ->
                    throw new IllegalArgumentException("Not a stateless normal form: " + stream);
            };
        }

        /** Returns the item's join matches in {@code stream}. */
        public List<JoinMatch> getJoinMatches(PlanNode stream) {
            List<JoinMatch> joinMatches = new ArrayList<>();
            Set<PlanNode> visited = new HashSet<>();
            for (Deque<PlanNode> pending = new ArrayDeque<>(List.of(stream)); !pending.isEmpty(); ) {
                PlanNode node = pending.pop();
                if (!isInStream(node)) {
                    continue;
                }
                switch (node) {
                    case PlanNode.FeedOutput output ->
                        joinMatches.addAll(getMatchResult().getJoinMatches(output.getFeedId()));
                    case PlanNode.SharedStream shared when visited.add(shared) -> pending.add(shared.getBody());
                    case PlanNode.SharedStream _, PlanNode.Scan _, PlanNode.Filter _, PlanNode.Union _ ->
                        pending.addAll(node.operands());
                    case PlanNode.Reference _, PlanNode.Window _, PlanNode.StatefulOperator _ ->
                        throw new IllegalArgumentException("Not a stateless normal form: " + node);
                }
            }
            return JoinMatch.merge(joinMatches);
        }

        private MatchResult getMatchResult() {
            if (matchResult == null) {
                matchResult = itemReader.readMatchResult(item.getStreamItem());
            }
            return matchResult;
        }
    }

    public ItemMatcher createMatcher(AnalysedItem item) {
        return new ItemMatcher(item, null);
    }

    /**
     * Returns the ids of the {@code feeds} whose filters {@code streamItem} fails. The joins and {@code distinct} operators of
     * a feed are not evaluated, and neither are those of the feeds that it reads. A feed that no longer reads {@code source},
     * which has left an OPML list, does not fail.
     *
     * @param mayContainItem whether a feed with a join or {@code distinct} contains the item if it passes the filters
     */
    public static IntSet findFailingFeeds(
            StreamItem streamItem, Source source, List<StandingQuery> feeds, IntPredicate mayContainItem) {
        AnalysedItem item = new AnalysedItem(streamItem, source);
        PlanInputs inputs = PlanInputs.ofTransitive(Lists.map(feeds, StandingQuery::getStatelessPart));
        Interpreter interpreter = new Interpreter(new InMemoryItemReader(_ -> source), inputs);
        List<PlanNode.FeedOutput> outputs = inputs.outputs().stream()
                .filter(output -> mayContainItem.test(output.getFeedId()))
                .collect(Collectors.toCollection(ArrayList::new));
        while (true) {
            int[] feedIds =
                    outputs.stream().mapToInt(PlanNode.FeedOutput::getFeedId).toArray();
            ItemMatcher matcher = interpreter.new ItemMatcher(item, new MatchResult(feedIds, Map.of()));
            if (!outputs.removeIf(output -> !matcher.isInStream(getMainStream(output)))) {
                Set<PlanNode> sourceReaders = inputs.findDependents(source.getInputLocations().stream()
                        .<PlanNode>map(PlanNode.Scan::new)
                        .collect(Collectors.toSet()));
                return IntOpenHashSet.toSet(feeds.stream()
                        .filter(feed -> !matcher.isInStream(feed.getStatelessPart())
                                && feed.getStatelessPart().hasAnyLeaf(sourceReaders))
                        .mapToInt(StandingQuery::getTargetId));
            }
        }
    }

    /** Returns the input of the first join or {@code distinct} of {@code output}. */
    private static PlanNode getMainStream(PlanNode.FeedOutput output) {
        PlanNode stream = output.getBody();
        while (stream instanceof PlanNode.StatefulOperator) {
            stream = stream.operands().getFirst();
        }
        return stream;
    }
}
