package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Produces the same tree as {@link Vca} without enumerating the graph. It starts from single clauses, and extends a
 * candidate only when the gain bound shows that the best candidate might be among its extensions. Most candidates are
 * never extended, because their children are covered first.
 */
public final class Vcb implements Factorizer {
    @Override
    public void factorizeTree(FilterNode root, CostModel model, Selectivity selectivity) {
        FactorizationFrontier.factorizeTree(
                root, model, selectivity, frontier -> proposeExtensions(frontier, new int[0], frontier.getMembers()));
    }

    /** Appends only clauses greater than the last of {@code clauses}, so each set is generated once. */
    private static void proposeExtensions(
            FactorizationFrontier frontier, int[] clauses, List<FactorizationFrontier.Member> members) {
        int lastClause = clauses.length == 0 ? -1 : clauses[clauses.length - 1];
        // Each entry packs a clause and the index of a member that can share it. Sorting groups the members by clause.
        LongArrayList entries = new LongArrayList(members.size());
        for (int index = 0; index < members.size(); index++) {
            int[] sharableClauses = members.get(index).sharableClauses;
            int usableCount = clauses.length == 0 && frontier.isAnchored() ? 1 : sharableClauses.length;
            for (int offset = 0; offset < usableCount; offset++) {
                if (sharableClauses[offset] > lastClause) {
                    entries.add((long) sharableClauses[offset] << 32 | index);
                }
            }
        }
        long[] sortedEntries = entries.elements();
        Arrays.sort(sortedEntries, 0, entries.size());
        for (int from = 0, to = 0; from < entries.size(); from = to) {
            while (to < entries.size() && sortedEntries[to] >> 32 == sortedEntries[from] >> 32) {
                to++;
            }
            if (to - from > 1) {
                List<FactorizationFrontier.Member> sharingMembers = new ArrayList<>(to - from);
                for (int offset = from; offset < to; offset++) {
                    sharingMembers.add(members.get((int) sortedEntries[offset]));
                }
                int[] extendedClauses = Arrays.copyOf(clauses, clauses.length + 1);
                extendedClauses[clauses.length] = (int) (sortedEntries[from] >> 32);
                frontier.proposeUnexploredCandidate(
                        extendedClauses,
                        sharingMembers,
                        () -> proposeExtensions(frontier, extendedClauses, sharingMembers));
            }
        }
    }
}
