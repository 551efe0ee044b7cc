package org.roses.core.search;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Comparison;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Field.Standard;
import org.roses.core.algebra.Predicate;
import org.roses.core.algebra.TermExtractor;
import org.roses.core.algebra.TermQuery;
import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchTerm;
import org.roses.core.text.Literals;
import org.roses.core.text.Phrase;
import org.roses.core.text.TokenizedText;

/**
 * Translates each atom of a predicate to a condition that one source supports: an equivalent condition, or else a
 * weaker one.
 */
final class PredicateTranslator {
    private final Grammar grammar;
    private final SourceCapabilities.MatchOptions matchOptions;
    private final SearchValueEscaper escaper;

    PredicateTranslator(Grammar grammar, SourceCapabilities.MatchOptions matchOptions) {
        this.grammar = grammar;
        this.matchOptions = matchOptions;
        this.escaper = new SearchValueEscaper(grammar);
    }

    SearchCondition translateLiteral(Atom atom, boolean negated) {
        String text = (negated ? Predicate.not(atom) : atom).toString();
        // A positive match on {@code item} can only occur in the fields that the source searches.
        Set<String> fields = Field.getRequiredFieldNames(atom.getFields()
                .flatMap(field ->
                        field == Standard.ITEM && !negated ? matchOptions.coveredFields().stream() : Stream.of(field)));
        SearchCondition categories = negated ? SearchCondition.FALSE : translateToCategories(atom);
        if (!categories.equals(SearchCondition.FALSE) && !categories.equals(SearchCondition.TRUE)) {
            return categories.mapLiterals(sent -> SearchCondition.literal(text, fields, sent.getTerm()));
        }
        Optional<SearchTerm> exactTerm =
                toSearchTerm(atom, negated).filter(term -> term.text().equals(text));
        if (exactTerm.isPresent() || negated) {
            return SearchCondition.literal(text, fields, exactTerm);
        }
        SearchCondition weakened = weakenAtom(atom);
        if (!weakened.equals(SearchCondition.TRUE)) {
            return weakened.mapLiterals(sent -> SearchCondition.literal(text, fields, sent.getTerm()));
        }
        SearchCondition perFieldCondition = SearchCondition.anyOf(
                Lists.map(atom.expandItemField(matchOptions.coveredFields()), part -> translateLiteral(part, false)));
        return !perFieldCondition.equals(SearchCondition.FALSE) && perFieldCondition.canPushDown()
                ? perFieldCondition
                : SearchCondition.literal(text, fields, Optional.empty());
    }

    /**
     * Translates {@code category contains} to the listed categories that satisfy it, because a source compares whole
     * categories, whereas "AI" also occurs in "cs.AI". Returns false if no listed category satisfies {@code atom}.
     */
    private SearchCondition translateToCategories(Atom atom) {
        if (!(atom instanceof Atom.Contains contains) || contains.field() != Standard.CATEGORY) {
            return SearchCondition.FALSE;
        }
        Map<String, List<String>> categoriesByPrefix = matchOptions.categories().stream()
                .collect(Collectors.groupingBy(category -> category.substring(0, category.indexOf('.') + 1)));
        List<SearchCondition> alternatives = new ArrayList<>();
        categoriesByPrefix.forEach((prefix, categories) -> {
            List<String> matches = categories.stream()
                    .filter(category -> contains.phrase().occursIn(TokenizedText.of(category)))
                    .toList();
            Optional<SearchTerm> wildcardTerm = matches.equals(categories) ? toPrefixTerm(prefix) : Optional.empty();
            wildcardTerm.ifPresentOrElse(
                    term -> alternatives.add(SearchCondition.ofTerm(term)),
                    () -> matches.forEach(category ->
                            alternatives.add(toSentCondition(Atom.Equals.of(Standard.CATEGORY, category)))));
        });
        return SearchCondition.anyOf(alternatives);
    }

    /** Returns the term for all categories that start with {@code prefix}, if the source supports it. */
    private Optional<SearchTerm> toPrefixTerm(String prefix) {
        return escaper.escapeExact(prefix)
                .flatMap(value -> Phrase.parse(prefix + "*")
                        .map(phrase -> new SearchTerm(
                                new Atom.Contains(Standard.CATEGORY, phrase).toString(),
                                Symbol.Terminal.CATEGORY_PREFIX.test(),
                                value,
                                false)))
                .filter(grammar::supportsTerm);
    }

    /** Returns a supported condition that {@code atom} implies, or true if there is none. */
    private SearchCondition weakenAtom(Atom atom) {
        if (atom instanceof Atom.NumericComparison(Field field, Comparison comparison, double number)) {
            Comparison inclusiveComparison = switch (comparison) {
                case LESS, LESS_OR_EQUAL -> Comparison.LESS_OR_EQUAL;
                case EQUAL -> Comparison.EQUAL;
                case GREATER, GREATER_OR_EQUAL -> Comparison.GREATER_OR_EQUAL;
            };
            return toSentCondition(new Atom.NumericComparison(field, inclusiveComparison, number));
        }
        SearchCondition condition =
                translateQuery(TermExtractor.extractTerms(atom).query());
        // A false condition has no term to send, so the atom is only tested locally.
        return condition.equals(SearchCondition.FALSE) ? SearchCondition.TRUE : condition;
    }

    private SearchCondition translateQuery(TermQuery query) {
        return switch (query) {
            case TermQuery.Term term ->
                isSearchable(term) ? buildContainsCondition(term.field(), term.spelling()) : SearchCondition.TRUE;
            case TermQuery.AllOf allOf -> SearchCondition.allOf(Lists.map(allOf.operands(), this::translateQuery));
            // Only a cover of the operands is sent. Longer terms are more selective.
            case TermQuery.AtLeast atLeast ->
                SearchCondition.anyOf(atLeast.operands().stream()
                        .sorted(Comparator.comparingInt(operand -> operand instanceof TermQuery.Term term
                                ? -term.text().length()
                                : 0))
                        .limit(atLeast.getCoverSize())
                        .map(this::translateQuery)
                        .toList());
        };
    }

    /** Returns whether the source's {@code contains} finds every item that has {@code term}. */
    private boolean isSearchable(TermQuery.Term term) {
        return switch (term.kind()) {
            case WORD, PHRASE -> true;
            case PREFIX, WORD_FRAGMENT -> matchOptions.substrings();
            case VALUE -> !term.field().isUrl();
            case FRAGMENT -> false;
        };
    }

    /** Searches {@code field} or the whole item for {@code text}, as a phrase or as separate words. */
    private SearchCondition buildContainsCondition(Field field, String text) {
        List<Field> candidateFields =
                matchOptions.coveredFields().contains(field) ? List.of(field, Standard.ITEM) : List.of(field);
        List<List<String>> phraseVariants = List.of(List.of(text), List.of(text.split("[^\\p{L}\\p{N}\\p{M}]+")));
        return candidateFields.stream()
                .flatMap(candidateField -> phraseVariants.stream()
                        .map(phrases -> SearchCondition.allOf(phrases.stream()
                                .flatMap(phrase -> escapePhrase(candidateField, phrase).flatMap(Phrase::parse).stream())
                                .map(phrase -> toSentCondition(new Atom.Contains(candidateField, phrase)))
                                .toList())))
                .filter(condition -> !condition.equals(SearchCondition.TRUE))
                .findFirst()
                .orElse(SearchCondition.TRUE);
    }

    /** A tag is never split into words, because each of them is a different tag to the source. */
    private Optional<String> escapePhrase(Field field, String phrase) {
        return grammar.getTerminals().contains(new Symbol.Terminal(field + " contains", Symbol.Terminal.TAG))
                ? escaper.escapeTag(phrase)
                : escaper.escapeWords(phrase);
    }

    private SearchCondition toSentCondition(Atom atom) {
        return toSearchTerm(atom, false).map(SearchCondition::ofTerm).orElse(SearchCondition.TRUE);
    }

    /**
     * Negated terms are not sent to a loosely matching source, which would exclude more items than the language does.
     */
    private Optional<SearchTerm> toSearchTerm(Atom atom, boolean negated) {
        String text = (negated ? Predicate.not(atom) : atom).toString();
        BiFunction<String, Optional<String>, Optional<SearchTerm>> termFactory =
                (operator, value) -> value.map(escapedValue -> new SearchTerm(
                        text, atom.getFields().findFirst().orElseThrow() + " " + operator, escapedValue, negated));
        Optional<SearchTerm> term = switch (atom) {
            case Atom.Contains contains ->
                termFactory.apply(
                        "contains",
                        escapePhrase(contains.field(), contains.phrase().getOriginalText())
                                .filter(words -> Phrase.parse(words).equals(Optional.of(contains.phrase())))
                                // A substring search requires the exact separator between two words, whereas the
                                // language accepts any separator.
                                .filter(words -> !matchOptions.substrings()
                                        || words.codePoints().allMatch(SearchValueEscaper::isWordCharacter)));
            case Atom.Equals equals -> termFactory.apply("=", escaper.escapeExact(equals.originalText()));
            case Atom.Matches matches -> {
                String pattern = matches.pattern().toString();
                yield termFactory.apply("matches", escaper.escapeExact(pattern).filter(pattern::equals));
            }
            case Atom.Similar similar
            when similar.threshold() == Atom.Similar.DEFAULT_THRESHOLD ->
                termFactory.apply("similar", escaper.escapeWords(String.join(" ", similar.spellings())));
            case Atom.NumericComparison comparison ->
                termFactory.apply(
                        comparison.comparison().toString(), Optional.of(Literals.formatNumber(comparison.number())));
            case Atom.Exists _ -> termFactory.apply("exists", Optional.of(""));
            case Atom.Before before ->
                Optional.of(new SearchTerm(
                        text, negated ? "date >=" : "date <", before.limit().toString(), false));
            // A source description has no terminal for these atoms.
            case Atom.Similar _, Atom.FieldComparison _, Atom.AgeComparison _, Atom.DateComparison _, Atom.Implied _ ->
                Optional.empty();
        };
        return term.filter(
                candidate -> grammar.supportsTerm(candidate) && !(candidate.negated() && matchOptions.loose()));
    }
}
