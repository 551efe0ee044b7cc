package org.roses.core.regex;

import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import org.roses.core.regex.Alphabet.Kind;

/**
 * Holds the DFA states of many patterns within a limit for each pattern and a total limit. Thread-safe.
 *
 * <p>States reference each other, so those of a pattern are evicted together, least recently extended pattern first. A
 * running search continues on evicted states until it needs a new transition.
 */
final class DfaCache {
    static final DfaCache SHARED = new DfaCache(2 << 20, 32 << 20);

    private final long maxTableBytes;
    private final long maxTotalBytes;
    private final SequencedSet<Table> tables = new LinkedHashSet<>();
    private long totalBytes;

    DfaCache(long maxTableBytes, long maxTotalBytes) {
        this.maxTableBytes = maxTableBytes;
        this.maxTotalBytes = maxTotalBytes;
    }

    synchronized long getTotalBytes() {
        return totalBytes;
    }

    /** The states of one pattern. It does not reference the pattern, so the cache retains no dropped pattern. */
    final class Table {
        private final int symbolCount;
        // The states without threads, by the previous kind. A racy read without the lock at worst misses a state.
        private final Map<Kind, DfaState> startStates = new EnumMap<>(Kind.class);
        private Map<DfaState.Key, DfaState> states = new HashMap<>();
        private long byteCount;

        Table(int symbolCount) {
            this.symbolCount = symbolCount;
        }

        DfaState getStartState(Kind previousKind) {
            DfaState state = startStates.get(previousKind);
            return state != null ? state : internState(new DfaState.Key(previousKind, new BitSet(0)));
        }

        DfaState internState(DfaState.Key key) {
            synchronized (DfaCache.this) {
                DfaState state = states.get(key);
                if (state == null) {
                    state = new DfaState(key, symbolCount);
                    reserveBytes(state.estimateBytes());
                    states.put(key, state);
                    if (!state.hasThreads) {
                        startStates.put(key.previousKind(), state);
                    }
                }
                return state;
            }
        }

        private void reserveBytes(int stateBytes) {
            if (byteCount + stateBytes > maxTableBytes) {
                evictStates();
            }
            while (totalBytes + stateBytes > maxTotalBytes && !tables.isEmpty()) {
                tables.getFirst().evictStates();
            }
            tables.addLast(this);
            byteCount += stateBytes;
            totalBytes += stateBytes;
        }

        private void evictStates() {
            tables.remove(this);
            states = new HashMap<>();
            startStates.clear();
            totalBytes -= byteCount;
            byteCount = 0;
        }
    }
}
