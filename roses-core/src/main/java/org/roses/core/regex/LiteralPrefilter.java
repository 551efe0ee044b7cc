package org.roses.core.regex;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.roses.core.Lists;

/** Finds the literals of which every match of a pattern contains one, in a text's {@link Regex#toSearchText search text}. Immutable. */
final class LiteralPrefilter {
    private static final int MAX_LITERAL_COUNT = 8;
    // Below this length, the DFA alone is faster.
    private static final int MIN_LENGTH = 3;
    // Bounds the comparisons at each index of the text.
    private static final int MAX_LENGTH = 16;

    private final List<String> literals;

    private LiteralPrefilter(List<String> fullLiterals) {
        literals = Lists.map(
                fullLiterals,
                literal -> Regex.toSearchText(literal.substring(0, Math.min(MAX_LENGTH, literal.length()))));
    }

    /** Returns empty if {@code requiredLiterals} has no literals that are long enough. */
    static Optional<LiteralPrefilter> of(RequiredLiterals requiredLiterals) {
        return Optional.of(selectLiterals(requiredLiterals))
                .filter(literals -> getMinLength(literals) >= MIN_LENGTH)
                .map(LiteralPrefilter::new);
    }

    /**
     * Returns a function from a start index to the first index at or after it at which a literal may begin, or -1. The
     * start indexes must be ascending.
     */
    IntUnaryOperator createFinder(String searchText) {
        // The last result for each literal, so that no range is searched twice.
        int[] nextIndexes = new int[literals.size()];
        Arrays.fill(nextIndexes, -1);
        return start -> {
            int firstIndex = Integer.MAX_VALUE;
            for (int literalIndex = 0; literalIndex < nextIndexes.length; literalIndex++) {
                if (nextIndexes[literalIndex] < start) {
                    int index = searchText.indexOf(literals.get(literalIndex), start);
                    nextIndexes[literalIndex] = index < 0 ? Integer.MAX_VALUE : index;
                }
                firstIndex = Math.min(firstIndex, nextIndexes[literalIndex]);
            }
            return firstIndex == Integer.MAX_VALUE ? -1 : firstIndex;
        };
    }

    /** Returns the longest required literal, unless all branches of an alternation have longer literals. */
    private static List<String> selectLiterals(RequiredLiterals requiredLiterals) {
        Stream<List<String>> alternationLiterals = requiredLiterals.alternations().stream()
                .map(alternation -> alternation.stream()
                        .map(LiteralPrefilter::selectLiterals)
                        .toList())
                .filter(branchLiterals -> !branchLiterals.contains(List.<String>of()))
                .map(branchLiterals ->
                        branchLiterals.stream().flatMap(List::stream).distinct().toList())
                .filter(literals -> literals.size() <= MAX_LITERAL_COUNT);
        return Stream.concat(requiredLiterals.literals().stream().map(List::of), alternationLiterals)
                .max(Comparator.comparingInt(LiteralPrefilter::getMinLength))
                .orElse(List.of());
    }

    private static int getMinLength(List<String> literals) {
        return literals.stream().mapToInt(String::length).min().orElse(0);
    }
}
