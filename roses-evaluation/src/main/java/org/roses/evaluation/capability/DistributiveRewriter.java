package org.roses.evaluation.capability;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.Lists;
import org.roses.core.condition.SearchCondition;

/** Rewrites a condition by the distributive laws, within size limits. */
public final class DistributiveRewriter {
    private static final int MAX_FORMS = 24;
    private static final int MAX_TERMS = 64;
    private static final int MAX_REWRITE_SIZE = 32;

    private DistributiveRewriter() {}

    /**
     * Returns {@code condition}, its two normal forms, and the forms that a few expansion or factoring steps produce.
     */
    static List<SearchCondition> generateForms(SearchCondition condition) {
        Set<SearchCondition> forms = new LinkedHashSet<>(List.of(condition));
        toNormalForm(condition, SearchCondition.Kind.ANY).ifPresent(forms::add);
        Deque<SearchCondition> queue = new ArrayDeque<>(forms);
        toNormalForm(condition, SearchCondition.Kind.ALL).ifPresent(forms::add);
        while (!queue.isEmpty() && forms.size() < MAX_FORMS) {
            SearchCondition tree = queue.remove();
            if (tree.size() <= MAX_REWRITE_SIZE) {
                rewriteOnce(tree).stream()
                        .filter(rewritten -> forms.size() < MAX_FORMS && forms.add(rewritten))
                        .forEachOrdered(queue::add);
            }
        }
        return List.copyOf(forms);
    }

    /**
     * Returns the normal form with the connective {@code topKind} at the root and the opposite connective below. Empty
     * if it would exceed {@code MAX_TERMS}.
     */
    public static Optional<SearchCondition> toNormalForm(SearchCondition condition, SearchCondition.Kind topKind) {
        if (condition.isLiteral()) {
            return Optional.of(condition);
        }
        List<SearchCondition> terms =
                condition.getKind() == topKind ? List.of() : List.of(SearchCondition.of(topKind.getDual(), List.of()));
        for (SearchCondition operand : condition.getChildren()) {
            Optional<List<SearchCondition>> operandTerms =
                    toNormalForm(operand, topKind).map(form -> form.getOperands(topKind));
            if (operandTerms.isEmpty()) {
                return Optional.empty();
            }
            Stream<SearchCondition> previousTerms = terms.stream();
            terms = (condition.getKind() == topKind
                            ? Stream.concat(previousTerms, operandTerms.get().stream())
                            : previousTerms.flatMap(term -> operandTerms.get().stream()
                                    .map(operandTerm ->
                                            SearchCondition.of(topKind.getDual(), List.of(term, operandTerm)))))
                    .distinct()
                    .toList();
            if (terms.size() > MAX_TERMS
                    || terms.stream().anyMatch(term -> term.getChildren().size() > MAX_TERMS)) {
                return Optional.empty();
            }
        }
        List<SearchCondition> allTerms = terms;
        return Optional.of(SearchCondition.of(
                topKind,
                allTerms.stream()
                        .filter(term -> allTerms.stream()
                                .noneMatch(other -> !other.equals(term)
                                        && term.getOperands(topKind.getDual())
                                                .containsAll(other.getOperands(topKind.getDual()))))
                        .toList()));
    }

    /** Rewrites {@code a and b or a and c} as {@code a and (b or c)}. */
    public static SearchCondition factorCommonOperands(List<SearchCondition> alternatives) {
        List<SearchCondition> commonOperands =
                new ArrayList<>(alternatives.get(0).getOperands(SearchCondition.Kind.ALL));
        alternatives.forEach(
                alternative -> commonOperands.retainAll(alternative.getOperands(SearchCondition.Kind.ALL)));
        return SearchCondition.allOf(List.of(
                SearchCondition.allOf(commonOperands),
                SearchCondition.anyOf(Lists.map(
                        alternatives,
                        alternative -> SearchCondition.allOf(subtractOperands(
                                alternative.getOperands(SearchCondition.Kind.ALL), commonOperands))))));
    }

    private static List<SearchCondition> rewriteOnce(SearchCondition tree) {
        List<SearchCondition> rewrites = new ArrayList<>();
        for (SearchCondition operand : tree.getChildren()) {
            SearchCondition otherOperands =
                    SearchCondition.of(tree.getKind(), subtractOperands(tree.getChildren(), List.of(operand)));
            if (tree.getKind() == SearchCondition.Kind.ALL && !operand.isLiteral()) {
                rewrites.add(SearchCondition.anyOf(Lists.map(
                        operand.getChildren(),
                        alternative -> SearchCondition.allOf(List.of(otherOperands, alternative)))));
            }
            for (SearchCondition sharedOperand :
                    tree.getKind() == SearchCondition.Kind.ANY ? operand.getChildren() : List.<SearchCondition>of()) {
                List<SearchCondition> alternativesWithOperand = tree.getChildren().stream()
                        .filter(sibling ->
                                sibling.getOperands(SearchCondition.Kind.ALL).contains(sharedOperand))
                        .toList();
                if (alternativesWithOperand.size() > 1) {
                    rewrites.add(SearchCondition.anyOf(List.of(
                            factorCommonOperands(alternativesWithOperand),
                            SearchCondition.anyOf(subtractOperands(tree.getChildren(), alternativesWithOperand)))));
                }
            }
            rewriteOnce(operand)
                    .forEach(rewritten ->
                            rewrites.add(SearchCondition.of(tree.getKind(), List.of(otherOperands, rewritten))));
        }
        return rewrites;
    }

    static List<SearchCondition> subtractOperands(List<SearchCondition> operands, List<SearchCondition> excluded) {
        return operands.stream().filter(operand -> !excluded.contains(operand)).toList();
    }
}
