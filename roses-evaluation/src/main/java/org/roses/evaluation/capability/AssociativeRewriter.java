package org.roses.evaluation.capability;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roses.core.condition.SearchCondition;
import org.roses.evaluation.factorization.GraphTooLargeException;

/** Rewrites a condition by the associative and copy rules, in every way. */
final class AssociativeRewriter {
    private static final int MAX_CHILDREN = 4;
    private static final long MAX_TREES = 200_000;

    private AssociativeRewriter() {}

    /** One grouping of a condition. Children may overlap, and may have the same connective as their parent. */
    record Tree(SearchCondition condition, SearchCondition.Kind kind, List<Tree> children) {}

    /** @throws GraphTooLargeException if {@code condition} exceeds {@code MAX_CHILDREN} or {@code MAX_TREES} */
    static List<Tree> generateTrees(SearchCondition condition) {
        if (condition.getChildren().isEmpty()) {
            return List.of(new Tree(condition, SearchCondition.Kind.LITERAL, List.of()));
        }
        int width = condition.getChildren().size();
        if (width > MAX_CHILDREN) {
            throw new GraphTooLargeException("a node has more than " + MAX_CHILDREN + " children");
        }
        Map<Integer, List<Tree>> treesByBlock = new HashMap<>();
        for (int block = 1; block < (1 << width) - 1; block++) {
            treesByBlock.put(block, generateTrees(Subsets.of(condition.getKind(), condition.getChildren(), block)));
        }
        List<Tree> trees = new ArrayList<>();
        for (List<Integer> blocks : enumerateCovers(width, 1, List.of())) {
            List<List<Tree>> combinations = List.of(List.of());
            for (int block : blocks) {
                List<Tree> forms = requireNonNull(treesByBlock.get(block));
                if (trees.size() + (long) combinations.size() * forms.size() > MAX_TREES) {
                    throw new GraphTooLargeException("the condition has more than " + MAX_TREES + " trees");
                }
                combinations = combinations.stream()
                        .flatMap(prefix -> forms.stream()
                                .map(form -> Stream.concat(prefix.stream(), Stream.of(form))
                                        .toList()))
                        .toList();
            }
            combinations.forEach(children -> trees.add(new Tree(condition, condition.getKind(), children)));
        }
        return List.copyOf(trees);
    }

    /**
     * Enumerates the covers of all children that extend {@code chosenBlocks} with blocks from {@code firstBlock} on.
     * Each block must cover a child that no other block covers.
     */
    private static List<List<Integer>> enumerateCovers(int width, int firstBlock, List<Integer> chosenBlocks) {
        int fullMask = (1 << width) - 1;
        if (chosenBlocks.stream().anyMatch(block -> (block & ~unionBlocksExcept(chosenBlocks, block)) == 0)) {
            return List.of();
        }
        if (unionBlocksExcept(chosenBlocks, 0) == fullMask) {
            return List.of(chosenBlocks);
        }
        return IntStream.range(firstBlock, fullMask)
                .boxed()
                .flatMap(block ->
                        enumerateCovers(
                                width,
                                block + 1,
                                Stream.concat(chosenBlocks.stream(), Stream.of(block))
                                        .toList())
                                .stream())
                .toList();
    }

    private static int unionBlocksExcept(List<Integer> blocks, int excludedBlock) {
        return blocks.stream().filter(block -> block != excludedBlock).reduce(0, (left, right) -> left | right);
    }
}
