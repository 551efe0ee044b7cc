package org.roses.evaluation.normalization;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.roses.core.algebra.Location;
import org.roses.core.algebra.PlanNode;

/**
 * The inputs of a list of normal forms.
 *
 * @param sharedStreams the shared streams, each after the shared streams in its body
 * @param size the total number of operators, inputs and atoms; an unfiltered union of sources counts as one
 */
public record PlanInputs(
        Set<Location> sources, Set<PlanNode.FeedOutput> outputs, List<PlanNode.SharedStream> sharedStreams, long size) {
    /** Collects the inputs of {@code streams}, treating the outputs of other feeds as leaves. */
    public static PlanInputs of(List<PlanNode> streams) {
        return collectInputs(streams, false);
    }

    /** Collects the inputs of {@code streams} and, transitively, of the feed outputs that they read. */
    public static PlanInputs ofTransitive(List<PlanNode> streams) {
        return collectInputs(streams, true);
    }

    /** Returns {@code leaves} and the outputs and shared streams that depend on any of them. */
    public Set<PlanNode> findDependents(Set<PlanNode> leaves) {
        Set<PlanNode> dependents = new HashSet<>(leaves);
        // One pass in id order suffices, unless an output got a new id after a stream referenced it.
        for (int previousSize = 0; previousSize < dependents.size(); ) {
            previousSize = dependents.size();
            Stream.<PlanNode.MaterializedStream>concat(outputs.stream(), sharedStreams.stream())
                    .sorted(Comparator.comparingInt(PlanNode.MaterializedStream::getId))
                    .forEachOrdered(stream -> {
                        if (stream.getBody().hasAnyLeaf(dependents)) {
                            dependents.add(stream);
                        }
                    });
        }
        return dependents;
    }

    /** Uses an explicit stack, because views can be nested to any depth. */
    private static PlanInputs collectInputs(List<PlanNode> streams, boolean transitive) {
        Set<Location> sources = new HashSet<>();
        Set<PlanNode.FeedOutput> outputs = new HashSet<>();
        Set<PlanNode.SharedStream> sharedStreams = new HashSet<>();
        long size = 0;
        for (Deque<PlanNode> pending = new ArrayDeque<>(streams); !pending.isEmpty(); ) {
            PlanNode stream = pending.pop();
            stream.operands().forEach(pending::push);
            size += stream.isUnionOfSources() ? 1 - stream.operands().size() : 1;
            switch (stream) {
                case PlanNode.Filter filter -> size += filter.predicate().size();
                case PlanNode.Scan scan -> sources.add(scan.location());
                case PlanNode.SharedStream shared when sharedStreams.add(shared) -> pending.push(shared.getBody());
                case PlanNode.FeedOutput output
                when outputs.add(output) && transitive -> pending.push(output.getBody());
                case PlanNode.SharedStream _,
                        PlanNode.FeedOutput _,
                        PlanNode.Reference _,
                        PlanNode.Union _,
                        PlanNode.Window _,
                        PlanNode.StatefulOperator _ -> {}
            }
        }
        return new PlanInputs(
                sources,
                outputs,
                sharedStreams.stream()
                        .sorted(Comparator.comparingInt(PlanNode.SharedStream::getId))
                        .toList(),
                size);
    }
}
