package org.roses.core.regex;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.BitSet;
import org.roses.core.regex.Alphabet.Kind;

/**
 * Decides whether a text contains a match, with one table lookup for each character. A missing transition costs one
 * step of the NFA and is then cached, so the time is linear even if no state is ever reused. Thread-safe.
 */
final class LazyDfa {
    private final Nfa nfa;
    private final Alphabet alphabet;
    private final DfaCache.Table table;

    LazyDfa(Nfa nfa, DfaCache cache) {
        this.nfa = nfa;
        this.alphabet = nfa.getAlphabet();
        this.table = cache.new Table(alphabet.getSymbolCount());
    }

    Nfa getNfa() {
        return nfa;
    }

    /**
     * Searches for a match that starts at or after {@code start}. If there is one, returns the bitwise complement of the
     * index at which the scan stopped, which is negative. Otherwise returns the first index after {@code lastStart} that
     * no partial match spans, or else the length of {@code text}.
     */
    int scanText(String text, int start, int lastStart) {
        DfaState state = table.getStartState(
                start == 0 ? Kind.EDGE : alphabet.getKind(alphabet.getSymbol(text.codePointBefore(start))));
        for (int index = start; index < text.length(); ) {
            if (index > lastStart && !state.hasThreads) {
                return index;
            }
            int codePoint = text.charAt(index++);
            if (Character.isHighSurrogate((char) codePoint)) {
                codePoint = text.codePointAt(index - 1);
                index += Character.charCount(codePoint) - 1;
            }
            state = getSuccessor(state, alphabet.getSymbol(codePoint));
            if (state == DfaState.MATCH) {
                return ~index;
            }
        }
        return getSuccessor(state, Alphabet.EDGE) == DfaState.MATCH ? ~text.length() : text.length();
    }

    private DfaState getSuccessor(DfaState state, int symbol) {
        DfaState successor = state.successors[symbol];
        if (successor == null) {
            successor = computeSuccessor(state.key, symbol);
            state.successors[symbol] = successor;
        }
        return successor;
    }

    private DfaState computeSuccessor(DfaState.Key key, int symbol) {
        Nfa.Step step = nfa.new Step();
        step.reset(key.previousKind(), symbol);
        BitSet counters = key.counters();
        IntArrayList successors = new IntArrayList(counters.cardinality() + 4);
        if (step.startThread(successors)) {
            return DfaState.MATCH;
        }
        for (int counter = counters.nextSetBit(0); counter >= 0; counter = counters.nextSetBit(counter + 1)) {
            if (step.advanceThread(counter, successors)) {
                return DfaState.MATCH;
            }
        }
        step.chargeWork();
        BitSet successorCounters = new BitSet(counters.length());
        for (int index = 0; index < successors.size(); index++) {
            successorCounters.set(successors.getInt(index));
        }
        return table.internState(new DfaState.Key(alphabet.getKind(symbol), successorCounters));
    }
}
