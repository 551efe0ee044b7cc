package org.roses.core.regex;

import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Maps code points to symbols. Code points that a pattern cannot distinguish share a symbol. Immutable. */
final class Alphabet {
    /** The symbol before the first and after the last character of a text. */
    static final int EDGE = 0;

    private static final int ASCII_COUNT = 128;

    /** What an assertion can observe of an adjacent symbol. */
    enum Kind {
        EDGE,
        NEWLINE,
        WORD,
        OTHER
    }

    /** {@code setIndexes} holds the indexes of the character sets that contain the symbol's code points. */
    private record Symbol(Kind kind, BitSet setIndexes) {}

    private final Symbol[] symbols;
    private final char[] asciiSymbols = new char[ASCII_COUNT];
    // The first code points of the non-ASCII intervals within which no character set begins or ends.
    private final int[] intervalStarts;
    // Two symbols for each interval: that of its non-word characters, then that of its word characters.
    private final char[] intervalSymbols;

    /** Each of {@code characterSets} consists of pairs of first and last code point. */
    Alphabet(List<IntList> characterSets, boolean distinguishesWords) {
        int[] starts = IntStream.concat(
                        IntStream.rangeClosed(0, ASCII_COUNT),
                        characterSets.stream()
                                .flatMapToInt(ranges -> IntStream.range(0, ranges.size())
                                        .map(index -> ranges.getInt(index) + index % 2)))
                .sorted()
                .distinct()
                .toArray();
        BitSet[] setIndexes = findContainingSets(starts, characterSets);
        intervalStarts = Arrays.copyOfRange(starts, ASCII_COUNT, starts.length);
        intervalSymbols = new char[2 * intervalStarts.length];
        Map<Symbol, Character> ids = new LinkedHashMap<>();
        internSymbol(ids, Kind.EDGE, new BitSet());
        Kind wordKind = distinguishesWords ? Kind.WORD : Kind.OTHER;
        for (int codePoint = 0; codePoint < ASCII_COUNT; codePoint++) {
            Kind kind = codePoint == '\n' ? Kind.NEWLINE : WordCharacters.contains(codePoint) ? wordKind : Kind.OTHER;
            asciiSymbols[codePoint] = internSymbol(ids, kind, setIndexes[codePoint]);
        }
        for (int interval = 0; interval < intervalStarts.length; interval++) {
            intervalSymbols[2 * interval] = internSymbol(ids, Kind.OTHER, setIndexes[ASCII_COUNT + interval]);
            intervalSymbols[2 * interval + 1] = internSymbol(ids, wordKind, setIndexes[ASCII_COUNT + interval]);
        }
        symbols = ids.keySet().toArray(Symbol[]::new);
    }

    /** Returns, for each interval in {@code starts}, the indexes of the sets that contain it. */
    private static BitSet[] findContainingSets(int[] starts, List<IntList> characterSets) {
        BitSet[] setIndexes = new BitSet[starts.length];
        Arrays.setAll(setIndexes, _ -> new BitSet());
        for (int setIndex = 0; setIndex < characterSets.size(); setIndex++) {
            IntList ranges = characterSets.get(setIndex);
            for (int index = 0; index < ranges.size(); index += 2) {
                int interval = Arrays.binarySearch(starts, ranges.getInt(index));
                while (starts[interval] <= ranges.getInt(index + 1)) {
                    setIndexes[interval++].set(setIndex);
                }
            }
        }
        return setIndexes;
    }

    private static char internSymbol(Map<Symbol, Character> ids, Kind kind, BitSet setIndexes) {
        return ids.computeIfAbsent(new Symbol(kind, setIndexes), _ -> (char) ids.size());
    }

    int getSymbolCount() {
        return symbols.length;
    }

    int getSymbol(int codePoint) {
        return codePoint < ASCII_COUNT ? asciiSymbols[codePoint] : getNonAsciiSymbol(codePoint);
    }

    private int getNonAsciiSymbol(int codePoint) {
        int index = Arrays.binarySearch(intervalStarts, codePoint);
        int offset = 2 * (index >= 0 ? index : -index - 2);
        char symbol = intervalSymbols[offset];
        char wordSymbol = intervalSymbols[offset + 1];
        return symbol != wordSymbol && WordCharacters.contains(codePoint) ? wordSymbol : symbol;
    }

    Kind getKind(int symbol) {
        return symbols[symbol].kind();
    }

    boolean isInSet(int symbol, int setIndex) {
        return symbols[symbol].setIndexes().get(setIndex);
    }
}
