package org.roses.core.item;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The matches of one join for one item.
 *
 * @param matches the positions of the matched window items, newest first
 */
public record JoinMatch(String joinName, List<StreamPosition> matches) {
    /** Hashes only the item ids of the positions, because it is called once for each feed that includes this match. */
    @Override
    public int hashCode() {
        int hash = joinName.hashCode();
        for (int index = 0; index < matches.size(); index++) {
            hash = 1_000_003 * hash + Long.hashCode(matches.get(index).itemId());
        }
        return hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JoinMatch joinMatch
                && joinName.equals(joinMatch.joinName)
                && matches.equals(joinMatch.matches);
    }

    /** Merges two lists, each of which is already merged. */
    public static List<JoinMatch> merge(List<JoinMatch> left, List<JoinMatch> right) {
        return left.isEmpty()
                ? right
                : merge(Stream.concat(left.stream(), right.stream()).toList());
    }

    /** Merges {@code joinMatches} by join name, sorted by name and without duplicate positions. */
    public static List<JoinMatch> merge(Collection<JoinMatch> joinMatches) {
        if (joinMatches.size() < 2) {
            return List.copyOf(joinMatches);
        }
        Map<String, SortedSet<StreamPosition>> positionsByJoin = new TreeMap<>();
        for (JoinMatch joinMatch : joinMatches) {
            positionsByJoin
                    .computeIfAbsent(joinMatch.joinName, key -> new TreeSet<>(Comparator.reverseOrder()))
                    .addAll(joinMatch.matches);
        }
        return positionsByJoin.entrySet().stream()
                .map(entry -> new JoinMatch(entry.getKey(), List.copyOf(entry.getValue())))
                .toList();
    }
}
