package org.roses.core.regex;

import com.google.re2j.Pattern;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * The properties that hold for every match of a valid pattern. Unrecognized constructs contribute no constraints.
 *
 * @param maxSpaces the maximum number of spaces in a match, or {@link #UNBOUNDED}
 */
record RegexAnalysis(RequiredLiterals requiredLiterals, int maxSpaces) {
    static final int UNBOUNDED = 100;

    static RegexAnalysis of(List<String> tokens) {
        for (int index = 0; index < tokens.size(); index++) {
            // A quantifier after either construct applies to a token before or inside the construct.
            boolean quantified = index + 1 < tokens.size() && RegexTokenizer.isQuantifier(tokens.get(index + 1));
            if (tokens.get(index).startsWith("\\Q") || (quantified && RegexTokenizer.setsFlags(tokens.get(index)))) {
                return new RegexAnalysis(RequiredLiterals.NONE, UNBOUNDED);
            }
        }
        return parseAlternatives(new ArrayDeque<>(tokens));
    }

    private static RegexAnalysis parseAlternatives(Deque<String> remaining) {
        List<RegexAnalysis> branches = new ArrayList<>();
        do {
            branches.add(parseSequence(remaining));
        } while ("|".equals(remaining.poll()));
        if (branches.size() == 1) {
            return branches.get(0);
        }
        RequiredLiterals anyBranch = new RequiredLiterals(
                List.of(),
                List.of(branches.stream().map(RegexAnalysis::requiredLiterals).toList()));
        return new RegexAnalysis(
                anyBranch,
                branches.stream().mapToInt(RegexAnalysis::maxSpaces).max().orElseThrow());
    }

    private static RegexAnalysis parseSequence(Deque<String> remaining) {
        List<String> literals = new ArrayList<>();
        List<List<RequiredLiterals>> alternations = new ArrayList<>();
        StringBuilder literalBuffer = new StringBuilder();
        int maxSpaces = 0;
        while (!remaining.isEmpty()
                && !remaining.peek().equals("|")
                && !remaining.peek().equals(")")) {
            String token = remaining.remove();
            Optional<Character> literal =
                    RegexTokenizer.opensGroup(token) ? Optional.empty() : RegexTokenizer.toLiteral(token);
            RegexAnalysis inner = RegexTokenizer.opensGroup(token)
                    ? parseAlternatives(remaining)
                    : new RegexAnalysis(RequiredLiterals.NONE, matchesSpace(token) ? 1 : 0);
            String quantifier = consumeQuantifier(remaining);
            if (RegexTokenizer.getMinRepetitions(quantifier) > 0) {
                literal.ifPresent(character -> literalBuffer.append(Regex.foldCase(character)));
                literals.addAll(inner.requiredLiterals().literals());
                alternations.addAll(inner.requiredLiterals().alternations());
            }
            if (literal.isEmpty() || !quantifier.equals("{1}")) {
                literals.add(literalBuffer.toString());
                literalBuffer.setLength(0);
            }
            maxSpaces = Math.min(
                    UNBOUNDED,
                    maxSpaces
                            + inner.maxSpaces()
                                    * RegexTokenizer.getMaxRepetitions(quantifier)
                                            .orElse(UNBOUNDED));
        }
        literals.add(literalBuffer.toString());
        literals.removeIf(String::isEmpty);
        return new RegexAnalysis(new RequiredLiterals(literals, alternations), maxSpaces);
    }

    /** A question mark after a quantifier only makes the quantifier lazy. */
    private static String consumeQuantifier(Deque<String> remaining) {
        if (remaining.isEmpty() || !RegexTokenizer.isQuantifier(remaining.peek())) {
            return "{1}";
        }
        String quantifier = remaining.remove();
        if ("?".equals(remaining.peek())) {
            remaining.remove();
        }
        return quantifier;
    }

    private static boolean matchesSpace(String token) {
        return RegexTokenizer.toLiteral(token)
                .map(character -> character == ' ')
                .orElseGet(() -> Pattern.matches(token, " "));
    }
}
