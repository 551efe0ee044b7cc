package org.roses.evaluation.pull;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.condition.SearchCondition;
import org.roses.core.search.SearchRequirement;
import org.roses.core.search.SourceCapabilities;
import org.roses.core.text.Phrase;
import org.roses.core.text.TokenizedText;

/** Converts a join condition into a condition on the window's items only, by substituting the values of a main item. */
final class JoinConditionBinder {
    /** The maximum number of words sent to the source. The join tests the remaining words. */
    private static final int MAX_WORDS = 12;

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}\\p{M}]+");

    /** A word as {@code contains} defines it, except that Thai text is not split. */
    private static final Pattern TOKEN = Pattern.compile(
            "[%1$s]\\p{M}*|[^ %1$s]+".formatted("\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsHangul}"));

    /** The part of a value that is sent. A text that contains the value contains each part. */
    private enum WordRange {
        ALL,
        FIRST_HALF,
        SECOND_HALF,
        LONGEST_WORD;

        String selectWords(String value) {
            String words = WORD.matcher(value)
                    .results()
                    .limit(MAX_WORDS)
                    .map(MatchResult::group)
                    .collect(joining(" "));
            List<MatchResult> tokens = TOKEN.matcher(words).results().toList();
            if (tokens.size() < 2) {
                return words;
            }
            int middleIndex = tokens.get(tokens.size() / 2).start();
            return switch (this) {
                case ALL -> words;
                case FIRST_HALF -> words.substring(0, middleIndex).strip();
                case SECOND_HALF -> words.substring(middleIndex);
                case LONGEST_WORD ->
                    Collections.max(Lists.map(tokens, MatchResult::group), Comparator.comparingInt(String::length));
            };
        }
    }

    private JoinConditionBinder() {}

    /**
     * Returns conditions that every item joining with {@code mainItem} satisfies: the narrowest one, those for each
     * {@link WordRange} of its values, and the window's own filter.
     */
    static List<SearchCondition> bindItem(SearchRequirement requirement, AnalysedItem mainItem) {
        return Stream.concat(
                        Stream.of(WordRange.values())
                                .map(range -> bindValues(
                                        requirement,
                                        field -> List.of(mainItem.getValues(field)),
                                        (atom, negated) -> atom.test(mainItem) != negated,
                                        range)),
                        Stream.of(requirement.toSearchCondition()))
                .distinct()
                .toList();
    }

    /** Returns the condition for a synthetic main item, for cost estimation. */
    static SearchCondition bindSampleItem(SearchRequirement requirement) {
        return bindValues(
                requirement,
                field ->
                        List.of(new FieldValue(field.isUrl() ? "https://example.org/a" : "example", TokenizedText::of)),
                (atom, negated) -> true,
                WordRange.ALL);
    }

    private static SearchCondition bindValues(
            SearchRequirement requirement,
            Function<Field, List<FieldValue>> values,
            BiPredicate<Atom, Boolean> mainItemTest,
            WordRange range) {
        SearchCondition joinCondition = requirement
                .lookupJoin()
                .orElseThrow()
                .condition()
                .toSearchCondition((atom, negated) -> {
                    if (atom.getFields().noneMatch(Field.WindowField.class::isInstance)) {
                        return mainItemTest.test(atom, negated) ? SearchCondition.TRUE : SearchCondition.FALSE;
                    }
                    if (negated
                            || !(atom instanceof Atom.FieldComparison related)
                            || atom.getFields().allMatch(Field.WindowField.class::isInstance)) {
                        return SearchCondition.TRUE;
                    }
                    boolean windowFirst = related.field() instanceof Field.WindowField;
                    Field windowField = (windowFirst ? related.field() : related.otherField()).baseField();
                    return SearchCondition.anyOf(Lists.map(
                            values.apply(windowFirst ? related.otherField() : related.field()),
                            value -> translateComparison(
                                    value,
                                    related.comparator(),
                                    windowField,
                                    windowFirst,
                                    range,
                                    requirement.capabilities())));
                });
        return SearchCondition.allOf(List.of(requirement.toSearchCondition(), joinCondition));
    }

    private static SearchCondition translateComparison(
            FieldValue value,
            FieldComparator comparator,
            Field field,
            boolean windowFirst,
            WordRange range,
            SourceCapabilities capabilities) {
        Supplier<Optional<SearchCondition>> containment = () -> Phrase.parse(range.selectWords(value.getText()))
                .map(phrase -> capabilities.translateCondition(new Atom.Contains(field, phrase)));
        return switch (comparator) {
            case FieldComparator.Containment _
            when windowFirst -> containment.get().orElse(SearchCondition.FALSE);
            // A source may compare whole categories, even for `contains`.
            case FieldComparator.Equality _
            when range != WordRange.ALL
                    && (field == Field.Standard.TITLE
                            || field == Field.Standard.DESCRIPTION
                            || field == Field.Standard.AUTHOR) ->
                containment.get().orElse(SearchCondition.TRUE);
            case FieldComparator.Equality same
            when same.asUrls() == field.isUrl() && field != Field.Standard.DATE ->
                capabilities.translateCondition(Atom.Equals.of(field, value.getText()));
            case FieldComparator.Similar resembling ->
                value.getSignificantWords().size() == 0
                        ? SearchCondition.FALSE
                        : capabilities.translateCondition(
                                Atom.Similar.of(field, value.getText(), resembling.threshold()));
            case FieldComparator.Containment _,
                    FieldComparator.Equality _,
                    FieldComparator.Duplicate _,
                    FieldComparator.NumericOrder _ -> SearchCondition.TRUE;
        };
    }
}
