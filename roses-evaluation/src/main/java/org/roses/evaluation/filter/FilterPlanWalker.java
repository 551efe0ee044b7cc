package org.roses.evaluation.filter;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.ItemSource;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.index.Prefetch;
import org.roses.evaluation.factorization.IndexedCostModel;

/**
 * Runs up to 64 items at a time through a {@link CompiledFilterPlan}, which documents the layout. The items are the
 * bits of a long, so each node is loaded from memory once, and each term tested with one AND, for all items that reach
 * it. Work is still counted per item, so the counters do not depend on batching. Not thread-safe.
 */
public final class FilterPlanWalker {
    public static final int MAX_BATCH_SIZE = Long.SIZE;

    private static final int BLOCKS_PER_SEARCH =
            (int) (IndexedCostModel.BLOCK_SEARCH_COST / IndexedCostModel.BLOCK_SCAN_COST);

    private static final int PREFETCH_COUNT = 32;

    private final CompiledFilterPlan compiledPlan;
    private final int[] code;
    private final CheckResultCache checkResults;
    private final VisitQueue treeQueue;
    private final VisitQueue nodeQueue;
    private final MatchCollector matchCollector;
    private final int treeCount;
    private final long[] itemCountByTree;
    private final double[] costByTree;
    // The edge lists to test next: the index in {@code code} of each list's offset, and the items to test the list on.
    private int[] listOffsets = new int[256];
    private long[] listItemMasks = new long[256];
    private int listCount;
    private double cost;
    private long itemCount;
    private long testedEdgeCount;

    public FilterPlanWalker(CompiledFilterPlan compiledPlan, MatchCollector matchCollector) {
        this.compiledPlan = compiledPlan;
        this.code = compiledPlan.code;
        this.checkResults = new CheckResultCache(compiledPlan);
        this.matchCollector = matchCollector;
        this.treeCount = compiledPlan.getPlan().trees().size();
        this.treeQueue = new VisitQueue(treeCount);
        this.nodeQueue = new VisitQueue(compiledPlan.nodeOffsets.length);
        this.itemCountByTree = new long[treeCount];
        this.costByTree = new double[treeCount];
    }

    /** Adds the matches of at most {@link #MAX_BATCH_SIZE} items to the collector, by item index. */
    public void walkBatch(List<AnalysedItem> batch) {
        itemCount += batch.size();
        treeQueue.clear();
        long enteredMask = 0;
        for (int index = 0; index < batch.size(); index++) {
            enteredMask |= enqueueSourceTrees(batch.get(index).getSource(), 1L << index);
        }
        walkQueuedTrees(batch, enteredMask);
    }

    /** Like {@link #walkBatch}, for items from the output of feed {@code feedId} instead of from their sources. */
    public void walkOutput(int feedId, List<AnalysedItem> batch) {
        if (compiledPlan.treeIndexByFeed.containsKey(feedId)) {
            long batchMask = -1L >>> (MAX_BATCH_SIZE - batch.size());
            treeQueue.clear();
            treeQueue.add(compiledPlan.treeIndexByFeed.get(feedId), batchMask);
            walkQueuedTrees(batch, batchMask);
        }
    }

    private void walkQueuedTrees(List<AnalysedItem> batch, long enteredMask) {
        checkResults.loadBatch(batch, enteredMask);
        while (treeQueue.size() > 0) {
            walkTree(treeQueue.peek(), treeQueue.removeFirst());
        }
    }

    /** Returns the cumulative work counters. */
    public MatchCounters getMatchCounters() {
        return new MatchCounters(cost, testedEdgeCount, checkResults.getAtomEvaluationCount());
    }

    /** Returns the number of items passed to {@link #walkBatch}, including those that entered no tree. */
    public long getItemCount() {
        return itemCount;
    }

    /** Returns the cumulative statistics of each tree. */
    public List<TreeStatistics> getTreeStatistics() {
        return IntStream.range(0, treeCount)
                .mapToObj(treeIndex -> new TreeStatistics(itemCountByTree[treeIndex], costByTree[treeIndex]))
                .toList();
    }

    /**
     * Enqueues an item for the trees of its source and of that source's OPML lists. Returns {@code itemBit} if there is
     * such a tree, otherwise 0.
     */
    private long enqueueSourceTrees(ItemSource source, long itemBit) {
        boolean entered = enqueueInputTree(source.location(), itemBit);
        for (int index = 0; index < source.lists().size(); index++) {
            entered |= enqueueInputTree(source.lists().get(index).location(), itemBit);
        }
        for (int index = 0; index < compiledPlan.membershipTreeIndexes.size(); index++) {
            int treeIndex = compiledPlan.membershipTreeIndexes.getInt(index);
            if (source.isIncludedIn(((PlanNode.SharedStream)
                            compiledPlan.getPlan().trees().get(treeIndex).input())
                    .getUnionSources())) {
                treeQueue.add(treeIndex, itemBit);
                entered = true;
            }
        }
        return entered ? itemBit : 0;
    }

    private boolean enqueueInputTree(Location input, long itemBit) {
        int treeIndex = compiledPlan.treeIndexBySource.getOrDefault(input, -1);
        if (treeIndex >= 0) {
            treeQueue.add(treeIndex, itemBit);
        }
        return treeIndex >= 0;
    }

    private void walkTree(int treeIndex, long itemMask) {
        long edgesBefore = testedEdgeCount;
        double lookupCost = 0;
        nodeQueue.clear();
        nodeQueue.add(treeIndex, itemMask);
        while (nodeQueue.size() > 0) {
            listCount = 0;
            for (int remainingInLevel = nodeQueue.size(); remainingInLevel > 0; remainingInLevel--) {
                if (remainingInLevel % PREFETCH_COUNT == 0) {
                    prefetchNodes();
                }
                int nodeOffset = compiledPlan.nodeOffsets[nodeQueue.peek()];
                long nodeItemMask = nodeQueue.removeFirst();
                lookupCost += Long.bitCount(nodeItemMask)
                        * IndexedCostModel.getLookupCost(code[nodeOffset], compiledPlan.termsPerItem);
                visitNode(nodeOffset, nodeItemMask);
            }
            // Resolve all list offsets of a level before testing any list, so that the CPU overlaps the memory loads.
            for (int index = 0; index < listCount; index++) {
                listOffsets[index] = code[listOffsets[index]];
            }
            for (int index = 0; index < listCount; index++) {
                if (index % PREFETCH_COUNT == 0) {
                    prefetchLists(index, Math.min(listCount, index + PREFETCH_COUNT));
                }
                testEdges(listOffsets[index], listItemMasks[index]);
            }
        }
        double treeCost = testedEdgeCount - edgesBefore + (compiledPlan.indexed ? lookupCost : 0);
        cost += treeCost;
        costByTree[treeIndex] += treeCost;
        itemCountByTree[treeIndex] += Long.bitCount(itemMask);
    }

    private void prefetchNodes() {
        long sum = 0;
        for (int index = 0; index < PREFETCH_COUNT; index++) {
            sum += code[compiledPlan.nodeOffsets[nodeQueue.peek(index)]];
        }
        Prefetch.consume(sum);
    }

    /** Prefetches the first two cache lines of each list. */
    private void prefetchLists(int startIndex, int endIndex) {
        long sum = 0;
        for (int index = startIndex; index < endIndex; index++) {
            sum += code[listOffsets[index]] + code[Math.min(code.length - 1, listOffsets[index] + 12)];
        }
        Prefetch.consume(sum);
    }

    private void visitNode(int nodeOffset, long itemMask) {
        int listOffset = nodeOffset + 2 + code[nodeOffset + 1];
        dispatchTargets(nodeOffset + 2, listOffset, itemMask);
        testEdges(listOffset, itemMask);
        int blocksOffset = listOffset + 1 + code[listOffset];
        int blockCount = code[nodeOffset];
        if (blockCount > BLOCKS_PER_SEARCH * checkResults.getBlockCount()) {
            for (int index = 0; index < checkResults.getBlockCount(); index++) {
                int blockOffset = findBlock(blocksOffset, blockCount, checkResults.getBlockId(index));
                if (code[blockOffset] == checkResults.getBlockId(index)) {
                    queueLists(blockOffset, itemMask);
                }
            }
        } else {
            for (int blockOffset = blocksOffset;
                    blockOffset < blocksOffset + CompiledFilterPlan.BLOCK_LENGTH * blockCount;
                    blockOffset += CompiledFilterPlan.BLOCK_LENGTH) {
                queueLists(blockOffset, itemMask);
            }
        }
    }

    /** Returns the offset of block {@code blockId} if the node has it, otherwise that of another block. */
    private int findBlock(int blocksOffset, int blockCount, int blockId) {
        int low = 0;
        for (int remaining = blockCount; remaining > 1; remaining -= remaining / 2) {
            low += code[blocksOffset + CompiledFilterPlan.BLOCK_LENGTH * (low + remaining / 2)] <= blockId
                    ? remaining / 2
                    : 0;
        }
        return blocksOffset + CompiledFilterPlan.BLOCK_LENGTH * low;
    }

    private void queueLists(int blockOffset, long itemMask) {
        if (listCount + Long.SIZE > listOffsets.length) {
            listOffsets = Arrays.copyOf(listOffsets, 2 * listOffsets.length);
            listItemMasks = Arrays.copyOf(listItemMasks, listOffsets.length);
        }
        long keyMask = (code[blockOffset + 1] & 0xFFFFFFFFL) | (long) code[blockOffset + 2] << 32;
        int newListCount = listCount;
        for (long hitMask = keyMask & checkResults.getPresentTermMask(code[blockOffset]);
                hitMask != 0;
                hitMask &= hitMask - 1) {
            long matchingMask = itemMask
                    & checkResults.getItemsWithTerm(64 * code[blockOffset] + Long.numberOfTrailingZeros(hitMask));
            listOffsets[newListCount] =
                    code[blockOffset + 3] + Long.bitCount(keyMask & (Long.lowestOneBit(hitMask) - 1));
            listItemMasks[newListCount] = matchingMask;
            // Keep the list if any item has the term. A branch here would be mispredicted too often.
            newListCount += (int) ((matchingMask | -matchingMask) >>> 63);
        }
        listCount = newListCount;
    }

    private void testEdges(int listOffset, long itemMask) {
        int endOffset = listOffset + 1 + code[listOffset];
        for (int edgeOffset = listOffset + 1; edgeOffset < endOffset; edgeOffset += code[edgeOffset]) {
            int targetsOffset = edgeOffset + 2 + code[edgeOffset + 1];
            long passingMask = itemMask;
            for (int literalOffset = edgeOffset + 2;
                    literalOffset < targetsOffset && passingMask != 0;
                    literalOffset++) {
                passingMask = checkResults.filterItems(passingMask, code[literalOffset]);
            }
            if (passingMask != 0) {
                dispatchTargets(targetsOffset, edgeOffset + code[edgeOffset], passingMask);
            }
            testedEdgeCount += Long.bitCount(itemMask);
        }
    }

    private void dispatchTargets(int startOffset, int endOffset, long passingMask) {
        for (int offset = startOffset; offset < endOffset; offset++) {
            int target = code[offset];
            if (target >= 0) {
                matchCollector.add(target, passingMask);
            } else {
                (~target < treeCount ? treeQueue : nodeQueue).add(~target, passingMask);
            }
        }
    }
}
