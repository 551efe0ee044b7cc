package org.roses.evaluation.plan;

import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.objects.Object2ObjectLinkedOpenCustomHashMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.roses.core.algebra.PlanNode;
import org.roses.evaluation.clause.CheckRegistry;
import org.roses.evaluation.clause.IntSets;
import org.roses.evaluation.factorization.CostModel;
import org.roses.evaluation.factorization.FilterNode;
import org.roses.evaluation.factorization.GraphTooLargeException;
import org.roses.evaluation.factorization.IndexedCostModel;
import org.roses.evaluation.factorization.ScanCostModel;
import org.roses.evaluation.factorization.Selectivity;
import org.roses.evaluation.factorization.Subsumption;
import org.roses.evaluation.factorization.Vcb;
import org.roses.evaluation.statistics.InputClauses;
import org.roses.evaluation.statistics.SelectivityEstimates;

/** Factorizes the predicates on one input, and writes the tree with its estimates into a {@link PackedFilterTrees}. */
final class TreePlanner {
    private final PlanNode input;
    private final InputClauses clauses;
    private final Subsumption subsumption;
    private final CostModel costModel;
    private final Selectivity selectivity;
    private final FilterNode root;
    private double cost;

    /** @param targetsByConjunction the targets of each distinct set of literals */
    TreePlanner(
            PlanNode input,
            Map<int[], IntList> targetsByConjunction,
            CheckRegistry checkRegistry,
            SelectivityEstimates estimates,
            boolean indexed) {
        Int2IntOpenHashMap useCounts = new Int2IntOpenHashMap();
        for (int[] conjunction : targetsByConjunction.keySet()) {
            for (int literal : conjunction) {
                useCounts.addTo(literal, 1);
            }
        }
        this.input = input;
        this.clauses = new InputClauses(input, useCounts.keySet().toIntArray(), estimates);
        this.costModel = indexed ? new IndexedCostModel(clauses) : new ScanCostModel();
        // The index already finds a clause by its own terms, so a weaker parent clause would only add a step.
        this.subsumption = indexed
                ? Subsumption.NONE
                : Subsumption.fromClauses(
                        IntStream.range(0, clauses.getClauseCount())
                                .mapToObj(clause -> checkRegistry.getClauseLiterals(clauses.getLiteral(clause)))
                                .toList(),
                        IntStream.range(0, clauses.getClauseCount())
                                .map(clause -> useCounts.get(clauses.getLiteral(clause)))
                                .toArray());
        this.selectivity = clauses.createSelectivity(subsumption);
        this.root = FilterNode.createFlatTree(createLeaves(targetsByConjunction));
    }

    private List<FilterNode> createLeaves(Map<int[], IntList> targetsByConjunction) {
        List<FilterNode> leaves = new ArrayList<>(targetsByConjunction.size());
        if (subsumption.isEmpty()) {
            targetsByConjunction.forEach(
                    (literals, targets) -> leaves.add(new FilterNode(clauses.toClauseRanks(literals), targets)));
            return leaves;
        }
        // After adding their implied clauses, syntactically different predicates may be equal.
        Map<int[], IntList> targetsByClosure = new Object2ObjectLinkedOpenCustomHashMap<>(IntSets.HASH_STRATEGY);
        targetsByConjunction.forEach((literals, targets) -> targetsByClosure
                .computeIfAbsent(
                        subsumption.addImpliedClauses(clauses.toClauseRanks(literals)), _ -> new IntArrayList())
                .addAll(targets));
        targetsByClosure.forEach((closure, targets) -> leaves.add(new FilterNode(closure, targets)));
        return leaves;
    }

    /**
     * A running engine must have a plan, so if STA rejects the graph as too large, VCB is used and the tree's note
     * records that.
     */
    Plan.Tree planTree(PlanOptions options, PackedFilterTrees packedTrees, boolean byMembership) {
        double flatCost = costModel.getVisitCost(selectivity, root);
        String note = "";
        try {
            options.factorizer().factorizeTree(root, costModel, selectivity);
        } catch (GraphTooLargeException exception) {
            note = "VCB was used instead of STA, because " + exception.getMessage();
            new Vcb().factorizeTree(root, costModel, selectivity);
        }
        int rootIndex = packedTrees.size();
        writeTree(packedTrees);
        return new Plan.Tree(input, rootIndex, byMembership, cost, flatCost, note);
    }

    private record StackFrame(
            int nodeIndex,
            Iterator<FilterNode> children,
            Selectivity conditionalSelectivity,
            double reachProbability) {}

    /** Writes depth first with an explicit stack, because a tree is as deep as its longest predicate. */
    private void writeTree(PackedFilterTrees packedTrees) {
        Deque<StackFrame> stack = new ArrayDeque<>();
        stack.push(openNode(root, selectivity, 1, packedTrees));
        while (!stack.isEmpty()) {
            StackFrame parent = stack.peek();
            if (parent.children().hasNext()) {
                stack.push(openNode(
                        parent.children().next(),
                        parent.conditionalSelectivity(),
                        parent.reachProbability(),
                        packedTrees));
            } else {
                packedTrees.closeNode(stack.pop().nodeIndex());
            }
        }
    }

    private StackFrame openNode(
            FilterNode node, Selectivity parentSelectivity, double parentProbability, PackedFilterTrees packedTrees) {
        double reachProbability = parentProbability * parentSelectivity.estimateFraction(node.getClauses());
        Selectivity conditionalSelectivity =
                node.getChildren().isEmpty() ? parentSelectivity : parentSelectivity.conditionOn(node.getClauses());
        cost += reachProbability * costModel.getVisitCost(conditionalSelectivity, node);
        int[] literals = subsumption.removeImpliedClauses(node.getClauses()).clone();
        for (int index = 0; index < literals.length; index++) {
            literals[index] = clauses.getLiteral(literals[index]);
        }
        return new StackFrame(
                packedTrees.openNode(literals, node.getTargets(), reachProbability),
                node.getChildren().iterator(),
                conditionalSelectivity,
                reachProbability);
    }
}
