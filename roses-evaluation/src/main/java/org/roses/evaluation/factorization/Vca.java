package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.objects.Object2ObjectLinkedOpenCustomHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.roses.evaluation.clause.IntSets;

/**
 * The greedy algorithm of the ROSES thesis. For each {@link FactorizationFrontier} it enumerates the whole subsumption
 * graph above the frontier.
 */
public final class Vca implements Factorizer {
    @Override
    public void factorizeTree(FilterNode root, CostModel model, Selectivity selectivity) {
        FactorizationFrontier.factorizeTree(root, model, selectivity, Vca::proposeAllCandidates);
    }

    private static void proposeAllCandidates(FactorizationFrontier frontier) {
        Map<int[], List<FactorizationFrontier.Member>> membersByClauses =
                new Object2ObjectLinkedOpenCustomHashMap<>(IntSets.HASH_STRATEGY);
        for (FactorizationFrontier.Member member : frontier.getMembers()) {
            frontier.forEachSubset(
                    member.sharableClauses,
                    clauses -> membersByClauses
                            .computeIfAbsent(clauses, ignoredKey -> new ArrayList<>(2))
                            .add(member));
        }
        membersByClauses.forEach(frontier::proposeCandidate);
    }
}
