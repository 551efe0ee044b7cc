package org.roses.core.catalog;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.roses.core.algebra.Identifier;
import org.roses.core.algebra.PlanNode;
import org.roses.core.algebra.Predicate;
import org.roses.core.text.Fingerprint;

/**
 * Computes {@link Definition#digest}.
 *
 * @param referenceDigests returns the digest of a referenced declaration
 * @param fingerprint is reused for every node
 */
record DigestCalculator(
        ToLongFunction<Identifier> referenceDigests,
        Function<Predicate, String> predicateFormatter,
        Function<PlanNode.Distinct, String> distinctFormatter,
        Fingerprint fingerprint) {
    DigestCalculator(
            ToLongFunction<Identifier> referenceDigests,
            Function<Predicate, String> predicateFormatter,
            Function<PlanNode.Distinct, String> distinctFormatter) {
        this(referenceDigests, predicateFormatter, distinctFormatter, new Fingerprint());
    }

    /**
     * The state of a join or {@code distinct} belongs to one feed, so the digest of a stateful feed includes its name.
     */
    long computeDigest(Declaration declaration) {
        long digest = computeDigest(declaration.expression());
        return declaration.expression().isStateful()
                ? fingerprint.add(digest).add(declaration.name().getKey()).toLong()
                : digest;
    }

    private long computeDigest(PlanNode expression) {
        if (expression instanceof PlanNode.Reference reference) {
            return referenceDigests.applyAsLong(reference.name());
        }
        List<PlanNode> operands = expression.operands();
        long[] digests = new long[operands.size()];
        Arrays.setAll(digests, index -> computeDigest(operands.get(index)));
        Arrays.sort(digests);
        switch (expression) {
            case PlanNode.Scan scan ->
                fingerprint.add("scan").add(scan.location().key());
            case PlanNode.Filter filter -> fingerprint.add("filter").add(predicateFormatter.apply(filter.predicate()));
            case PlanNode.Window window ->
                fingerprint.add("window").add(window.size().toString());
            case PlanNode.Join join -> {
                // The operand digests can be sorted as for a union, because a main stream never has the digest of a
                // window.
                fingerprint
                        .add(join.kind().toString())
                        .add(predicateFormatter.apply(join.condition()))
                        .add(new Identifier(join.name()).getKey());
            }
            case PlanNode.Distinct distinct -> fingerprint.add(distinctFormatter.apply(distinct));
            case PlanNode.Union _ -> {}
            case PlanNode.Reference _, PlanNode.MaterializedStream _ ->
                throw new IllegalArgumentException("The node " + expression + " has no digest of its own");
        }
        for (long digest : digests) {
            fingerprint.add(digest);
        }
        return fingerprint.toLong();
    }
}
