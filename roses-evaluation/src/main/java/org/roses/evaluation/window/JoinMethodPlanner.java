package org.roses.evaluation.window;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.roses.core.Lists;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.algebra.Predicate;
import org.roses.core.algebra.TermExtractor;
import org.roses.core.algebra.TermQuery;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.WordSet;
import org.roses.evaluation.window.WindowIndexSpec.Kind;

/** Chooses the method for a join's condition. */
final class JoinMethodPlanner {
    /** A literal selects the same items for every main item, so it is assumed to be only weakly selective. */
    private static final double LITERAL_SELECTIVITY = 0.1;

    private static final JoinMethod NESTED_LOOP = new JoinMethod.NestedLoop();

    private JoinMethodPlanner() {}

    static JoinMethod planMethod(Predicate condition) {
        if (condition.getFields().noneMatch(JoinMethodPlanner::isInWindow)) {
            return new JoinMethod.MainItemFilter(condition);
        }
        return switch (condition) {
            case Predicate.And and -> intersectMethods(Lists.map(and.operands(), JoinMethodPlanner::planMethod));
            case Predicate.Or or -> uniteMethods(Lists.map(or.operands(), JoinMethodPlanner::planMethod));
            case Predicate.Not _ -> NESTED_LOOP;
            case Atom.FieldComparison comparison
            when isInWindow(comparison.field()) != isInWindow(comparison.otherField()) ->
                planFieldComparison(comparison);
            // The similarity index also uses the size of each value, so it is more selective than a lookup of terms.
            case Atom.Similar(Field field, WordSet words, var _, double threshold) ->
                planLiteralLookup(field, new FieldComparator.Similar(threshold), words.toList());
            case Atom atom -> planTermLookup(TermExtractor.extractTerms(atom).query());
        };
    }

    private static JoinMethod intersectMethods(List<JoinMethod> methods) {
        List<JoinMethod> operands = methods.stream()
                .filter(method -> !method.equals(NESTED_LOOP))
                .sorted(Comparator.comparingDouble(
                        method -> method instanceof JoinMethod.MainItemFilter ? 0 : method.selectivity()))
                .toList();
        return operands.isEmpty()
                ? NESTED_LOOP
                : operands.size() == 1 ? operands.getFirst() : new JoinMethod.Intersection(operands);
    }

    private static JoinMethod uniteMethods(List<JoinMethod> methods) {
        return methods.contains(NESTED_LOOP) ? NESTED_LOOP : new JoinMethod.Union(methods);
    }

    private static JoinMethod planFieldComparison(Atom.FieldComparison atom) {
        boolean windowFirst = isInWindow(atom.field());
        Field mainField = windowFirst ? atom.otherField() : atom.field();
        Field windowField = (windowFirst ? atom.field() : atom.otherField()).baseField();
        FieldComparator relation = atom.comparator() instanceof FieldComparator.Duplicate duplicate
                        && duplicate.delegate() instanceof FieldComparator.Equality
                ? duplicate.delegate()
                : atom.comparator();
        return selectIndex(windowField, relation, windowFirst)
                .<JoinMethod>map(index -> new JoinMethod.IndexLookup(
                        index, relation, mainItem -> mainItem.getValues(mainField), index.estimateSelectivity()))
                .orElse(NESTED_LOOP);
    }

    private static JoinMethod planTermLookup(TermQuery query) {
        return switch (query) {
            case TermQuery.Term term
            when term.kind() == TermQuery.Kind.VALUE && term.field().isUrl() ->
                planLiteralLookup(term.field(), new FieldComparator.Equality(true), List.of(term.spelling()));
            case TermQuery.Term term ->
                term.getWords().isEmpty()
                        ? NESTED_LOOP
                        : planLiteralLookup(term.field(), new FieldComparator.Containment(), term.getWords());
            case TermQuery.AllOf allOf ->
                intersectMethods(Lists.map(allOf.operands(), JoinMethodPlanner::planTermLookup));
            case TermQuery.AtLeast atLeast ->
                uniteMethods(Lists.map(atLeast.operands(), JoinMethodPlanner::planTermLookup));
        };
    }

    private static JoinMethod planLiteralLookup(Field field, FieldComparator relation, List<String> words) {
        FieldValue[] literal = {new FieldValue(String.join(" ", words), TokenizedText::of)};
        return new JoinMethod.IndexLookup(
                selectIndex(field.baseField(), relation, true).orElseThrow(),
                relation,
                _ -> literal,
                LITERAL_SELECTIVITY);
    }

    /** Returns the index that finds the values of {@code field} in {@code relation} to a value, if there is one. */
    private static Optional<WindowIndexSpec> selectIndex(Field field, FieldComparator relation, boolean windowFirst) {
        return switch (relation) {
            case FieldComparator.Equality(boolean asUrls) ->
                Optional.of(new WindowIndexSpec(field, asUrls ? Kind.URLS : Kind.VALUES));
            case FieldComparator.Containment _ ->
                Optional.of(new WindowIndexSpec(field, windowFirst ? Kind.WORDS : Kind.PHRASES));
            case FieldComparator.Similar _ -> Optional.of(new WindowIndexSpec(field, Kind.WORD_SETS));
            case FieldComparator.Duplicate duplicate ->
                Optional.of(
                        new WindowIndexSpec(field, duplicate.strict() ? Kind.DUPLICATE_STEMS : Kind.DUPLICATE_WORDS));
            case FieldComparator.NumericOrder _ -> Optional.empty();
        };
    }

    private static boolean isInWindow(Field field) {
        return field instanceof Field.WindowField;
    }
}
