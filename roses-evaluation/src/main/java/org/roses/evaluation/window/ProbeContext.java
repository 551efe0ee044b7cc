package org.roses.evaluation.window;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.WorkMeter;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.Predicate;
import org.roses.core.item.StreamPosition;

/** The state of one probe: the newest window items found so far that satisfy the condition with the main item. */
final class ProbeContext {
    private static final long WORK_PER_TEST = 50;

    private final AnalysedItem mainItem;
    private final Predicate condition;
    private final JoinMethod method;
    private final int maxMatches;
    private final JoinCounters counters;
    private final List<AnalysedItem> matches = new ArrayList<>();

    ProbeContext(AnalysedItem mainItem, Predicate condition, JoinMethod method, int maxMatches, JoinCounters counters) {
        this.mainItem = mainItem;
        this.condition = condition;
        this.method = method;
        this.maxMatches = maxMatches;
        this.counters = counters;
    }

    /** Returns the matches, newest first. */
    List<AnalysedItem> getMatches() {
        return matches;
    }

    boolean isComplete() {
        return matches.size() == maxMatches;
    }

    /** Returns whether a match at {@code position} would be among the newest {@code maxMatches}. */
    boolean canAccept(StreamPosition position) {
        return !isComplete() || position.compareTo(getPosition(matches.get(maxMatches - 1))) > 0;
    }

    Optional<RoaringBitmap> findCandidates(WindowBuffer buffer) {
        return method.findCandidates(mainItem, buffer, counters);
    }

    /** Adds {@code match}, which may lack the fields of {@code candidate}. An item never matches itself. */
    void testCandidate(AnalysedItem candidate, AnalysedItem match) {
        StreamPosition position = getPosition(candidate);
        if (position.equals(getPosition(mainItem))) {
            return;
        }
        counters.testCount++;
        WorkMeter.charge(WORK_PER_TEST);
        if (condition.test(mainItem.withWindowItem(candidate))) {
            int index = matches.size();
            while (index > 0 && getPosition(matches.get(index - 1)).compareTo(position) < 0) {
                index--;
            }
            matches.add(index, match);
            if (matches.size() > maxMatches) {
                matches.remove(maxMatches);
            }
        }
    }

    private static StreamPosition getPosition(AnalysedItem item) {
        return item.getStreamItem().position();
    }
}
