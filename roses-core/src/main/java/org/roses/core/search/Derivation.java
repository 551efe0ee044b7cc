package org.roses.core.search;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.roses.core.Lists;

/**
 * A partial derivation of a condition's operands by one alternative, up to one of its symbols.
 *
 * @param previous the derivation up to the preceding symbol, or null at the start of the alternative
 * @param groupIndex the group of the operand that the symbol consumed entirely, or {@link #NONE}
 * @param inner the derivation by the symbol's rule, of that operand or of further operands of this condition
 */
record Derivation(
        GrammarRule rule,
        GrammarRule.Alternative alternative,
        int symbolCount,
        @Nullable Derivation previous,
        int groupIndex,
        @Nullable Derivation inner) {
    static final int NONE = -1;

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\d+)}");

    Derivation extend(int consumedGroupIndex, @Nullable Derivation innerDerivation) {
        return new Derivation(rule, alternative, symbolCount + 1, this, consumedGroupIndex, innerDerivation);
    }

    /** Returns the query string for the URL. */
    String renderQuery(ConditionSignature signature) {
        return renderValues(createOperandIterators(signature)).get(0);
    }

    private static List<Iterator<ConditionSignature>> createOperandIterators(ConditionSignature signature) {
        return Lists.map(signature.getOperands(), List::iterator);
    }

    private List<String> renderValues(List<Iterator<ConditionSignature>> operands) {
        List<String> values = new ArrayList<>();
        collectValues(values, operands);
        return rule.kind() == GrammarRule.Kind.NAMED
                ? List.of(PLACEHOLDER
                        .matcher(alternative.template())
                        .replaceAll(placeholder ->
                                Matcher.quoteReplacement(values.get(Integer.parseInt(placeholder.group(1)) - 1))))
                : values;
    }

    private void collectValues(List<String> values, List<Iterator<ConditionSignature>> operands) {
        if (previous == null) {
            return;
        }
        previous.collectValues(values, operands);
        Optional<ConditionSignature> consumedOperand = groupIndex == NONE
                ? Optional.empty()
                : Optional.of(operands.get(groupIndex).next());
        if (inner != null) {
            values.addAll(inner.renderValues(
                    consumedOperand.map(Derivation::createOperandIterators).orElse(operands)));
        } else if (alternative.symbols().get(symbolCount - 1) instanceof Symbol.Terminal terminal
                && terminal.isPlaceholder()) {
            values.add(SearchValueEscaper.urlEncode(consumedOperand
                    .orElseThrow()
                    .condition()
                    .getTerm()
                    .orElseThrow()
                    .value()));
        }
    }
}
