package org.roses.core.regex;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.roses.core.regex.Alphabet.Kind;

/** A set of NFA threads. Its fields are final, so it may be published through a data race. */
final class DfaState {
    /** The successor of a state in which a match ends. */
    static final DfaState MATCH = new DfaState(new Key(Kind.EDGE, new BitSet()), 0);

    // An upper bound for the object headers and fields of a state, its key and its hash table entry.
    private static final int OVERHEAD_BYTES = 160;

    /** {@code counters} holds the program counters of the threads, and is never modified. */
    record Key(Kind previousKind, BitSet counters) {}

    final Key key;
    final boolean hasThreads;
    /** The successor for each symbol, or null if it has not been computed. */
    final @Nullable DfaState[] successors;

    DfaState(Key key, int symbolCount) {
        this.key = key;
        this.hasThreads = !key.counters().isEmpty();
        this.successors = new DfaState[symbolCount];
    }

    int estimateBytes() {
        return OVERHEAD_BYTES + key.counters().size() / Byte.SIZE + Integer.BYTES * successors.length;
    }
}
