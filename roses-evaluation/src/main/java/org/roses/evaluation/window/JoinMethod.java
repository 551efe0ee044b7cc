package org.roses.evaluation.window;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;
import org.roses.core.algebra.AnalysedItem;
import org.roses.core.algebra.FieldComparator;
import org.roses.core.algebra.FieldValue;
import org.roses.core.algebra.Predicate;

/** A method of finding the window items that may satisfy a join condition. Costs are estimates, in tests. */
sealed interface JoinMethod {
    /** Returns a superset of the slots that satisfy the condition, or empty if every item must be tested. */
    Optional<RoaringBitmap> findCandidates(AnalysedItem mainItem, WindowBuffer buffer, JoinCounters counters);

    /** Returns the estimated fraction of the window that this method selects. */
    double selectivity();

    /** Returns the estimated cost of finding the candidates. */
    double estimateCost();

    /** Returns the indexes that this method uses. */
    Stream<WindowIndexSpec> getIndexSpecs();

    /** Tests every item. */
    record NestedLoop() implements JoinMethod {
        @Override
        public Optional<RoaringBitmap> findCandidates(
                AnalysedItem mainItem, WindowBuffer buffer, JoinCounters counters) {
            return Optional.empty();
        }

        @Override
        public double selectivity() {
            return 1;
        }

        @Override
        public double estimateCost() {
            return 0;
        }

        @Override
        public Stream<WindowIndexSpec> getIndexSpecs() {
            return Stream.empty();
        }

        @Override
        public String toString() {
            return "nested loop";
        }
    }

    /**
     * A part of the condition that depends only on the main item, and therefore selects the whole window or nothing.
     */
    record MainItemFilter(Predicate predicate) implements JoinMethod {
        @Override
        public Optional<RoaringBitmap> findCandidates(
                AnalysedItem mainItem, WindowBuffer buffer, JoinCounters counters) {
            return predicate.test(mainItem) ? Optional.empty() : Optional.of(new RoaringBitmap());
        }

        @Override
        public double selectivity() {
            return 0.5;
        }

        @Override
        public double estimateCost() {
            return 1;
        }

        @Override
        public Stream<WindowIndexSpec> getIndexSpecs() {
            return Stream.empty();
        }

        @Override
        public String toString() {
            return "main item filter on " + predicate;
        }
    }

    /** Looks up the main item's values, or a literal, in an index. */
    record IndexLookup(
            WindowIndexSpec indexSpec,
            FieldComparator relation,
            Function<AnalysedItem, FieldValue[]> probeValueExtractor,
            double selectivity)
            implements JoinMethod {
        @Override
        public Optional<RoaringBitmap> findCandidates(
                AnalysedItem mainItem, WindowBuffer buffer, JoinCounters counters) {
            FieldValue[] values = probeValueExtractor.apply(mainItem);
            FieldIndex index = buffer.getIndex(indexSpec);
            if (values.length == 1) {
                return Optional.of(index.findCandidates(values[0], mainItem, relation, counters));
            }
            RoaringBitmap candidates = new RoaringBitmap();
            for (FieldValue value : values) {
                candidates.or(index.findCandidates(value, mainItem, relation, counters));
            }
            return Optional.of(candidates);
        }

        @Override
        public double estimateCost() {
            return indexSpec.estimateKeysPerValue();
        }

        @Override
        public Stream<WindowIndexSpec> getIndexSpecs() {
            return Stream.of(indexSpec);
        }

        @Override
        public String toString() {
            return (indexSpec.isHashed() ? "hash join" : "indexed nested loop")
                    + (indexSpec.hasPrefixFilter() ? " with prefix filter" : "") + " on window."
                    + indexSpec.field();
        }
    }

    /** Intersects the candidates of the operands in order, until few candidates remain. */
    record Intersection(List<JoinMethod> operands) implements JoinMethod {
        @Override
        public Optional<RoaringBitmap> findCandidates(
                AnalysedItem mainItem, WindowBuffer buffer, JoinCounters counters) {
            Optional<RoaringBitmap> candidates = Optional.empty();
            for (JoinMethod operand : operands) {
                Optional<RoaringBitmap> operandCandidates = operand.findCandidates(mainItem, buffer, counters);
                if (operandCandidates.isPresent()) {
                    candidates = Optional.of(candidates
                            .map(previous -> RoaringBitmap.and(previous, operandCandidates.get()))
                            .orElse(operandCandidates.get()));
                    if (!candidates.get().cardinalityExceeds(WindowBuffer.MAX_SCAN_SIZE)) {
                        break;
                    }
                }
            }
            return candidates;
        }

        @Override
        public double selectivity() {
            return operands.stream().mapToDouble(JoinMethod::selectivity).reduce(1, (left, right) -> left * right);
        }

        @Override
        public double estimateCost() {
            return operands.stream().mapToDouble(JoinMethod::estimateCost).sum();
        }

        @Override
        public Stream<WindowIndexSpec> getIndexSpecs() {
            return operands.stream().flatMap(JoinMethod::getIndexSpecs);
        }

        @Override
        public String toString() {
            return operands.stream()
                    .map(operand -> operand instanceof Union ? "(" + operand + ")" : operand.toString())
                    .distinct()
                    .collect(joining(", then "));
        }
    }

    /** The union of the operands' candidates. */
    record Union(List<JoinMethod> operands) implements JoinMethod {
        @Override
        public Optional<RoaringBitmap> findCandidates(
                AnalysedItem mainItem, WindowBuffer buffer, JoinCounters counters) {
            RoaringBitmap candidates = new RoaringBitmap();
            for (JoinMethod operand : operands) {
                Optional<RoaringBitmap> operandCandidates = operand.findCandidates(mainItem, buffer, counters);
                if (operandCandidates.isEmpty()) {
                    return operandCandidates;
                }
                candidates.or(operandCandidates.get());
            }
            return Optional.of(candidates);
        }

        @Override
        public double selectivity() {
            return Math.min(
                    1, operands.stream().mapToDouble(JoinMethod::selectivity).sum());
        }

        @Override
        public double estimateCost() {
            return operands.stream().mapToDouble(JoinMethod::estimateCost).sum();
        }

        @Override
        public Stream<WindowIndexSpec> getIndexSpecs() {
            return operands.stream().flatMap(JoinMethod::getIndexSpecs);
        }

        @Override
        public String toString() {
            return operands.stream()
                    .map(operand -> operand instanceof Intersection ? "(" + operand + ")" : operand.toString())
                    .distinct()
                    .collect(joining(" or "));
        }
    }
}
