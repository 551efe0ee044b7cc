package org.roses.evaluation.preview;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.algebra.Predicate;
import org.roses.core.text.Phrase;
import org.roses.core.text.TokenizedText;
import org.roses.core.text.WordSet;

/** Finds the words of an item that make a predicate true or false. */
final class MatchedWords {
    private MatchedWords() {}

    /**
     * Only operands with the same result as the whole predicate contribute. An atom that is false contributes no words.
     */
    static Stream<String> findWords(Predicate predicate, AnalysedItem item) {
        return switch (predicate) {
            case Predicate.Not not -> findWords(not.operand(), item);
            case Predicate.And and -> findInOperands(and.operands(), and.test(item), item);
            case Predicate.Or or -> findInOperands(or.operands(), or.test(item), item);
            case Atom.ValueAtom atom ->
                Arrays.stream(item.getValues(atom.field()))
                        .filter(value -> atom.testValue(value, item))
                        .flatMap(value -> findInValue(value, atom, item));
            case Atom.DateAtom _, Atom.Implied _ -> Stream.empty();
        };
    }

    private static Stream<String> findInOperands(List<Predicate> operands, boolean result, AnalysedItem item) {
        return operands.stream()
                .filter(operand -> operand.test(item) == result)
                .flatMap(operand -> findWords(operand, item));
    }

    private static Stream<String> findInValue(FieldValue value, Atom.ValueAtom atom, AnalysedItem item) {
        return switch (atom) {
            case Atom.Contains contains -> findOccurrences(contains.phrase(), value.getTokens());
            case Atom.Matches matches ->
                matches.pattern().findFirstMatch(value.getText()).filter(text -> !text.isEmpty()).stream();
            case Atom.Similar similar -> findSharedWords(value.getSignificantWords(), similar.words());
            case Atom.FieldComparison related ->
                Arrays.stream(item.getValues(related.otherField()))
                        .filter(other -> related.comparator().test(value, other, item))
                        .flatMap(other -> findRelatedWords(value, related.comparator(), other));
            case Atom.Exists _ -> Stream.empty();
            case Atom.Equals _, Atom.NumericComparison _ -> Stream.of(value.getText());
        };
    }

    private static Stream<String> findRelatedWords(FieldValue left, FieldComparator relation, FieldValue right) {
        return switch (relation) {
            case FieldComparator.Duplicate repeating -> findRelatedWords(left, repeating.delegate(), right);
            case FieldComparator.Similar _ -> findSharedWords(left.getSignificantWords(), right.getSignificantWords());
            case FieldComparator.Containment _ ->
                Stream.of(String.join(" ", right.getTokens().toList()));
            case FieldComparator.Equality _, FieldComparator.NumericOrder _ -> Stream.of(left.getText());
        };
    }

    /** For a word with a wildcard, returns the complete word of {@code text}. */
    private static Stream<String> findOccurrences(Phrase phrase, TokenizedText text) {
        if (!phrase.hasWildcard()) {
            return Stream.of(phrase.toString());
        }
        int wordCount = phrase.getWords().size();
        return IntStream.range(0, text.getWordCount())
                .filter(startIndex -> phrase.occursAt(text, startIndex))
                .mapToObj(startIndex -> IntStream.range(startIndex, startIndex + wordCount)
                        .mapToObj(text::getWord)
                        .collect(joining(" ")));
    }

    private static Stream<String> findSharedWords(WordSet left, WordSet right) {
        return left.toList().stream().filter(Set.copyOf(right.toList())::contains);
    }
}
