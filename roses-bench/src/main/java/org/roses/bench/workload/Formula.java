package org.roses.bench.workload;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.roses.core.text.Literals;

/** A generated predicate that can be translated for ROSES and for its peers. {@code toString} returns ROSES syntax. */
public sealed interface Formula {
    /** Matches a word or a phrase. */
    record Contains(String field, List<String> words) implements Formula {
        @Override
        public String toString() {
            return field + " contains " + Literals.quoteString(String.join(" ", words));
        }
    }

    /** Matches a word that starts with {@code prefix}. */
    record Prefix(String field, String prefix) implements Formula {
        @Override
        public String toString() {
            return field + " contains " + Literals.quoteString(prefix + "*");
        }
    }

    /**
     * Matches a whole word, ignoring case, that consists of the literal {@code prefix} and {@code suffixPattern}.
     * Lucene supports no more general regular expression.
     */
    record Matches(String field, String prefix, String suffixPattern) implements Formula {
        public String getPattern() {
            return "(?i)(^|[^\\pL\\pN])" + prefix + suffixPattern + "($|[^\\pL\\pN])";
        }

        @Override
        public String toString() {
            return field + " matches " + Literals.quoteString(getPattern());
        }
    }

    /** The conjunction of {@code operands}. */
    record And(List<Formula> operands) implements Formula {
        @Override
        public String toString() {
            return operands.stream()
                    .map(operand -> operand instanceof Or ? "(" + operand + ")" : operand.toString())
                    .collect(joining(" and "));
        }
    }

    /** The disjunction of {@code operands}. */
    record Or(List<Formula> operands) implements Formula {
        @Override
        public String toString() {
            return operands.stream().map(Formula::toString).collect(joining(" or "));
        }
    }

    /** The negation of an atom. It occurs only in an {@link And} that also has a positive operand. */
    record Not(Formula operand) implements Formula {
        @Override
        public String toString() {
            return "not " + operand;
        }
    }
}
