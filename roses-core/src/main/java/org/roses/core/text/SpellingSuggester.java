package org.roses.core.text;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Suggests corrections for misspelled input. */
public final class SpellingSuggester {
    private SpellingSuggester() {}

    /**
     * Returns the candidate with the smallest case-insensitive edit distance from {@code input}, if any is within the
     * limit.
     */
    static Optional<String> findNearest(String input, Stream<String> candidates) {
        String lowerCaseInput = input.toLowerCase(Locale.ROOT);
        int maxDistance = lowerCaseInput.length() <= 2 ? 0 : lowerCaseInput.length() <= 5 ? 1 : 2;
        return candidates
                .filter(candidate -> Math.abs(candidate.length() - lowerCaseInput.length()) <= maxDistance)
                .map(candidate ->
                        Map.entry(candidate, computeEditDistance(lowerCaseInput, candidate.toLowerCase(Locale.ROOT))))
                .filter(scored -> scored.getValue() <= maxDistance)
                .min(Map.Entry.<String, Integer>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey);
    }

    /**
     * Returns a sentence, with a leading space, to append to an error message, or an empty string if no candidate is
     * close enough.
     */
    public static String formatSuggestion(String input, Stream<String> candidates) {
        return findNearest(input, candidates)
                .map(suggestion -> " Did you mean '" + suggestion + "'?")
                .orElse("");
    }

    /** Counts insertions, deletions, substitutions and transpositions of adjacent characters. */
    private static int computeEditDistance(String from, String to) {
        int[][] distance = new int[from.length() + 1][to.length() + 1];
        for (int row = 0; row <= from.length(); row++) {
            for (int column = 0; column <= to.length(); column++) {
                if (row == 0 || column == 0) {
                    distance[row][column] = row + column;
                    continue;
                }
                int minDistance = Math.min(
                        1 + Math.min(distance[row - 1][column], distance[row][column - 1]),
                        distance[row - 1][column - 1] + (from.charAt(row - 1) == to.charAt(column - 1) ? 0 : 1));
                boolean transposed = row > 1
                        && column > 1
                        && from.charAt(row - 1) == to.charAt(column - 2)
                        && from.charAt(row - 2) == to.charAt(column - 1);
                distance[row][column] =
                        transposed ? Math.min(minDistance, distance[row - 2][column - 2] + 1) : minDistance;
            }
        }
        return distance[from.length()][to.length()];
    }
}
