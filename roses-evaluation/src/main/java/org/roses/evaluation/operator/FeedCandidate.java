package org.roses.evaluation.operator;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.PlanNode;
import org.roses.core.item.JoinMatch;
import org.roses.core.item.StreamPosition;
import org.roses.core.search.PendingLookup;
import org.roses.evaluation.normalization.PlanInputs;

/** The state of one item in the operators of one feed: whether it is still kept, and its join matches. */
public final class FeedCandidate {
    final ProbeCache probeCache;

    private final @Nullable List<Outcome> outcomes;
    private List<JoinMatch> joinMatches;
    private boolean kept = true;

    /** The decision of one operator, and the window items that matched. */
    public record Outcome(PlanNode.StatefulOperator operator, boolean kept, List<AnalysedItem> matches) {}

    private FeedCandidate(ProbeCache probeCache, List<JoinMatch> joinMatches, @Nullable List<Outcome> outcomes) {
        this.probeCache = probeCache;
        this.joinMatches = joinMatches;
        this.outcomes = outcomes;
    }

    /** Creates a candidate with the join matches that the item inherits from the feed's input feeds. */
    public static FeedCandidate create(ProbeCache probeCache, List<JoinMatch> inheritedMatches) {
        return new FeedCandidate(probeCache, inheritedMatches, null);
    }

    /** Creates a candidate that also records the outcome of each operator. */
    public static FeedCandidate createTraced(AnalysedItem item) {
        return new FeedCandidate(new ProbeCache(item), List.of(), new ArrayList<>(2));
    }

    public AnalysedItem getItem() {
        return probeCache.getItem();
    }

    public StreamPosition getPosition() {
        return getItem().getStreamItem().position();
    }

    public boolean isKept() {
        return kept;
    }

    public List<JoinMatch> getJoinMatches() {
        return joinMatches;
    }

    /** Returns the outcomes of the operators that the item reached, in order. Empty unless the candidate is traced. */
    public List<Outcome> getOutcomes() {
        return outcomes == null ? List.of() : outcomes;
    }

    /** Keeps or drops the item as {@code operator} requires. The matches of a kept item annotate it. */
    void applyMatches(PlanNode.StatefulOperator operator, ProbeCache.Matches matches) {
        boolean matched = !matches.items().isEmpty();
        kept = operator.emitsItem(matched) && !isWaitingForLookup(operator, matched);
        if (kept && matched) {
            joinMatches = JoinMatch.merge(joinMatches, List.of(new JoinMatch(operator.name(), matches.positions())));
        }
        if (outcomes != null) {
            outcomes.add(new Outcome(operator, kept, matches.items()));
        }
    }

    /** Such an item is evaluated again when its lookup has succeeded. */
    private boolean isWaitingForLookup(PlanNode.StatefulOperator operator, boolean matched) {
        if (!(operator instanceof PlanNode.Join join)) {
            return false;
        }
        List<PendingLookup> lookups =
                PendingLookup.findAll(getItem().getStreamItem().item());
        return !lookups.isEmpty()
                && lookups.stream()
                        .filter(lookup -> !(matched && lookup.isAbandoned()))
                        .anyMatch(lookup -> PlanInputs.of(List.of(join.window())).sources().stream()
                                .anyMatch(lookup::isFor));
    }
}
