package org.roses.bench.joins;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;

/** The peer: scans the window from its newest item, and stops at the maximum match count. */
record NestedLoop(PairPredicate predicate, int windowSize) {
    /**
     * Returns up to {@code maxCount} matches, newest first, among the {@code windowSize} items of {@code stream} before
     * index {@code end}.
     */
    IntList findMatches(int mainItem, int[] stream, int end, int maxCount) {
        IntList matches = new IntArrayList();
        int start = Math.max(0, end - windowSize);
        for (int index = predicate.findPreviousMatch(mainItem, stream, start, end);
                index >= start;
                index = predicate.findPreviousMatch(mainItem, stream, start, index)) {
            matches.add(stream[index]);
            if (matches.size() == maxCount) {
                break;
            }
        }
        return matches;
    }
}
