package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import org.roses.evaluation.clause.IntSets;

/**
 * A node of a filter tree. An item reaches the node if it satisfies the clauses of the node and of all its ancestors.
 */
public final class FilterNode {
    private int[] clauses;
    private IntList targets;
    private List<FilterNode> children = List.of();

    public FilterNode(int[] clauses, IntList targets) {
        this.clauses = clauses;
        this.targets = targets;
    }

    /**
     * Creates the tree without sharing, with each predicate directly under the root. A predicate without clauses is
     * merged into the root.
     */
    public static FilterNode createFlatTree(List<FilterNode> predicates) {
        FilterNode root = new FilterNode(new int[0], IntList.of());
        root.addChildren(predicates);
        return root;
    }

    /** Returns the clauses that this node tests in addition to its parent's, as a sorted set. */
    public int[] getClauses() {
        return clauses;
    }

    /** Returns the targets of the items that reach this node. */
    public IntList getTargets() {
        return targets;
    }

    public List<FilterNode> getChildren() {
        return children;
    }

    void replaceChildren(List<FilterNode> replacement) {
        children = replacement;
    }

    /**
     * Reparents {@code siblings}, each of which must contain all clauses of this node. A sibling with no other clauses
     * is merged into this node.
     */
    void addChildren(List<FilterNode> siblings) {
        if (siblings.isEmpty()) {
            return;
        }
        children = new ArrayList<>(children);
        targets = new IntArrayList(targets);
        for (FilterNode sibling : siblings) {
            sibling.clauses = IntSets.removeSubset(sibling.clauses, clauses);
            if (sibling.clauses.length > 0) {
                children.add(sibling);
            } else {
                targets.addAll(sibling.targets);
                children.addAll(sibling.children);
            }
        }
    }
}
