package org.roses.evaluation.pull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.condition.SearchCondition;
import org.roses.core.condition.SearchTerm;
import org.roses.core.search.SearchRequest;

/** Indexes conjunctions by term, so that those which a request covers are found without a full scan. */
final class ConjunctionIndex {
    private final List<Conjunction> conjunctions;
    private final Map<String, RoaringBitmap> indexesByTerm = new HashMap<>();
    private final Map<SearchRequest, RoaringBitmap> indexesByDefaultRequest = new HashMap<>();
    private final Map<SearchRequest, RoaringBitmap> coverageCache = new HashMap<>();

    ConjunctionIndex(List<Conjunction> conjunctions) {
        this.conjunctions = conjunctions;
        for (int index = 0; index < conjunctions.size(); index++) {
            int conjunctionIndex = index;
            indexesByDefaultRequest
                    .computeIfAbsent(
                            conjunctions.get(conjunctionIndex).defaultRequest(), ignoredKey -> new RoaringBitmap())
                    .add(conjunctionIndex);
            conjunctions
                    .get(conjunctionIndex)
                    .condition()
                    .getLiterals()
                    .flatMap(literal -> literal.getTerm().stream())
                    .forEach(term -> indexesByTerm
                            .computeIfAbsent(getIndexKey(term), ignoredKey -> new RoaringBitmap())
                            .add(conjunctionIndex));
        }
    }

    List<Conjunction> getConjunctions() {
        return conjunctions;
    }

    /** Returns the indexes of the conjunctions that {@code request} covers. The caller must not modify the bitmap. */
    RoaringBitmap findCoveredBy(SearchRequest request) {
        return coverageCache.computeIfAbsent(request, ignoredKey -> {
            RoaringBitmap covered = indexesByDefaultRequest
                    .getOrDefault(request, new RoaringBitmap())
                    .clone();
            findCandidates(request.condition()).forEach((int conjunctionIndex) -> {
                if (conjunctions.get(conjunctionIndex).isCoveredBy(request)) {
                    covered.add(conjunctionIndex);
                }
            });
            return covered;
        });
    }

    private RoaringBitmap findCandidates(SearchCondition condition) {
        return switch (condition.getKind()) {
            case LITERAL ->
                indexesByTerm.getOrDefault(getIndexKey(condition.getTerm().orElseThrow()), new RoaringBitmap());
            case ANY ->
                RoaringBitmap.or(condition.getChildren().stream()
                        .map(this::findCandidates)
                        .iterator());
            case ALL ->
                condition.getChildren().stream()
                        .map(this::findCandidates)
                        .reduce((left, right) -> RoaringBitmap.and(left, right))
                        .orElseGet(() -> RoaringBitmap.bitmapOfRange(0, conjunctions.size()));
        };
    }

    /** Range bounds are keyed without their value, because one bound implies others. */
    private static String getIndexKey(SearchTerm term) {
        return term.isBound() ? term.fieldAndOperator() : term.text();
    }
}
