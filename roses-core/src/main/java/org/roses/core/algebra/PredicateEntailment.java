package org.roses.core.algebra;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.condition.SearchCondition;
import org.roses.core.item.ImpliedConditions;

/**
 * Decides whether an item with missing fields must satisfy a predicate, given its available fields and its implied
 * conditions.
 */
final class PredicateEntailment {
    private final AnalysedItem item;
    private final ImpliedConditions impliedConditions;

    // The predicate's literals whose truth value the available fields determine, and the remaining literals.
    private final Map<String, Boolean> decidedLiterals = new HashMap<>();
    private final Set<String> undecidedLiterals = new HashSet<>();

    private PredicateEntailment(AnalysedItem item) {
        this.item = item;
        this.impliedConditions = item.getStreamItem().item().credit();
    }

    static boolean isEntailed(Predicate predicate, AnalysedItem item) {
        PredicateEntailment entailment = new PredicateEntailment(item);
        SearchCondition goal = predicate.toSearchCondition(entailment::convertLiteral);
        // Discards premises that the item contradicts, because a source may match approximately.
        List<SearchCondition> premises = entailment.impliedConditions.conditions().stream()
                .flatMap(condition -> condition.getOperands(SearchCondition.Kind.ALL).stream())
                .map(condition -> condition.mapLiterals(entailment::simplifyLiteral))
                .filter(premise -> !premise.equals(SearchCondition.FALSE))
                .toList();
        return provesByCases(SearchCondition.allOf(premises), goal);
    }

    private SearchCondition convertLiteral(Atom atom, boolean negated) {
        String text = (negated ? Predicate.not(atom) : atom).toString();
        boolean matched = atom.test(item);
        if (impliedConditions.availableFields().containsAll(Field.getRequiredFieldNames(atom.getFields()))
                || (matched && atom instanceof Atom.ValueAtom)) {
            decidedLiterals.put(text, matched != negated);
            return matched != negated ? SearchCondition.TRUE : SearchCondition.FALSE;
        }
        undecidedLiterals.add(text);
        SearchCondition literal = SearchCondition.literal(text, Set.of(), Optional.empty());
        List<Atom> parts = negated ? List.of() : atom.expandItemField(Field.Standard.ITEM_FIELDS);
        return SearchCondition.anyOf(Stream.concat(
                        Stream.of(literal), parts.stream().map(part -> convertLiteral(part, false)))
                .toList());
    }

    private SearchCondition simplifyLiteral(SearchCondition literal) {
        String text = literal.getTerm().orElseThrow().text();
        if (undecidedLiterals.contains(text)) {
            return SearchCondition.literal(text, Set.of(), Optional.empty());
        }
        return decidedLiterals.getOrDefault(text, true) ? SearchCondition.TRUE : SearchCondition.FALSE;
    }

    /** Proves {@code goal} by a case split on the first disjunction in {@code premises}. */
    private static boolean provesByCases(SearchCondition premises, SearchCondition goal) {
        if (premises.implies(goal)) {
            return true;
        }
        List<SearchCondition> remainingPremises = new ArrayList<>(premises.getOperands(SearchCondition.Kind.ALL));
        Optional<SearchCondition> disjunction = remainingPremises.stream()
                .filter(premise -> !premise.isLiteral())
                .findFirst();
        disjunction.ifPresent(remainingPremises::remove);
        return disjunction.isPresent()
                && disjunction.get().getChildren().stream()
                        .allMatch(disjunct -> provesByCases(
                                SearchCondition.allOf(List.of(disjunct, SearchCondition.allOf(remainingPremises))),
                                goal));
    }
}
