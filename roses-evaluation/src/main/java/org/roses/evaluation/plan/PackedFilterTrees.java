package org.roses.evaluation.plan;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;

/**
 * Filter trees packed into int arrays. Nodes are numbered depth first, so a node's descendants are the indexes up to
 * {@link #getSubtreeEnd}. A target is an output id or, if negative, the bitwise complement of the index of the tree
 * that receives the items.
 */
public final class PackedFilterTrees {
    // For each node: its subtree end, its literals offset, its targets offset, and its selectivity as float bits.
    private static final int STRIDE = 4;

    private final IntArrayList nodes = new IntArrayList();
    private final IntArrayList literals = new IntArrayList();
    private final IntArrayList targets = new IntArrayList();

    PackedFilterTrees() {}

    /** Returns the index after the last descendant of {@code node}, which is also its next sibling if it has one. */
    public int getSubtreeEnd(int node) {
        return nodes.getInt(STRIDE * node);
    }

    /** Returns the literals that {@code node} tests. The node is indexed under the first. */
    public IntList getLiterals(int node) {
        return literals.subList(getLiteralsOffset(node), getLiteralsOffset(node + 1));
    }

    public IntList getTargets(int node) {
        return targets.subList(getTargetsOffset(node), getTargetsOffset(node + 1));
    }

    /** Returns the targets of {@code node} and of its descendants. */
    public IntList getSubtreeTargets(int node) {
        return targets.subList(getTargetsOffset(node), getTargetsOffset(getSubtreeEnd(node)));
    }

    /** Returns the fraction of the input's items that reach {@code node}. */
    public double getSelectivity(int node) {
        return Float.intBitsToFloat(nodes.getInt(STRIDE * node + 3));
    }

    public IntList getChildren(int node) {
        IntList children = new IntArrayList();
        for (int child = node + 1; child < getSubtreeEnd(node); child = getSubtreeEnd(child)) {
            children.add(child);
        }
        return children;
    }

    int size() {
        return nodes.size() / STRIDE;
    }

    /**
     * Adds a node and returns its index. Nodes added before {@link #closeNode} is called for it are its descendants.
     */
    int openNode(int[] nodeLiterals, IntList nodeTargets, double selectivity) {
        nodes.add(0);
        nodes.add(literals.size());
        nodes.add(targets.size());
        nodes.add(Float.floatToIntBits((float) selectivity));
        literals.addElements(literals.size(), nodeLiterals);
        targets.addAll(nodeTargets);
        return size() - 1;
    }

    void closeNode(int node) {
        nodes.set(STRIDE * node, size());
    }

    void trimToSize() {
        List.of(nodes, literals, targets).forEach(IntArrayList::trim);
    }

    private int getLiteralsOffset(int node) {
        return node == size() ? literals.size() : nodes.getInt(STRIDE * node + 1);
    }

    private int getTargetsOffset(int node) {
        return node == size() ? targets.size() : nodes.getInt(STRIDE * node + 2);
    }
}
