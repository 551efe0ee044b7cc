package org.roses.evaluation.capability;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequest;

/** A plan that fetches exactly the items of a search source that satisfy a condition. */
public sealed interface SourcePlan {
    double cost();

    /** Returns the queries at the leaves, including duplicates. */
    Stream<Query> streamQueries();

    /**
     * A source query and a projection.
     *
     * @param condition the condition that the items satisfy after they are rechecked
     * @param fields the response fields that are used
     */
    record Query(SearchRequest request, SearchCondition condition, Set<String> fields, double cost)
            implements SourcePlan {
        @Override
        public Stream<Query> streamQueries() {
            return Stream.of(this);
        }
    }

    /** A selection that is evaluated locally. */
    record Select(SearchCondition condition, SourcePlan input) implements SourcePlan {
        static SourcePlan of(SearchCondition condition, SourcePlan input) {
            return condition.equals(SearchCondition.TRUE) ? input : new Select(condition, input);
        }

        @Override
        public double cost() {
            return input.cost();
        }

        @Override
        public Stream<Query> streamQueries() {
            return input.streamQueries();
        }
    }

    /** An intersection ({@code ALL}) or a union ({@code ANY}). */
    record Combine(SearchCondition.Kind kind, List<SourcePlan> inputs, double cost) implements SourcePlan {
        static SourcePlan of(SearchCondition.Kind kind, List<SourcePlan> inputs) {
            return inputs.size() == 1
                    ? inputs.get(0)
                    : new Combine(
                            kind,
                            inputs,
                            inputs.stream().mapToDouble(SourcePlan::cost).sum());
        }

        @Override
        public Stream<Query> streamQueries() {
            return inputs.stream().flatMap(SourcePlan::streamQueries);
        }
    }

    static Optional<SourcePlan> selectCheapest(Stream<SourcePlan> plans) {
        return plans.reduce((best, other) -> other.cost() < best.cost() ? other : best);
    }
}
