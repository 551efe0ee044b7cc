package org.roses.evaluation.cost;

import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.evaluation.normalization.PlanInputs;
import org.roses.evaluation.normalization.StandingQuery;

/** The keys of accounts, and the feeds that they belong to. The key of an atom is the atom itself. */
public final class CostKeys {
    private CostKeys() {}

    public static Object ofJoin(PlanNode.Join join) {
        return List.of(join.window().id(), join.condition(), join.getMaxMatches());
    }

    /** Returns the key of the window of a join, or of a {@code distinct} together with its window. */
    public static Object ofWindow(PlanNode.Window window) {
        return window.id() == PlanNode.Window.UNPLANNED ? window.stream() : Integer.valueOf(window.id());
    }

    /** Returns those of {@code feeds} that have any of {@code keys} or {@code feedIds}, or read such a feed. */
    public static List<StandingQuery> findDependentFeeds(List<StandingQuery> feeds, Set<Object> keys, IntSet feedIds) {
        PlanInputs inputs = PlanInputs.ofTransitive(Lists.map(feeds, StandingQuery::normalForm));
        Set<PlanNode> dependents = inputs.findDependents(Stream.<PlanNode.MaterializedStream>concat(
                        inputs.outputs().stream(), inputs.sharedStreams().stream())
                .filter(stream -> keys.contains(stream)
                        || hasAnyKey(stream.getBody(), keys)
                        || (stream instanceof PlanNode.FeedOutput output && feedIds.contains(output.getFeedId())))
                .collect(Collectors.toSet()));
        return feeds.stream()
                .filter(feed -> feedIds.contains(feed.getTargetId())
                        || feed.normalForm().hasAnyLeaf(dependents)
                        || hasAnyKey(feed.normalForm(), keys))
                .toList();
    }

    /** Returns the keys of {@code feed} and of the shared streams that it reads, but not those of other feeds. */
    static Set<Object> collectKeys(StandingQuery feed) {
        Set<Object> keys = new HashSet<>();
        feed.getOutput().ifPresent(keys::add);
        Deque<PlanNode> pending = new ArrayDeque<>();
        pending.add(feed.getOutput().map(PlanNode.FeedOutput::getBody).orElse(feed.normalForm()));
        while (!pending.isEmpty()) {
            forEachKey(pending.pop(), key -> {
                if (keys.add(key) && key instanceof PlanNode.SharedStream shared) {
                    pending.add(shared.getBody());
                }
            });
        }
        return keys;
    }

    private static boolean hasAnyKey(PlanNode node, Set<Object> keys) {
        boolean[] found = {false};
        forEachKey(node, key -> found[0] |= keys.contains(key));
        return found[0];
    }

    /** Also passes each shared stream that may have keys to {@code action}, without descending into it. */
    private static void forEachKey(PlanNode node, Consumer<Object> action) {
        switch (node) {
            case PlanNode.Filter filter -> forEachAtom(filter.predicate(), action);
            case PlanNode.Join join -> action.accept(ofJoin(join));
            case PlanNode.Window window -> action.accept(ofWindow(window));
            case PlanNode.SharedStream shared when shared.getUnionSources().isEmpty() -> action.accept(shared);
            case PlanNode.Scan _,
                    PlanNode.Reference _,
                    PlanNode.Union _,
                    PlanNode.Distinct _,
                    PlanNode.MaterializedStream _ -> {}
        }
        node.operands().forEach(operand -> forEachKey(operand, action));
    }

    private static void forEachAtom(Predicate predicate, Consumer<Object> action) {
        switch (predicate) {
            case Atom atom -> action.accept(atom);
            case Predicate.Not not -> forEachAtom(not.operand(), action);
            case Predicate.And and -> and.operands().forEach(operand -> forEachAtom(operand, action));
            case Predicate.Or or -> or.operands().forEach(operand -> forEachAtom(operand, action));
        }
    }
}
