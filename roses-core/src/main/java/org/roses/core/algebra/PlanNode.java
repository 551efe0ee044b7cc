package org.roses.core.algebra;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.text.Literals;

/** A node of a logical query plan. Each node denotes a stream of items. */
public sealed interface PlanNode {
    /** Returns the input nodes. A reference has no operands, because its target is defined separately. */
    List<PlanNode> operands();

    /** Returns this node with each operand replaced by the result of {@code mapper}. A window must map to a window. */
    default PlanNode mapOperands(UnaryOperator<PlanNode> mapper) {
        return switch (this) {
            case Scan _, Reference _, MaterializedStream _ -> this;
            case Filter filter -> new Filter(mapper.apply(filter.input), filter.predicate);
            case Union union -> new Union(Lists.map(union.operands, mapper));
            case Window window -> new Window(mapper.apply(window.stream), window.size, window.id);
            case Join join ->
                new Join(
                        mapper.apply(join.main),
                        join.kind,
                        (Window) mapper.apply(join.window),
                        join.condition,
                        join.name);
            case Distinct distinct ->
                new Distinct(mapper.apply(distinct.input), distinct.field, distinct.comparator, distinct.size);
        };
    }

    /** Returns whether this node is a union whose operands are all scans. */
    default boolean isUnionOfSources() {
        return this instanceof Union && operands().stream().allMatch(Scan.class::isInstance);
    }

    /** Returns whether the result for one item depends on other items. */
    default boolean isStateful() {
        return this instanceof StatefulOperator;
    }

    /** Calls {@code action} for each leaf (scan or reference) of this tree. */
    default void forEachLeaf(Consumer<PlanNode> action) {
        List<PlanNode> operands = operands();
        if (operands.isEmpty()) {
            action.accept(this);
        }
        for (int index = 0; index < operands.size(); index++) {
            operands.get(index).forEachLeaf(action);
        }
    }

    /**
     * Lazily streams this node and its descendants, depth first, and follows each name once through
     * {@code nameResolver}. Uses an explicit stack, because views can be nested to any depth.
     */
    default Stream<PlanNode> streamReachableNodes(
            boolean includeWindows, Function<Identifier, Optional<PlanNode>> nameResolver) {
        Set<Identifier> visitedNames = new HashSet<>();
        UnaryOperator<Deque<PlanNode>> expandFirst = pending -> {
            PlanNode node = pending.pop();
            if (node instanceof Reference reference && visitedNames.add(reference.name)) {
                nameResolver.apply(reference.name).ifPresent(pending::push);
            }
            for (PlanNode operand : node.operands().reversed()) {
                if (includeWindows || !(operand instanceof Window)) {
                    pending.push(operand);
                }
            }
            return pending;
        };
        return Stream.iterate(new ArrayDeque<>(List.of(this)), pending -> !pending.isEmpty(), expandFirst)
                .map(Deque::getFirst);
    }

    /** Returns the distinct locations of the scans in {@link #streamReachableNodes}. */
    default Stream<Location> streamSources(
            boolean includeWindows, Function<Identifier, Optional<PlanNode>> nameResolver) {
        return streamReachableNodes(includeWindows, nameResolver)
                .filter(Scan.class::isInstance)
                .map(scan -> ((Scan) scan).location)
                .distinct();
    }

    /** Returns the source or OPML list of all output items, or empty unless there is exactly one. */
    default Optional<Location> findSingleSource(Function<Identifier, Optional<PlanNode>> nameResolver) {
        List<Location> sources = streamSources(false, nameResolver).limit(2).toList();
        return sources.size() == 1 ? Optional.of(sources.getFirst()) : Optional.empty();
    }

    default boolean hasAnyLeaf(Set<PlanNode> leaves) {
        return !leaves.isEmpty()
                && (operands().isEmpty()
                        ? leaves.contains(this)
                        : operands().stream().anyMatch(operand -> operand.hasAnyLeaf(leaves)));
    }

    /** All items of one source. In a catalog, {@code location} is the stable id of the source. */
    record Scan(Location location) implements PlanNode {
        @Override
        public List<PlanNode> operands() {
            return List.of();
        }

        @Override
        public String toString() {
            return Literals.quoteString(location.toString());
        }
    }

    /** The stream of a named source or feed. */
    record Reference(Identifier name) implements PlanNode {
        @Override
        public List<PlanNode> operands() {
            return List.of();
        }

        @Override
        public String toString() {
            return name.toString();
        }
    }

    /** The items of {@code input} that satisfy {@code predicate}. */
    record Filter(PlanNode input, Predicate predicate) implements PlanNode {
        @Override
        public List<PlanNode> operands() {
            return List.of(input);
        }

        @Override
        public String toString() {
            return (input.operands().isEmpty() ? input : "(" + input + ")") + "[" + predicate + "]";
        }
    }

    /** The items of all operands, without duplicates. */
    record Union(List<PlanNode> operands) implements PlanNode {
        @Override
        public String toString() {
            return operands.stream()
                    .map(operand -> operand instanceof Union ? "(" + operand + ")" : operand.toString())
                    .collect(joining(" | "));
        }
    }

    /**
     * The newest items of a stream at the time when a main item is joined.
     *
     * @param id identifies the window in a plan, where equal windows are shared; {@link #UNPLANNED} before planning
     */
    record Window(PlanNode stream, WindowSize size, int id) implements PlanNode {
        public static final int UNPLANNED = -1;

        @Override
        public List<PlanNode> operands() {
            return List.of(stream);
        }

        @Override
        public String toString() {
            return size + " on " + stream;
        }
    }

    /** An operator that probes a window with each item of its first operand, and then emits or drops the item. */
    sealed interface StatefulOperator extends PlanNode {
        /** Returns the name under which the matches are reported. */
        String name();

        /** Returns the predicate that is true for an item and a matching window item. */
        Predicate condition();

        /** Returns the number of matches after which a probe stops. */
        int getMaxMatches();

        /** Returns whether an item is emitted, given whether the probe found a match. */
        boolean emitsItem(boolean matched);
    }

    /**
     * Joins the items of {@code main} with the items of {@code window} on {@code condition}.
     *
     * @param name the join name in annotations
     */
    record Join(PlanNode main, JoinKind kind, Window window, Predicate condition, String name)
            implements StatefulOperator {
        /** The maximum number of matches that annotate one item. */
        public static final int MAX_MATCHES = 20;

        @Override
        public int getMaxMatches() {
            return emitsItem(true) ? MAX_MATCHES : 1;
        }

        @Override
        public boolean emitsItem(boolean matched) {
            return switch (kind) {
                case INNER -> matched;
                case LEFT -> true;
                case ANTI -> !matched;
            };
        }

        @Override
        public List<PlanNode> operands() {
            return List.of(main, window);
        }

        @Override
        public String toString() {
            return main + " " + kind + " " + window + " with [" + condition + "] as " + name;
        }
    }

    /** The items of {@code input} that are not duplicates of a previously emitted item. */
    record Distinct(PlanNode input, Field field, FieldComparator.Duplicate comparator, WindowSize size)
            implements StatefulOperator {
        @Override
        public String name() {
            return "distinct";
        }

        @Override
        public Predicate condition() {
            return new Atom.FieldComparison(field, comparator, new Field.WindowField(field));
        }

        @Override
        public int getMaxMatches() {
            return 1;
        }

        @Override
        public boolean emitsItem(boolean matched) {
            return !matched;
        }

        /** Returns the {@code distinct} clause in the query language. */
        public String formatClause() {
            return "distinct on " + (comparator.delegate() instanceof FieldComparator.Similar ? comparator + " " : "")
                    + field + " " + size;
        }

        @Override
        public List<PlanNode> operands() {
            return List.of(input);
        }

        @Override
        public String toString() {
            return input + " " + formatClause();
        }
    }

    /** A leaf of a normal form that denotes a stream which is computed once and shared by its consumers. */
    sealed interface MaterializedStream extends PlanNode {
        /** Returns an id greater than that of every materialized stream in the body. */
        int getId();

        PlanNode getBody();

        @Override
        default List<PlanNode> operands() {
            return List.of();
        }
    }

    /**
     * The output of a feed with a join or {@code distinct}. It depends on earlier items, so it is computed once and is
     * opaque to rewrites. Outputs are equal if their feed ids are equal.
     */
    final class FeedOutput implements MaterializedStream {
        private final Identifier name;
        private final int feedId;
        private final int id;
        private final PlanNode body;

        public FeedOutput(Identifier name, int feedId, int id, PlanNode body) {
            this.name = name;
            this.feedId = feedId;
            this.id = id;
            this.body = body;
        }

        public int getFeedId() {
            return feedId;
        }

        @Override
        public int getId() {
            return id;
        }

        @Override
        public PlanNode getBody() {
            return body;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof FeedOutput output && feedId == output.feedId;
        }

        @Override
        public int hashCode() {
            return feedId;
        }

        @Override
        public String toString() {
            return name.toString();
        }
    }

    /**
     * A stream that is too large to inline into each consumer. It is opaque to rewrites and compared by identity, so
     * the cost of processing it is independent of the size of its body.
     */
    final class SharedStream implements MaterializedStream {
        private final int id;
        private final PlanNode body;
        private final Set<Location> unionSources;

        public SharedStream(int id, PlanNode body) {
            this.id = id;
            this.body = body;
            this.unionSources = body.isUnionOfSources()
                    ? body.operands().stream()
                            .map(scan -> ((Scan) scan).location())
                            .collect(Collectors.toUnmodifiableSet())
                    : Set.of();
        }

        @Override
        public int getId() {
            return id;
        }

        /** Returns the source locations if the body is a union of scans, otherwise an empty set. */
        public Set<Location> getUnionSources() {
            return unionSources;
        }

        @Override
        public PlanNode getBody() {
            return body;
        }

        @Override
        public String toString() {
            return "#" + id;
        }
    }
}
