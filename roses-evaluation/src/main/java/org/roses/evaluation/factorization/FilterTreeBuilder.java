package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.roses.evaluation.factorization.FactorizationFrontier.Member;

/** Builds nodes from the insertions chosen for a {@link FactorizationFrontier}. */
final class FilterTreeBuilder {
    private FilterTreeBuilder() {}

    /**
     * The most frequent clauses are inserted first, and cover children that would be tested less often under a rarer
     * clause inserted later. Moving those children is free, because that node already exists. The thesis has no such
     * step.
     */
    static void moveToRarerParents(List<Member> members, Selectivity localSelectivity) {
        Int2ObjectMap<Member> singleClauseMembers = new Int2ObjectOpenHashMap<>();
        members.stream()
                .filter(member -> member.node.getClauses().length == 1)
                .forEach(member -> singleClauseMembers.put(member.node.getClauses()[0], member));
        Map<Member, Double> selectivities = new HashMap<>();
        ToDoubleFunction<Member> selectivity = parent -> selectivities.computeIfAbsent(
                parent, ignoredKey -> localSelectivity.estimateFraction(parent.node.getClauses()));
        for (Member member : members) {
            for (int clause : member.sharableClauses) {
                Member candidateParent = singleClauseMembers.get(clause);
                Member parent = member.parent;
                if (candidateParent != null
                        && parent != null
                        && member.node.getClauses().length > parent.node.getClauses().length
                        && selectivity.applyAsDouble(candidateParent) < selectivity.applyAsDouble(parent)) {
                    member.parent = candidateParent;
                }
            }
        }
    }

    /**
     * Attaches each member to its parent, in descending order of clause count. An inserted node that has become
     * redundant is omitted.
     */
    static List<FilterNode> buildNodes(List<Member> members) {
        Map<Member, List<FilterNode>> children = new HashMap<>();
        List<FilterNode> topLevelNodes = new ArrayList<>();
        List<Member> longestFirst = new ArrayList<>(members);
        longestFirst.sort(Comparator.comparingInt(member -> -member.node.getClauses().length));
        for (Member member : longestFirst) {
            List<FilterNode> siblings = member.parent == null
                    ? topLevelNodes
                    : children.computeIfAbsent(member.parent, ignoredKey -> new ArrayList<>());
            List<FilterNode> memberChildren = children.getOrDefault(member, List.of());
            if (memberChildren.size() < 2
                    && member.node.getTargets().isEmpty()
                    && member.node.getChildren().isEmpty()) {
                siblings.addAll(memberChildren);
            } else {
                member.node.addChildren(memberChildren);
                siblings.add(member.node);
            }
        }
        return topLevelNodes;
    }
}
