package org.roses.core.search;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import org.roses.core.condition.FieldSet;
import org.roses.core.condition.SearchCondition;

/**
 * Runs Earley's algorithm on the operands of one {@code and} or {@code or}, in any order.
 *
 * <p>An input position encodes the number of consumed operands of each group as the digits of a mixed-radix integer.
 * Its lowest bit is set if a connective must come next. The operands of one group are equivalent for the grammar, so a
 * long operand list has few positions.
 */
final class EarleyChart {
    private static final int MAX_ITEMS = 50_000;
    private static final int MAX_OPERAND_GROUPS = 20;

    private final Grammar grammar;
    private final ConditionSignature signature;
    private final List<List<ConditionSignature>> operandGroups;
    private final boolean anyOrder;
    private final long[] strides;
    private final long endPosition;
    private final Set<EarleyItem> seenItems = new HashSet<>();
    private final Deque<ChartEntry> agenda = new ArrayDeque<>();
    private final Map<RuleStart, List<ChartEntry>> callers = new HashMap<>();
    private final Map<RuleStart, List<ChartEntry>> completedEntries = new HashMap<>();

    /**
     * The context in which a rule is called. Conditions have {@code not} only before atoms, so the connectives swap
     * under a negation.
     *
     * @param singleOperand whether the rule directly follows {@code not}, which applies to one atom or parenthesized
     *     group
     */
    record ParseMode(boolean negated, boolean singleOperand) {
        static final ParseMode DEFAULT = new ParseMode(false, false);

        ParseMode enterRule(GrammarRule rule) {
            return switch (rule.kind()) {
                case NEGATION -> new ParseMode(!negated, true);
                case PARENTHESES -> new ParseMode(negated, false);
                case NAMED, CONJUNCTION -> this;
            };
        }

        SearchCondition.Kind resolveConnective(SearchCondition.Kind connective) {
            return negated ? connective.getDual() : connective;
        }
    }

    private record RuleStart(int rule, ParseMode mode, long position) {}

    private record EarleyItem(
            RuleStart start, int alternative, int symbolIndex, long position, Optional<FieldSet> exports) {}

    private record ChartEntry(EarleyItem item, Derivation derivation) {}

    private EarleyChart(Grammar grammar, ConditionSignature signature, boolean anyOrder) {
        this.grammar = grammar;
        this.signature = signature;
        this.operandGroups = signature.getOperands();
        this.anyOrder = anyOrder;
        this.strides = new long[operandGroups.size() + 1];
        strides[0] = 2;
        for (int groupIndex = 0; groupIndex < operandGroups.size(); groupIndex++) {
            strides[groupIndex + 1] =
                    strides[groupIndex] * (operandGroups.get(groupIndex).size() + 1);
        }
        this.endPosition = strides[operandGroups.size()] - 1;
    }

    /** Returns one derivation of {@code signature} for each available set of exported fields. */
    static Map<FieldSet, Derivation> findDerivation(
            Grammar grammar, int rule, ParseMode mode, ConditionSignature signature) {
        if (signature.operandGroups().size() > MAX_OPERAND_GROUPS) {
            return Map.of();
        }
        // A recursive grammar usually accepts any operand order, so the given order is tried first.
        Map<FieldSet, Derivation> derivations =
                new EarleyChart(grammar, signature, false).run(new RuleStart(rule, mode, 0));
        if (signature.operandGroups().size() > 1 && !derivations.containsKey(FieldSet.ALL)) {
            new EarleyChart(grammar, signature, true)
                    .run(new RuleStart(rule, mode, 0))
                    .forEach(derivations::putIfAbsent);
        }
        return derivations;
    }

    private Map<FieldSet, Derivation> run(RuleStart start) {
        Map<FieldSet, Derivation> derivations = new LinkedHashMap<>();
        predictRules(start);
        while (!agenda.isEmpty() && seenItems.size() < MAX_ITEMS && !derivations.containsKey(FieldSet.ALL)) {
            ChartEntry entry = agenda.remove();
            List<Symbol> symbols = entry.derivation.alternative().symbols();
            if (entry.item.symbolIndex < symbols.size()) {
                processSymbol(entry, symbols.get(entry.item.symbolIndex));
                continue;
            }
            completeItem(entry);
            if (entry.item.start.equals(start) && entry.item.position == endPosition) {
                derivations.putIfAbsent(getExports(entry).orElse(FieldSet.ALL), entry.derivation);
            }
        }
        return derivations;
    }

    private void predictRules(RuleStart start) {
        if (callers.putIfAbsent(start, new ArrayList<>()) == null) {
            GrammarRule rule = grammar.getRule(start.rule);
            for (int index = 0; index < rule.alternatives().size(); index++) {
                addItem(
                        new EarleyItem(start, index, 0, start.position, Optional.empty()),
                        new Derivation(rule, rule.alternatives().get(index), 0, null, Derivation.NONE, null));
            }
        }
    }

    private void processSymbol(ChartEntry entry, Symbol symbol) {
        long position = entry.item.position;
        ParseMode mode = entry.item.start.mode;
        switch (symbol) {
            case Symbol.Connective connective -> {
                if (isAfterOperand(position)
                        && !mode.singleOperand
                        && mode.resolveConnective(connective.kind())
                                == signature.condition().getKind()) {
                    advanceEntry(entry, position - 1, Derivation.NONE, null);
                }
            }
            case Symbol.Terminal terminal -> {
                forEachNextOperand(position, (operand, groupIndex) -> {
                    if (operand.terminals().contains(terminal) && operand.isNegated() == mode.negated) {
                        advanceEntry(entry, position + strides[groupIndex] + 1, groupIndex, null);
                    }
                });
            }
            case Symbol.Call call -> processCall(entry, call.ruleIndex());
        }
    }

    /**
     * A called rule derives either a subset of the operands or one compound operand. A compound operand requires
     * parentheses unless it has higher precedence.
     */
    private void processCall(ChartEntry entry, int ruleIndex) {
        long position = entry.item.position;
        GrammarRule rule = grammar.getRule(ruleIndex);
        ParseMode mode = entry.item.start.mode.enterRule(rule);
        if (rule.kind() != GrammarRule.Kind.NAMED && isAfterOperand(position)) {
            return;
        }
        RuleStart start = new RuleStart(ruleIndex, mode, position);
        predictRules(start);
        requireNonNull(callers.get(start)).add(entry);
        completedEntries.getOrDefault(start, List.of()).forEach(completed -> resumeCaller(entry, completed));
        forEachNextOperand(position, (operand, groupIndex) -> {
            boolean bindsTighter = !mode.singleOperand
                    && operand.condition().getKind() == mode.resolveConnective(SearchCondition.Kind.ALL);
            if (!operand.operandGroups().isEmpty() && (bindsTighter || rule.kind() == GrammarRule.Kind.PARENTHESES)) {
                grammar.findDerivation(ruleIndex, mode, operand).values().stream()
                        .findFirst()
                        .ifPresent(operandDerivation ->
                                advanceEntry(entry, position + strides[groupIndex] + 1, groupIndex, operandDerivation));
            }
        });
    }

    private void completeItem(ChartEntry completed) {
        if (completed.derivation.rule().kind() == GrammarRule.Kind.NAMED || isAfterOperand(completed.item.position)) {
            completedEntries
                    .computeIfAbsent(completed.item.start, key -> new ArrayList<>())
                    .add(completed);
            requireNonNull(callers.get(completed.item.start)).forEach(caller -> resumeCaller(caller, completed));
        }
    }

    private void resumeCaller(ChartEntry caller, ChartEntry completed) {
        EarleyItem item = caller.item;
        addItem(
                new EarleyItem(
                        item.start,
                        item.alternative,
                        item.symbolIndex + 1,
                        completed.item.position,
                        getExports(completed).or(item::exports)),
                caller.derivation.extend(Derivation.NONE, completed.derivation));
    }

    /** Returns the exports of the outermost rule that derives the whole input and declares exports. */
    private Optional<FieldSet> getExports(ChartEntry completed) {
        return completed.item.start.position == 0 && completed.item.position == endPosition
                ? completed.derivation.rule().exports().or(completed.item::exports)
                : Optional.empty();
    }

    private void advanceEntry(ChartEntry entry, long position, int groupIndex, @Nullable Derivation inner) {
        EarleyItem item = entry.item;
        addItem(
                new EarleyItem(item.start, item.alternative, item.symbolIndex + 1, position, item.exports),
                entry.derivation.extend(groupIndex, inner));
    }

    private void addItem(EarleyItem item, Derivation derivation) {
        if (seenItems.add(item)) {
            agenda.add(new ChartEntry(item, derivation));
        }
    }

    private void forEachNextOperand(long position, ObjIntConsumer<ConditionSignature> action) {
        for (int groupIndex = 0; groupIndex < operandGroups.size() && !isAfterOperand(position); groupIndex++) {
            if (position % strides[groupIndex + 1] / strides[groupIndex]
                    < operandGroups.get(groupIndex).size()) {
                action.accept(operandGroups.get(groupIndex).get(0), groupIndex);
                if (!anyOrder) {
                    return;
                }
            }
        }
    }

    private static boolean isAfterOperand(long position) {
        return (position & 1) == 1;
    }
}
