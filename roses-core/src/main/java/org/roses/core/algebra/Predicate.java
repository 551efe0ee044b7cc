package org.roses.core.algebra;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchCondition.Kind;

/** A boolean condition on one item. */
public sealed interface Predicate permits Predicate.And, Predicate.Or, Predicate.Not, Atom {
    boolean test(AnalysedItem item);

    /** Returns the number of atoms. */
    int size();

    /** Returns the fields that this predicate reads, once per occurrence. */
    Stream<Field> getFields();

    /**
     * Returns a key that also distinguishes equal atoms whose literals are spelled differently, if a search source may
     * distinguish them.
     */
    default Object getSpellingKey() {
        return this;
    }

    /** Converts to negation normal form. {@code literalConverter} receives each atom and whether it is negated. */
    default SearchCondition toSearchCondition(BiFunction<Atom, Boolean, SearchCondition> literalConverter) {
        return toSearchCondition(this, false, literalConverter);
    }

    private static SearchCondition toSearchCondition(
            Predicate predicate, boolean negated, BiFunction<Atom, Boolean, SearchCondition> literalConverter) {
        Function<Predicate, SearchCondition> converter =
                operand -> toSearchCondition(operand, negated, literalConverter);
        return switch (predicate) {
            case Atom atom -> literalConverter.apply(atom, negated);
            case Not not -> toSearchCondition(not.operand(), !negated, literalConverter);
            case And and -> SearchCondition.of(negated ? Kind.ANY : Kind.ALL, Lists.map(and.operands(), converter));
            case Or or -> SearchCondition.of(negated ? Kind.ALL : Kind.ANY, Lists.map(or.operands(), converter));
        };
    }

    /** Returns the flattened, deduplicated conjunction of one or more predicates. */
    static Predicate and(List<? extends Predicate> parts) {
        List<Predicate> flattened =
                flattenOperands(parts, part -> part instanceof And and ? and.operands() : List.of(part));
        return flattened.size() == 1 ? flattened.get(0) : new And(flattened);
    }

    /** Returns the flattened, deduplicated disjunction of one or more predicates. */
    static Predicate or(List<? extends Predicate> parts) {
        List<Predicate> flattened =
                flattenOperands(parts, part -> part instanceof Or or ? or.operands() : List.of(part));
        return flattened.size() == 1 ? flattened.get(0) : new Or(flattened);
    }

    static Predicate not(Predicate operand) {
        return operand instanceof Not not ? not.operand() : new Not(operand);
    }

    private static List<Predicate> flattenOperands(
            List<? extends Predicate> parts, Function<Predicate, List<Predicate>> operandExtractor) {
        if (parts.size() == 1) {
            return List.of(parts.get(0));
        }
        Map<Object, Predicate> flattened = new LinkedHashMap<>();
        parts.forEach(part -> operandExtractor
                .apply(part)
                .forEach(operand -> flattened.putIfAbsent(operand.getSpellingKey(), operand)));
        return List.copyOf(flattened.values());
    }

    private static int countAtoms(List<Predicate> operands) {
        int size = 0;
        for (Predicate operand : operands) {
            size += operand.size();
        }
        return size;
    }

    /** True if every operand is true. */
    record And(List<Predicate> operands) implements Predicate {
        @Override
        public boolean test(AnalysedItem item) {
            return operands.stream().allMatch(operand -> operand.test(item));
        }

        @Override
        public int size() {
            return Predicate.countAtoms(operands);
        }

        @Override
        public Stream<Field> getFields() {
            return operands.stream().flatMap(Predicate::getFields);
        }

        @Override
        public String toString() {
            return String.join(
                    " and ",
                    Lists.map(operands, operand -> operand instanceof Or ? "(" + operand + ")" : operand.toString()));
        }
    }

    /** True if any operand is true. */
    record Or(List<Predicate> operands) implements Predicate {
        @Override
        public boolean test(AnalysedItem item) {
            return operands.stream().anyMatch(operand -> operand.test(item));
        }

        @Override
        public int size() {
            return Predicate.countAtoms(operands);
        }

        @Override
        public Stream<Field> getFields() {
            return operands.stream().flatMap(Predicate::getFields);
        }

        @Override
        public String toString() {
            return String.join(" or ", Lists.map(operands, Predicate::toString));
        }
    }

    /** True if the operand is false. */
    record Not(Predicate operand) implements Predicate {
        @Override
        public boolean test(AnalysedItem item) {
            return !operand.test(item);
        }

        @Override
        public int size() {
            return operand.size();
        }

        @Override
        public Stream<Field> getFields() {
            return operand.getFields();
        }

        @Override
        public String toString() {
            return operand instanceof Atom ? "not " + operand : "not (" + operand + ")";
        }
    }
}
