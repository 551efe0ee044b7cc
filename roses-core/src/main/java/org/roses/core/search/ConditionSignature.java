package org.roses.core.search;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchTerm;

/**
 * A condition abstracted to the structure that a grammar distinguishes. Conditions with equal {@code key} have the same
 * derivations.
 *
 * @param terminals the terminals that match the condition, if it is a literal
 * @param operandGroups the operands, grouped by key
 */
record ConditionSignature(
        SearchCondition condition,
        String key,
        Set<Symbol.Terminal> terminals,
        List<List<ConditionSignature>> operandGroups) {
    static ConditionSignature of(SearchCondition condition, List<Symbol.Terminal> grammarTerminals) {
        if (condition.equals(SearchCondition.TRUE)) {
            return new ConditionSignature(condition, "true", Set.of(Symbol.Terminal.TRUE), List.of());
        }
        if (condition.isLiteral()) {
            SearchTerm term = condition.getTerm().orElseThrow();
            // Negations sort last, which is the position that most grammars expect.
            StringBuilder key = new StringBuilder(term.negated() ? "~" : "+");
            Set<Symbol.Terminal> matchingTerminals = new HashSet<>();
            for (int index = 0; index < grammarTerminals.size(); index++) {
                if (grammarTerminals.get(index).matchesTerm(term)) {
                    matchingTerminals.add(grammarTerminals.get(index));
                    key.append(index).append(' ');
                }
            }
            return new ConditionSignature(condition, key.toString(), matchingTerminals, List.of());
        }
        SortedMap<String, List<ConditionSignature>> operandsByKey = new TreeMap<>();
        for (SearchCondition operand : condition.getChildren()) {
            ConditionSignature signature = of(operand, grammarTerminals);
            operandsByKey
                    .computeIfAbsent(signature.key, operandKey -> new ArrayList<>())
                    .add(signature);
        }
        StringJoiner key = new StringJoiner(",", condition.getKind() == SearchCondition.Kind.ALL ? "&(" : "|(", ")");
        operandsByKey.forEach((operand, group) -> key.add(operand + "*" + group.size()));
        return new ConditionSignature(condition, key.toString(), Set.of(), List.copyOf(operandsByKey.values()));
    }

    /** Returns the operand groups that a derivation must consume. A literal is its own single operand. */
    List<List<ConditionSignature>> getOperands() {
        return operandGroups.isEmpty() ? List.of(List.of(this)) : operandGroups;
    }

    boolean isNegated() {
        return condition.getTerm().filter(SearchTerm::negated).isPresent();
    }
}
