package org.roses.core.regex;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roses.core.RosesException;
import org.roses.core.WorkMeter;

/** A compiled pattern. Two instances are equal if their pattern strings are equal. Thread-safe. */
public final class Regex {
    private static final int MAX_SIZE = 5_000;
    private static final int MAX_DEPTH = 100;
    private static final long WORK_PER_SCAN = 10;
    // The cost of a cached transition. A missing one is charged when it is computed.
    private static final long WORK_PER_CHARACTER = 3;
    // Populated lazily. Races are benign, because all threads write the same value.
    private static final byte[] FOLDED_BYTES = new byte[Character.MAX_VALUE + 1];

    private final String pattern;
    private final RegexAnalysis analysis;
    private final @Nullable LiteralPrefilter prefilter;
    private final DfaCache cache;
    // Compiled on first use. Races are benign, because all threads compute equivalent automata.
    private volatile @Nullable LazyDfa dfa;

    private Regex(String pattern, RegexAnalysis analysis, DfaCache cache) {
        this.pattern = pattern;
        this.analysis = analysis;
        this.prefilter = LiteralPrefilter.of(analysis.requiredLiterals()).orElse(null);
        this.cache = cache;
    }

    /** Throws a {@link RosesException} if {@code regex} is invalid or would exhaust the heap or the stack. */
    public static Regex compile(String regex) {
        return compile(regex, DfaCache.SHARED);
    }

    static Regex compile(String regex, DfaCache cache) {
        if (regex.length() > MAX_SIZE) {
            throw createTooLargeException();
        }
        List<String> tokens = RegexTokenizer.tokenize(regex);
        // RE2/J expands nested quantifiers, so the expanded size is checked before compilation.
        checkExpandedSize(tokens);
        try {
            if (Pattern.compile(regex).programSize() > MAX_SIZE) {
                throw createTooLargeException();
            }
            return new Regex(regex, RegexAnalysis.of(tokens), cache);
        } catch (PatternSyntaxException exception) {
            throw new RosesException(
                    "This is not a regular expression in RE2 syntax: " + exception.getDescription() + " in '"
                            + exception.getPattern() + "'.",
                    exception);
        }
    }

    /** Maps all characters that {@code (?i)} treats as equal to one character. */
    static char foldCase(char character) {
        if (character < 128) {
            return character >= 'A' && character <= 'Z' ? (char) (character + 32) : character;
        }
        return Character.toLowerCase(Character.toUpperCase(character));
    }

    /**
     * Returns the low byte of each case-folded character. The search text of a literal occurs in that of a text wherever
     * the literal occurs in the text, and rarely elsewhere. One byte per character is the fastest to search.
     */
    public static String toSearchText(String text) {
        char[] chars = text.toCharArray();
        byte[] bytes = new byte[chars.length];
        for (int index = 0; index < chars.length; index++) {
            char character = chars[index];
            byte folded = FOLDED_BYTES[character];
            if (folded == 0) {
                folded = (byte) foldCase(character);
                FOLDED_BYTES[character] = folded;
            }
            bytes[index] = folded;
        }
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }

    public RequiredLiterals getRequiredLiterals() {
        return analysis.requiredLiterals();
    }

    /** Returns whether {@code text} contains a match. */
    public boolean occursIn(String text) {
        return occursIn(text, () -> toSearchText(text));
    }

    /** Like {@link #occursIn(String)}. {@code searchText} supplies the {@link #toSearchText search text} of {@code text}. */
    public boolean occursIn(String text, Supplier<String> searchText) {
        LazyDfa automaton = getDfa();
        if (automaton.getNfa().isAnchored()) {
            return scanAndCharge(automaton, text, 0, 0) < 0;
        }
        if (prefilter == null) {
            // Charged in advance, so that a meter can prevent the scan.
            WorkMeter.charge(WORK_PER_CHARACTER * text.length());
            return automaton.scanText(text, 0, text.length()) < 0;
        }
        // No match starts before scanEnd, so each character is scanned at most once.
        int scanEnd = 0;
        IntUnaryOperator literalFinder = prefilter.createFinder(searchText.get());
        do {
            int literalIndex = literalFinder.applyAsInt(scanEnd);
            if (literalIndex < 0) {
                return false;
            }
            scanEnd = scanAndCharge(automaton, text, findEarliestStart(text, scanEnd, literalIndex), literalIndex);
        } while (scanEnd >= 0);
        return true;
    }

    private static int scanAndCharge(LazyDfa automaton, String text, int start, int lastStart) {
        int result = automaton.scanText(text, start, lastStart);
        WorkMeter.charge(WORK_PER_SCAN + WORK_PER_CHARACTER * ((result < 0 ? ~result : result) - start));
        return result;
    }

    /** Returns the text of the first match. */
    public Optional<String> findFirstMatch(String text) {
        return occursIn(text) ? getDfa().getNfa().findFirstMatch(text) : Optional.empty();
    }

    private LazyDfa getDfa() {
        LazyDfa automaton = dfa;
        if (automaton == null) {
            automaton = new LazyDfa(new Nfa(pattern), cache);
            dfa = automaton;
        }
        return automaton;
    }

    /** Returns the lowest index, at least {@code minIndex}, at which a match that reaches {@code index} can start. */
    private int findEarliestStart(String text, int minIndex, int index) {
        if (analysis.maxSpaces() == RegexAnalysis.UNBOUNDED) {
            return minIndex;
        }
        int spaceCount = 0;
        for (int start = index; start > minIndex; start--) {
            if (text.charAt(start - 1) == ' ' && ++spaceCount > analysis.maxSpaces()) {
                return start;
            }
        }
        return minIndex;
    }

    private static void checkExpandedSize(List<String> tokens) {
        Deque<Long> outerSizes = new ArrayDeque<>();
        long size = 0;
        long lastOperandSize = 0;
        for (String token : tokens) {
            if (RegexTokenizer.opensGroup(token)) {
                outerSizes.push(size);
                size = 0;
            } else if (token.equals(")") && !outerSizes.isEmpty()) {
                lastOperandSize = size;
                size += outerSizes.pop();
            } else if (RegexTokenizer.isQuantifier(token)) {
                long addedSize = lastOperandSize
                        * Math.max(
                                0,
                                RegexTokenizer.getMaxRepetitions(token).orElse(RegexTokenizer.getMinRepetitions(token))
                                        - 1);
                size += addedSize;
                lastOperandSize += addedSize;
            } else if (!RegexTokenizer.setsFlags(token) && !token.equals("\\Q\\E")) {
                lastOperandSize = 1;
                size++;
            }
            if (size > MAX_SIZE || outerSizes.size() > MAX_DEPTH) {
                throw createTooLargeException();
            }
        }
    }

    private static RosesException createTooLargeException() {
        return new RosesException("This regular expression is too large: with quantifiers expanded, the limits are "
                + MAX_SIZE + " tokens and a group depth of " + MAX_DEPTH + ".");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Regex regex && toString().equals(regex.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return pattern;
    }
}
