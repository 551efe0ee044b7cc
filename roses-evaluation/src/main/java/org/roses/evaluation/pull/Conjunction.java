package org.roses.evaluation.pull;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequest;
import org.roses.evaluation.capability.DistributiveRewriter;
import org.roses.evaluation.capability.SourcePlan;

/**
 * One part of a feed's search requirement, usually a conjunction of literals.
 *
 * @param fields the fields that the items must have
 * @param defaultRequest the request for this part in the feed's unshared plan
 */
record Conjunction(SearchCondition condition, Set<String> fields, SearchRequest defaultRequest) {
    static Stream<Conjunction> splitPlan(SourcePlan plan, Set<String> fields) {
        return splitPlan(plan, SearchCondition.TRUE, fields);
    }

    private static Stream<Conjunction> splitPlan(SourcePlan plan, SearchCondition selection, Set<String> fields) {
        if (plan instanceof SourcePlan.Select select) {
            return splitPlan(select.input(), SearchCondition.allOf(List.of(selection, select.condition())), fields);
        }
        if (plan instanceof SourcePlan.Combine combine) {
            return combine.inputs().stream().flatMap(input -> splitPlan(input, selection, fields));
        }
        SourcePlan.Query query = (SourcePlan.Query) plan;
        SearchCondition fullCondition = SearchCondition.allOf(List.of(selection, query.condition()));
        return DistributiveRewriter.toNormalForm(fullCondition, SearchCondition.Kind.ANY)
                .map(terms -> terms.getOperands(SearchCondition.Kind.ANY))
                .orElse(List.of(fullCondition))
                .stream()
                .map(term -> new Conjunction(term, fields, query.request()));
    }

    /**
     * Returns whether {@code request} fetches all items that match this conjunction, and they can be distinguished from
     * its other items.
     */
    boolean isCoveredBy(SearchRequest request) {
        return request.equals(defaultRequest) || isDerivableFrom(request);
    }

    /**
     * Returns a key that is equal for conjunctions that the same requests cover. {@code defaultRequest} may cover a
     * conjunction only through conditions that are implied for its own feed.
     */
    List<Object> getKey() {
        return isDerivableFrom(defaultRequest)
                ? List.of(condition, fields)
                : List.of(condition, fields, defaultRequest);
    }

    private boolean isDerivableFrom(SearchRequest request) {
        return condition.implies(request.condition())
                && request.exports().containsAll(fields)
                && condition.getOperands(SearchCondition.Kind.ALL).stream()
                        .allMatch(operand -> request.exports().containsAll(operand.getFields())
                                || request.condition()
                                        .getOperands(SearchCondition.Kind.ALL)
                                        .contains(operand));
    }
}
