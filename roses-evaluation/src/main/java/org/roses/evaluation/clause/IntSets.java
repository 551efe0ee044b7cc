package org.roses.evaluation.clause;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.Hash;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Operations on small sets of ints, represented as sorted arrays without duplicates. */
public final class IntSets {
    /** Hash strategy for maps keyed by such sets. The JDK's multiplier of 31 makes pairs of small numbers collide. */
    public static final Hash.Strategy<int[]> HASH_STRATEGY = new Hash.Strategy<>() {
        @Override
        public int hashCode(int @Nullable [] set) {
            int hash = 0;
            for (int member : requireNonNull(set)) {
                hash = (hash + member + 1) * 0x9E3779B1;
            }
            return hash;
        }

        @Override
        public boolean equals(int @Nullable [] left, int @Nullable [] right) {
            return Arrays.equals(left, right);
        }
    };

    private IntSets() {}

    /** Sorts and deduplicates {@code members} in place, and may return the same array. */
    public static int[] toSortedSet(int[] members) {
        Arrays.sort(members);
        int size = 0;
        for (int member : members) {
            if (size == 0 || member != members[size - 1]) {
                members[size++] = member;
            }
        }
        return size == members.length ? members : Arrays.copyOf(members, size);
    }

    public static int[] computeUnion(int[] left, int[] right) {
        int[] combined = Arrays.copyOf(left, left.length + right.length);
        System.arraycopy(right, 0, combined, left.length, right.length);
        return toSortedSet(combined);
    }

    public static int[] computeIntersection(int[] left, int[] right) {
        return Arrays.stream(left)
                .filter(member -> Arrays.binarySearch(right, member) >= 0)
                .toArray();
    }

    public static boolean containsAll(int[] set, int[] subset) {
        for (int member : subset) {
            if (Arrays.binarySearch(set, member) < 0) {
                return false;
            }
        }
        return true;
    }

    /** Returns a copy of {@code set} without {@code subset}, all of whose members must be in {@code set}. */
    public static int[] removeSubset(int[] set, int[] subset) {
        int[] difference = new int[set.length - subset.length];
        int removedCount = 0;
        for (int index = 0; index < set.length; index++) {
            if (removedCount < subset.length && set[index] == subset[removedCount]) {
                removedCount++;
            } else {
                difference[index - removedCount] = set[index];
            }
        }
        return difference;
    }
}
