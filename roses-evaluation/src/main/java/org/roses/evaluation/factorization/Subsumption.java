package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.roses.evaluation.clause.IntSets;

/**
 * The implications between clauses: {@code a or b} implies {@code a or b or c}, so the latter can be an ancestor of the
 * former.
 */
public final class Subsumption {
    public static final Subsumption NONE = new Subsumption(new Int2ObjectOpenHashMap<>());

    // A common word implies thousands of clauses. Only the most used are kept, so that the plan size stays linear.
    private static final int MAX_IMPLIED_CLAUSES = 3;
    private static final int MAX_EXAMINED_CLAUSES = 200;
    private static final int[] NO_CLAUSES = {};

    private final Int2ObjectMap<int[]> impliedClauses;

    private Subsumption(Int2ObjectMap<int[]> impliedClauses) {
        this.impliedClauses = impliedClauses;
    }

    /**
     * Finds the implications among clauses.
     *
     * @param literals the sorted literals of each clause
     * @param usageCounts the number of predicates that contain each clause
     */
    public static Subsumption fromClauses(List<IntList> literals, int[] usageCounts) {
        int[] mostUsedFirst = IntStream.range(0, literals.size()).toArray();
        IntArrays.stableSort(mostUsedFirst, (left, other) -> usageCounts[other] - usageCounts[left]);
        Int2ObjectMap<IntList> disjunctionsByLiteral = new Int2ObjectOpenHashMap<>();
        for (int clause : mostUsedFirst) {
            if (literals.get(clause).size() > 1) {
                literals.get(clause)
                        .forEach(literal -> disjunctionsByLiteral
                                .computeIfAbsent(literal, ignoredKey -> new IntArrayList())
                                .add(clause));
            }
        }
        Int2ObjectMap<int[]> impliedClauses = new Int2ObjectOpenHashMap<>();
        for (int clause = 0; clause < literals.size(); clause++) {
            IntList clauseLiterals = literals.get(clause);
            int[] weakerClauses = clauseLiterals
                    .intStream()
                    .mapToObj(literal -> disjunctionsByLiteral.getOrDefault(literal, IntList.of()))
                    .min(Comparator.comparingInt(IntList::size))
                    .orElseThrow()
                    .intStream()
                    .limit(MAX_EXAMINED_CLAUSES)
                    .filter(other -> literals.get(other).size() > clauseLiterals.size()
                            && IntSets.containsAll(literals.get(other).toIntArray(), clauseLiterals.toIntArray()))
                    .limit(MAX_IMPLIED_CLAUSES)
                    .toArray();
            if (weakerClauses.length > 0) {
                impliedClauses.put(clause, IntSets.toSortedSet(weakerClauses));
            }
        }
        return new Subsumption(impliedClauses);
    }

    public boolean isEmpty() {
        return impliedClauses.isEmpty();
    }

    /** Returns the equivalent set that consists of {@code clauses} and the clauses that they imply. */
    public int[] addImpliedClauses(int[] clauses) {
        return isEmpty() ? clauses : IntSets.computeUnion(clauses, getImpliedClauses(clauses));
    }

    /** Returns the equivalent subset of {@code clauses} without the clauses that the others imply. */
    public int[] removeImpliedClauses(int[] clauses) {
        if (isEmpty()) {
            return clauses;
        }
        int[] redundant = getImpliedClauses(clauses);
        return Arrays.stream(clauses)
                .filter(clause -> Arrays.binarySearch(redundant, clause) < 0)
                .toArray();
    }

    private int[] getImpliedClauses(int[] clauses) {
        IntList result = new IntArrayList();
        for (int clause : clauses) {
            result.addElements(result.size(), impliedClauses.getOrDefault(clause, NO_CLAUSES));
        }
        return IntSets.toSortedSet(result.toIntArray());
    }
}
