package org.roses.evaluation.retrieval;

import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.Atom;
import org.roses.core.algebra.Field;
import org.roses.core.algebra.Predicate;
import org.roses.core.algebra.TermExtractor;
import org.roses.core.algebra.TermQuery;
import org.roses.core.index.IndexQuery;
import org.roses.core.index.IndexSegment;

/** Evaluates predicates on the index of one segment. Not thread-safe. */
public final class IndexPredicateEvaluator {
    private final IndexSegment segment;
    private @Nullable RoaringBitmap unindexedEntries;

    public IndexPredicateEvaluator(IndexSegment segment) {
        this.segment = segment;
    }

    IndexSegment getSegment() {
        return segment;
    }

    /** Returns the {@code candidates} that satisfy {@code predicate}. Index lookups stop when no candidate remains. */
    public CandidateSet filterCandidates(CandidateSet candidates, Predicate predicate) {
        if (candidates.possible().isEmpty()) {
            return candidates;
        }
        return switch (predicate) {
            case Predicate.And and -> {
                CandidateSet remaining = candidates;
                for (Predicate operand : and.operands()) {
                    remaining = filterCandidates(remaining, operand);
                }
                yield remaining;
            }
            case Predicate.Or or ->
                or.operands().stream()
                        .map(operand -> filterCandidates(candidates, operand))
                        .reduce(CandidateSet.EMPTY, CandidateSet::or);
            case Predicate.Not not ->
                candidates.andNot(filterCandidates(CandidateSet.ofExact(candidates.possible()), not.operand()));
            case Atom atom -> candidates.and(evaluateAtom(atom));
        };
    }

    private CandidateSet evaluateAtom(Atom atom) {
        TermExtractor.Result terms = TermExtractor.extractTerms(atom);
        CandidateSet matches = evaluateQuery(terms.query());
        return terms.exact() ? matches : CandidateSet.ofPossible(matches.possible());
    }

    private CandidateSet evaluateQuery(TermQuery query) {
        return switch (query) {
            case TermQuery.Term term -> evaluateTerm(term);
            case TermQuery.AllOf allOf -> intersectLookups(allOf.operands(), this::evaluateQuery);
            // Prefix filter: an item that satisfies none of the rarest operands cannot reach the minimum count.
            case TermQuery.AtLeast atLeast ->
                atLeast.operands().stream()
                        .map(this::evaluateQuery)
                        .sorted(Comparator.comparingInt(
                                matches -> matches.possible().getCardinality()))
                        .limit(atLeast.getCoverSize())
                        .reduce(CandidateSet.EMPTY, CandidateSet::or);
        };
    }

    private CandidateSet evaluateTerm(TermQuery.Term term) {
        if (term.field() != Field.Standard.ITEM && !IndexQuery.WORD_FIELDS.contains(term.field())) {
            return CandidateSet.ofPossible(segment.liveEntries());
        }
        return switch (term.kind()) {
            case WORD -> queryIndex(term.field(), IndexQuery.Kind.WORD, term.text());
            case PREFIX -> queryIndex(term.field(), IndexQuery.Kind.PREFIX, term.text());
            case VALUE ->
                IndexQuery.VALUE_FIELDS.contains(term.field())
                        ? queryIndex(term.field(), IndexQuery.Kind.VALUE, term.text())
                        : approximateByWords(term);
            case PHRASE, WORD_FRAGMENT, FRAGMENT -> approximateByWords(term);
        };
    }

    private CandidateSet approximateByWords(TermQuery.Term term) {
        return CandidateSet.ofPossible(
                intersectLookups(term.getWords(), word -> queryIndex(term.field(), IndexQuery.Kind.WORD, word))
                        .possible());
    }

    private <T> CandidateSet intersectLookups(List<T> keys, Function<T, CandidateSet> lookup) {
        CandidateSet matches = CandidateSet.ofExact(segment.liveEntries());
        for (int index = 0; index < keys.size() && !matches.possible().isEmpty(); index++) {
            matches = matches.and(lookup.apply(keys.get(index)));
        }
        return matches;
    }

    private CandidateSet queryIndex(Field field, IndexQuery.Kind kind, String text) {
        IndexQuery query = new IndexQuery(
                field == Field.Standard.ITEM ? IndexQuery.WORD_FIELDS : List.of((Field.Standard) field), kind, text);
        RoaringBitmap matches = segment.contents().findEntries(query);
        RoaringBitmap possible = RoaringBitmap.or(matches, getUnindexedEntries());
        return query.isExact() ? new CandidateSet(matches, possible) : CandidateSet.ofPossible(possible);
    }

    private RoaringBitmap getUnindexedEntries() {
        if (unindexedEntries == null) {
            unindexedEntries = RoaringBitmap.or(
                    segment.contents().findEntries(IndexQuery.SKIPPED_ENTRIES),
                    segment.getLiveEntriesSince(segment.firstRevision() + segment.indexedCount()));
        }
        return unindexedEntries;
    }
}
