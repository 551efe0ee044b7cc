package org.roses.core.search;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.text.Phrase;

/**
 * The items that a feed requires from a search source.
 *
 * @param condition the filter, or empty for all items
 * @param fields the fields that the items must contain, for joins and {@code distinct}
 * @param lookupJoin the join whose window the items populate, if only its matches have to be requested
 */
public record SearchRequirement(
        SourceCapabilities capabilities,
        Optional<Predicate> condition,
        Set<String> fields,
        Optional<LookupJoin> lookupJoin) {
    /** A join's condition, its main stream with all names resolved, and the sources of that stream. */
    public record LookupJoin(Predicate condition, PlanNode mainStream, Set<Location> sources) {
        /**
         * Compares {@code mainStream} by identity: it contains shared views, which a structural comparison would
         * traverse repeatedly.
         */
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(@Nullable Object other) {
            return other instanceof LookupJoin lookupJoin
                    && mainStream == lookupJoin.mainStream
                    && condition.equals(lookupJoin.condition);
        }

        @Override
        public int hashCode() {
            return condition.hashCode();
        }
    }

    public SearchRequirement withFilter(Predicate filter) {
        return new SearchRequirement(
                capabilities,
                Optional.of(condition
                        .map(existing -> Predicate.and(List.of(existing, filter)))
                        .orElse(filter)),
                fields,
                lookupJoin);
    }

    public SearchRequirement withFields(Stream<Field> additionalFields) {
        return new SearchRequirement(
                capabilities,
                condition,
                FieldSet.unionNames(fields, Field.getRequiredFieldNames(additionalFields)),
                lookupJoin);
    }

    /** Returns this requirement with each word that has a wildcard replaced by the whole word. */
    public SearchRequirement withoutWildcards() {
        return new SearchRequirement(
                capabilities, condition.map(SearchRequirement::removeWildcards), fields, lookupJoin);
    }

    private static Predicate removeWildcards(Predicate predicate) {
        return switch (predicate) {
            case Predicate.And and -> Predicate.and(Lists.map(and.operands(), SearchRequirement::removeWildcards));
            case Predicate.Or or -> Predicate.or(Lists.map(or.operands(), SearchRequirement::removeWildcards));
            case Predicate.Not not -> Predicate.not(removeWildcards(not.operand()));
            case Atom.Contains(Field field, Phrase phrase)
            when phrase.hasWildcard() ->
                new Atom.Contains(
                        field,
                        Phrase.parse(phrase.getOriginalText().replace('*', ' ')).orElseThrow());
            case Atom atom -> atom;
        };
    }

    public SearchCondition toSearchCondition() {
        return condition.map(capabilities::translateCondition).orElse(SearchCondition.TRUE);
    }
}
