package org.roses.core.algebra;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roses.core.Lists;
import org.roses.core.algebra.TermQuery.Kind;
import org.roses.core.algebra.TermQuery.Term;
import org.roses.core.regex.Regex;
import org.roses.core.regex.RequiredLiterals;
import org.roses.core.text.Phrase;
import org.roses.core.text.Similarity;
import org.roses.core.text.TokenizedText;

/**
 * Derives the terms that an item must have to satisfy an atom. The filter trees, the index of stored items, the window
 * indexes and the requests to search sources all look up these terms, so one case here indexes a new atom everywhere.
 */
public final class TermExtractor {
    private static final int MIN_FRAGMENT_LENGTH = 3;

    private TermExtractor() {}

    /**
     * The terms of one atom.
     *
     * @param query true for every item that satisfies the atom
     * @param exact whether the converse holds too, so that the atom itself need not be tested. An exact query has no
     *     minimum count above 1.
     */
    public record Result(TermQuery query, boolean exact) {}

    public static Result extractTerms(Atom atom) {
        return switch (atom) {
            case Atom.Contains(Field field, Phrase phrase) -> extractPhraseTerms(field, phrase);
            case Atom.Equals equals ->
                new Result(
                        new Term(equals.field(), Kind.VALUE, equals.normalizedText(), equals.originalText()),
                        equals.getFragment().isEmpty());
            case Atom.Matches(Field field, Regex pattern) ->
                new Result(extractFragments(field, pattern.getRequiredLiterals()), false);
            case Atom.Similar similar -> new Result(extractSharedWords(similar), false);
            // An item can satisfy these without any term. An Implied atom may test a field that the item lacks.
            case Atom.Exists _,
                    Atom.NumericComparison _,
                    Atom.FieldComparison _,
                    Atom.Before _,
                    Atom.AgeComparison _,
                    Atom.DateComparison _,
                    Atom.Implied _ -> new Result(TermQuery.TRUE, false);
        };
    }

    /** Returns one term for each part of {@code phrase}, except for a suffix or infix that is too short. */
    private static Result extractPhraseTerms(Field field, Phrase phrase) {
        List<Phrase.Part> parts = phrase.getParts();
        List<TermQuery> terms = new ArrayList<>(parts.size());
        boolean exact = parts.size() == 1 && !phrase.hasPunctuation();
        for (Phrase.Part part : parts) {
            Kind kind = switch (part.match()) {
                case WHOLE -> part.wordCount() == 1 ? Kind.WORD : Kind.PHRASE;
                case PREFIX -> Kind.PREFIX;
                case SUFFIX, INFIX -> Kind.WORD_FRAGMENT;
            };
            exact &= kind != Kind.WORD_FRAGMENT;
            if (kind != Kind.WORD_FRAGMENT || part.text().length() >= MIN_FRAGMENT_LENGTH) {
                terms.add(new Term(field, kind, part.text(), part.spelling()));
            }
        }
        return new Result(terms.size() == 1 ? terms.getFirst() : new TermQuery.AllOf(terms), exact);
    }

    private static TermQuery extractSharedWords(Atom.Similar similar) {
        Map<String, String> spellingsByWord = new HashMap<>();
        similar.spellings()
                .forEach(spelling ->
                        spellingsByWord.putIfAbsent(TokenizedText.of(spelling).getNormalizedText(), spelling));
        int wordCount = similar.words().size();
        int minMatchSize = Similarity.getMinMatchSize(wordCount, similar.threshold());
        return new TermQuery.AtLeast(
                Similarity.getMinOverlap(wordCount, minMatchSize, similar.threshold()),
                Lists.map(
                        similar.words().toList(),
                        word -> new Term(similar.field(), Kind.WORD, word, spellingsByWord.getOrDefault(word, word))));
    }

    /** An alternation is omitted if one of its branches requires no fragment. */
    private static TermQuery extractFragments(Field field, RequiredLiterals requiredLiterals) {
        List<TermQuery> operands = new ArrayList<>();
        requiredLiterals.literals().stream()
                .filter(text -> text.length() >= MIN_FRAGMENT_LENGTH)
                .forEach(text -> operands.add(new Term(field, Kind.FRAGMENT, text, text)));
        for (List<RequiredLiterals> alternation : requiredLiterals.alternations()) {
            List<TermQuery> branches = Lists.map(alternation, branch -> extractFragments(field, branch));
            if (!branches.contains(TermQuery.TRUE)) {
                operands.add(new TermQuery.AtLeast(1, branches));
            }
        }
        return new TermQuery.AllOf(operands);
    }
}
