package org.roses.evaluation.statistics;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.roses.evaluation.clause.Check;
import org.roses.evaluation.clause.IntSets;
import org.roses.evaluation.clause.Literal;
import org.roses.evaluation.term.TermDictionary;

/** For each check of a plan: its selectivity over all sources, whether it is costly to evaluate, and its best guard. */
public final class SelectivityEstimates {
    private static final int[] NO_GUARD = {};
    private static final int MAX_SAMPLED_ATOMS = 1_000;
    // Selectivities are clamped so that none is exactly 0 or 1.
    private static final double MIN_SELECTIVITY = 1e-9;

    private final SampleIndex sampleIndex;
    private final double[] selectivities;
    private final int[][] guards;
    private final double[] guardFrequencies;
    private final BitSet costlyChecks = new BitSet();
    private final BitSet decidedByGuard = new BitSet();
    private final double termsPerItem;
    private final int[] termRanks;
    private int sampledAtomCount;

    public SelectivityEstimates(List<Check> checks, TermDictionary termDictionary, Sample sample) {
        this.sampleIndex = new SampleIndex(sample, termDictionary);
        this.termsPerItem = sampleIndex.getTermsPerItem();
        this.selectivities = new double[checks.size()];
        this.guards = new int[checks.size()][];
        this.guardFrequencies = new double[checks.size()];
        for (int checkId = 0; checkId < checks.size(); checkId++) {
            estimateCheck(checkId, checks.get(checkId));
        }
        this.termRanks = rankTerms();
    }

    double getSelectivity(int literal) {
        double positiveSelectivity = selectivities[Literal.getCheckId(literal)];
        return Literal.isNegated(literal) ? 1 - positiveSelectivity : positiveSelectivity;
    }

    /**
     * Returns the check ids of the guard's terms, or an empty array if an item without any term can satisfy
     * {@code literal}.
     */
    public int[] getGuard(int literal) {
        return Literal.isNegated(literal) ? NO_GUARD : guards[Literal.getCheckId(literal)];
    }

    /** Returns whether having any term of the guard is sufficient to satisfy {@code literal}. */
    public boolean isDecidedByGuard(int literal) {
        return !Literal.isNegated(literal) && decidedByGuard.get(Literal.getCheckId(literal));
    }

    /** Returns whether testing {@code literal} may require evaluating an atom. */
    public boolean isCostly(int literal) {
        return costlyChecks.get(Literal.getCheckId(literal));
    }

    /** Returns each term's rank by descending frequency, indexed by check id. */
    public int[] getTermRanks() {
        return termRanks;
    }

    private int[] rankTerms() {
        int[] terms = IntStream.range(0, guards.length)
                .filter(checkId -> guards[checkId].length == 1 && guards[checkId][0] == checkId)
                .toArray();
        IntArrays.stableSort(terms, (left, right) -> Double.compare(selectivities[right], selectivities[left]));
        int[] ranks = new int[guards.length];
        for (int rank = 0; rank < terms.length; rank++) {
            ranks[terms[rank]] = rank;
        }
        return ranks;
    }

    /** Returns the mean number of guard terms per item, or infinity if {@code literal} has no guard. */
    double getGuardFrequency(int literal) {
        return getGuard(literal).length == 0 ? Double.POSITIVE_INFINITY : guardFrequencies[Literal.getCheckId(literal)];
    }

    public double getTermsPerItem() {
        return termsPerItem;
    }

    SampleIndex getSampleIndex() {
        return sampleIndex;
    }

    private void estimateCheck(int checkId, Check check) {
        double selectivity;
        switch (check) {
            case Check.Term term -> {
                guards[checkId] = new int[] {checkId};
                selectivity = SampleIndex.blendWithPrior(
                        sampleIndex.getItemsWithAnyTerm(guards[checkId]).getCardinality(),
                        sampleIndex.size(),
                        SelectivityPriors.estimateSelectivity(term));
                decidedByGuard.set(checkId);
            }
            case Check.AnyOf anyOf -> {
                IntList literals = anyOf.literals();
                selectivity = 1 - computeProduct(literals, literal -> 1 - getSelectivity(literal));
                boolean guarded = literals.intStream().allMatch(literal -> getGuard(literal).length > 0);
                guards[checkId] = guarded
                        ? IntSets.toSortedSet(literals.intStream()
                                .flatMap(literal -> Arrays.stream(getGuard(literal)))
                                .toArray())
                        : NO_GUARD;
                decidedByGuard.set(checkId, literals.intStream().allMatch(this::isDecidedByGuard));
                costlyChecks.set(checkId, literals.intStream().anyMatch(this::isCostly));
            }
            case Check.AllOf allOf -> {
                selectivity = computeProduct(allOf.literals(), this::getSelectivity);
                guards[checkId] = findRarestGuard(allOf.literals());
                costlyChecks.set(checkId, allOf.literals().intStream().anyMatch(this::isCostly));
            }
            case Check.Exact exact -> {
                selectivity = estimateExactSelectivity(exact);
                guards[checkId] = findRarestGuard(exact.requiredLiterals());
                costlyChecks.set(checkId);
            }
        }
        selectivities[checkId] = Math.max(MIN_SELECTIVITY, Math.min(1 - MIN_SELECTIVITY, selectivity));
        for (int term : guards[checkId]) {
            guardFrequencies[checkId] += selectivities[term];
        }
    }

    /** The parts of a phrase or pattern are strongly correlated, so the estimate uses only the rarest part. */
    private double estimateExactSelectivity(Check.Exact exact) {
        double prior = SelectivityPriors.estimateSelectivity(exact.atom());
        if (exact.requiredLiterals().isEmpty()) {
            return sampledAtomCount++ < MAX_SAMPLED_ATOMS ? sampleIndex.measureSelectivity(exact.atom(), prior) : prior;
        }
        return prior
                * exact.requiredLiterals()
                        .intStream()
                        .mapToDouble(this::getSelectivity)
                        .min()
                        .orElseThrow();
    }

    private int[] findRarestGuard(IntList literals) {
        return literals.intStream()
                .boxed()
                .min(Comparator.comparingDouble(this::getGuardFrequency))
                .map(this::getGuard)
                .orElse(NO_GUARD);
    }

    private static double computeProduct(IntList literals, IntToDoubleFunction factor) {
        return literals.intStream().mapToDouble(factor).reduce(1, (left, right) -> left * right);
    }
}
