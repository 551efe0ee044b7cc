package org.roses.evaluation.retrieval;

import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;
import org.roses.core.index.IndexSegment;
import org.roses.evaluation.normalization.PlanInputs;

/** Finds the entries of an index segment that belong to given normal forms. Not thread-safe. */
public final class CandidateSelector {
    /** With more branches and atoms than this, reading all items of the sources is faster than querying the index. */
    private static final int MAX_INDEXED_QUERY_SIZE = 1_000;

    private final ItemReader itemReader;
    private final PlanInputs inputs;
    private final IdentityHashMap<PlanNode, BitSet> sourceIdsByStream = new IdentityHashMap<>();

    /** @param streams all streams that will be evaluated */
    public CandidateSelector(ItemReader itemReader, List<PlanNode> streams) {
        this.itemReader = itemReader;
        this.inputs = PlanInputs.of(streams);
    }

    /** Returns a function that selects a segment's live entries that may belong to any of {@code streams}. */
    public static Function<IndexSegment, RoaringBitmap> selectCandidates(
            ItemReader itemReader, List<PlanNode> streams) {
        CandidateSelector selector = new CandidateSelector(itemReader, streams);
        PlanNode union = new PlanNode.Union(streams);
        return segment -> selector.bindSegment(segment).apply(union).possible();
    }

    /** Returns a function that selects a segment's live entries that come from any of {@code sources}. */
    public static Function<IndexSegment, RoaringBitmap> selectBySources(ItemReader itemReader, Set<Location> sources) {
        BitSet sourceIds = itemReader.getSourceIds(sources);
        return segment -> findSourceEntries(segment, sourceIds);
    }

    public Function<PlanNode, CandidateSet> bindSegment(IndexSegment segment) {
        if (inputs.size() > MAX_INDEXED_QUERY_SIZE) {
            return stream -> approximateBySource(stream, segment);
        }
        IndexPredicateEvaluator evaluator = new IndexPredicateEvaluator(segment);
        Map<PlanNode, CandidateSet> cache = new HashMap<>();
        inputs.sharedStreams().forEach(shared -> cache.put(shared, evaluateStream(shared.getBody(), evaluator, cache)));
        return stream -> evaluateStream(stream, evaluator, cache);
    }

    private CandidateSet evaluateStream(
            PlanNode stream, IndexPredicateEvaluator evaluator, Map<PlanNode, CandidateSet> cache) {
        IndexSegment segment = evaluator.getSegment();
        return switch (stream) {
            case PlanNode.Filter filter ->
                evaluator.filterCandidates(evaluateStream(filter.input(), evaluator, cache), filter.predicate());
            case PlanNode.Union _
            when !stream.isUnionOfSources() ->
                stream.operands().stream()
                        .map(operand -> evaluateStream(operand, evaluator, cache))
                        .reduce(CandidateSet.EMPTY, CandidateSet::or);
            case PlanNode.Union _ -> approximateBySource(stream, segment);
            case PlanNode.Scan _, PlanNode.MaterializedStream _ ->
                cache.computeIfAbsent(stream, input -> approximateBySource(input, segment));
            case PlanNode.Reference _, PlanNode.Window _, PlanNode.StatefulOperator _ ->
                throw new IllegalArgumentException("Not a stateless normal form: " + stream);
        };
    }

    /** Selects by source only. The index does not record the results of a feed with a join. */
    private CandidateSet approximateBySource(PlanNode stream, IndexSegment segment) {
        BitSet sourceIds = sourceIdsByStream.computeIfAbsent(
                stream,
                _ -> itemReader.getSourceIds(
                        PlanInputs.ofTransitive(List.of(stream)).sources()));
        RoaringBitmap entries = findSourceEntries(segment, sourceIds);
        return stream instanceof PlanNode.Scan || stream.isUnionOfSources()
                ? CandidateSet.ofExact(entries)
                : CandidateSet.ofPossible(entries);
    }

    public static RoaringBitmap findSourceEntries(IndexSegment segment, BitSet sourceIds) {
        return RoaringBitmap.and(
                segment.liveEntries(), segment.contents().getPositions().findEntriesBySource(sourceIds));
    }
}
