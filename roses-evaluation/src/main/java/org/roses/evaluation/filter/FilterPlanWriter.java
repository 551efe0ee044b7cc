package org.roses.evaluation.filter;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import org.roses.evaluation.plan.PackedFilterTrees;
import org.roses.evaluation.plan.Plan;
import org.roses.evaluation.statistics.SelectivityEstimates;

/** Serializes a plan's trees in the layout that {@link CompiledFilterPlan} documents. */
final class FilterPlanWriter {
    private static final int[] NO_GUARD = {};
    /**
     * The maximum number of literals, and of targets, that are copied with an edge that is indexed under several terms.
     */
    private static final int MAX_COPIED_ENTRIES = 6;

    private final PackedFilterTrees packedTrees;
    private final SelectivityEstimates estimates;
    private final boolean indexed;
    private final CompiledChecks checks;
    private final IntArrayList code = new IntArrayList();
    // For each written node, its node in {@code packedTrees}, complemented for an indirect node. The roots come first,
    // so a tree's index equals its root's index.
    private final IntList nodes = new IntArrayList();
    private final IntList offsets = new IntArrayList();

    FilterPlanWriter(Plan plan, CompiledChecks checks, SelectivityEstimates estimates, boolean indexed) {
        this.packedTrees = plan.packedTrees();
        this.estimates = estimates;
        this.indexed = indexed;
        this.checks = checks;
        plan.trees().forEach(tree -> nodes.add(tree.root()));
        for (int nodeIndex = 0; nodeIndex < nodes.size(); nodeIndex++) {
            offsets.add(code.size());
            int node = nodes.getInt(nodeIndex);
            if (node >= 0) {
                writeNode(node);
            } else {
                writeIndirectNode(~node);
            }
        }
    }

    int[] getCode() {
        return code.toIntArray();
    }

    int[] getNodeOffsets() {
        return offsets.toIntArray();
    }

    private void writeNode(int node) {
        IntArrayList unguardedEdges = new IntArrayList();
        IntArrayList edges = new IntArrayList();
        // Each entry packs a key and the offset of an edge indexed under it. Sorting groups the edges by key.
        LongArrayList indexedEdges = new LongArrayList();
        for (int child = node + 1; child < packedTrees.getSubtreeEnd(node); child = packedTrees.getSubtreeEnd(child)) {
            int[] guard =
                    indexed ? estimates.getGuard(packedTrees.getLiterals(child).getInt(0)) : NO_GUARD;
            for (int term : guard) {
                indexedEdges.add((long) checks.keys[term] << 32 | edges.size());
            }
            if (guard.length > 1 && packedTrees.getLiterals(child).size() > MAX_COPIED_ENTRIES) {
                edges.addAll(IntList.of(3, 0, ~nodes.size()));
                nodes.add(~child);
            } else {
                writeEdge(child, guard.length, guard.length == 0 ? unguardedEdges : edges);
            }
        }
        int headerOffset = code.size();
        code.add(0);
        code.add(packedTrees.getTargets(node).size());
        code.addAll(packedTrees.getTargets(node));
        code.add(unguardedEdges.size());
        code.addAll(unguardedEdges);
        indexedEdges.sort(null);
        code.set(headerOffset, writeKeys(indexedEdges, edges));
    }

    /**
     * Writes a node with one long edge. Many terms point to the node, so that each does not need a copy of the edge.
     */
    private void writeIndirectNode(int child) {
        IntList edge = new IntArrayList();
        writeEdge(child, 0, edge);
        code.addAll(IntList.of(0, 0, edge.size()));
        code.addAll(edge);
    }

    private void writeEdge(int child, int copyCount, IntList output) {
        IntList literals = packedTrees.getLiterals(child);
        int firstLiteralIndex = copyCount > 0 && estimates.isDecidedByGuard(literals.getInt(0)) ? 1 : 0;
        IntList targets = packedTrees.getTargets(child);
        if (packedTrees.getSubtreeEnd(child) > child + 1 || (copyCount > 1 && targets.size() > MAX_COPIED_ENTRIES)) {
            targets = IntList.of(~nodes.size());
            nodes.add(child);
        }
        output.add(2 + literals.size() - firstLiteralIndex + targets.size());
        checks.writeLiterals(literals.subList(firstLiteralIndex, literals.size()), estimates, output);
        output.addAll(targets);
    }

    /** Returns the number of blocks. */
    private int writeKeys(LongList indexedEdges, IntArrayList edges) {
        IntList distinctKeys = new IntArrayList();
        int blockCount = 0;
        for (int entryIndex = 0, previousKey = -1; entryIndex < indexedEdges.size(); entryIndex++) {
            int key = (int) (indexedEdges.getLong(entryIndex) >> 32);
            if (key != previousKey) {
                blockCount += key >> 6 == previousKey >> 6 ? 0 : 1;
                distinctKeys.add(key);
            }
            previousKey = key;
        }
        int blockOffset = code.size() - CompiledFilterPlan.BLOCK_LENGTH;
        int listTableOffset = code.size() + CompiledFilterPlan.BLOCK_LENGTH * blockCount;
        code.addElements(code.size(), new int[CompiledFilterPlan.BLOCK_LENGTH * blockCount + distinctKeys.size()]);
        for (int index = 0, edgeIndex = 0; index < distinctKeys.size(); index++) {
            int key = distinctKeys.getInt(index);
            if (index == 0 || key >> 6 != distinctKeys.getInt(index - 1) >> 6) {
                blockOffset += CompiledFilterPlan.BLOCK_LENGTH;
                code.set(blockOffset, key >> 6);
                code.set(blockOffset + 3, listTableOffset + index);
            }
            int maskOffset = blockOffset + 1 + (key >> 5 & 1);
            code.set(maskOffset, code.getInt(maskOffset) | 1 << key);
            int listOffset = code.size();
            code.set(listTableOffset + index, listOffset);
            code.add(0);
            for (; edgeIndex < indexedEdges.size() && indexedEdges.getLong(edgeIndex) >> 32 == key; edgeIndex++) {
                int edgeOffset = (int) indexedEdges.getLong(edgeIndex);
                code.addElements(code.size(), edges.elements(), edgeOffset, edges.getInt(edgeOffset));
            }
            code.set(listOffset, code.size() - listOffset - 1);
        }
        return blockCount;
    }
}
