package org.roses.core.search;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchTerm;

/** The conditions that a source accepts, in any operand order. The first rule is the start rule. Thread-safe. */
public final class Grammar {
    private static final int MAX_CACHE_SIZE = 20_000;

    private final List<GrammarRule> rules;
    private final List<Symbol.Terminal> terminals;
    private final Map<CacheKey, Map<FieldSet, Derivation>> derivationCache = new ConcurrentHashMap<>();

    private record CacheKey(int rule, EarleyChart.ParseMode mode, String signature) {}

    public Grammar(List<GrammarRule> rules) {
        this.rules = List.copyOf(rules);
        this.terminals = getAlternatives()
                .flatMap(alternative -> alternative.symbols().stream())
                .filter(Symbol.Terminal.class::isInstance)
                .map(Symbol.Terminal.class::cast)
                .distinct()
                .toList();
    }

    /** Returns the possible requests for {@code condition}, all of whose literals must have terms. */
    List<SearchRequest> buildRequests(SearchCondition condition) {
        ConditionSignature signature = ConditionSignature.of(condition, terminals);
        return findDerivation(0, EarleyChart.ParseMode.DEFAULT, signature).entrySet().stream()
                .map(entry -> new SearchRequest(
                        condition, entry.getKey(), entry.getValue().renderQuery(signature)))
                .toList();
    }

    /** Returns whether {@code term} can be part of any request. */
    boolean supportsTerm(SearchTerm term) {
        return terminals.stream().anyMatch(terminal -> terminal.matchesTerm(term))
                && (!term.negated() || rules.stream().anyMatch(rule -> rule.kind() == GrammarRule.Kind.NEGATION));
    }

    List<Symbol.Terminal> getTerminals() {
        return terminals;
    }

    /** Returns the field sets that responses may contain. */
    Set<FieldSet> getExports() {
        Set<FieldSet> exports = new LinkedHashSet<>(List.of(FieldSet.ALL));
        rules.forEach(rule -> rule.exports().ifPresent(exports::add));
        return exports;
    }

    Stream<GrammarRule.Alternative> getAlternatives() {
        return rules.stream().flatMap(rule -> rule.alternatives().stream());
    }

    GrammarRule getRule(int index) {
        return rules.get(index);
    }

    Map<FieldSet, Derivation> findDerivation(int rule, EarleyChart.ParseMode mode, ConditionSignature signature) {
        CacheKey cacheKey = new CacheKey(rule, mode, signature.key());
        Map<FieldSet, Derivation> derivations = derivationCache.get(cacheKey);
        if (derivations == null) {
            derivations = EarleyChart.findDerivation(this, rule, mode, signature);
            if (derivationCache.size() > MAX_CACHE_SIZE) {
                derivationCache.clear();
            }
            derivationCache.put(cacheKey, derivations);
        }
        return derivations;
    }
}
