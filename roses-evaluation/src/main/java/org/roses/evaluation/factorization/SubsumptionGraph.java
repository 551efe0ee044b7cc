package org.roses.evaluation.factorization;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.objects.ObjectOpenCustomHashSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.evaluation.clause.IntSets;

/**
 * The predicates on an input, with an edge from each predicate to all that it subsumes. Vertex 0 is {@code true},
 * followed by the targets, and then by the intersections of two or more targets. No other vertex can be in a cheapest
 * tree, because the largest clause set that its children share would serve them equally and pass fewer items.
 */
final class SubsumptionGraph {
    private final List<int[]> vertices = new ArrayList<>();
    private final List<int[]> descendants = new ArrayList<>();
    private final int targetCount;

    /**
     * Builds the graph of {@code targets}, which must be distinct, non-empty sets of clauses.
     *
     * @throws GraphTooLargeException if the graph has more than {@code maxVertices} vertices
     */
    public SubsumptionGraph(List<int[]> targets, int maxVertices) {
        this.targetCount = targets.size();
        vertices.add(new int[0]);
        vertices.addAll(targets);
        checkSize(maxVertices);
        @SuppressWarnings("UndefinedEquals") // The set compares arrays by value.
        Set<int[]> knownVertices = new ObjectOpenCustomHashSet<>(vertices, IntSets.HASH_STRATEGY);
        Int2ObjectMap<IntList> targetsByClause = indexVerticesByClause();
        for (int vertex = 1; vertex < vertices.size(); vertex++) {
            int[] vertexClauses = vertices.get(vertex);
            for (int clause : vertexClauses) {
                for (int target : targetsByClause.get(clause)) {
                    int[] commonClauses = IntSets.computeIntersection(vertexClauses, vertices.get(target));
                    if (knownVertices.add(commonClauses)) {
                        vertices.add(commonClauses);
                    }
                }
            }
            checkSize(maxVertices);
        }
        Int2ObjectMap<IntList> verticesByClause = indexVerticesByClause();
        descendants.add(IntStream.range(1, vertices.size()).toArray());
        for (int[] vertexClauses : vertices.subList(1, vertices.size())) {
            descendants.add(verticesByClause
                    .get(vertexClauses[0])
                    .intStream()
                    .filter(other -> vertices.get(other).length > vertexClauses.length
                            && IntSets.containsAll(vertices.get(other), vertexClauses))
                    .toArray());
        }
    }

    int size() {
        return vertices.size();
    }

    int[] getClauses(int vertex) {
        return vertices.get(vertex);
    }

    /** Returns the vertices that {@code vertex} subsumes, in ascending order. */
    int[] getDescendants(int vertex) {
        return descendants.get(vertex);
    }

    boolean isTarget(int vertex) {
        return vertex >= 1 && vertex <= targetCount;
    }

    /**
     * Rearranges the flat tree that this graph was built from.
     *
     * @param parents the parent of each vertex in the tree, and a negative value for the other vertices
     */
    void rearrangeTree(FilterNode root, int[] parents) {
        List<FilterNode> targets = root.getChildren();
        List<List<FilterNode>> children =
                Stream.<List<FilterNode>>generate(ArrayList::new).limit(size()).toList();
        // Largest clause sets first, so that all children of a vertex are processed before the vertex.
        int[] order = IntStream.range(1, size())
                .filter(vertex -> parents[vertex] >= 0)
                .toArray();
        IntArrays.stableSort(order, (left, other) -> getClauses(other).length - getClauses(left).length);
        for (int vertex : order) {
            List<FilterNode> vertexChildren = children.get(vertex);
            if (isTarget(vertex) || vertexChildren.size() > 1) {
                FilterNode node = new FilterNode(
                        getClauses(vertex),
                        isTarget(vertex) ? targets.get(vertex - 1).getTargets() : IntList.of());
                node.addChildren(vertexChildren);
                vertexChildren = List.of(node);
            }
            children.get(parents[vertex]).addAll(vertexChildren);
        }
        root.replaceChildren(children.get(0));
    }

    private Int2ObjectMap<IntList> indexVerticesByClause() {
        Int2ObjectMap<IntList> verticesByClause = new Int2ObjectOpenHashMap<>();
        for (int vertex = 0; vertex < vertices.size(); vertex++) {
            for (int clause : vertices.get(vertex)) {
                verticesByClause
                        .computeIfAbsent(clause, ignoredKey -> new IntArrayList())
                        .add(vertex);
            }
        }
        return verticesByClause;
    }

    private void checkSize(int maxVertices) {
        if (vertices.size() > maxVertices) {
            throw new GraphTooLargeException("the subsumption graph has more than " + maxVertices + " vertices");
        }
    }
}
