package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.objects.Object2ObjectLinkedOpenCustomHashMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.roses.evaluation.clause.IntSets;

/**
 * The children of one node during greedy factorization. A candidate is a set of clauses that two or more children can
 * share. The candidate with the greatest gain is inserted as a node, and replaces the children that it covers in the
 * frontier.
 *
 * <p>An insertion can only lower the gains of other candidates. Candidates are therefore queued by their last computed
 * gain, which is recomputed when a candidate reaches the head of the queue.
 */
final class FactorizationFrontier {
    // On a tie, an unexplored candidate comes first, so the result does not depend on the order of discovery.
    private static final Comparator<Candidate> BEST_FIRST = (left, right) -> {
        int order = Double.compare(right.priority, left.priority);
        order = order != 0 ? order : Boolean.compare(right.exploration != null, left.exploration != null);
        return order != 0 ? order : Arrays.compare(right.clauses, left.clauses);
    };

    private final CostModel model;
    private final Selectivity localSelectivity;
    private final List<Member> members = new ArrayList<>();
    private final Map<int[], Candidate> candidates = new Object2ObjectLinkedOpenCustomHashMap<>(IntSets.HASH_STRATEGY);
    private final PriorityQueue<Candidate> queue = new PriorityQueue<>(BEST_FIRST);

    /** A child and the clauses that it can share. */
    static final class Member {
        final FilterNode node;
        final int[] sharableClauses;
        // The inserted node that covers this member.
        @Nullable
        Member parent;

        Member(FilterNode node, int[] sharableClauses) {
            this.node = node;
            this.sharableClauses = sharableClauses;
        }
    }

    private static final class Candidate {
        final int[] clauses;
        final List<Member> coveredMembers;
        // The gain or, while the candidate is unexplored, an upper bound on the gain of all candidates that start with
        // its clauses.
        double priority;

        @Nullable
        Runnable exploration;

        Candidate(int[] clauses, List<Member> coveredMembers) {
            this.clauses = clauses;
            this.coveredMembers = coveredMembers;
        }
    }

    private FactorizationFrontier(CostModel model, Selectivity localSelectivity) {
        this.model = model;
        this.localSelectivity = localSelectivity;
    }

    /**
     * Factorizes the children of {@code root}, and then those of each descendant. {@code candidateSearch} proposes the
     * initial candidates.
     */
    static void factorizeTree(
            FilterNode root,
            CostModel model,
            Selectivity selectivity,
            Consumer<FactorizationFrontier> candidateSearch) {
        Deque<Map.Entry<FilterNode, Selectivity>> pendingNodes =
                new ArrayDeque<>(List.of(Map.entry(root, selectivity)));
        while (!pendingNodes.isEmpty()) {
            FilterNode node = pendingNodes.peek().getKey();
            Selectivity localSelectivity = pendingNodes.pop().getValue().conditionOn(node.getClauses());
            if (node.getChildren().size() > 1) {
                node.replaceChildren(new FactorizationFrontier(model, localSelectivity)
                        .factorizeChildren(node.getChildren(), candidateSearch));
            }
            node.getChildren().stream()
                    .filter(child -> !child.getChildren().isEmpty())
                    .forEach(child -> pendingNodes.push(Map.entry(child, localSelectivity)));
        }
    }

    List<Member> getMembers() {
        return members;
    }

    /** Returns whether a candidate must start with the first clause of each child that it covers. */
    boolean isAnchored() {
        return model.isIndexed();
    }

    /** Queues a candidate if its gain is positive. {@code coveredMembers} must be in frontier order. */
    void proposeCandidate(int[] clauses, List<Member> coveredMembers) {
        proposeUnexploredCandidate(clauses, coveredMembers, null);
    }

    /**
     * Queues a candidate whose extensions are not proposed yet. {@code exploration} proposes them once the best
     * candidate might be among them.
     */
    void proposeUnexploredCandidate(int[] clauses, List<Member> coveredMembers, @Nullable Runnable exploration) {
        Candidate candidate = new Candidate(clauses, coveredMembers);
        candidate.exploration = exploration;
        if (updatePriority(candidate) > 0) {
            candidates.put(clauses, candidate);
            queue.add(candidate);
        }
    }

    /** Passes to {@code action} each subset of {@code sharableClauses} that an inserted parent node may have. */
    void forEachSubset(int[] sharableClauses, Consumer<int[]> action) {
        // A subset is a bit mask over sharableClauses. Odd masks include the first clause.
        for (int mask = 1; mask < 1 << sharableClauses.length; mask += isAnchored() ? 2 : 1) {
            int[] clauses = new int[Integer.bitCount(mask)];
            for (int bits = mask, index = 0; bits != 0; bits &= bits - 1) {
                clauses[index++] = sharableClauses[Integer.numberOfTrailingZeros(bits)];
            }
            action.accept(clauses);
        }
    }

    private List<FilterNode> factorizeChildren(
            List<FilterNode> children, Consumer<FactorizationFrontier> candidateSearch) {
        UnaryOperator<int[]> clauseFilter =
                isAnchored() ? UnaryOperator.identity() : createSharedClauseFilter(children);
        children.forEach(child ->
                members.add(new Member(child, model.getSharableClauses(clauseFilter.apply(child.getClauses())))));
        candidateSearch.accept(this);
        while (!queue.isEmpty()) {
            Candidate best = queue.remove();
            double previousPriority = best.priority;
            if (updatePriority(best) < previousPriority) {
                requeueCandidate(best);
            } else if (best.exploration != null) {
                best.exploration.run();
                best.exploration = null;
                updatePriority(best);
                requeueCandidate(best);
            } else {
                insertCandidate(best);
            }
        }
        if (!isAnchored()) {
            FilterTreeBuilder.moveToRarerParents(members, localSelectivity);
        }
        return FilterTreeBuilder.buildNodes(members);
    }

    /** Returns a function that removes the clauses which only one child has. */
    private static UnaryOperator<int[]> createSharedClauseFilter(List<FilterNode> children) {
        Int2IntOpenHashMap counts = new Int2IntOpenHashMap();
        children.forEach(child -> Arrays.stream(child.getClauses()).forEach(clause -> counts.addTo(clause, 1)));
        return clauses ->
                Arrays.stream(clauses).filter(clause -> counts.get(clause) > 1).toArray();
    }

    private double updatePriority(Candidate candidate) {
        candidate.coveredMembers.removeIf(member -> member.parent != null);
        if (candidate.coveredMembers.size() < 2) {
            candidate.priority = 0;
        } else if (candidate.exploration != null) {
            candidate.priority = model.computeGainBound(candidate.clauses[0], candidate.coveredMembers.size());
        } else {
            candidate.priority = model.computeGain(localSelectivity, candidate.clauses, getCoveredNodes(candidate));
        }
        return candidate.priority;
    }

    private void requeueCandidate(Candidate candidate) {
        if (candidate.priority > 0) {
            queue.add(candidate);
        } else {
            candidates.remove(candidate.clauses);
        }
    }

    private void insertCandidate(Candidate best) {
        candidates.remove(best.clauses);
        Member inserted = new Member(new FilterNode(best.clauses, IntList.of()), best.clauses);
        best.coveredMembers.forEach(member -> member.parent = inserted);
        members.add(inserted);
        forEachSubset(inserted.sharableClauses, clauses -> {
            Candidate ancestorCandidate = candidates.get(clauses);
            if (ancestorCandidate != null) {
                ancestorCandidate.coveredMembers.add(inserted);
            }
        });
    }

    private static List<FilterNode> getCoveredNodes(Candidate candidate) {
        List<FilterNode> nodes = new ArrayList<>(candidate.coveredMembers.size());
        candidate.coveredMembers.forEach(member -> nodes.add(member.node));
        return nodes;
    }
}
